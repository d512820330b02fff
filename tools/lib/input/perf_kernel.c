// SPDX-License-Identifier: GPL-2.0
/* The traced kernel's code, from perf's copy of /proc/kcore or from vmlinux. */
#include <unistd.h>

#include "perf.h"

#define KERNEL_NAME	"[kernel.kallsyms]"

/* perf appends a symbol to the kernel's name, and gives its address as the offset. */
void perf_kernel_map(struct perf_input *perf, const char *name, u64 page_offset)
{
	if (strncmp(name, KERNEL_NAME, strlen(KERNEL_NAME)))
		return;
	perf->kernel.anchor = name + strlen(KERNEL_NAME);
	perf->kernel.anchor_address = page_offset;
}

static void map_everything(struct perf_input *perf, struct object *object)
{
	space_map(&perf->input.spaces, perf->kernel.space,
		  &(struct mapping){ .end = ~0ULL, .object = object });
}

static void map_absent(struct perf_input *perf, const char *name, const char *problem)
{
	map_everything(perf, objects_get_absent(&perf->input.objects, name, problem,
						"record as root with perf record --kcore"));
}

static void map_segments(struct perf_input *perf, struct object *object, u64 slide)
{
	for (size_t i = 0; i < object->image.nr_segments; i++) {
		const GElf_Phdr *segment = &object->image.segments[i];
		u64 start = segment->p_vaddr + slide;

		space_map(&perf->input.spaces, perf->kernel.space,
			  &(struct mapping){ start, start + segment->p_filesz, segment->p_offset,
					     object });
	}
}

static bool map_kcore(struct perf_input *perf)
{
	struct pool *pool = &perf->input.pool;
	struct object *object;
	const char *path;

	if (!perf->kernel.kcore_folder)
		return false;
	path = pool_printf(pool, "%s/kcore", perf->kernel.kcore_folder);
	if (access(path, F_OK))
		return false;

	object = objects_get(&perf->input.objects, KERNEL_NAME, NULL, OBJECT_DUMP);
	object->kallsyms = pool_printf(pool, "%s/kallsyms", perf->kernel.kcore_folder);
	map_absent(perf, "[kernel code outside kcore]",
		   elf_file_open(&object->image, path) ?: "the copy of kcore does not have it");
	map_segments(perf, object, 0);
	return true;
}

static void map_vmlinux(struct perf_input *perf)
{
	struct object *object = objects_get(&perf->input.objects, KERNEL_NAME,
					    perf_file_build_id(&perf->file, KERNEL_NAME),
					    OBJECT_KERNEL);
	struct perf_kernel *kernel = &perf->kernel;
	u64 linked;

	if (!object_file(object)->size) {
		map_everything(perf, object);
	} else if (!kernel->anchor_address ||
		   !elf_file_symbol(&object->image, kernel->anchor, &linked)) {
		map_absent(perf, KERNEL_NAME, "the address that it was loaded at is unknown");
	} else {
		map_absent(perf, "[kernel modules]", "vmlinux does not have them");
		map_segments(perf, object, kernel->anchor_address - linked);
		kernel->is_static = true;
	}
}

/* Most recordings have no kernel trace, so the files are looked for only now. */
const struct armscope_space *perf_kernel_space(struct perf_input *perf)
{
	if (!perf->kernel.space) {
		perf->kernel.space = space_new(&perf->input.spaces, NULL);
		if (!map_kcore(perf))
			map_vmlinux(perf);
	}
	perf->decoder->losses->count[LOSS_STATIC_KERNEL] = perf->kernel.is_static;
	return perf->kernel.space;
}
