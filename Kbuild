# SPDX-License-Identifier: GPL-2.0

# Outside a kernel tree nothing reads Kconfig: build all that this kernel allows.
ifneq ($(KBUILD_EXTMOD),)
armscope_if = $(if $(strip $(foreach symbol,$(1),$(if $(CONFIG_$(symbol)),,no))),,m)

export CONFIG_REVERE := $(call armscope_if,64BIT PCI_MSI PERF_EVENTS)
export CONFIG_ARM_AMU_PMU := $(call armscope_if,64BIT PERF_EVENTS)
export CONFIG_ARM_TRBE_AUX := $(call armscope_if,64BIT PERF_EVENTS)
export CONFIG_ARMSCOPE_SIM := $(call armscope_if,REVERE)
export CONFIG_ARMSCOPE_KUNIT_TEST := $(call armscope_if,KUNIT ARMSCOPE_SIM)
endif

subdir-ccflags-y += -I$(src)/include -I$(src)/include/uapi

# Stable kernels take backports, so versions say nothing: see include/armscope/compat.h.
subdir-ccflags-y += $(shell grep -qF 'perf_allow_kernel(void)' \
	$(srctree)/include/linux/perf_event.h || echo -DPERF_ALLOW_KERNEL_TAKES_ATTR)

obj-y += $(patsubst $(src)/%Kbuild,%,$(wildcard $(src)/drivers/*/Kbuild))
obj-$(CONFIG_ARMSCOPE_KUNIT_TEST) += tests/kunit/
