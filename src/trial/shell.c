/* What a shell line's own status does not tell. */
#include "internal.h"

#include "cgbench/pipeline.h"

#include <unistd.h>

enum { MOST_STATUS_BYTES = 1 << 16 };

static const char *file_of(const struct trial *t, const struct member *m, enum speaker speaker)
{
    return text_format(t->pool, "pipeline-%td-%d", m - t->members, speaker);
}

bool shell_runs(const struct strings *words)
{
    return words->count >= 3 && text_has_word("sh dash bash", basename(words->items[0]), " ") &&
           text_has_word("-c -ec -lc -euc", words->items[1], " ");
}

bool shell_watch(struct trial *t, struct member *m, enum speaker speaker, const char **line,
                 struct error *err)
{
    const char *name = file_of(t, m, speaker),
               *watched = pipeline_watch(t->pool, *line,
                                         text_format(t->pool, "%s/%s", t->bench->scratch, name));

    m->has_pipeline[speaker] = watched != NULL;
    *line = watched ?: *line;
    return !watched || scratch_make_file(t->bench, name, O_TRUNC, err);
}

int shell_status(struct trial *t, struct member *m, enum speaker speaker, int status)
{
    bool is_own = speaker == SPEAKER_TENANT, has_pipeline = m->has_pipeline[speaker];
    size_t size = 0;

    m->has_pipeline[speaker] = false;
    if (!has_pipeline || !(is_own ? member_accepts(m, status) : status == 0))
        return status;
    struct strings codes = text_split(
        t->pool,
        file_read(t->pool, t->bench->scratch_fd, file_of(t, m, speaker), MOST_STATUS_BYTES, &size),
        '\n');
    FOR_EACH (code, codes.items, codes.count) {
        int failure = W_EXITCODE((int)(strtoul(*code, NULL, 10) & 0xFF), 0);

        if (failure && !(is_own && member_accepts(m, failure))) {
            row_note(t->pool, m->row, "a command before a | failed");
            return failure;
        }
    }
    return status;
}

const char *shell_complaint(struct trial *t, struct member *m, enum speaker speaker, int status)
{
    const char *said = log_last_line(t, m, speaker);

    if (exit_code_of(status) != EXIT_NOT_FOUND || !getenv("SUDO_UID"))
        return said;
    return text_join(t->pool, said, "; ",
                     "sudo has changed PATH: give the program's full path, or run `sudo env "
                     "\"PATH=$PATH\" cgbench ...`");
}
