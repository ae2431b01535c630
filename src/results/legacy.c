/* What 1.0.0 left to be read from names and notes. */
#include "internal.h"

static double number_after(const char *note, const char *words)
{
    const char *at = strstr(note, words);

    return at ? strtod(at + strlen(words), NULL) : 0;
}

void legacy_read_note(struct pool *pool, struct row *row)
{
    const char *rejected = strstr(row->note, "ignored \""),
               *end = strstr(row->note, "\" in $CGBENCH_METRICS");
    struct error ignored;
    int64_t ns = 0;

    if (row->status == STATUS_TIMEOUT && text_starts(row->note, "timed out after ")) {
        const char *span = row->note + strlen("timed out after ");
        duration_parse(text_slice(pool, span, strcspn(span, ";")), &ns, &ignored);
        row->events[EVENT_TIMED_OUT_S] = (double)ns / SECOND;
    }
    if (row->status != STATUS_OK) /* the note may quote the tenant */
        return;
    if (rejected && end && end >= (rejected += strlen("ignored \""))) {
        row->rejected = text_slice(pool, rejected, (size_t)(end - rejected));
        row->events[EVENT_REJECTED_LINES] = 1;
    }
    row->events[EVENT_RESTARTS] = number_after(end ?: row->note, "restarted ");
    row->events[EVENT_LEFT_RUNNING] =
        text_starts(row->note, "left ") ? number_after(row->note, "left ") : 0;
    row->events[EVENT_UNREAD_METRICS] = strstr(row->note, "$CGBENCH_METRICS was not read") != NULL;
}
