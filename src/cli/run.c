#include "cli.h"

#include <sys/mman.h>

#define ENV_SCOPE_FILE "CGBENCH_SCOPE_FILE"

/* Under systemd we start ourselves again, and a pipe can be read only once. */
static bool read_source(struct call *call, const char *path, const char **text)
{
    const char *kept = call->scope_cpus ? getenv(ENV_SCOPE_FILE) : NULL;

    if (!experiment_read_file(call->pool, kept ? kept : path, text, &call->err))
        return false;
    int fd = kept ? -1 : memfd_create("experiment", 0);
    if (fd >= 0 && file_write_all(fd, *text, strlen(*text)))
        setenv(ENV_SCOPE_FILE, text_format(call->pool, "/proc/self/fd/%d", fd), 1);
    return true;
}

static int judge(const struct call *call, const size_t *tally)
{
    (void)call;
    return tally[VERDICT_FAILS] ? EXIT_GATE_FAILED : EXIT_DONE;
}

int run_main(struct call *call)
{
    if (call->flags.operands.count == 0) {
        error_input(&call->err, "run needs an experiment file");
        error_hint(&call->err, "`cgbench sweep --emit-experiment` prints one to start from");
        return call_fail(call);
    }
    const char *path = call->flags.operands.items[0];
    struct order order = {.source = {.origin = path, .preset = call->flags.preset},
                          .from_stdin = text_has_word("- /dev/stdin", path, " "),
                          .judge = judge};
    return call_find_arena(call) && read_source(call, path, &order.source.text)
               ? call_measure(call, &order)
               : call_fail(call);
}
