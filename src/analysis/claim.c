#include "internal.h"

const char *const verdict_names[VERDICT_COUNT] = {"holds", "fails", "inconclusive", "skipped"};

enum verdict verdict_of(const struct interval *interval, double least, double most)
{
    if (interval->low >= least && interval->high <= most)
        return VERDICT_HOLDS;
    return interval->high < least || interval->low > most ? VERDICT_FAILS : VERDICT_INCONCLUSIVE;
}

struct claim_result claim_judge(struct pool *pool, const struct record *record,
                                const struct claim *claim)
{
    const char *why = NULL;
    struct series series = measure_series(pool, record, claim->measure, &why);
    struct claim_result result = {.measured = metric_interval(record, series),
                                  .verdict = VERDICT_SKIPPED,
                                  .note = claim->skipped ? claim->skipped : why};

    if (claim->skipped || isnan(result.measured.value)) {
        result.measured.value = result.measured.low = result.measured.high = NAN;
        return result;
    }
    result.verdict = verdict_of(&result.measured, claim->least, claim->most);
    why = isnan(result.measured.low)               ? "one round gives no interval"
          : result.verdict == VERDICT_INCONCLUSIVE ? "more rounds may tell"
                                                   : NULL;
    result.note = why && claim->note ? text_format(pool, "%s; %s", claim->note, why)
                  : why              ? why
                                     : claim->note;
    return result;
}

bool target_parse(struct pool *pool, const char *text, struct target *target, struct error *err)
{
    const char *sign = strpbrk(text, "<>");
    bool inclusive = sign && sign[1] == '=';
    double bound = sign ? number_or_nan(text_trim(text_copy(pool, sign + 1 + inclusive))) : NAN;

    *target = (struct target){.text = text, .least = -INFINITY, .most = INFINITY};
    target->metric = text_trim(text_slice(pool, text, sign ? (size_t)(sign - text) : 0));
    if (!sign || isnan(bound) || !text_is_name(target->metric, ".-")) {
        error_input(err, "the target \"%.100s\" is not a metric, < or >, and a plain number", text);
        return error_hint(err, "write it in quotes, like --target 'p99_ms<20'");
    }
    *(*sign == '<' ? &target->most : &target->least) =
        inclusive ? bound : nextafter(bound, *sign == '<' ? -INFINITY : INFINITY);
    return true;
}
