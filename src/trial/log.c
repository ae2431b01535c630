/* What a workload prints: the start and the end are kept, and the middle is dropped. */
#include "internal.h"

#include <unistd.h>

enum { HEAD_BYTES = 24 << 10, TAIL_BYTES = 8 << 10, CHUNK_BYTES = 64 << 10, LONGEST_NOTE = 200 };
static const char cut_mark[] = "\n[cut by cgbench]\n";

static void keep(struct trial *t, struct member *m, const char *data, size_t size)
{
    struct trial_log *log = m->log;
    size_t room = HEAD_BYTES + TAIL_BYTES - log->size, fitting = MIN(size, room);

    log->data = log->data ? log->data : NEW(t->pool, char, HEAD_BYTES + TAIL_BYTES + 1);
    memcpy(log->data + log->size, data, fitting);
    log->size += fitting;
    if (fitting == size)
        return;
    size_t fresh = MIN(size - fitting, TAIL_BYTES);
    memmove(log->data + HEAD_BYTES, log->data + HEAD_BYTES + fresh, TAIL_BYTES - fresh);
    memcpy(log->data + log->size - fresh, data + size - fresh, fresh);
    memcpy(log->data + HEAD_BYTES - (sizeof(cut_mark) - 1), cut_mark, sizeof(cut_mark) - 1);
    m->log_dropped += size - fitting;
}

/* One read only: an endless writer must not keep us from the clock. */
void log_drain(struct trial *t, struct member *m)
{
    char chunk[CHUNK_BYTES];
    ssize_t got = m->log_fd < 0 ? 0 : read(m->log_fd, chunk, sizeof(chunk));

    if (got > 0)
        keep(t, m, chunk, (size_t)got);
}

const char *log_last_line(struct trial *t, struct member *m)
{
    log_drain(t, m);
    const char *data = m->log->data;
    size_t end = m->log->size;

    while (end > 0 && strchr(" \t\r\n", data[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && data[start - 1] != '\n')
        start--;
    return end > start ? utf8_printable(t->pool, text_slice(t->pool, data + start,
                                                            MIN(end - start, LONGEST_NOTE)))
                       : NULL;
}
