# SPDX-License-Identifier: BSD-2-Clause
# Builds the programs that the Arm tests unwind. Each has exactly the compiler
# flags that its test is about.

ARM_OUT := $(BUILD)/tests/arm
ARM_TARGET := $(shell $(CC) -dumpmachine)

# $(call arm_fixture,NAME,SOURCE,COMMAND)
define arm_rule
FOREIGN_FILES += $(ARM_OUT)/$(1)
$(ARM_OUT)/$(1): tests/guest/$(2)
	$$(call say,CC,$$@)
	$$(Q)mkdir -p $$(@D) && $(3) -D_GNU_SOURCE -O2 -Wl,--build-id $$< -o $$@
endef
arm_fixture = $(eval $(call arm_rule,$(1),$(2),$(3)))

ifneq ($(filter aarch64-% arm-%,$(ARM_TARGET)),)
arm_chain = $(call arm_fixture,chain-$(1),arm/data/chain.c,$(2) -static \
	-nostdlib -Itests/guest/lib)
A32_CC := arm-linux-gnueabihf-gcc -fno-omit-frame-pointer

$(call arm_chain,gcc,$(A32_CC) -marm)
$(call arm_chain,apcs,$(A32_CC) -marm -mapcs-frame)
$(call arm_chain,thumb,$(A32_CC) -mthumb)
$(call arm_chain,omitted,$(A32_CC) -marm -fomit-frame-pointer)
$(call arm_chain,clang,clang --target=armv7a-linux-gnueabihf -fuse-ld=lld \
	-fno-omit-frame-pointer)
endif

ifneq ($(filter aarch64-%,$(ARM_TARGET)),)
arm_shapes = $(call arm_fixture,shapes-$(1),unwind/data/shapes.c,$(2))
A64_CC := $(CC) -fomit-frame-pointer

$(call arm_shapes,signed,$(A64_CC) -mbranch-protection=pac-ret+leaf)
$(call arm_shapes,static,$(A64_CC) -static -fstack-clash-protection)
$(call arm_shapes,framed,$(CC) -mbranch-protection=standard)
$(call arm_shapes,clang,clang --target=$(ARM_TARGET) -fuse-ld=lld \
	$(filter --sysroot=%,$(CC)) --gcc-toolchain=/usr -fomit-frame-pointer \
	-fno-inline -Wno-unknown-attributes -mbranch-protection=pac-ret+b-key)
$(call arm_fixture,bare,unwind/data/bare.c,$(A64_CC) -static -nostdlib)
$(call arm_fixture,bare-no-cfi,unwind/data/bare.c,$(A64_CC) -static -nostdlib \
	-fno-asynchronous-unwind-tables -fno-unwind-tables)

FOREIGN_FILES += $(ARM_OUT)/stepper
$(ARM_OUT)/stepper: $(call objects,tests/guest/arm/data/stepper.c \
		tests/guest/lib/check.c tests/guest/lib/guest.c) $(STATIC_LIBS)
	$(call link_test,$(STATIC_LIBS) $(LIBPMCSTAT_LIBS) $(LIBPMC_LIBS))
endif
