#include "cgbench/footprint.h"
#include "cgbench/file.h"
#include "cgbench/units.h"

#include <math.h>

enum { MOST_NAMES = 500000 };

static const char *add_name(struct footprint *f, struct name_index *index, const char *name)
{
    if (name_index_find(index, name) != NOT_FOUND)
        return NULL;
    if (index->count == MOST_NAMES) {
        f->blind = "it uses too many files";
        return NULL;
    }
    name = text_copy(f->pool, name);
    name_index_add(f->pool, index, name, 0);
    return name;
}

void footprint_claim(struct footprint *f, const char *name)
{
    const char *added = add_name(f, &f->claims, name);

    if (added)
        strings_add(f->pool, &f->claimed, added);
}

void footprint_read(struct footprint *f, const char *name)
{
    add_name(f, &f->reads, name);
}

static const char *claimed_and_used(const struct footprint *claimer, const struct footprint *user)
{
    FOR_EACH (name, claimer->claimed.items, claimer->claimed.count)
        if (name_index_find(&user->claims, *name) != NOT_FOUND ||
            name_index_find(&user->reads, *name) != NOT_FOUND)
            return *name;
    return NULL;
}

const char *footprint_shared(const struct footprint *a, const struct footprint *b)
{
    return claimed_and_used(a, b) ?: claimed_and_used(b, a);
}

bool footprint_look(struct footprint *f, const struct strings *thread_ids)
{
    bool can_run = false;
    double memory_kb = 0;

    FOR_EACH (id, thread_ids->items, thread_ids->count) {
        SCRATCH_POOL(pool);
        const char *status = file_text(&pool, "/proc/%s/status", *id),
                   *state = file_field(status, "State");

        can_run = can_run || (state && *state == 'R');
        if (file_field_number(status, "Tgid") == number_or_nan(*id))
            memory_kb += amount_or_zero(file_field_number(status, "RssAnon") +
                                        file_field_number(status, "RssShmem"));
    }
    f->memory_kb = fmax(f->memory_kb, memory_kb);
    return can_run;
}
