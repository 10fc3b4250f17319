# SPDX-License-Identifier: BSD-2-Clause
# Builds the programs that the tests unwind, on the host and in guests. They
# ignore CFLAGS, since each has exactly the flags that its test is about.

UNWIND_SRC := tests/guest/unwind/data
UNWIND_OUT := $(BUILD)/tests/unwind
UNWIND_CC := gcc -D_GNU_SOURCE -O2 -fomit-frame-pointer -Wl,--build-id

# $(call unwind_fixture,NAME,SOURCE,COMMAND)
define unwind_rule
UNWIND_FILES += $(UNWIND_OUT)/$(1)
$(UNWIND_OUT)/$(1): $(UNWIND_SRC)/$(2)
	$$(call say,CC,$$@)
	$$(Q)mkdir -p $$(@D) && $(3) $$< -o $$@
endef
unwind_fixture = $(eval $(call unwind_rule,$(1),$(2),$(3)))
unwind_shapes = $(call unwind_fixture,$(1),shapes.c,$(UNWIND_CC) $(2))
UNWIND_NO_EH := -fno-asynchronous-unwind-tables

$(call unwind_shapes,shapes)
$(call unwind_shapes,shapes-lld,-fuse-ld=lld)
$(call unwind_shapes,shapes-mold,-fuse-ld=mold)
$(call unwind_shapes,shapes-ibt,-fcf-protection -fuse-ld=lld -z force-ibt 2>/dev/null)
$(call unwind_shapes,shapes-static,-static)
$(call unwind_shapes,shapes-debug-frame,-g $(UNWIND_NO_EH))
$(call unwind_fixture,bare,bare.c,$(UNWIND_CC) -static -nostdlib)
$(call unwind_fixture,bare-no-cfi,bare.c,$(UNWIND_CC) -static -nostdlib $(UNWIND_NO_EH))
$(call unwind_fixture,floor.so,floor.c,$(UNWIND_CC) -shared -fPIC -fno-optimize-sibling-calls)
$(call unwind_fixture,words,words.cc,g++ -O2 -pthread)
$(call unwind_fixture,many_libraries,many_libraries.c,$(UNWIND_CC))

# Small libraries, whose addresses are their offsets.
UNWIND_LIB := $(UNWIND_CC) -shared -nostdlib -z noseparate-code -z norelro -e entry
UNWIND_TWIN := -DMORE_ROWS=2000 -Xlinker --build-id=0x0123456789abcdef
unwind_plugin = $(call unwind_fixture,$(1).so,plugin.S,$(UNWIND_LIB) $(2))
$(call unwind_plugin,plugin-narrow,-DNAME=narrow -DFRAME=24)
$(call unwind_plugin,plugin-wide,-DNAME=wide -DFRAME=56)
$(call unwind_plugin,twin-narrow,-DNAME=twin -DFRAME=24 $(UNWIND_TWIN))
$(call unwind_plugin,twin-wide,-DNAME=twin -DFRAME=56 $(UNWIND_TWIN))
$(call unwind_fixture,crafted.so,crafted.S,$(UNWIND_LIB))

UNWIND_FILES += $(UNWIND_OUT)/inflating.so
$(UNWIND_OUT)/inflating.so: $(UNWIND_OUT)/plugin-wide.so
	$(Q)truncate -s 64M $@.zeros
	$(Q)objcopy --add-section .debug_frame=$@.zeros $< $@.large
	$(Q)objcopy --compress-debug-sections $@.large $@
	$(Q)rm $@.zeros $@.large

$(UNWIND_OUT)/shapes-split: $(UNWIND_OUT)/shapes-debug-frame
	$(Q)objcopy --only-keep-debug --compress-debug-sections $< $@.debug
	$(Q)objcopy --strip-all --add-gnu-debuglink=$@.debug $< $@

$(UNWIND_OUT)/compare_libdw: $(call objects,$(UNWIND_SRC)/compare_libdw.c \
		tests/guest/lib/check.c) $(STATIC_LIBS)
	$(call link_test,-Xlinker --wrap=ioctl $(STATIC_LIBS) \
		$(LIBPMCSTAT_LIBS) $(LIBPMC_LIBS))

$(BUILD)/tests/unit/unwind/lifetimes: TEST_LIBS += -Wl,--wrap=ioctl
$(BUILD)/tests/guest/unwind/reader: $(LIBPMCSTAT_SO)
$(BUILD)/tests/guest/unwind/reader: TEST_LIBS += -lpmcstat
$(BUILD)/obj/tests/guest/unwind/reader.o: OBJ_FLAGS += -fomit-frame-pointer

.PHONY: unwind-files
unwind-files: $(UNWIND_FILES) $(UNWIND_OUT)/shapes-split $(UNWIND_OUT)/compare_libdw
TEST_FILES += unwind-files
