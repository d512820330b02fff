# SPDX-License-Identifier: GPL-2.0
#
# Test and benchmark programs. Included by the top Makefile; tests/run and the
# lab each build them in a BUILD folder of their own, with their own flags.

programs = $(patsubst $(1)/%,$(BUILD)/$(2)/%,$(basename $(wildcard $(1)/*.$(3))))

UNIT_TESTS := $(call programs,tests/unit,unit,c)
BENCHMARKS := $(call programs,tests/bench,bench,c)
GUEST_C_PROGRAMS := $(call programs,tests/system/programs,bin,c)
GUEST_ASM_PROGRAMS := $(call programs,tests/system/programs,bin,S)

.PHONY: unit-tests benchmarks guest-programs

unit-tests: $(UNIT_TESTS)
benchmarks: $(BENCHMARKS)
guest-programs: $(GUEST_C_PROGRAMS) $(GUEST_ASM_PROGRAMS)

$(BUILD)/obj/tests/%.o: INCLUDES += -Idrivers/sim -Itests
# cmocka hands every test a state that few of them need.
$(BUILD)/obj/tests/unit/%.o: WARNINGS += -Wno-unused-parameter

$(BUILD)/lib/libsupport.a: $(call objects,tests/unit/support/*.c drivers/sim/model/*.c \
	drivers/sim/model/*/*.c)
	$(call quiet,AR)mkdir -p $(@D); rm -f $@; $(AR) rcs $@ $^

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/lib/libsupport.a $(ARCHIVES)
	$(link) -lcmocka -lopencsd_c_api -lopencsd

$(BENCHMARKS): $(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(ARCHIVES)
	$(link) -lopencsd_c_api -lopencsd

# The folder NAME, if there is one, holds more sources of the program NAME.
$(foreach program,$(GUEST_C_PROGRAMS),$(eval $(program): \
	$(call objects,tests/system/programs/$(notdir $(program)).c \
		tests/system/programs/$(notdir $(program))/*.c) $(ARCHIVES)))
$(GUEST_C_PROGRAMS):
	$(link)

$(GUEST_ASM_PROGRAMS): $(BUILD)/bin/%: tests/system/programs/%.S
	$(call quiet,AS)mkdir -p $(@D); $(CC) -nostdlib -static -Wl,--build-id -o $@ $<
