/* What a workload prints: the start and the end are kept, and the middle is dropped. */
#include "internal.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    HEAD_BYTES = 24 << 10,
    TAIL_BYTES = 8 << 10,
    CHUNK_BYTES = 64 << 10,
    LONGEST_NOTE = 200,
    QUOTED_BYTES = 4096,
    EXTRACTED_BYTES = 2 << 20
};
static const char cut_mark[] = "\n[cut by cgbench]\n";

static void keep(struct heat *h, struct member *m, const char *data, size_t size)
{
    struct trial_log *log = m->log;
    size_t room = HEAD_BYTES + TAIL_BYTES - log->size, fitting = MIN(size, room);

    log->data = log->data ? log->data : NEW(h->pool, char, HEAD_BYTES + TAIL_BYTES + 1);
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

bool log_open(struct heat *h, struct member *m, struct error *err)
{
    const struct account *account = &h->bench->request.account;

    m->speakers = m->tenant->prepare || m->tenant->ready || m->tenant->conclude ||
                          (m->tenant->is_load && heat_warms(h))
                      ? SPEAKERS
                      : 1;
    FOR_EACH (outlet, m->outlets, m->speakers) {
        /* /dev/stderr opens the pipe anew, which only its owner may. */
        if (pipe2(outlet->ends, O_CLOEXEC) != 0 ||
            (account->differs && fchown(outlet->ends[WRITE_END], account->uid, account->gid) != 0))
            return error_system(err, "cannot make a pipe for tenant \"%s\"", m->tenant->name);
        fcntl(outlet->ends[READ_END], F_SETFL, O_NONBLOCK);
    }
    return true;
}

/* One read only: an endless writer must not keep us from the clock. */
void log_drain(struct heat *h, struct member *m, enum speaker speaker)
{
    struct outlet *o = &m->outlets[speaker];
    char chunk[CHUNK_BYTES];
    ssize_t got = o->ends[READ_END] < 0 ? 0 : read(o->ends[READ_END], chunk, sizeof(chunk));

    if (got <= 0)
        return;
    keep(h, m, chunk, (size_t)got);
    o->tail_room = extractors_any(&m->tenant->extractors) ? EXTRACTED_BYTES : QUOTED_BYTES;
    size_t fresh = MIN((size_t)got, o->tail_room), old = o->tail_size;
    o->tail = o->tail ?: NEW(h->pool, char, o->tail_room);
    if (old + fresh > o->tail_room) {
        old = MIN(old, MIN(o->tail_room / 2, o->tail_room - fresh));
        memmove(o->tail, o->tail + o->tail_size - old, old);
    }
    memcpy(o->tail + old, chunk + got - fresh, fresh);
    o->tail_size = old + fresh;
}

void log_close(struct heat *h, struct member *m)
{
    for (enum speaker speaker = 0; speaker < SPEAKERS; speaker++) {
        log_drain(h, m, speaker);
        fd_close(&m->outlets[speaker].ends[READ_END]);
        fd_close(&m->outlets[speaker].ends[WRITE_END]);
    }
}

const char *log_last_line(struct heat *h, struct member *m, enum speaker speaker)
{
    log_drain(h, m, speaker);
    const char *data = m->outlets[speaker].tail;
    size_t end = m->outlets[speaker].tail_size;

    while (end > 0 && strchr(" \t\r\n", data[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && data[start - 1] != '\n')
        start--;
    return end > start ? utf8_printable(h->pool, text_slice(h->pool, data + start,
                                                            MIN(end - start, LONGEST_NOTE)))
                       : NULL;
}

const char *log_output(struct heat *h, const struct member *m)
{
    const struct outlet *o = &m->outlets[SPEAKER_TENANT];
    char *text = text_slice(h->pool, o->tail ?: "", o->tail_size);

    for (size_t i = 0; i < o->tail_size; i++)
        text[i] = (char)(text[i] ?: ' ');
    return text;
}
