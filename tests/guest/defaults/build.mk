# SPDX-License-Identifier: BSD-2-Clause

DEFAULTS_PROGRAMS := $(addprefix $(BUILD)/tests/guest/defaults/data/,crowd split)
TEST_FILES += $(DEFAULTS_PROGRAMS)
$(DEFAULTS_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o
	$(call link_test)
# Starting a thread or a child should cost few instructions beside its work.
$(BUILD)/tests/guest/defaults/data/split: TEST_LIBS = -static
$(BUILD)/obj/tests/guest/defaults/data/crowd.o: OBJ_FLAGS += -fomit-frame-pointer
FOREIGN_FILES += $(BUILD)/tests/guest/defaults/data/crowd
