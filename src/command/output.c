#include "cgbench/call.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void call_warn(const struct call *call, const struct findings *warnings)
{
    if (call->format->for_people) /* it shows them itself */
        return;
    FOR_EACH (warning, warnings->items, warnings->count)
        output_note(text_format(call->pool, "warning: %s", finding_text(call->pool, warning)));
}

int call_fail(struct call *call)
{
    progress_end();
    fprintf(stderr, "cgbench: %s\n", utf8_printable(call->pool, call->err.message));
    if (*call->err.hint)
        fprintf(stderr, "  hint: %s\n", utf8_printable(call->pool, call->err.hint));
    if (call->err.kind == ERROR_TRIAL)
        return EXIT_TRIAL_FAILED;
    return call->err.kind == ERROR_INPUT ? EXIT_BAD_INPUT : EXIT_HOST_CANNOT;
}

bool call_check_format(struct call *call, const char *what)
{
    return call->format->reach == FOR_ALL || call->format->full ||
           error_input(&call->err,
                       "%s has no format %s; use table, csv, json, markdown, html or svg", what,
                       call->format->name);
}

bool call_check_trials(struct call *call, const char *path, const struct record *record)
{
    if (record->question.goal != GOAL_OBSERVE)
        return true;
    error_input(&call->err, "%s is an observation, which has no trials", path);
    return error_hint(
        &call->err,
        "`cgbench report` shows it by itself, and --workload 'replay DIR' makes trials of it");
}

bool call_load_trials(struct call *call, const char *path, struct record *record)
{
    return record_load(call->pool, path, record, &call->err) &&
           call_check_trials(call, path, record);
}

static bool is_open_as(int fd, const struct stat *file)
{
    struct stat info;
    return fstat(fd, &info) == 0 && info.st_dev == file->st_dev && info.st_ino == file->st_ino;
}

static bool holds_record(const char *path)
{
    SCRATCH_POOL(pool);
    struct record record;
    struct error ignored;

    record_load(&pool, path, &record, &ignored);
    return record.version || text_equal(basename(path), RECORD_FILE);
}

static bool print_to(struct call *call, FILE *out, struct report *report)
{
    report->colour = output_has_colour(out);
    /* The commands without the flag have nothing to leave out. */
    report->verbose =
        call->flags.verbose || call->flags.dry_run || call->command->bit & (LIMITS | TOP);
    call->format->write(out, report);
    bool ok = fflush(out) == 0 && !ferror(out);
    clearerr(out); /* told once, by the caller */
    return ok;
}

static bool print_whole(struct call *call, const char *path, struct report *report)
{
    struct account account;
    char *text = NULL;
    size_t size = 0;

    if (!account_find(call->pool, call->flags.user, &account, &call->err))
        return false;
    ACT_AS(account_owner(&account));
    signal(SIGXFSZ, SIG_IGN);
    FILE *memory = open_memstream(&text, &size);
    bool ok = memory && print_to(call, memory, report) && file_replace(path, text, size);
    if (!ok) {
        error_system(&call->err, "cannot write %s", path);
        if (errno == EACCES && account.differs)
            error_hint(&call->err,
                       "it is written as user %u: choose another place, or add --user root",
                       account.uid);
        if (errno != ENOSPC && errno != EDQUOT && errno != EFBIG && errno != EIO)
            call->err.kind = ERROR_INPUT;
    }
    if (memory)
        fclose(memory);
    free(text);
    return ok;
}

static bool print_to_path(struct call *call, const char *path, struct report *report)
{
    struct stat info;

    if (stat(path, &info) != 0)
        return print_whole(call, path, report);
    if (S_ISREG(info.st_mode) && holds_record(path)) {
        error_input(&call->err, "--output %s is a record of trials, which would be lost", path);
        return error_hint(&call->err, "choose another name");
    }
    if (S_ISREG(info.st_mode) && !is_open_as(STDOUT_FILENO, &info) &&
        !is_open_as(STDERR_FILENO, &info))
        return print_whole(call, path, report);
    FILE *stream = fopen(path, "ae");
    if (!stream)
        return error_input(&call->err, "cannot write %s: %s", path, strerror(errno));
    bool ok = print_to(call, stream, report);
    return (fclose(stream) == 0 && ok) || error_system(&call->err, "cannot write to %s", path);
}

bool call_print(struct call *call, struct report *report)
{
    const char *path = call->flags.output;
    bool ok =
        path && !text_equal(path, "-")
            ? print_to_path(call, path, report)
            : print_to(call, stdout, report) || error_system(&call->err, "cannot write to stdout");

    report_free(report);
    return ok;
}

int call_gate_status(const struct call *call, const struct gate_tally *tally)
{
    static const int statuses[] = {[GATE_PASSED] = EXIT_DONE,
                                   [GATE_UNDECIDED] = EXIT_UNDECIDED,
                                   [GATE_FAILED] = EXIT_GATE_FAILED};
    enum regression overall = regression_overall(tally);

    if (call->flags.bisects && (overall == REGRESSION_OPEN || overall == REGRESSION_MISSING))
        return EXIT_BISECT_SKIP;
    return statuses[regression_status(overall, call->flags.fail_on)];
}

bool folder_write_report(struct folder *folder, const char *name, const struct format *format,
                         const struct report *report, struct error *err)
{
    FILE *out = folder_begin(folder, name, err);

    if (!out)
        return false;
    format->write(out, report);
    return folder_commit(folder, name, out, err);
}
