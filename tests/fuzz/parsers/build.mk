# SPDX-License-Identifier: BSD-2-Clause
# The libraries are built again under ASan and UBSan, in a folder of their own,
# for the parsers' fuzzers and for the host tests that damage their input.

FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/parsers/*.c))
SANITIZED_TESTS := $(addprefix $(BUILD)/tests/unit/,log/damage log/freebsd \
	log/round_trip log/sections unwind/crafted unwind/damage unwind/walker)

$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.o $(STATIC_LIBS)
	$(call link_test,-fsanitize=fuzzer $(STATIC_LIBS) $(LIBPMCSTAT_LIBS) \
		$(LIBPMC_LIBS))
$(BUILD)/obj/tests/fuzz/parsers/%.o: OBJ_FLAGS += -Ilibpmc

.PHONY: fuzzers sanitized sanitized-files
# The fuzzers also need the programs from which their first inputs are made.
fuzzers: sanitized all unwind-files $(NAMES_OUT)/mklog $(NAMES_OUT)/hot-bfd-pie
sanitized-files: $(FUZZERS) $(SANITIZED_TESTS)
sanitized:
	+$(Q)$(MAKE) BUILD=$(BUILD)/sanitized CC=clang sanitized-files \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined \
		-fno-sanitize-recover=all'
