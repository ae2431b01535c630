/* The claims and figures of an experiment, against its results. */
#include "internal.h"

struct trial_of_claim {
    const struct record *record;
    const struct claim *claim;
    struct series series;
    bool is_sequential;
    struct claim_result result;
};

static bool look(void *context, size_t slots, double alpha)
{
    struct trial_of_claim *t = context;

    t->result.measured = t->is_sequential ? interval_mean(series_head(t->series, slots), alpha)
                                          : metric_interval(t->record, t->series);
    t->result.verdict = verdict_of(&t->result.measured, t->claim->least, t->claim->most);
    return t->result.verdict != VERDICT_INCONCLUSIVE;
}

/* A claim fails only if it does so without the rounds that others disturbed. */
static bool fails_fairly(struct pool *pool, struct trial_of_claim t, const struct inquiry *uses)
{
    double *calm = memcpy(NEW(pool, double, t.series.count + 1), t.series.values,
                          t.series.count * sizeof(double));
    bool is_disturbed = false;

    FOR_EACH (index, uses->cases, uses->count) {
        FOR_EACH (at, t.record->cases[*index].trials, t.record->cases[*index].trial_count) {
            const struct trial_record *trial = &t.record->trials[*at];
            if (!trial->fault && record_is_disturbed(t.record, trial)) {
                calm[trial->slot] = NAN;
                is_disturbed = true;
            }
        }
    }
    t.series.values = calm;
    struct interval measured = interval_mean(t.series, ALPHA);
    return !is_disturbed || verdict_of(&measured, t.claim->least, t.claim->most) == VERDICT_FAILS;
}

static double rounds_needed(const struct claim *claim, const struct interval *m, size_t rounds)
{
    double centre = m->logs ? log(m->value) : m->value;
    double to_least = fabs(centre - (m->logs ? log(fmax(claim->least, 0)) : claim->least)),
           to_most = fabs(centre - (m->logs ? log(fmax(claim->most, 0)) : claim->most));

    return isnan(m->error) ? NAN : looks_rounds_needed(m, rounds, fmin(to_least, to_most));
}

static struct claim_result judge(struct pool *pool, struct analysis *a, const struct claim *claim)
{
    struct looks looks = record_looks(a->record, a->contrasts);
    struct inquiry inquiry = {.about.quote = claim->name};
    struct finding lack;
    struct trial_of_claim t = {.record = a->record,
                               .claim = claim,
                               .series =
                                   measure_series(pool, a->record, claim->measure, &lack, &inquiry),
                               .is_sequential = looks.is_sequential};
    const struct interval *measured = &t.result.measured;
    size_t redone = 0;

    inquiry.is_settled = looks_walk(&looks, &t.series, 1, look, &t);
    FOR_EACH (index, inquiry.cases, inquiry.count)
        redone += a->cases[*index].redone;
    if (claim->skipped)
        lack = (struct finding){.kind = NOTE_SKIPPED, .quote = claim->skipped};
    if (claim->skipped || (isnan(measured->value) && (!redone || lack.kind == NOTE_SKIPPED)))
        return (struct claim_result){INTERVAL_UNKNOWN, VERDICT_SKIPPED, lack};

    t.result.note.kind = isnan(measured->low) ? NOTE_ONE_ROUND : NOTE_MORE_ROUNDS;
    if (isinf(measured->low) || isinf(measured->high))
        t.result.note.kind = NOTE_TIMED_OUT;
    if (isnan(measured->value) ||
        (t.result.verdict == VERDICT_FAILS && !fails_fairly(pool, t, &inquiry))) {
        t.result.note.kind = NOTE_UNFAIR;
        inquiry.is_settled = false;
    }
    t.result.verdict = inquiry.is_settled ? t.result.verdict : VERDICT_INCONCLUSIVE;
    t.result.note.kind = inquiry.is_settled ? FINDING_NONE : t.result.note.kind;
    inquiry.rounds = series_spread(t.series).count;
    inquiry.rounds_needed = rounds_needed(claim, measured, inquiry.rounds);
    *PUSH(pool, a->inquiries, a->inquiry_count) = inquiry;
    return t.result;
}

static struct figure_values evaluate(struct pool *pool, const struct record *record,
                                     const struct figure_column *column, size_t rows)
{
    struct figure_values values = {NEW(pool, double, rows), NEW(pool, struct interval, rows),
                                   NEW(pool, const char *, rows)};

    for (size_t r = 0; r < rows; r++) {
        SCRATCH_POOL(scratch);
        struct finding lack;
        struct series series = measure_series(&scratch, record, column->measures[r], &lack, NULL);
        values.medians[r] =
            series.open_above || series.open_below ? NAN : series_spread(series).median;
        values.means[r] = interval_mean(series, ALPHA);
        if (isnan(values.medians[r]) && lack.kind == NOTE_SKIPPED)
            values.skipped[r] = lack.quote;
    }
    return values;
}

void writeup_evaluate(struct pool *pool, struct analysis *a)
{
    const struct writeup *writeup = &a->record->writeup;

    a->verdicts = NEW(pool, size_t, VERDICT_COUNT);
    a->claims = NEW(pool, struct claim_result, writeup->claim_count);
    for (size_t i = 0; i < writeup->claim_count; i++) {
        a->claims[i] = judge(pool, a, &writeup->claims[i]);
        a->verdicts[a->claims[i].verdict]++;
    }
    a->figures = NEW(pool, struct figure_values *, writeup->figure_count);
    for (size_t f = 0; f < writeup->figure_count && !a->record->is_growing; f++) {
        const struct figure *figure = &writeup->figures[f];
        a->figures[f] = NEW(pool, struct figure_values, figure->column_count);
        for (size_t c = 0; c < figure->column_count; c++)
            a->figures[f][c] = evaluate(pool, a->record, &figure->columns[c], figure->rows.count);
    }
}
