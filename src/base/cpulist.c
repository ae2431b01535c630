#include "cgbench/cpulist.h"
#include "cgbench/text.h"

#include <ctype.h>
#include <sched.h>

static bool read_id(const char **text, int *id)
{
    char *end = NULL;

    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    long value = strtol(*text, &end, 10);
    *text = end + strspn(end, " \n");
    *id = (int)(value < CPULIST_MAX ? value : 0);
    return value < CPULIST_MAX;
}

bool cpulist_parse(const char *text, struct cpulist *list, struct error *err)
{
    *list = (struct cpulist){0};
    for (const char *c = text;; c++) {
        int first = 0;
        if (!read_id(&c, &first))
            break;
        int last = first;
        if (*c == '-') {
            c++;
            if (!read_id(&c, &last))
                break;
        }
        if (last < first) {
            error_input(err, "the range %d-%d in the list \"%.80s\" runs backwards", first, last,
                        text);
            return error_hint(err, "write %d-%d", last, first);
        }
        for (int id = first; id <= last; id++)
            cpulist_add(list, id);
        if (*c == '\0')
            return true;
        if (*c != ',')
            break;
    }
    error_input(err, "\"%.80s\" is not a list of CPUs", text);
    return error_hint(err, "write it like 0-3,8, with ids below %d", CPULIST_MAX);
}

struct cpulist cpulist_of(const char *text)
{
    struct cpulist list;
    struct error ignored;
    return text && cpulist_parse(text, &list, &ignored) ? list : (struct cpulist){0};
}

char *cpulist_text(struct pool *pool, const struct cpulist *list)
{
    SCRATCH_POOL(scratch);
    struct strings ranges = {0};

    for (int first = cpulist_next(list, -1), last; first >= 0; first = cpulist_next(list, last)) {
        for (last = first; cpulist_has(list, last + 1);)
            last++;
        strings_add(&scratch, &ranges,
                    first == last ? text_format(&scratch, "%d", first)
                                  : text_format(&scratch, "%d-%d", first, last));
    }
    return strings_join(pool, &ranges, ",");
}

void cpulist_add(struct cpulist *list, int id)
{
    if (id >= 0 && id < CPULIST_MAX)
        list->words[id / 64] |= 1ULL << (id % 64);
}

bool cpulist_has(const struct cpulist *list, int id)
{
    return id >= 0 && id < CPULIST_MAX && (list->words[id / 64] >> (id % 64) & 1);
}

int cpulist_next(const struct cpulist *list, int after)
{
    for (int id = after + 1; id < CPULIST_MAX; id = (id / 64 + 1) * 64) {
        uint64_t rest = list->words[id / 64] >> (id % 64);
        if (rest)
            return id + __builtin_ctzll(rest);
    }
    return -1;
}

int cpulist_count(const struct cpulist *list)
{
    int count = 0;
    for (size_t i = 0; i < COUNT(list->words); i++)
        count += list->words[i] ? __builtin_popcountll(list->words[i]) : 0;
    return count;
}

void cpulist_join(struct cpulist *list, const struct cpulist *other)
{
    for (size_t i = 0; i < COUNT(list->words); i++)
        list->words[i] |= other->words[i];
}

void cpulist_keep(struct cpulist *list, const struct cpulist *other)
{
    for (size_t i = 0; i < COUNT(list->words); i++)
        list->words[i] &= other->words[i];
}

void cpulist_remove(struct cpulist *list, const struct cpulist *other)
{
    for (size_t i = 0; i < COUNT(list->words); i++)
        list->words[i] &= ~other->words[i];
}

bool cpulist_within(const struct cpulist *list, const struct cpulist *outer)
{
    struct cpulist outside = *list;
    cpulist_remove(&outside, outer);
    return cpulist_next(&outside, -1) < 0;
}

bool cpulist_overlaps(const struct cpulist *a, const struct cpulist *b)
{
    struct cpulist both = *a;
    cpulist_keep(&both, b);
    return cpulist_next(&both, -1) >= 0;
}

/* The words have the layout of a cpu_set_t on 64-bit and on little-endian machines. */
bool cpulist_get_affinity(int pid, struct cpulist *list)
{
    return sched_getaffinity(pid, sizeof(*list), (cpu_set_t *)(void *)list) == 0;
}

bool cpulist_set_affinity(int pid, const struct cpulist *list)
{
    return sched_setaffinity(pid, sizeof(*list), (const cpu_set_t *)(const void *)list) == 0;
}
