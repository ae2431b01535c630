/* The claims of an experiment, against its results. */
#include "internal.h"

#include <math.h>
#include <string.h>

/* A claim fails only if it does so without the rounds that others disturbed. */
static bool fails_fairly(const struct record *record, const struct inquiry *inquiry,
                         const struct claim *claim)
{
    SCRATCH_POOL(pool);
    struct estimate calm = *inquiry->estimates;
    double *values = COPY(&pool, calm.own.series.values, record->slot_count);

    FOR_EACH (index, inquiry->cases, inquiry->case_count)
        FOR_EACH (at, record->cases[*index].trials, record->cases[*index].trial_count)
            if (!record->trials[*at].fault && record_is_disturbed(record, &record->trials[*at]))
                values[record->trials[*at].slot] = NAN;
    calm.own.series.values = values;
    estimate_make(&calm, calm.confidence);
    return estimate_test(&calm, claim->least, claim->most) == VERDICT_FAILS;
}

static void judge_claim(const struct analysis *a, struct inquiry *inquiry)
{
    struct claim_result *result = inquiry->topic;
    struct estimate *e = inquiry->estimates;

    result->measured = e->interval;
    result->verdict = estimate_test(e, result->claim->least, result->claim->most);
    result->note = obstacle_text(a->pool, e, NAN);
    if (!e->obstacle && result->verdict == VERDICT_FAILS &&
        !fails_fairly(a->record, inquiry, result->claim)) {
        result->verdict = VERDICT_INCONCLUSIVE;
        result->note = "other load disturbed its trials, so this was no fair test";
        e->obstacle = OBSTACLE_INVALID;
    }
    inquiry_note_open(inquiry, e);
}

static void ask_claim(struct analysis *a, const struct claim *claim, struct claim_result *result)
{
    struct inquiry inquiry = {INQUIRY_CLAIM, .is_asked = true,
                              .title = text_format(a->pool, "\"%s\"", claim->name),
                              .judge = judge_claim, .topic = result};
    struct lack lack;
    struct readings r = measure_read(a->pool, a->record, claim->measure, &lack, &inquiry);
    bool was_hindered = r.evidence.with[OBSTACLE_NONE] < r.evidence.trials;

    *result = (struct claim_result){claim, INTERVAL_UNKNOWN, VERDICT_SKIPPED,
                                    claim->skipped ?: lack.text};
    if (claim->skipped || lack.is_skipped || (series_spread(r.series).count == 0 && !was_hindered))
        return;
    *PUSH(a->pool, inquiry.estimates, inquiry.count) =
        (struct estimate){.design = DESIGN_MEAN, .own = r};
    inquiry_add(a, inquiry);
}

void study_ask(struct analysis *a, struct study_answer *s)
{
    const struct writeup *writeup = &a->record->writeup;

    *s = (struct study_answer){a, a->record,
                               .claims = NEW(a->pool, struct claim_result, writeup->claim_count)};
    for (size_t i = 0; i < writeup->claim_count; i++)
        ask_claim(a, &writeup->claims[i], &s->claims[i]);
}

void study_conclude(struct study_answer *s)
{
    s->confidence = record_confidence(s->record, 1);
    FOR_EACH (at, s->analysis->inquiries.items, s->analysis->inquiries.count)
        if ((*at)->kind == INQUIRY_CLAIM)
            s->confidence.alpha = (*at)->estimates->confidence.alpha;
    FOR_EACH (claim, s->claims, s->record->writeup.claim_count)
        s->verdicts[claim->verdict]++;
}

bool study_check(const struct record *header, const struct strings *known, struct error *err)
{
    const struct writeup *writeup = &header->writeup;

    for (size_t i = 0; i < writeup->claim_count; i++)
        if (!measure_check(header, known, writeup->claims[i].measure, err))
            return error_prefix(err, "claim \"%.100s\"", writeup->claims[i].name);
    for (size_t f = 0; f < writeup->figure_count; f++)
        for (size_t c = 0; c < writeup->figures[f].column_count; c++)
            if (!measure_check(header, known, writeup->figures[f].columns[c].measures[0], err))
                return error_prefix(err, "figure \"%.100s\"", writeup->figures[f].title);
    return true;
}
