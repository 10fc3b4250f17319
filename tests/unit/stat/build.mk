# SPDX-License-Identifier: BSD-2-Clause

TEST_FILES += $(BUILD)/tests/names/mklog
$(BUILD)/tests/names/mklog: $(BUILD)/lib/libpmc.a $(call objects, \
		tests/unit/stat/data/mklog.c tests/unit/stat/lib/records.c)
	$(call link_test,$(BUILD)/lib/libpmc.a $(LIBPMC_LIBS) -ldw -lelf)

# The test stands in for the log that the filter writes to.
$(BUILD)/tests/unit/stat/recorder: TEST_LIBS += -Wl,--wrap=pmc_log_write \
	-Wl,--wrap=pmc_log_open_image
$(BUILD)/tests/unit/stat/image_cache: TEST_LIBS += -Wl,--wrap=pmc_log_open_image
