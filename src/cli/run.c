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

static int judge(const size_t tally[VERDICT_COUNT])
{
    return tally[VERDICT_FAILS] ? EXIT_GATE_FAILED : EXIT_DONE;
}

int run_main(struct call *call)
{
    struct measurement m;

    if (call->options.operands.count == 0) {
        error_input(&call->err, "run needs an experiment file");
        error_hint(&call->err, "`cgbench sweep --emit-experiment` prints one to start from");
        return call_fail(call);
    }
    if (!measure_begin(call, &m) ||
        !read_source(call, call->options.operands.items[0], &m.source.text))
        return call_fail(call);
    m.source.origin = call->options.operands.items[0];
    m.source_is_stdin = text_has_word("- /dev/stdin", m.source.origin, " ");
    m.source.preset = options_get(&call->options, "--preset");
    return measure_and_report(&m, false, judge);
}
