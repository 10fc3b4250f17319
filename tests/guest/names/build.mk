# SPDX-License-Identifier: BSD-2-Clause
# Builds the programs whose functions the tests name, on the host and in guests.
# They ignore CFLAGS, since each has exactly the flags that its test is about.

NAMES_SRC := tests/guest/names/data
NAMES_OUT := $(BUILD)/tests/names
NAMES_FLAGS := -D_GNU_SOURCE -O1 -g -fno-omit-frame-pointer -Wl,--build-id

# $(call names_fixture,NAME,SOURCE,COMMAND)
define names_fixture
TEST_FILES += $(NAMES_OUT)/$(1)
$(NAMES_OUT)/$(1): $(NAMES_SRC)/$(2) $(NAMES_SRC)/spin.h
	$$(call say,CC,$$@)
	$$(Q)mkdir -p $$(@D)
	$$(Q)$(3) -o $$@ $$<
endef
names_add = $(eval $(call names_fixture,$(1),$(2),$(3)))
names_gcc = $(call names_add,$(1),$(2),gcc $(NAMES_FLAGS) $(3))
NAMES_NO_ID := -Wl,--build-id=none

$(foreach linker,bfd lld mold,$(foreach kind,pie no-pie static, \
	$(call names_gcc,hot-$(linker)-$(kind),hot.c,-fuse-ld=$(linker) -$(kind))))
$(call names_gcc,hot-ibt,hot.c,-fcf-protection -z ibtplt)
$(call names_gcc,hot-dynsym,hot.c,-rdynamic -s)
$(call names_gcc,hot-no-id,hot.c,$(NAMES_NO_ID))
$(call names_gcc,new-build,hot.c,-DHOT=new_function)
$(call names_gcc,new-no-id,hot.c,-DHOT=new_function $(NAMES_NO_ID))
$(call names_gcc,inlined-gcc,inlined.c)
$(call names_add,inlined-clang,inlined.c,clang $(NAMES_FLAGS))
$(call names_gcc,first.so,plugin.c,-shared -fPIC -DHOT=first_plugin)
$(call names_gcc,other.so,plugin.c,-shared -fPIC -DHOT=other_plugin)
$(call names_gcc,elsewhere,elsewhere.c)
$(call names_add,mangled-c++,mangled.cc,g++ $(NAMES_FLAGS))
$(call names_add,mangled-rust,mangled.rs,MAKEFLAGS= rustc -O)
$(call names_add,mangled-rust-v0,mangled.rs,MAKEFLAGS= rustc -O -C symbol-mangling-version=v0)
