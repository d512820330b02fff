// SPDX-License-Identifier: GPL-2.0
/* Runs a function of one library, unloads it, and runs another library in its place. */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>

/* Returns the address that the library was loaded at. */
static void *call(const char *path, const char *name)
{
	void *library = dlopen(path, RTLD_NOW);
	const char *(*function)(void) = library ? dlsym(library, name) : NULL;
	Dl_info info;

	if (!function || !dladdr(function, &info))
		errx(1, "%s", dlerror());
	function();
	dlclose(library);
	return info.dli_fbase;
}

int main(void)
{
	printf("%p\n", call("liblzma.so.5", "lzma_version_string"));
	printf("%p\n", call("libz.so.1", "zlibVersion"));
	return 0;
}
