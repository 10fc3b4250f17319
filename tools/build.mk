# SPDX-License-Identifier: BSD-2-Clause
# The tools. pmcstat and pmc load the private library only when they deal in
# logs: see tools/common/plugin.h.

tools_objects = $(call objects,$(wildcard $(addprefix tools/,$(1))))

TOOLS := pmcstat pmccontrol pmc pmcannotate
TOOLS_PROGRAMS := $(addprefix $(BUILD)/bin/,$(TOOLS))
TOOLS_PLUGIN := libpmctools-$(VERSION).so
TOOLS_COMMON := $(BUILD)/obj/tools/common.a

$(BUILD)/obj/tools/%.o: OBJ_FLAGS += -Itools -Ilibpmc/stat -fPIC \
	-fvisibility=hidden

# The tools link these private parts of libpmcstat, which need only the C library.
# For everything else they use its public header.
TOOLS_BASE := $(call objects,$(addprefix libpmc/stat/base/,hashmap.c json.c utf8.c))

$(TOOLS_COMMON): $(call tools_objects,common/*.c) $(TOOLS_BASE)
	$(call say,AR,$@)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

# The path from BINDIR to LIBDIR, where that is not the build folder's ../lib.
# The old kind of rpath also serves a dlopen that a sanitizer intercepts.
TOOLS_LIBDIR := $(filter-out ../lib, \
	$(shell realpath -ms --relative-to='$(BINDIR)' '$(LIBDIR)'))
TOOLS_RPATH := $$ORIGIN/../lib$(addprefix :$$ORIGIN/,$(TOOLS_LIBDIR))
TOOLS_RPATH := $(TOOLS_RPATH):$$ORIGIN/$(or $(TOOLS_LIBDIR),../lib)/hwpmc

# $(call link_tool,FLAGS). tools/common/command.c needs -z now.
define link_tool
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) \
		-pthread -Wl,--as-needed,-z,now,--disable-new-dtags -L$(BUILD)/lib \
		-Wl,-rpath,'$(TOOLS_RPATH)' $(1) -lpmc
endef

$(BUILD)/lib/$(TOOLS_PLUGIN): $(call tools_objects,pmcstat/report/*.c \
		pmc/log/*.c) $(TOOLS_COMMON) \
		$(BUILD)/lib/libpmc.so $(BUILD)/lib/libpmcstat.so
	$(call link_tool,-shared -z defs -lpmcstat -lm \
		$(shell $(PKG_CONFIG) --libs ncursesw))

$(BUILD)/obj/tools/pmc/stat_print.o: OBJ_FLAGS += -fno-math-errno
$(BUILD)/bin/pmc: TOOL_LIBS := -lm
$(BUILD)/bin/pmc: $(call tools_objects,pmc/doctor/*.c)
$(BUILD)/bin/pmcannotate: TOOL_LIBS := -lpmcstat
$(BUILD)/bin/pmcannotate: $(BUILD)/lib/libpmcstat.so

$(foreach tool,$(TOOLS),$(eval \
	$(BUILD)/bin/$(tool): $(call tools_objects,$(tool)/*.c) $(TOOLS_COMMON)))
$(TOOLS_PROGRAMS): $(BUILD)/lib/libpmc.so $(EVENT_BUILD)/TOOLS_RPATH.value
	$(call link_tool,$(TOOL_LIBS))

BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
TOOLS_COMPLETIONS := '$(DESTDIR)$(ZSHDIR)/_hwpmc' \
	$(foreach tool,$(TOOLS),'$(DESTDIR)$(BASHDIR)/$(tool)')

.PHONY: tools install-tools uninstall-tools
tools: $(TOOLS_PROGRAMS) $(BUILD)/lib/$(TOOLS_PLUGIN)

install-tools: tools
	$(Q)install -Dm755 -t '$(DESTDIR)$(BINDIR)' $(TOOLS_PROGRAMS)
	$(Q)install -Dm644 -t '$(DESTDIR)$(LIBDIR)/hwpmc' \
		$(BUILD)/lib/$(TOOLS_PLUGIN)
	$(Q)$(foreach file,$(TOOLS_COMPLETIONS), \
		install -Dm644 tools/completion.sh $(file) &&) :

uninstall-tools:
	$(Q)rm -f $(foreach tool,$(TOOLS),'$(DESTDIR)$(BINDIR)/$(tool)') \
		$(TOOLS_COMPLETIONS)
	$(Q)rm -rf '$(DESTDIR)$(LIBDIR)/hwpmc'
	$(Q)test -n '$(DESTDIR)' || test "$$(id -u)" != 0 || rm -rf /var/cache/hwpmc

ALL += tools
INSTALLS += install-tools
UNINSTALLS += uninstall-tools
