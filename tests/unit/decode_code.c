// SPDX-License-Identifier: GPL-2.0
/* Address spaces and symbols. */
#include "code/space.h"
#include "code/symbols.h"
#include "support/trace_rig.h"

#define NR_ADDRESSES	64
#define NR_SPACES	40
#define LAYOUT		"-Wl,--eh-frame-hdr,-z,max-page-size=16,-z,norelro,-Ttext=0x800"

/* Each space and its copies must behave like a plain array of offsets. */
static void test_spaces_agree_with_arrays(void **state)
{
	static u64 offsets[NR_SPACES][NR_ADDRESSES];
	struct armscope_space *all[NR_SPACES];
	struct spaces spaces = {};
	u32 count = 1;

	all[0] = space_new(&spaces, NULL);
	for (u64 round = 1; round <= 1000; round++) {
		u32 chosen = random_below(count), start = random_below(NR_ADDRESSES);
		u32 end = min_u64(start + random_below(12), NR_ADDRESSES);

		if (count < NR_SPACES && !random_below(16)) {
			memcpy(offsets[count], offsets[chosen], sizeof(*offsets));
			all[count++] = space_new(&spaces, all[chosen]);
		}
		space_map(&spaces, all[chosen],
			  &(struct mapping){ start, end, .offset = round << 8 });
		for (u32 address = start; address < end; address++)
			offsets[chosen][address] = (round << 8) + address - start;

		for (u32 i = 0; i < count * NR_ADDRESSES; i++) {
			u32 space = i / NR_ADDRESSES, address = i % NR_ADDRESSES;
			const struct mapping *mapping = space_find(all[space], address);

			assert_int_equal(mapping ? mapping_offset(mapping, address) : 0,
					 offsets[space][address]);
		}
	}
	pool_free(&spaces.pool);
}

static const char source[] =
	"	.macro function name\n"
	"	.type \\name, %function\n"
	"\\name:\n"
	"	.endm\n"
	"	.globl outer, __outer_alias, _ZN3foo3barEi, sizeless\n"
	"	function __outer_alias\n"
	"	function outer\n"
	"	nop\n"
	"	function inner\n"
	"	nop\n"
	"	.size inner, 4\n"
	"	nop\n"
	"	.size outer, 12\n"
	"	.size __outer_alias, 12\n"
	"	function sizeless\n"
	"	nop\n"
	"	function hidden\n"
	"	.cfi_startproc\n"
	"	b puts\n"
	"	.cfi_endproc\n"
	"	.size hidden, 4\n"
	"	function _ZN3foo3barEi\n"
	"	ret\n"
	"	.size _ZN3foo3barEi, 4\n";

static void shell(const char *command)
{
	assert_int_equal(system(command), 0);
}

static void build_library(void)
{
	write_file("lib.s", &(struct bytes){ (u8 *)source, strlen(source) });
	shell("aarch64-linux-gnu-gcc -shared -nostdlib -o lib.so lib.s -Wl,--build-id=0x12345678 "
	      LAYOUT);
}

/* The names of the words from @start, with a comma after each. Returns a string to free(). */
static char *names_at(u64 start, int count)
{
	char *names = xstrdup("");
	struct objects objects;
	struct symbols symbols;
	struct object *object;

	objects_init(&objects, &(struct armscope_options){ .symfs = "." });
	object = objects_get(&objects, "/lib.so", NULL, OBJECT_BINARY);
	object_file(object);
	symbols_load(&symbols, object);
	for (u64 address = start, until; count--; address += 4) {
		struct symbol *symbol = symbols_find(&symbols, address, &until);
		char *name = symbol ? symbol_display_name(symbol) : xstrdup("?");

		assert_true(until > address);
		assert_true(!symbol || (symbol->start <= address && until <= symbol->end));
		names = reconcat(names, names, name, ",", NULL);
		free(name);
	}
	symbols_free(&symbols);
	objects_free(&objects);
	return names;
}

static void assert_names(u64 start, int count, const char *expected)
{
	char *names = names_at(start, count);

	assert_string_equal(names, expected);
	free(names);
}

static void test_symbols_cover_only_their_own_code(void **state)
{
	static const char full[] = "outer,inner,outer,?,hidden,foo::bar(int),?,";

	build_library();
	assert_names(0x800, 7, full);

	shell("mkdir -p usr/lib/debug/.build-id/12");
	shell("aarch64-linux-gnu-objcopy --only-keep-debug lib.so debug");
	shell("aarch64-linux-gnu-strip lib.so");
	assert_names(0x800, 7, "outer,outer,outer,?,sub_810,foo::bar(int),?,");

	assert_int_equal(rename("debug", "usr/lib/debug/.build-id/12/345678.debug"), 0);
	assert_names(0x800, 7, full);
}

static void test_plt_stubs_are_named(void **state)
{
	struct elf_file file;
	GElf_Shdr plt;

	build_library();
	assert_null(elf_file_open(&file, "lib.so"));
	assert_non_null(elf_file_section(&file, SHT_PROGBITS, ".plt", &plt));
	elf_file_close(&file);
	assert_names(plt.sh_addr + 28, 5, ".plt,puts@plt,puts@plt,puts@plt,puts@plt,");
}

static void test_mutated_elf(void **state)
{
	struct bytes *library;
	int named = 0;

	build_library();
	library = bytes_from_file("lib.so");
	for (int i = 0; i < 2000; i++) {
		char *names;

		write_file("lib.so", bytes_mutated(library));
		names = names_at(0x7f0, 12);
		named += !!strstr(names, "outer");
		free(names);
	}
	assert_in_range(named, 1000, 1999);
}

static void test_kallsyms(void **state)
{
	static const char text[] = "1010 t second\t[mod]\n1000 T first\n1020 D data\n1030 T x\n";
	const struct bytes original = { (u8 *)text, strlen(text) };

	build_library();
	for (int i = 0; i < 300; i++) {
		struct object object = { .kallsyms = "kallsyms" };
		struct symbols symbols;
		u64 until;

		write_file("kallsyms", i ? bytes_mutated(&original) : &original);
		assert_null(elf_file_open(&object.image, "lib.so"));
		symbols_load(&symbols, &object);
		if (!i) {
			assert_string_equal(symbols_find(&symbols, 0x100c, &until)->name, "first");
			assert_string_equal(symbols_find(&symbols, 0x101c, &until)->name, "second");
			assert_null(symbols_find(&symbols, 0x1020, &until));
		}
		symbols_free(&symbols);
		elf_file_close(&object.image);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(test_spaces_agree_with_arrays),
		rig_test(test_symbols_cover_only_their_own_code),
		rig_test(test_plt_stubs_are_named),
		rig_test(test_mutated_elf),
		rig_test(test_kallsyms),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
