/* Measures: arithmetic over results, worked out round by round.
 *
 * metric[tenant name=value ...] is the tenant's metric in the case with those parameters; the mean,
 * if several cases have them. busy_cpus[name=value ...] is the load of the whole arena, and a bare
 * cpus, cores, cpu_mhz or tick_ms is that fact about the host. */
#include "internal.h"

#include "cgbench/expr.h"

#include <math.h>
#include <string.h>

struct reference {
    const char *key;
    struct readings readings;
};

struct evaluation {
    struct pool *pool;
    const struct record *record;
    struct reference *references;
    size_t count, slot;
    const char *nudged; /* the key of a reference that reads higher by `nudge`; or NULL */
    double nudge;
    struct lack lack;
    struct inquiry *uses;
    bool strict; /* an unknown tenant is an error */
    const struct strings *known;
};

struct selector {
    const char *tenant;
    struct pairs parameters;
};

static bool parse_selector(struct pool *pool, const struct record *record, const char *text,
                           struct selector *selector, struct error *err)
{
    struct strings words;

    *selector = (struct selector){0};
    if (!words_split(pool, text ? text : "", &words, err))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        char *value = text_copy(pool, words.items[i]);
        const char *name = strsep(&value, "=");
        if (!value && selector->tenant)
            return error_input(
                err, "[%.100s] names two tenants; put quotes around a value with spaces", text);
        if (!value)
            selector->tenant = name;
        else if (strings_find(&record->parameters, name) == NOT_FOUND)
            return error_unknown(err, "parameter", name, record->parameters.items,
                                 record->parameters.count, sizeof(const char *));
        else
            pairs_set(pool, &selector->parameters, name, value);
    }
    return true;
}

static bool matches(const struct record *record, const struct record_case *c,
                    const struct pairs *wanted)
{
    FOR_EACH (p, wanted->items, wanted->count) {
        const char *value = pairs_get(&c->parameters, p->name);
        bool stands_in = question_varies(&record->question, p->name) == VARIES_NEIGHBOR &&
                         record_fills_arena(record, c);
        if (!text_equal(value, p->value) && number_or_nan(value) != number_or_nan(p->value) &&
            !stands_in)
            return false;
    }
    return true;
}

size_t *measure_select(struct pool *pool, const struct record *record, const char *selector,
                       size_t *count)
{
    struct selector parsed;
    struct error ignored;
    size_t *cases = NULL;

    *count = 0;
    if (parse_selector(pool, record, selector, &parsed, &ignored))
        for (size_t i = 0; i < record->case_count; i++)
            if (matches(record, &record->cases[i], &parsed.parameters))
                *PUSH(pool, cases, *count) = i;
    return cases;
}

static size_t sole_foreground(const struct record_case *c)
{
    if (c->tenant_count > 1 && c->timed_count != 1)
        return c->roles[ROLE_MEASURED];
    for (size_t t = 0; t < c->tenant_count; t++)
        if (record_tenant_is_judged(c, t))
            return t;
    return NOT_FOUND;
}

static struct series busy_series(struct pool *pool, const struct record *record,
                                 const struct record_case *c)
{
    double *values = NEW(pool, double, record->slot_count);

    for (size_t i = 0; i < record->slot_count; i++)
        values[i] = NAN;
    for (size_t i = 0; i < c->trial_count; i++) {
        const struct trial_record *trial = &record->trials[c->trials[i]];
        for (size_t j = 0; j < trial->cpu_count && !trial->fault; j++)
            values[trial->slot] =
                (j ? values[trial->slot] : 0) + trial->cpu_user[j] + trial->cpu_sys[j];
    }
    return SERIES(values, record->slot_count);
}

static bool add_case(struct evaluation *e, size_t index, const char *name,
                     const struct selector *selector, double *sums, struct readings *all,
                     struct error *err)
{
    SCRATCH_POOL(pool);
    const struct record_case *c = &e->record->cases[index];
    size_t tenant = selector->tenant ? record_find_tenant(c, selector->tenant) : sole_foreground(c);
    bool is_load = text_equal(name, "busy_cpus"), is_steady = text_equal(name, "steady_s");

    if (c->skipped)
        e->lack = (struct lack){c->skipped, .is_skipped = true};
    else if (tenant == NOT_FOUND && !is_load && e->strict)
        return selector->tenant ? error_unknown(err, "tenant", selector->tenant, c->tenants,
                                                c->tenant_count, sizeof(*c->tenants))
                                : error_input(err, "%s needs a tenant, as in %s[%s]", name, name,
                                              c->tenant_count ? c->tenants[0].name : "web");
    struct source source = {
        index, tenant, is_steady ? METRIC_REAL_S : name_index_find(&e->record->metric_index, name),
        .basis = is_steady && tenant != NOT_FOUND && !c->tenants[tenant].by_clock ? BASIS_STEADY
                                                                                  : BASIS_MEASURED};
    struct readings r = readings_of(&pool, e->record, source);

