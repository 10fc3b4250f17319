# SPDX-License-Identifier: BSD-2-Clause

TEST_FILES += $(BUILD)/tests/guest/storm/data/work_unit
$(BUILD)/tests/guest/storm/data/work_unit: $(BUILD)/%: $(BUILD)/obj/%.o
	$(call link_test,-nostdlib -static -e work_unit_main)
