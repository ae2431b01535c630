#include "cli.h"

#include <unistd.h>

static bool is_quiet;

void output_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

bool output_is_quiet(void)
{
    return is_quiet;
}

bool output_has_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return isatty(fileno(stream)) && !(refusal && *refusal) && !text_equal(getenv("TERM"), "dumb");
}

void output_note(const char *note)
{
    SCRATCH_POOL(pool);

    if (!is_quiet)
        fprintf(stderr, "cgbench: %s\n", utf8_printable(&pool, note));
}

void call_warn(const struct call *call, const struct strings *warnings)
{
    for (size_t i = 0; !call->format->for_people && i < warnings->count; i++)
        output_note(text_format(call->pool, "warning: %s", warnings->items[i]));
}

int call_fail(struct call *call)
{
    progress_end();
    fprintf(stderr, "cgbench: %s\n", utf8_printable(call->pool, call->err.message));
    if (*call->err.hint)
        fprintf(stderr, "  hint: %s\n", utf8_printable(call->pool, call->err.hint));
    return call->err.kind == ERROR_INPUT ? EXIT_BAD_INPUT : EXIT_HOST_CANNOT;
}

bool call_print(struct call *call, struct report *report)
{
    const char *path = options_get(&call->options, "--output");
    FILE *out = path && !text_equal(path, "-") ? fopen(path, "we") : stdout;

    if (out) {
        report->colour = output_has_colour(out);
        call->format->write(out, report);
    }
    report_free(report);
    if (!out)
        return error_input(&call->err, "cannot write %s: %s", path, strerror(errno));
    bool ok = fflush(out) == 0 && !ferror(out);
    if (out == stdout)
        clearerr(out); /* told once, here */
    else
        ok = fclose(out) == 0 && ok;
    return ok || error_system(&call->err, "cannot write to %s", path ? path : "stdout");
}
