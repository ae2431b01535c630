/* What a shell line's own status does not tell. */
#include "internal.h"

#include "cgbench/pipeline.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_STATUS_BYTES = 1 << 16 };

static const char *file_of(const struct heat *h, const struct member *m, enum speaker speaker)
{
    return text_format(h->pool, "pipeline-%td-%d", m - h->members, speaker);
}

bool shell_runs(const struct strings *words)
{
    return words->count >= 3 && text_has_word("sh dash bash", basename(words->items[0]), " ") &&
           text_has_word("-c -ec -lc -euc", words->items[1], " ");
}

bool shell_watch(struct heat *h, struct member *m, enum speaker speaker, const char **line,
                 struct error *err)
{
    const char *name = file_of(h, m, speaker),
               *watched = pipeline_watch(h->pool, *line,
                                         text_format(h->pool, "%s/%s", h->bench->scratch, name));

    m->has_pipeline[speaker] = watched != NULL;
    *line = watched ?: *line;
    return !watched || scratch_make_file(h->bench, name, O_TRUNC, err);
}

int shell_status(struct heat *h, struct member *m, enum speaker speaker, int status)
{
    bool is_own = speaker == SPEAKER_TENANT, has_pipeline = m->has_pipeline[speaker];
    size_t size = 0;

    m->has_pipeline[speaker] = false;
    if (!has_pipeline || !(is_own ? member_accepts(m, status) : status == 0))
        return status;
    struct strings codes = text_split(
        h->pool,
        file_read(h->pool, h->bench->scratch_fd, file_of(h, m, speaker), MOST_STATUS_BYTES, &size),
        '\n');
    FOR_EACH (code, codes.items, codes.count) {
        int failure = W_EXITCODE((int)(strtoul(*code, NULL, 10) & 0xFF), 0);

        if (failure && !(is_own && member_accepts(m, failure))) {
            row_note(h->pool, m->row, "a command before a | failed");
            return failure;
        }
    }
    return status;
}

const char *shell_complaint(struct heat *h, struct member *m, enum speaker speaker, int status)
{
    const char *said = log_last_line(h, m, speaker);

    if (exit_code_of(status) != EXIT_NOT_FOUND || !getenv("SUDO_UID"))
        return said;
    return text_join(h->pool, said, "; ",
                     "sudo has changed PATH: give the program's full path, or run `sudo env "
                     "\"PATH=$PATH\" cgbench ...`");
}
