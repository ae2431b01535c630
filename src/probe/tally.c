/* Reads the records of perf_event_open(2), as profiler.c asks for them. */
#include "cgbench/profiler.h"

#include <linux/perf_event.h>
#include <string.h>

/* Newest first, so that a child can share its parent's, and an exec hides them. */
struct mapping {
    uint64_t start, length;
    const char *name;
    const struct mapping *older;
};

struct followed {
    size_t owner;
    const struct mapping *mappings;
    bool is_root; /* its own fork is still to be read, and must not undo tally_follow */
};

/* What follows the header, for each type. Every record ends with its time. */
union body {
    struct {
        uint64_t ip;
        uint32_t process, thread;
        int64_t time;
    } sample;
    struct {
        uint32_t process, parent;
    } fork;
    struct {
        uint32_t process, thread;
        uint64_t start, length, offset;
    } map;
    struct {
        uint64_t id, count;
    } lost;
};

static struct followed *find_process(const struct tally *tally, uint32_t id)
{
    char key[16];

    snprintf(key, sizeof(key), "%u", id);
    size_t at = name_index_find(&tally->by_id, key);
    return at == NOT_FOUND || tally->processes[at].owner == NOT_FOUND ? NULL
                                                                      : &tally->processes[at];
}

static void add_process(struct tally *tally, uint32_t id, struct followed process)
{
    name_index_add(tally->pool, &tally->by_id, text_format(tally->pool, "%u", id),
                   tally->process_count);
    *PUSH(tally->pool, tally->processes, tally->process_count) = process;
}

void tally_follow(struct tally *tally, pid_t process, size_t owner)
{
    add_process(tally, (uint32_t)process, (struct followed){.owner = owner, .is_root = true});
}

static void add_fork(struct tally *tally, uint32_t id, uint32_t parent_id)
{
    struct followed *parent = find_process(tally, parent_id), *before = find_process(tally, id);

    if (id == parent_id) /* a thread */
        return;
    if (parent)
        add_process(tally, id, (struct followed){parent->owner, parent->mappings, false});
    else if (before && before->is_root)
        before->is_root = false;
    else if (before) /* a stranger has been given its id */
        before->owner = NOT_FOUND;
}

static void add_mapping(struct tally *tally, const union body *body, const char *path, size_t room)
{
    struct followed *process = find_process(tally, body->map.process);

    if (!process)
        return;
    struct mapping *mapping = NEW(tally->pool, struct mapping, 1);
    const char *whole = text_slice(tally->pool, path, strnlen(path, room)),
               *slash = strrchr(whole, '/');

    *mapping = (struct mapping){body->map.start, body->map.length,
                                text_format(tally->pool, "user:%s", slash ? slash + 1 : whole),
                                process->mappings};
    process->mappings = mapping;
}

static const char *binary_at(const struct followed *process, uint64_t ip)
{
    for (const struct mapping *m = process->mappings; m; m = m->older)
        if (ip - m->start < m->length)
            return m->name;
    return "user:unknown";
}

static void add_sample(struct tally *tally, const union body *body, bool is_user)
{
    const struct followed *process = find_process(tally, body->sample.process);

    if (!process || body->sample.time < tally->from_ns || body->sample.time > tally->to_ns)
        return;
    struct hits *hits = &tally->owners[process->owner];
    const char *function = is_user ? binary_at(process, body->sample.ip) : symbols_find(tally->symbols, body->sample.ip) ?: "kernel:unknown";
    size_t at = name_index_find(&hits->index, function);

    if (at == NOT_FOUND) {
        at = hits->count;
        name_index_add(tally->pool, &hits->index, function, at);
        PUSH(tally->pool, hits->items, hits->count)->function = function;
    }
    hits->items[at].samples++;
    hits->samples++;
}

void tally_add(struct tally *tally, const char *record, size_t size)
{
    struct perf_event_header head;
    union body body = {0};
    size_t path = sizeof(head) + sizeof(body.map);

    if (size < sizeof(head))
        return;
    memcpy(&head, record, sizeof(head));
    memcpy(&body, record + sizeof(head),
           size < sizeof(head) + sizeof(body) ? size - sizeof(head) : sizeof(body));
    if (head.type == PERF_RECORD_SAMPLE)
        add_sample(tally, &body,
                   (head.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER);
    else if (head.type == PERF_RECORD_FORK)
        add_fork(tally, body.fork.process, body.fork.parent);
    else if (head.type == PERF_RECORD_MMAP && size > path)
        add_mapping(tally, &body, record + path, size - path);
    else if (head.type == PERF_RECORD_LOST)
        tally->lost += body.lost.count;
    else if (head.type == PERF_RECORD_THROTTLE)
        tally->lost++;
}
