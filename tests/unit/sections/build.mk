# SPDX-License-Identifier: BSD-2-Clause

# lib/device.c stands in for the module, below both libraries.
$(BUILD)/tests/unit/sections/ring_to_filter: TEST_LIBS += -Wl,--wrap=open64 \
	-Wl,--wrap=ioctl
