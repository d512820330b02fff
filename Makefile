# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build
MODULES ?= $(BUILD)/modules

MAKEFLAGS += --no-print-directory
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell nproc)
endif

.PHONY: all modules modules-if-possible demo test lint bench clean help

all: tools examples modules-if-possible

include tools/build.mk
include tests/build.mk

kernel_release = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	'$(KDIR)/include/generated/utsrelease.h' 2>/dev/null)
kernel_is_old = $(shell printf '%s\n' 6.12 '$(kernel_release)' | sort -C -V || echo yes)
why_no_modules = $(strip $(if $(kernel_release), \
	$(if $(kernel_is_old),they need Linux 6.12 or later and $(KDIR) is $(kernel_release)), \
	$(KDIR) has no kernel headers. Install those of Linux 6.12 or later))
no_modules = echo 'Modules not built: $(why_no_modules). KDIR=... selects another kernel.' >&2

# Kbuild 6.12 writes beside the sources, so it is given a tree of links to them.
define build_modules
@mkdir -p $(MODULES)/src/tests
@cp -rsf $(addprefix '$(CURDIR)'/,Kbuild drivers include) $(MODULES)/src
@cp -rsf '$(CURDIR)'/tests/kunit $(MODULES)/src/tests
@find $(MODULES)/src -xtype l -delete
+@$(MAKE) -C '$(KDIR)' M='$(abspath $(MODULES))/src' modules
@rm -f $(MODULES)/*.ko
@sed 's/\.o$$/.ko/' $(MODULES)/src/modules.order | xargs -r cp -p -t $(MODULES)
endef

modules:
	$(if $(why_no_modules),@$(no_modules); false,$(build_modules))

modules-if-possible: tools examples
	$(if $(why_no_modules),@$(no_modules),$(build_modules))

demo:
	@tools/lab/demo

test:
	@tests/run $(SUITE)

lint:
	@tests/run lint

bench:
	@tests/bench/run $(SUITE)

clean:
	rm -rf $(BUILD)

help:
	@echo 'make          the tools, and the modules for KDIR (default: the running kernel)'
	@echo 'make tools    only build/bin/armscope and the libraries'
	@echo 'make modules  only build/modules/*.ko'
	@echo 'make demo     all three drivers at work in the lab'
	@echo 'make test     lint and all tests; SUITE=NAME picks some (tests/run --list)'
	@echo 'make bench    speed beside the peers; SUITE=NAME picks one'
	@echo 'make clean    remove build/; the lab keeps its cache'
