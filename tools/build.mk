# SPDX-License-Identifier: GPL-2.0
#
# The libraries, the command and the examples. Included by the top Makefile.

ifneq ($(CROSS_COMPILE),)
CC = $(CROSS_COMPILE)gcc
AR = $(CROSS_COMPILE)ar
endif

CFLAGS ?= -O2 -g
# Lint and the lab set WERROR: a newer compiler's warning must not stop a user.
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 $(if $(WERROR),-Werror)
INCLUDES := -Iinclude -Iinclude/uapi -Itools/lib/include -Itools/lib
LIBRARIES := -lelf -linih -ljson-c -lzstd -liberty -lz -lm

# Sets LIBRARY_CPPFLAGS and LIBRARY_LDFLAGS if the libraries had to be fetched.
ifneq ($(filter-out clean help modules demo test lint bench,$(or $(MAKECMDGOALS),all)),)
-include $(BUILD)/libraries.mk
endif
$(BUILD)/libraries.mk:
	@mkdir -p $(@D)
	@tools/find-libraries $(@D)/libraries $(CC) $(CPPFLAGS) $(LDFLAGS) $(LIBRARIES) >$@.new
	@mv $@.new $@

quiet = $(if $(V),,@printf '  %-7s %s\n' $(1) $@;)
compile = $(call quiet,CC)mkdir -p $(@D); $(CC) -std=gnu11 -D_GNU_SOURCE -pthread $(WARNINGS) \
	$(INCLUDES) $(LIBRARY_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
link = $(call quiet,LD)mkdir -p $(@D); $(CC) -pthread $(CFLAGS) $(LDFLAGS) $(LIBRARY_LDFLAGS) \
	-o $@ $(filter %.o %.a,$^) -Wl,--as-needed $(LIBRARIES)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(1))))

REVERE_OBJECTS := $(call objects,tools/lib/revere/*.c)
ARMSCOPE_OBJECTS := $(filter-out $(REVERE_OBJECTS),$(call objects,tools/lib/*/*.c))
ARCHIVES := $(BUILD)/lib/libarmscope.a $(BUILD)/lib/librevere.a
EXAMPLES := $(patsubst tools/examples/%.c,$(BUILD)/bin/%,$(wildcard tools/examples/*.c))

.PHONY: tools examples
.SECONDARY:
.DELETE_ON_ERROR:

tools: $(ARCHIVES) $(if $(wildcard tools/armscope/main.c),$(BUILD)/bin/armscope)
examples: $(EXAMPLES)

$(BUILD)/obj/%.o: %.c tools/build.mk $(BUILD)/libraries.mk
	$(compile)

# A folder's time stamp changes when a source leaves it.
$(BUILD)/lib/libarmscope.a: $(ARMSCOPE_OBJECTS) $(wildcard tools/lib/*/)
$(BUILD)/lib/librevere.a: $(REVERE_OBJECTS) $(wildcard tools/lib/revere/)
$(ARCHIVES):
	$(call quiet,AR)mkdir -p $(@D); rm -f $@; $(AR) rcs $@ $(filter %.o,$^)

$(BUILD)/bin/armscope: $(call objects,tools/armscope/*.c) $(ARCHIVES)
	$(link)

$(EXAMPLES): $(BUILD)/bin/%: $(BUILD)/obj/tools/examples/%.o $(ARCHIVES)
	$(link)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
