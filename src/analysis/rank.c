/* A winner, a tie or neither, among the mechanisms at one budget. */
#include "internal.h"

const char *const standing_names[STANDING_COUNT] = {"undecided", "winner", "tie"};

struct contest {
    const struct series *series;
    const struct rank_rule *rule;
    struct sweep_row *row;
};

/* By the mean that the ratios are of, so that none of them is below 1. Returns how many have
 * values. */
static int pick_best(const struct series *series, enum better better, struct sweep_row *row)
{
    bool logs = true;
    double best = NAN;
    int present = 0;

    for (int m = 0; m < MECHANISMS; m++)
        logs = logs && !(series_spread(series[m]).min <= 0);
    for (int m = 0; m < MECHANISMS; m++) {
        double mean = logs ? interval_mean(series[m], ALPHA).value : series_spread(series[m]).mean;
        row->cells[m].leads = !isnan(mean);
        row->cells[m].versus_best = EFFECT_UNKNOWN;
        if (!isnan(mean) &&
            (present++ == 0 || (better == BETTER_HIGHER ? mean > best : mean < best))) {
            best = mean;
            row->best = m;
        }
    }
    row->best = present > 1 ? row->best : -1;
    return present;
}

/* It is settled once it clears the least lead, or fits within the margin. */
static double rounds_for(const struct effect *effect, const struct rank_rule *rule, double lead)
{
    double distance = fabs(log(effect->worse.value));

    return effect->worse.logs
               ? looks_rounds_needed(&effect->worse, (size_t)fmax(effect->worse.degrees + 1, 0),
                                     fmax(distance - log1p(lead), log1p(rule->margin) - distance))
               : NAN;
}

static bool judge(void *context, size_t slots, double alpha)
{
    const struct contest *c = context;
    const struct rank_rule *rule = c->rule;
    struct sweep_row *row = c->row;
    struct series s[MECHANISMS];
    int leaders = 0, ties = 0;

    for (int m = 0; m < MECHANISMS; m++)
        s[m] = series_head(c->series[m], slots);
    int present = pick_best(s, rule->better, row);
    if (present < 2)
        return false;
    /* The best was picked after the fact, out of every pair. Planned looks have counted the pairs.
     */
    double strict = rule->looks.is_sequential ? alpha : alpha * 2 / (present * (present - 1));
    for (int m = 0; m < MECHANISMS; m++) {
        struct effect *e = &row->cells[m].versus_best;
        if (m != row->best && row->cells[m].leads) {
            *e = effect_between(s[m], s[row->best], rule->better, rule->lead[row->best], strict);
            e->is_clear = e->is_clear && !effect_is_within(e, s[row->best], rule->margin);
            e->worse = effect_between(s[m], s[row->best], rule->better, 0, alpha).worse;
            row->cells[m].leads = !e->is_clear;
        }
        leaders += row->cells[m].leads;
    }
    row->rounds = series_spread(s[row->best]).count;
    row->rounds_needed = NAN;
    for (int m = 0; m < MECHANISMS; m++) {
        for (int other = 0; row->cells[m].leads && other < m; other++) {
            if (!row->cells[other].leads)
                continue;
            struct effect pair = effect_between(s[m], s[other], rule->better, 0, strict);
            bool is_tie = effect_is_within(&pair, s[other], rule->margin) &&
                          isfinite(rule->lead[m] + rule->lead[other]);
            ties += is_tie;
            row->rounds_needed = fmax(
                row->rounds_needed, is_tie ? NAN : rounds_for(&pair, rule, rule->lead[row->best]));
        }
    }
    row->standing = ties == leaders * (leaders - 1) / 2 ? STANDING_TIE : STANDING_UNDECIDED;
    row->standing = leaders == 1 ? STANDING_WINNER : row->standing;
    return row->standing != STANDING_UNDECIDED;
}

void sweep_rank(const struct series *series, const struct rank_rule *rule, struct sweep_row *row)
{
    if (!looks_walk(&rule->looks, series, MECHANISMS, judge, &(struct contest){series, rule, row}))
        row->standing = STANDING_UNDECIDED;
}
