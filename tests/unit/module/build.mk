# SPDX-License-Identifier: BSD-2-Clause
# These sources of the module are compiled for the host as they are. lib/kernel.h stands
# in for the kernel, and each kernel header that they include is an empty file.

KMOD_UNIT_SOURCES := base/class base/refusal count/row period/period period/rate \
	ring/write
KMOD_UNIT := $(BUILD)/obj/tests/unit/module
KMOD_UNIT_OBJS := $(KMOD_UNIT_SOURCES:%=$(KMOD_UNIT)/kmod/%.o)
KMOD_UNIT_TESTS := $(addprefix tests/unit/module/,period ring rows)
KMOD_UNIT_FLAGS := -I$(KMOD_UNIT)/include -Ikmod

.PHONY: empty-kernel-headers
empty-kernel-headers: $(KMOD_UNIT)/include/made
$(KMOD_UNIT)/include/made: $(KMOD_UNIT_SOURCES:%=kmod/%.c) \
		$(wildcard $(patsubst %,kmod/%/*.h,base count period ring))
	$(Q)for header in $$(grep -ohE '\b(linux|asm|compat)/[a-z0-9_/]+\.h' $^ | \
			grep -vx linux/types.h | sort -u); do \
		test -e $(@D)/$$header || install -Dm644 /dev/null $(@D)/$$header; \
	done && touch $@

# The kernel is built without the warnings that are switched off here.
$(KMOD_UNIT_OBJS): $(KMOD_UNIT)/kmod/%.o: kmod/%.c | $(KMOD_UNIT)/include/made
	$(call say,CC,$<)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(PMC_CPPFLAGS) $(PMC_CFLAGS) $(CFLAGS) $(KMOD_UNIT_FLAGS) \
		-Wno-unused-parameter -Wno-sign-compare -Wno-shadow \
		-include tests/unit/module/lib/kernel.h -MMD -MP -c -o $@ $<

$(call objects,$(wildcard tests/unit/module/*.c tests/unit/module/lib/*.c)): \
	| $(KMOD_UNIT)/include/made
$(KMOD_UNIT)/%.o: OBJ_FLAGS += $(KMOD_UNIT_FLAGS)
$(addprefix $(BUILD)/,$(KMOD_UNIT_TESTS)): $(KMOD_UNIT_OBJS)
