/* One bad host widens the interval across hosts, and so hides itself. Each is looked at alone. */
#include "internal.h"

static bool regresses(struct series old, struct series new, const struct compare_request *request,
                      size_t looks, bool between_hosts, struct compared *cell)
{
    SCRATCH_POOL(pool);

    compare_series(&pool, old, new, request->margin, looks, between_hosts, cell);
    return cell->change == CHANGE_REGRESSED;
}

/* Whether it lies beyond what the old results predict, by themselves or with the other new ones. */
static bool is_beyond_prediction(const struct compare_request *request, size_t host, size_t cells,
                                 struct compared *cell)
{
    SCRATCH_POOL(pool);
    struct series old = side_sample_of(&pool, request->old, cell, cell->metric, true),
                  new = side_sample_of(&pool, request->new, cell, cell->metric, true), others = old;
    double *values = NEW(&pool, double, old.count + new.count);
    size_t looks = 2 * cells * new.count;

    memcpy(mempcpy(values, old.values, old.count * sizeof(double)), new.values,
           new.count * sizeof(double));
    values[old.count + host] = NAN;
    others.values = values;
    others.count += new.count;
    new.values += host;
    new.count = 1;
    return regresses(old, new, request, looks, true, cell) ||
           regresses(others, new, request, looks, true, cell);
}

static bool regresses_against_each(const struct compare_request *request, const struct record *new,
                                   size_t cells, struct compared cell)
{
    SCRATCH_POOL(pool);

    FOR_EACH (old, request->old.records, request->old.count)
        if (!regresses(side_find_series(&pool, old, &cell, cell.metric),
                       side_find_series(&pool, new, &cell, cell.metric), request, cells, false,
                       &cell))
            return false;
    return true;
}

void outliers_judge(struct pool *pool, const struct compare_request *request,
                    struct comparison *comparison, struct compared *cell)
{
    if (cell->change == CHANGE_MISSING || cell->change == CHANGE_REGRESSED)
        return;
    for (size_t h = 0; h < request->new.count; h++) {
        const struct record *new = &request->new.records[h];
        struct compared alone = *cell;
        if (request->new.count > 1 && is_beyond_prediction(request, h, comparison->count, &alone)) {
            cell->change = CHANGE_REGRESSED;
            cell->note = text_format(
                pool, "%s by itself regresses, to %s: beyond the spread of the other results",
                new->path, number_rounded(pool, alone.new));
            return;
        }
        if (regresses_against_each(request, new, comparison->count, *cell)) {
            cell->change = CHANGE_INCONCLUSIVE;
            strings_add_once(pool, &comparison->warnings,
                             text_format(pool,
                                         "%s by itself regresses against every old result; gate it "
                                         "against its own host's baseline",
                                         new->path));
        }
    }
}
