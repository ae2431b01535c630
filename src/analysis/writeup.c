/* The claims and figures of an experiment, against its results. */
#include "internal.h"

static struct claim_result judge(struct pool *pool, const struct record *record,
                                 const struct claim *claim)
{
    struct finding lack;
    struct interval measured =
        metric_interval(record, measure_series(pool, record, claim->measure, &lack));

    if (claim->skipped)
        lack = (struct finding){.kind = NOTE_SKIPPED, .quote = claim->skipped};
    if (claim->skipped || isnan(measured.value))
        return (struct claim_result){INTERVAL_UNKNOWN, VERDICT_SKIPPED, lack};
    enum verdict verdict = verdict_of(&measured, claim->least, claim->most);
    enum finding_kind doubt = isnan(measured.low) ? NOTE_ONE_ROUND : NOTE_MORE_ROUNDS;
    if (isinf(measured.low) || isinf(measured.high))
        doubt = NOTE_TIMED_OUT;
    return (struct claim_result){
        measured, verdict, {.kind = verdict == VERDICT_INCONCLUSIVE ? doubt : FINDING_NONE}};
}

static struct figure_values evaluate(struct pool *pool, const struct record *record,
                                     const struct figure_column *column, size_t rows)
{
    struct figure_values values = {NEW(pool, double, rows), NEW(pool, const char *, rows)};

    for (size_t r = 0; r < rows; r++) {
        SCRATCH_POOL(scratch);
        struct finding lack;
        struct series series = measure_series(&scratch, record, column->measures[r], &lack);
        values.medians[r] =
            series.open_above || series.open_below ? NAN : series_spread(series).median;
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
