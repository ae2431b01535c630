/* Whether one cell of a gate has changed. */
#include "internal.h"

const char *const change_names[CHANGE_COUNT] = {"same", "regressed", "improved", "inconclusive",
                                                "missing"};

/* The least count a side at which an interval with today's centre and spread would clear the
 * margin. */
static struct finding count_to_settle(const struct interval *ratio, double margin, double alpha,
                                      size_t have)
{
    enum { MOST_WORTH_RUNNING = 1000 };
    double room = fabs(fabs(log(ratio->value)) - log1p(margin));

    if (isinf(ratio->low) || isinf(ratio->high))
        return (struct finding){.kind = NOTE_TIMED_OUT};
    if (isnan(ratio->low))
        return (struct finding){.kind = NOTE_TOO_FEW};
    for (size_t count = have + 1; count <= MOST_WORTH_RUNNING; count += 1 + count / 20) {
        double growth = (double)count / (double)have;
        double degrees = ratio->degrees * (double)(count - 1) / fmax((double)have - 1, 1);
        if (student_cdf(room * sqrt(growth) / ratio->error, degrees) > 1 - alpha / 2)
            return (struct finding){.kind = NOTE_WOULD_SETTLE, .count = count};
    }
    return (struct finding){.kind = NOTE_TOO_NOISY};
}

static void compare_at(struct series old, struct series new, double margin, double alpha,
                       bool between_hosts, struct compared *cell)
{
    struct spread before = series_spread(old), after = series_spread(new);
    struct interval change = between_hosts && (before.count == 1 || after.count == 1)
                                 ? interval_lone(new, old, alpha)
                                 : interval_welch(new, old, alpha);
    double base = fabs(before.mean), room = fmax(margin * base, change.slack);
    double above = change.logs ? 1 + room / base : room, below = change.logs ? 1 / above : -room;

    cell->old = before.median;
    cell->new = after.median;
    cell->ratio = change;
    cell->note = (struct finding){0};
    cell->is_ruled_out = cell->better == BETTER_HIGHER ? change.low >= below : change.high <= above;
    /* A metric that can be zero is judged by its difference, and shown against the old mean. */
    if (!change.logs) {
        cell->ratio.value = base > 0 ? 1 + change.value / base : NAN;
        cell->ratio.low = base > 0 ? 1 + change.low / base : NAN;
        cell->ratio.high = base > 0 ? 1 + change.high / base : NAN;
        cell->note = (struct finding){.kind = NOTE_BY_DIFFERENCE,
                                      .amount = change.value,
                                      .low = change.low,
                                      .high = change.high};
    }
    if (change.low > above || change.high < below)
        cell->change = (change.low > above) == (cell->better == BETTER_HIGHER) ? CHANGE_IMPROVED
                                                                               : CHANGE_REGRESSED;
    else
        cell->change =
            change.low >= below && change.high <= above ? CHANGE_SAME : CHANGE_INCONCLUSIVE;
    if (cell->change == CHANGE_INCONCLUSIVE && cell->is_ruled_out && change.logs &&
        isfinite(change.low + change.high)) {
        cell->note.kind = NOTE_RULED_OUT;
    } else if (cell->change == CHANGE_INCONCLUSIVE && change.logs) {
        cell->note = before.count == 0
                         ? (struct finding){.kind = NOTE_NO_OLD_VALUE}
                         : count_to_settle(&change, margin, alpha, MIN(before.count, after.count));
        cell->note.quote = between_hosts ? "results" : "rounds";
    }
}

void compare_series(struct series old, struct series new, double margin, size_t cells,
                    bool between_hosts, struct compared *cell)
{
    compare_at(old, new, margin, ALPHA / (double)cells, between_hosts, cell); /* Bonferroni */
}

struct watched {
    struct series old, new;
    double margin;
    struct compared *cell;
};

static bool look(void *context, size_t slots, double alpha)
{
    const struct watched *w = context;

    compare_at(w->old, series_head(w->new, slots), w->margin, alpha, false, w->cell);
    return w->cell->is_ruled_out || w->cell->change == CHANGE_REGRESSED;
}

void compare_in_looks(struct series old, struct series new, double margin,
                      const struct looks *looks, struct compared *cell)
{
    if (looks_walk(looks, &new, 1, look, &(struct watched){old, new, margin, cell}))
        return;
    cell->change = CHANGE_INCONCLUSIVE;
    cell->is_ruled_out = false;
}

static bool regresses(struct series old, struct series new, double margin, size_t looks,
                      bool between_hosts, struct compared cell)
{
    compare_series(old, new, margin, looks, between_hosts, &cell);
    return cell.change == CHANGE_REGRESSED;
}

/* Whether it lies beyond what the old results predict, by themselves or with the other new ones. */
static bool is_beyond_prediction(const struct compare_request *request, size_t host, size_t cells,
                                 const struct compared *cell)
{
    SCRATCH_POOL(pool);
    struct series old = side_sample_of(&pool, request->old, cell, true),
                  new = side_sample_of(&pool, request->new, cell, true), others = old;
    double *values = NEW(&pool, double, old.count + new.count);
    size_t looks = 2 * cells * new.count;

    memcpy(mempcpy(values, old.values, old.count * sizeof(double)), new.values,
           new.count * sizeof(double));
    values[old.count + host] = NAN;
    others.values = values;
    others.count += new.count;
    new.values += host;
    new.count = 1;
    return regresses(old, new, request->margin, looks, true, *cell) ||
           regresses(others, new, request->margin, looks, true, *cell);
}

void change_look_for_outliers(const struct compare_request *request, size_t cells,
                              struct compared *cell, bool *is_suspect)
{
    for (size_t h = 0; h < request->new.count && cell->change != CHANGE_REGRESSED; h++) {
        SCRATCH_POOL(pool);
        const struct record *new = &request->new.records[h];
        bool against_each = true;
        FOR_EACH (old, request->old.records, request->old.count)
            against_each =
                against_each && regresses(side_find_series(&pool, old, cell, cell->metric),
                                          side_find_series(&pool, new, cell, cell->metric),
                                          request->margin, cells, false, *cell);
        if (request->new.count > 1 && is_beyond_prediction(request, h, cells, cell)) {
            cell->is_ruled_out = false;
            cell->change = CHANGE_REGRESSED;
            cell->note = (struct finding){
                .kind = NOTE_OUTLIER, .record = new, .amount = side_median(new, cell)};
        } else if (against_each) {
            cell->change = CHANGE_INCONCLUSIVE;
            cell->is_ruled_out = false;
            is_suspect[h] = true;
        }
    }
}
