# SPDX-License-Identifier: BSD-2-Clause
# Builds each C file of tests/unit and tests/guest into a test program, and has
# the targets that run the tests. docs/lab/testing.md describes them.

not_helpers = $(foreach f,$(1),$(if $(filter lib data kmod,$(subst /, ,$f)),,$f))
test_programs = $(patsubst %.c,$(BUILD)/%,$(call not_helpers,$(wildcard $(1))))

UNIT_TESTS := $(call test_programs,tests/unit/*/*.c)
GUEST_TESTS := $(call test_programs,tests/guest/*/*.c)
WORKLOADS := $(call test_programs,tests/workloads/*.c)
TEST_FILES := $(UNIT_TESTS) $(GUEST_TESTS) $(WORKLOADS)

# On Arm, Thumb code keeps no chain of frame pointers, and a leaf function has no
# frame unless it is asked for.
FRAMES_arm := -marm -mapcs-frame
FRAMES_aarch64 := -mno-omit-leaf-frame-pointer
FRAMES := $(FRAMES_$(firstword $(subst -, ,$(shell $(CC) -dumpmachine))))
$(BUILD)/obj/tests/%.o: OBJ_FLAGS += -I. -Itests/guest/lib \
	-fno-omit-frame-pointer $(FRAMES)

# An area's lib/ folder is linked into each of its tests.
area_objects = $(call objects,$(wildcard $(dir $(1))lib/*.c))
define link_test
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $(filter %.o,$^) $(1) \
		$(TEST_LIBS)
endef

STATIC_LIBS := $(BUILD)/lib/libpmcstat.a $(BUILD)/lib/libpmc.a

.SECONDEXPANSION:
$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $$(call area_objects,$$*) \
		$(STATIC_LIBS)
	$(call link_test,$(STATIC_LIBS) $(LIBPMCSTAT_LIBS) $(LIBPMC_LIBS) \
		-lcmocka -lm)

$(GUEST_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $$(call area_objects,$$*) \
		$(call area_objects,tests/guest/) $(BUILD)/lib/libpmc.so
	$(call link_test,-L$(BUILD)/lib -Xlinker --as-needed -lpmc \
		-Xlinker -rpath='$$ORIGIN/../../../lib' -z now)

$(WORKLOADS): $(BUILD)/%: $(BUILD)/obj/%.o
	$(call link_test)

$(BUILD)/tests/workloads/loop100m: tests/vm/loop100m.S
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) -nostdlib -static -o $@ $<
TEST_FILES += $(BUILD)/tests/workloads/loop100m

include $(wildcard tests/unit/*/build.mk tests/guest/*/build.mk \
	tests/fuzz/*/build.mk) tests/bench/build.mk

# Tests on another architecture need these files, beside their own programs.
FOREIGN_FILES += $(WORKLOADS) $(BUILD)/tests/workloads/loop100m
foreign-files: all $(FOREIGN_FILES)

# Tests on a real PMU need these files, beside their own programs.
native-files: all $(WORKLOADS) $(BUILD)/tests/workloads/loop100m \
	$(BUILD)/tests/guest/exact/data/backend

.PHONY: foreign-files native-files test-files check test test-ci test-full \
	test-native demo lint format
test-files: all $(TEST_FILES)

# tests/run builds through a make of its own, which starts after tests/setup has
# installed the packages that these rules ask for compiler flags.
check: SETS := check
test: SETS := check,test
test-ci: SETS := ci
check test test-ci:
	$(Q)tests/setup
	+$(Q)BUILD=$(BUILD) tests/run -s $(SETS) $(TESTS)

# This installs nothing, since it is meant for a user's own machine.
test-native:
	+$(Q)BUILD=$(BUILD) tests/run -s native $(TESTS)

test-full:
	$(Q)tests/setup
	+$(Q)BUILD=$(BUILD) tests/run -s check,test,ci,full
	+$(Q)BUILD=$(BUILD) tests/kernels/run
	$(Q)tests/vm/selftest
	+$(Q)BUILD=$(BUILD) tests/cross/module
	+$(Q)BUILD=$(BUILD) tests/cross/events
	+$(Q)BUILD=$(BUILD) tests/soak
	+$(Q)BUILD=$(BUILD) tests/mutation
	+$(Q)BUILD=$(BUILD) tests/fuzz/parsers/run
	$(Q)tests/install/run

demo:
	$(Q)tests/setup lab
	+$(Q)BUILD=$(BUILD) tests/demo

lint:
	$(Q)tests/setup
	+$(Q)BUILD=$(BUILD) tests/lint

format:
	$(Q)git ls-files -z '*.[ch]' | xargs -0 clang-format -i
