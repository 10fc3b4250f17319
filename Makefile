# SPDX-License-Identifier: BSD-2-Clause
# `make help` lists the targets. Each part has its rules in its own build.mk,
# which adds to ALL, INSTALLS and UNINSTALLS.

BUILD ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:

# Sets VERSION, Q and say too, because DKMS runs it alone.
include kmod/build.mk

# The libraries' users need these too, since struct pmclog_ev holds a timespec.
WIDE_TYPES := -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64
# Without the third, __u64 is a long on 64-bit PowerPC and MIPS.
PMC_CPPFLAGS := -D_GNU_SOURCE $(WIDE_TYPES) -D__SANE_USERSPACE_TYPES__ \
	-DHWPMC_VERSION='"$(VERSION)"' -Iinclude/uapi -Ilibpmc/include
PMC_CFLAGS := -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes \
	-Wformat=2 -Wno-psabi $(if $(WERROR),-Werror)

# A part sets OBJ_FLAGS on its objects for anything more that they need.
$(BUILD)/obj/%.o: %.c
	$(call say,CC,$<)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(PMC_CPPFLAGS) $(CPPFLAGS) $(PMC_CFLAGS) $(CFLAGS) \
		$(OBJ_FLAGS) -MMD -MP -c -o $@ $<

# $(call objects,SOURCES)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

ALL :=
INSTALLS :=
UNINSTALLS :=
include libpmc/build.mk libpmc/stat/build.mk tools/build.mk docs/build.mk \
	kmod/install.mk debian/build.mk tests/build.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

.PHONY: all install uninstall lab clean help
all: $(ALL)
install: $(INSTALLS)
uninstall: $(UNINSTALLS)
install uninstall:
	$(Q)test -n '$(DESTDIR)' || test "$$(id -u)" != 0 || ldconfig

lab:
	$(Q)tests/setup lab
	$(Q)tests/vm/prepare

clean:
	$(Q)rm -rf $(BUILD)

help:
	@echo 'all           the libraries and tools, in $(BUILD)/lib and $(BUILD)/bin'
	@echo 'libpmc        the libraries alone'
	@echo 'tools         the tools alone'
	@echo 'kmod          the module, for the kernel whose headers are in KDIR'
	@echo 'install       the module through DKMS, the rest under PREFIX'
	@echo 'uninstall     undo that'
	@echo 'deb           Debian packages, in $(BUILD)/deb'
	@echo 'lab           prepare the emulated machines of "make test", once'
	@echo 'demo          profile a real program in the lab'
	@echo 'check         the quick host tests, in parallel'
	@echo 'test          those, and a guest of the lab in each mode'
	@echo 'test-ci       the wider set that CI adds: more guests, sanitizers, a browser'
	@echo 'test-full     all of those, and other kernels, long fuzzing and installing'
	@echo 'test-native   the tests for a real PMU, with the module that you have loaded'
	@echo 'bench         compare our costs with those of perf, in the lab'
	@echo 'bench-native  the same on this machine, as root with the module loaded'
	@echo 'lint          check formatting, style, types and the layers of the module'
	@echo 'format        reformat the C sources'
	@echo 'clean         remove $(BUILD)'
	@echo
	@echo 'Variables: BUILD CC CFLAGS DESTDIR KDIR KERNEL KMOD=no LINUX_SRC PREFIX'
	@echo '           TESTS (parts of their paths) HWPMC_RECORDINGS V=1 WERROR=1'
