# SPDX-License-Identifier: BSD-2-Clause
# libpmc: counters, events, rings and logs.

LIBPMC_SONAME := libpmc.so.1
LIBPMC_SRCS := $(wildcard libpmc/*.c libpmc/log/*.c libpmc/freebsd/*.c)
LIBPMC_LIBS := -pthread
LIBPMC_HEADERS := $(addprefix libpmc/include/,pmc.h pmc_event.h pmc_linux.h \
	pmclog.h pmclog_format.h) include/uapi/hwpmc.h
LIBPMC_UAPI_HEADERS := $(filter-out include/uapi/hwpmc/walker%, \
	$(wildcard include/uapi/hwpmc/*.h))
include libpmc/event/build.mk

LIBPMC_OBJS := $(call objects,$(LIBPMC_SRCS))
$(LIBPMC_OBJS): OBJ_FLAGS += -Ilibpmc -fPIC -fvisibility=hidden \
	-fno-semantic-interposition

# nodelete, because the log's thread and the fork handlers outlive a dlclose.
$(BUILD)/lib/$(LIBPMC_SONAME): $(LIBPMC_OBJS) libpmc/libpmc.map
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(LIBPMC_SONAME) \
		-Wl,--version-script=libpmc/libpmc.map -Wl,-z,nodelete \
		-Wl,-Bsymbolic-functions -o $@ $(LIBPMC_OBJS) $(LIBPMC_LIBS)

$(BUILD)/lib/libpmc.so: $(BUILD)/lib/$(LIBPMC_SONAME)
	$(Q)ln -sf $(LIBPMC_SONAME) $@

$(BUILD)/lib/libpmc.a: $(LIBPMC_OBJS)
	$(call say,AR,$@)
	$(Q)mkdir -p $(@D) && rm -f $@
	$(Q)$(AR) rcs $@ $^

# $(call libpmc_pc,LIBDIR,CFLAGS): the loader does not search most prefixes, so
# outside /usr a program is told where the library is.
libpmc_pc = sed -e 's|@LIBDIR@|$(1)|' -e 's|@CFLAGS@|$(2) $(WIDE_TYPES)|' \
	-e 's|@RPATH@|$(if $(filter /usr/lib%,$(1)),,$(LIBPMC_RPATH) )|' \
	-e 's|@VERSION@|$(VERSION)|' -e 's|@LIBS@|$(LIBPMC_LIBS)|' \
	libpmc/libpmc.pc.in
LIBPMC_RPATH = -Wl,-rpath,$${libdir}

$(BUILD)/lib/pkgconfig/libpmc.pc: libpmc/libpmc.pc.in libpmc/build.mk dkms.conf
	$(Q)mkdir -p $(@D)
	$(Q)$(call libpmc_pc,$(abspath $(BUILD))/lib,$(addprefix -I$(CURDIR)/, \
		libpmc/include include/uapi)) >$@

.PHONY: libpmc install-libpmc uninstall-libpmc
libpmc: $(addprefix $(BUILD)/lib/,libpmc.so libpmc.a pkgconfig/libpmc.pc)

install-libpmc: libpmc
	$(Q)install -Dm644 -t '$(DESTDIR)$(LIBDIR)' \
		$(BUILD)/lib/$(LIBPMC_SONAME) $(BUILD)/lib/libpmc.a
	$(Q)ln -sf $(LIBPMC_SONAME) '$(DESTDIR)$(LIBDIR)/libpmc.so'
	$(Q)install -Dm644 -t '$(DESTDIR)$(INCLUDEDIR)' $(LIBPMC_HEADERS)
	$(Q)install -Dm644 -t '$(DESTDIR)$(INCLUDEDIR)/hwpmc' \
		$(LIBPMC_UAPI_HEADERS)
	$(Q)$(call libpmc_pc,$(LIBDIR),-I$(INCLUDEDIR)) | install -Dm644 \
		/dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/libpmc.pc'

uninstall-libpmc:
	$(Q)rm -f $(foreach f,$(LIBPMC_SONAME) libpmc.so libpmc.a \
		pkgconfig/libpmc.pc,'$(DESTDIR)$(LIBDIR)/$(f)')
	$(Q)rm -f $(foreach f,$(notdir $(LIBPMC_HEADERS)), \
		'$(DESTDIR)$(INCLUDEDIR)/$(f)')
	$(Q)rm -rf '$(DESTDIR)$(INCLUDEDIR)/hwpmc'

ALL += libpmc
INSTALLS += install-libpmc
UNINSTALLS += uninstall-libpmc
