/* The archive's bin/cgbench and its HTTP helper. It starts the program of its own name through the
 * archive's loader, which takes the libraries' folder as an argument. So no variable is set, and a
 * measured program inherits nothing. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_HOST = 3 };

int main(int count, char **words)
{
    char self[PATH_MAX], *lib = NULL, *loader = NULL, *program = NULL;

    if (!realpath("/proc/self/exe", self)) {
        perror("cgbench: cannot find its own folder; is /proc mounted");
        return EXIT_HOST;
    }
    char *name = strrchr(self, '/');

    *name++ = '\0';
    /* The loader's file is called cgbench too, since a process is listed under that name. */
    if (asprintf(&lib, "%s/%s/lib", self, strcmp(name, "cgbench") == 0 ? ".." : "../..") < 0 ||
        asprintf(&loader, "%s/cgbench", lib) < 0 || asprintf(&program, "%s/%s.bin", lib, name) < 0)
        return EXIT_HOST;
    if (strpbrk(lib, ":;$")) {
        fprintf(stderr, "cgbench: the loader cannot read a path with : ; or $ in it\n"
                        "  hint: unpack the archive somewhere else\n");
        return EXIT_HOST;
    }
    const char *first[] = {loader,    "--inhibit-cache", "--library-path", lib,
                           "--argv0", words[0],          program};
    const char **line = calloc(sizeof(first) / sizeof(*first) + (size_t)count, sizeof(*line));

    if (line) {
        memcpy(mempcpy((void *)line, (void *)first, sizeof(first)), (void *)(words + 1),
               (size_t)count * sizeof(*words));
        execv(loader, (char *const *)line);
    }
    fprintf(stderr,
            "cgbench: cannot run %s: %m\n  hint: keep the archive's folder whole, and link to "
            "bin/cgbench\n",
            loader);
    free((void *)line);
    return EXIT_HOST;
}
