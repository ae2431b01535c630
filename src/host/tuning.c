/* Makes sure that knobs can be put back, and that someone will. The journal is in /run, which only
 * root can write, and which a reboot empties along with the knobs. */
#include "cgbench/knobs.h"

#include "cgbench/file.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define JOURNAL "/run/cgbench-tuned" /* a line of PATH, a tab and VALUE for each knob */
enum { MOST_JOURNAL_BYTES = 1 << 20 };

/* Some of their values can never be left again. */
static const char one_way[] =
    "modules_disabled kexec_load_disabled kexec_load_limit_panic kexec_load_limit_reboot "
    "unprivileged_bpf_disabled ptrace_scope lockdown tainted";
/* To write either of two twins sets the other to 0. */
static const struct pair twins[] = {{"dirty_ratio", "dirty_bytes"},
                                    {"dirty_background_ratio", "dirty_background_bytes"},
                                    {"overcommit_ratio", "overcommit_kbytes"}};

/* The path of a knob's twin, or NULL. */
static const char *twin_of(struct pool *pool, const char *path)
{
    FOR_EACH (pair, twins, COUNT(twins)) {
        if (text_equal(basename(path), pair->name))
            return path_beside(pool, path, pair->value);
        if (text_equal(basename(path), pair->value))
            return path_beside(pool, path, pair->name);
    }
    return NULL;
}

/* Finds what to write, and where, to undo a change of `knob`. */
static bool read_original(struct pool *pool, const struct pair *knob, struct pair *original,
                          struct error *err)
{
    const char *real = path_real(pool, knob->name);
    struct stat info;

    if (stat(knob->name, &info) != 0) {
        error_system(err, "this host has no knob %s", knob->name);
        return error_hint(
            err,
            text_starts(knob->name, "/sys/kernel/debug/")
                ? "check the name and the kernel, and `mount -t debugfs none /sys/kernel/debug`"
                : "check its name; `sysctl -a` lists them");
    }
    if (!S_ISREG(info.st_mode) || !(text_starts(real, "/proc/sys/") || text_starts(real, "/sys/")))
        return error_input(err, "%s is not a file under /proc/sys or /sys", knob->name);
    const char *twin = twin_of(pool, knob->name), *path = knob->name,
               *value = info.st_mode & S_IRUSR ? knob_read(pool, path, knob->value) : NULL;
    if (twin && text_equal(value, "0")) { /* the twin is in use */
        path = twin;
        value = knob_read(pool, twin, NULL);
    }
    *original = (struct pair){path, value};
    if (value && *value && !strchr(value, '\n') && !text_has_word(one_way, basename(real), " ") &&
        !(twin && text_equal(value, "0")))
        return true;
    error_input(err, "%s cannot be read back, or not be undone, so cgbench could not restore it",
                knob->name);
    return error_hint(err, "set it yourself, with --prepare and --conclude");
}

static bool list_originals(struct pool *pool, const struct pairs *wanted, struct pairs *originals,
                           struct error *err)
{
    FOR_EACH (knob, wanted->items, wanted->count) {
        const char *twin = twin_of(pool, knob->name);
        struct pair original = {0};

        if (twin && pairs_get(wanted, twin))
            return error_input(err, "%s and %s set each other to 0; tune one of them", knob->name,
                               twin);
        if (!read_original(pool, knob, &original, err))
            return false;
        if (!text_equal(pairs_get(originals, original.name) ?: original.value, original.value))
            return error_input(err, "the values of %s must switch one feature, as A,NO_A does",
                               knob->name);
        pairs_set(pool, originals, original.name, original.value);
    }
    FOR_EACH (knob, originals->items, originals->count) {
        if (!file_put(AT_FDCWD, knob->name, knob->value)) {
            error_system(
                err, "%s refuses its own present value, \"%.100s\", so it could not be restored",
                knob->name, knob->value);
            return error_hint(err,
                              "check that it is a setting, and that its file system is writable");
        }
    }
    return true;
}

static bool write_journal(struct pool *pool, struct tuning *tuning, const struct pairs *originals,
                          struct error *err)
{
    const char *text = "";

    FOR_EACH (knob, originals->items, originals->count)
        text = text_format(pool, "%s%s\t%s\n", text, knob->name, knob->value);
    for (struct stat info = {0};
         info.st_nlink == 0;) { /* a cleaner may take it before we lock it */
        fd_close(&tuning->journal_fd);
        tuning->journal_fd = open(JOURNAL, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (tuning->journal_fd < 0 || flock(tuning->journal_fd, LOCK_EX) != 0 ||
            fstat(tuning->journal_fd, &info) != 0) {
            error_system(err, "cannot create " JOURNAL);
            return error_hint(
                err,
                "if another cgbench is tuning, wait for it; otherwise run `sudo cgbench clean`");
        }
    }
    return file_write_all(tuning->journal_fd, text, strlen(text)) ||
           error_system(err, "cannot write " JOURNAL);
}

bool tuning_begin(struct pool *pool, const struct pairs *wanted, struct tuning *tuning,
                  struct error *err)
{
    struct pairs originals = {0};

    if (!list_originals(pool, wanted, &originals, err) ||
        !write_journal(pool, tuning, &originals, err))
        return false;
    tuning->originals = originals;
    FOR_EACH (knob, wanted->items, wanted->count) {
        if (!knobs_set(&(struct pairs){knob, 1}, err)) {
            err->kind = ERROR_INPUT;
            return error_hint(err, "give values that it takes, spelled as it shows them");
        }
    }
    return knobs_set(&originals, err);
}

bool tuning_end(struct tuning *tuning, struct error *err)
{
    bool ok = knobs_set(&tuning->originals, err);

    if (ok && tuning->journal_fd >= 0)
        unlink(JOURNAL);
    fd_close(&tuning->journal_fd);
    return ok || error_hint(err, "the host is still changed; try `sudo cgbench clean`");
}

bool tuning_undo_stale(struct pool *pool, bool waits, struct strings *restored, struct error *err)
{
    struct tuning stale = {.journal_fd =
                               open(JOURNAL, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
    struct stat info;
    size_t size = 0;

    if (stale.journal_fd < 0 || flock(stale.journal_fd, waits ? LOCK_EX : LOCK_EX | LOCK_NB) != 0 ||
        fstat(stale.journal_fd, &info) != 0 || info.st_uid != 0 || info.st_nlink == 0) {
        fd_close(&stale.journal_fd);
        return true;
    }
    char *rest = file_read(pool, AT_FDCWD, JOURNAL, MOST_JOURNAL_BYTES, &size);
    for (char *value; (value = strsep(&rest, "\n")) && rest;) {
        const char *path = strsep(&value, "\t");

        if (value &&
            !knobs_check(&(struct pairs){&(struct pair){path, value}, 1}, &(struct error){0})) {
            pairs_set(pool, &stale.originals, path, value);
            strings_add(pool, restored, text_format(pool, "%s to %s", path, value));
        }
    }
    return tuning_end(&stale, err);
}
