/* What the archive's programs do differently. The linker's --wrap puts each of these in place of
 * the function that it is named after. There /proc/self/exe is the loader, in the archive's lib/.
 */
#include <iconv.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(*-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker gives these names
const char *__wrap_path_of_program(void);
iconv_t __wrap_iconv_open(const char *to, const char *from);
iconv_t __real_iconv_open(const char *to, const char *from);
char *__wrap_setlocale(int category, const char *name);
char *__real_setlocale(int category, const char *name);

/* Good until the next call. */
static const char *in_archive(const char *part)
{
    static char path[PATH_MAX + NAME_MAX];
    char loader[PATH_MAX] = "";

    if (readlink("/proc/self/exe", loader, sizeof(loader) - 1) < 0)
        return part;
    snprintf(path, sizeof(path), "%.*s/%s", (int)(strlen(loader) - strlen("/lib/cgbench")), loader,
             part);
    return path;
}

const char *__wrap_path_of_program(void)
{
    return in_archive("bin/cgbench");
}

/* The C library learns of other folders only through variables. Returns the value to put back. */
static char *point(const char *variable, const char *part)
{
    const char *before = getenv(variable);
    char *kept = before ? strdup(before) : NULL;

    setenv(variable, in_archive(part), 1);
    return kept;
}

static void put_back(const char *variable, char *kept)
{
    if (kept)
        setenv(variable, kept, 1);
    else
        unsetenv(variable);
    free(kept);
}

iconv_t __wrap_iconv_open(const char *to, const char *from)
{
    char *kept = point("GCONV_PATH", "lib/gconv");
    iconv_t converter = __real_iconv_open(to, from);

    put_back("GCONV_PATH", kept);
    return converter;
}

char *__wrap_setlocale(int category, const char *name)
{
    char *kept = point("LOCPATH", "lib/locale"), *chosen = __real_setlocale(category, name);

    put_back("LOCPATH", kept);
    return chosen;
}
// NOLINTEND(*-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
