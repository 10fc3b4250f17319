# SPDX-License-Identifier: BSD-2-Clause
# libpmcstat: images, symbols, profiles and their file formats.

LIBPMCSTAT_SONAME := libpmcstat.so.1
LIBPMCSTAT_SO := $(BUILD)/lib/libpmcstat.so
LIBPMCSTAT_LIBS := -ldw -lelf -lz -liberty
LIBPMCSTAT_MAP := libpmc/stat/libpmcstat.map
LIBPMCSTAT_OBJS := $(call objects,$(wildcard libpmc/stat/*/*.c))
$(LIBPMCSTAT_OBJS): OBJ_FLAGS += -fPIC -fno-semantic-interposition

# The assembler includes the page, unseen by the compiler's dependencies.
$(BUILD)/obj/libpmc/stat/write/flamegraph.o: libpmc/stat/write/flamegraph.html

$(BUILD)/lib/$(LIBPMCSTAT_SONAME): $(LIBPMCSTAT_OBJS) $(LIBPMCSTAT_MAP) \
		$(BUILD)/lib/libpmc.so
	$(call say,LD,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(LIBPMCSTAT_SONAME) \
		-Wl,--version-script=$(LIBPMCSTAT_MAP) -Wl,-rpath,'$$ORIGIN' \
		-o $@ $(LIBPMCSTAT_OBJS) -L$(@D) -lpmc $(LIBPMCSTAT_LIBS)

$(LIBPMCSTAT_SO): $(BUILD)/lib/$(LIBPMCSTAT_SONAME)
	$(Q)ln -sf $(LIBPMCSTAT_SONAME) $@

$(BUILD)/lib/libpmcstat.a: $(LIBPMCSTAT_OBJS)
	$(call say,AR,$@)
	$(Q)mkdir -p $(@D) && rm -f $@
	$(Q)$(AR) rcs $@ $^

# $(call libpmcstat_pc,LIBDIR)
libpmcstat_pc = sed -e 's|@LIBDIR@|$(1)|' -e 's|@VERSION@|$(VERSION)|' \
	-e 's|@LIBS@|$(LIBPMCSTAT_LIBS)|' libpmc/stat/libpmcstat.pc.in

$(BUILD)/lib/pkgconfig/libpmcstat.pc: libpmc/stat/libpmcstat.pc.in \
		libpmc/stat/build.mk dkms.conf
	$(Q)mkdir -p $(@D)
	$(Q)$(call libpmcstat_pc,$(abspath $(BUILD))/lib) >$@

.PHONY: libpmcstat install-libpmcstat uninstall-libpmcstat
libpmc: libpmcstat
libpmcstat: $(addprefix $(BUILD)/lib/,libpmcstat.so libpmcstat.a \
	pkgconfig/libpmcstat.pc)

install-libpmcstat: libpmcstat
	$(Q)install -Dm644 -t '$(DESTDIR)$(LIBDIR)' \
		$(BUILD)/lib/$(LIBPMCSTAT_SONAME) $(BUILD)/lib/libpmcstat.a
	$(Q)ln -sf $(LIBPMCSTAT_SONAME) '$(DESTDIR)$(LIBDIR)/libpmcstat.so'
	$(Q)install -Dm644 -t '$(DESTDIR)$(INCLUDEDIR)' \
		libpmc/include/libpmcstat.h
	$(Q)$(call libpmcstat_pc,$(LIBDIR)) | install -Dm644 /dev/stdin \
		'$(DESTDIR)$(LIBDIR)/pkgconfig/libpmcstat.pc'

uninstall-libpmcstat:
	$(Q)rm -f $(foreach f,$(LIBPMCSTAT_SONAME) libpmcstat.so libpmcstat.a \
		pkgconfig/libpmcstat.pc,'$(DESTDIR)$(LIBDIR)/$(f)') \
		'$(DESTDIR)$(INCLUDEDIR)/libpmcstat.h'

ALL += libpmcstat
INSTALLS += install-libpmcstat
UNINSTALLS += uninstall-libpmcstat