    if (is_load)
        r.series = busy_series(&pool, e->record, c);
    if (e->uses)
        inquiry_add_case(e->pool, e->uses, index);
    if (!e->lack.text && series_spread(r.series).count == 0)
        e->lack = (struct lack){.text = text_format(e->pool, "no trial of %s gave %s",
                                                    case_own_label(e->pool, e->record, c), name)};
    for (size_t i = 0; i < r.series.count; i++)
        sums[i] += r.series.values[i];
    readings_absorb(all, &r);
    return true;
}

static bool resolve(struct evaluation *e, const char *name, const char *text, struct readings *all,
                    struct error *err)
{
    double *sums = NEW(e->pool, double, e->record->slot_count), found = 0;
    struct selector selector;

    all->series = SERIES(sums, e->record->slot_count);
    if (!parse_selector(e->pool, e->record, text, &selector, err))
        return false;
    for (size_t i = 0; i < e->record->case_count; i++) {
        if (!matches(e->record, &e->record->cases[i], &selector.parameters))
            continue;
        if (!add_case(e, i, name, &selector, sums, all, err))
            return false;
        found++;
    }
    if (found == 0)
        e->lack = (struct lack){.text = text_format(e->pool, "no case matches [%s]", text ?: "")};
    for (size_t i = 0; i < e->record->slot_count; i++)
        sums[i] = found > 0 ? sums[i] / found : NAN;
    all->series.step /= fmax(found, 1);
    return true;
}

static bool look_up(void *context, const char *name, const char *selector, double *value,
                    struct error *err)
{
    struct evaluation *e = context;
    SCRATCH_POOL(scratch);
    const char *key = text_format(&scratch, "%s[%s]", name, selector ?: "");
    const struct reference *known = name_lookup(key, e->references, e->count, sizeof(*known));

    if (!selector && text_has_word("cpus cores cpu_mhz tick_ms", name, " ")) {
        *value = number_or_nan(record_fact(e->record, name));
        return true;
    }
    if (e->strict && e->known && !text_has_word("busy_cpus steady_s", name, " ") &&
        strings_find(e->known, name) == NOT_FOUND)
        return error_unknown(err, "metric", name, e->known->items, e->known->count,
                             sizeof(const char *));
    if (!known) {
        struct reference fresh = {.key = text_copy(e->pool, key)};
        if (!resolve(e, name, selector, &fresh.readings, err))
            return false;
        known = memcpy(PUSH(e->pool, e->references, e->count), &fresh, sizeof(fresh));
    }
    *value = e->slot < e->record->slot_count ? known->readings.series.values[e->slot] : NAN;
    *value += known->key == e->nudged ? e->nudge : 0;
    return true;
}

bool measure_check(const struct record *record, const struct strings *known, const char *measure,
                   struct error *err)
{
    SCRATCH_POOL(pool);
    struct evaluation e = {.pool = &pool, .record = record, .strict = true, .known = known};
    double value = NAN;

    return expr_evaluate(measure, look_up, &e, &value, err);
}

/* How far the measure moves when one of its parts is higher by `nudge`. */
static double response(struct evaluation *e, const char *measure, double nudge, double usual)
{
    double nudged = NAN;
    struct error ignored;

    e->nudge = nudge;
    return expr_evaluate(measure, look_up, e, &nudged, &ignored) ? nudged - usual : NAN;
}

/* Carries the steps of the counts, and the doubts, through the arithmetic. */
static void add_doubts(struct evaluation *e, const char *measure, struct readings *all)
{
    for (e->slot = 0; e->slot + 1 < all->series.count && isnan(all->series.values[e->slot]);)
        e->slot++;
    FOR_EACH (reference, e->references, e->count) {
        struct readings part = reference->readings, was = part;
        double usual = all->series.values[e->slot],
               size = fabs(series_spread(part.series).mean) + part.series.step;

        e->nudged = reference->key;
        double step = response(e, measure, part.series.step, usual),
               slope = response(e, measure, size / 100, usual);
        bool rises = isnan(slope) || slope >= 0,
             falls = isnan(slope) || slope <= 0; /* both, where it cannot be told */

        part.series.step = isfinite(step) ? hypot(all->series.step, step) : 0;
        part.series.open_above =
            (rises && was.series.open_above) || (falls && was.series.open_below);
        part.series.open_below =
            (rises && was.series.open_below) || (falls && was.series.open_above);
        part.may_be_higher = (rises && was.may_be_higher) || (falls && was.may_be_lower);
        part.may_be_lower = (rises && was.may_be_lower) || (falls && was.may_be_higher);
        readings_absorb(all, &part);
    }
}

struct readings measure_read(struct pool *pool, const struct record *record, const char *measure,
                             struct lack *lack, struct inquiry *uses)
{
    struct evaluation e = {.pool = pool, .record = record, .uses = uses};
    double *values = NEW(pool, double, record->slot_count + 1);
    struct readings all = {.series = SERIES(values, record->slot_count)};
    struct error err;

    for (e.slot = 0; e.slot == 0 || e.slot < record->slot_count; e.slot++)
        if (!expr_evaluate(measure, look_up, &e, &values[e.slot], &err) && e.slot == 0)
            e.lack = (struct lack){.text = text_copy(pool, err.message)};
    *lack = e.lack.text ? e.lack : (struct lack){.text = "it divides by zero"};
    add_doubts(&e, measure, &all);
    return all;
}
