/* The claims and figures of an experiment, against its results. */
#include "internal.h"

const char *const verdict_names[VERDICT_COUNT] = {"holds", "fails", "inconclusive", "skipped"};

enum verdict verdict_of(const struct interval *interval, double least, double most)
{
    /* Counts that never varied are at a bound, not beyond it, until the next count is in reach. */
    double slack = interval->value >= least && interval->value <= most ? interval->slack : 0;

    if (interval->low >= least - slack && interval->high <= most + slack)
        return VERDICT_HOLDS;
    return interval->high < least || interval->low > most ? VERDICT_FAILS : VERDICT_INCONCLUSIVE;
}

static struct claim_result judge(struct pool *pool, const struct record *record,
                                 const struct claim *claim)
{
    struct no_value lack;
    struct interval measured =
        metric_interval(record, measure_series(pool, record, claim->measure, &lack));

    if (claim->skipped || isnan(measured.value))
        return (struct claim_result){INTERVAL_UNKNOWN, VERDICT_SKIPPED, claim->skipped ?: lack.why};
    enum verdict verdict = verdict_of(&measured, claim->least, claim->most);
    const char *doubt =
        isnan(measured.low) ? "one round gives no interval" : "more rounds may tell";
    if (isinf(measured.low) || isinf(measured.high))
        doubt = "trials timed out";
    return (struct claim_result){
        measured, verdict,
        text_join(pool, claim->note, "; ", verdict == VERDICT_INCONCLUSIVE ? doubt : NULL)};
}

static struct figure_values evaluate(struct pool *pool, const struct record *record,
                                     const struct figure_column *column, size_t rows)
{
    struct figure_values values = {NEW(pool, double, rows), NEW(pool, const char *, rows)};

    for (size_t r = 0; r < rows; r++) {
        SCRATCH_POOL(scratch);
        struct no_value lack;
        struct series series = measure_series(&scratch, record, column->measures[r], &lack);
        values.medians[r] =
            series.open_above || series.open_below ? NAN : series_spread(series).median;
        if (isnan(values.medians[r]) && lack.is_skipped)
            values.skipped[r] = text_copy(pool, lack.why);
    }
    return values;
}

void writeup_evaluate(struct pool *pool, struct analysis *a)
{
    const struct writeup *writeup = &a->record->writeup;

    a->claims = NEW(pool, struct claim_result, writeup->claim_count);
    for (size_t i = 0; i < writeup->claim_count; i++) {
        a->claims[i] = judge(pool, a->record, &writeup->claims[i]);
        a->verdicts[a->claims[i].verdict]++;
    }
    a->figures = NEW(pool, struct figure_values *, writeup->figure_count);
    for (size_t f = 0; f < writeup->figure_count; f++) {
        const struct figure *figure = &writeup->figures[f];
        a->figures[f] = NEW(pool, struct figure_values, figure->column_count);
        for (size_t c = 0; c < figure->column_count; c++)
            a->figures[f][c] = evaluate(pool, a->record, &figure->columns[c], figure->rows.count);
    }
}
