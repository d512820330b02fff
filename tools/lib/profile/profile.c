// SPDX-License-Identifier: GPL-2.0
/* Credits each instruction that ran to its object and function. */
#include "code/symbols.h"
#include "decode/insn.h"
#include "input/input.h"

struct tally {
	struct symbols symbols;
	u64 instructions;
	u64 unknown;		/* of those, in no function */
};

struct profiler {
	struct tally **tallies;	/* by object; NULL for one that did not run */
	size_t count;
};

static struct tally *tally_of(struct profiler *profiler, struct object *object)
{
	struct tally **tally;

	while (profiler->count <= object->index)
		array_add(&profiler->tallies, &profiler->count);
	tally = &profiler->tallies[object->index];
	if (!*tally) {
		*tally = xcalloc(1, sizeof(**tally));
		symbols_load(&(*tally)->symbols, object);
	}
	return *tally;
}

/* Move @address past the instructions that start in the next @size bytes, and count them. */
static u64 pass_instructions(const struct armscope_range *range, const struct mapping *mapping,
			     u64 *address, u64 size)
{
	const u8 *code = mapping->object->image.file.data + mapping_offset(mapping, *address);
	u64 count = 0, done = 0;

	if (range->isa != ARMSCOPE_T32) {
		count = (size + 3) / 4;
		done = 4 * count;
	}
	for (; done < size; count++)
		done += insn_size(range->isa, code + done);
	*address += done;
	return count;
}

static void count_range(void *profiler, const struct armscope_range *range, u64 times)
{
	for (u64 pc = range->start; pc != range->end;) {
		const struct mapping *mapping = space_find(range->space, pc);
		struct tally *tally = tally_of(profiler, mapping->object);
		u64 size = min_u64(range->end - pc, mapping->end - pc);
		struct symbol *symbol = NULL;
		u64 address, until, count;

		if (elf_file_address(&mapping->object->image, mapping_offset(mapping, pc),
				     &address)) {
			symbol = symbols_find(&tally->symbols, address, &until);
			size = min_u64(size, max_u64(until - address, 1));
		}
		count = times * pass_instructions(range, mapping, &pc, size);
		tally->instructions += count;
		*(symbol ? &symbol->instructions : &tally->unknown) += count;
	}
}

static void list_functions(struct armscope_profile *profile, const char *object,
			   const struct symbol_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		const struct symbol *symbol = &table->list[i];

		if (symbol->instructions)
			*array_add(&profile->functions, &profile->nr_functions) =
				(struct armscope_cost){ object, symbol_display_name(symbol),
							symbol->start, symbol->instructions };
	}
}

static void list_object(struct armscope_profile *profile, const struct tally *tally)
{
	struct armscope_cost cost = {
		.object = tally->symbols.object->name,
		.instructions = tally->instructions,
	};

	profile->instructions += cost.instructions;
	*array_add(&profile->objects, &profile->nr_objects) = cost;
	list_functions(profile, cost.object, &tally->symbols.named);
	list_functions(profile, cost.object, &tally->symbols.inferred);
	cost.instructions = tally->unknown;
	if (cost.instructions)
		*array_add(&profile->functions, &profile->nr_functions) = cost;
}

static int compare_costs(const void *left, const void *right)
{
	const struct armscope_cost *a = left, *b = right;

	return compare_u64(b->instructions, a->instructions) ?: strcmp(a->object, b->object) ?:
	       compare_u64(a->address, b->address);
}

/**
 * armscope_profile() - decode an input, and count its instructions
 * @input: an open input, which must stay open while @profile is in use
 * @profile: receives the counts; see armscope_profile_free()
 *
 * armscope_losses() then tells what the counts leave out.
 */
void armscope_profile(struct armscope_input *input, struct armscope_profile *profile)
{
	struct profiler profiler = {};
	const struct armscope_sink sink = { .counted = count_range, .context = &profiler };

	armscope_decode(input, &sink);
	*profile = (struct armscope_profile){};
	for (size_t i = 0; i < profiler.count; i++) {
		if (!profiler.tallies[i])
			continue;
		list_object(profile, profiler.tallies[i]);
		symbols_free(&profiler.tallies[i]->symbols);
		free(profiler.tallies[i]);
	}
	free(profiler.tallies);
	array_sort(profile->objects, profile->nr_objects, sizeof(*profile->objects), compare_costs);
	array_sort(profile->functions, profile->nr_functions, sizeof(*profile->functions),
		   compare_costs);
}

/**
 * armscope_profile_free() - free what armscope_profile() filled in
 * @profile: the counts
 */
void armscope_profile_free(struct armscope_profile *profile)
{
	for (size_t i = 0; i < profile->nr_functions; i++)
		free(profile->functions[i].function);
	free(profile->functions);
	free(profile->objects);
}
