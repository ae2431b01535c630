/* What systemd makes of a unit's CPU settings, as a unit file or `systemctl show` has them. */
#include "cgbench/tools.h"

#include "cgbench/cpulist.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum slot {
    QUOTA,
    QUOTA_TIME,
    PERIOD,
    WEIGHT,
    SHARES,
    ALLOWED,
    AFFINITY,
    MEMS,
    NOT_APPLIED,
    QUIET
};

#define AT_BOOT "it holds only during boot and shutdown"
#define POLICY "cgbench runs everything under the usual scheduling policy"

static const struct setting {
    const char *name;
    enum slot slot;
    const char *why_not;
} settings[] = {
    {"CPUQuota", QUOTA, NULL},
    {"CPUQuotaPerSecUSec", QUOTA_TIME, NULL},
    {"CPUQuotaPeriodSec", PERIOD, NULL},
    {"CPUQuotaPeriodUSec", PERIOD, NULL},
    {"CPUWeight", WEIGHT, NULL},
    {"CPUShares", SHARES, NULL},
    {"AllowedCPUs", ALLOWED, NULL},
    {"CPUAffinity", AFFINITY, NULL},
    {"AllowedMemoryNodes", MEMS, NULL},
    {"Nice", NOT_APPLIED, "it counts only within its group; the key `nice` sets it"},
    {"CPUSchedulingPolicy", NOT_APPLIED, POLICY},
    {"CPUSchedulingPriority", NOT_APPLIED, POLICY},
    {"StartupCPUWeight", NOT_APPLIED, AT_BOOT},
    {"StartupCPUShares", NOT_APPLIED, AT_BOOT},
    {"StartupAllowedCPUs", NOT_APPLIED, AT_BOOT},
    {"LimitCPU", NOT_APPLIED, "it ends a process, and does not slow it"},
    {"CPUAffinityFromNUMA", NOT_APPLIED, "give the CPUs as a list"},
    {"CPUSetPartition", NOT_APPLIED, "the key `partition` sets it"},
    {"CPUSchedulingResetOnFork", QUIET, NULL},
    {"CPUAccounting", QUIET, NULL},
    {"CPUUsageNSec", QUIET, NULL},
    {"EffectiveCPUs", QUIET, NULL},
    {"LimitCPUSoft", QUIET, NULL},
};

struct unit {
    int64_t quota_us, period_us, weight, shares; /* the first per second */
    bool idle;
    struct cpulist lists[MEMS - ALLOWED + 1];
};

/* As in "1s 500ms". A bare number is seconds. */
static bool read_span(const char *text, int64_t *us, struct error *err)
{
    static const struct {
        const char *names;
        double us;
    } units[] = {{"us usec \xC2\xB5s \xCE\xBCs", 1}, {"ms msec", 1e3},
                 {"s sec second seconds", 1e6},      {"m min minute minutes", 6e7},
                 {"h hr hour hours", 36e8},          {"d day days", 864e8}};
    SCRATCH_POOL(pool);
    double sum = 0;

    for (const char *c = text; *c && !isnan(sum); c += strspn(c, " ")) {
        size_t digits = strspn(c, "0123456789."), gap = strspn(c + digits, " "),
               letters = strcspn(c + digits + gap, "0123456789. ");
        double factor = letters ? NAN : 1e6;

        FOR_EACH (unit, units, COUNT(units))
            factor = text_has_word(unit->names, text_slice(&pool, c + digits + gap, letters), " ")
                         ? unit->us
                         : factor;
        sum += number_or_nan(text_slice(&pool, c, digits)) * factor;
        c += digits + gap + letters;
    }
    *us = sum < 1e12 ? (int64_t)(sum + 1e-6) : 0;
    return sum < 1e12 || error_input(err, "\"%.80s\" is not a time span, such as 10ms", text);
}

static bool read_quota(const char *text, int64_t *us, struct error *err)
{
    static const struct {
        const char *sign;
        double us;
    } units[] = {{"%", 1e4}, {"\xE2\x80\xB0", 1e3}, {"\xE2\x80\xB1", 1e2}};
    SCRATCH_POOL(pool);
    size_t digits = strspn(text, "+0123456789."),
           decimals = strchr(text, '.') ? strspn(strchr(text, '.') + 1, "0123456789") : 0;
    const __typeof__(*units) *unit = LOOKUP(text + digits, units);
    double value = unit ? number_or_nan(text_slice(&pool, text, digits)) * unit->us : NAN;

    *us = value > 0 && value < 1e12 ? llround(value) : 0;
    if (*us && decimals <= 2 - (size_t)(unit - units))
        return true;
    error_input(err,
                "systemd would ignore \"%.80s\", which is not a percentage above 0 with at most "
                "two decimals",
                text);
    return error_hint(err, "write it like 50%% or 12.25%%");
}

/* Repeated lines add up, and an empty one resets. */
static bool read_list(const char *text, struct cpulist *all, struct error *err)
{
    SCRATCH_POOL(pool);
    char *rest = text_copy(&pool, text);
    struct cpulist more;

    if (!*text)
        *all = (struct cpulist){0};
    for (const char *range; (range = strsep(&rest, " \t,\"'"));) {
        if (*range && !cpulist_parse(range, &more, err))
            return false;
        if (*range)
            cpulist_join(all, &more);
    }
    return true;
}

static bool assign(struct unit *u, enum slot slot, const char *value, struct error *err)
{
    int64_t *places[] = {&u->quota_us, &u->quota_us, &u->period_us, &u->weight, &u->shares};

    if (slot >= ALLOWED)
        return read_list(value, &u->lists[slot - ALLOWED], err);
    u->idle = slot == WEIGHT ? text_equal(value, "idle") : u->idle;
    *places[slot] = 0;
    if (!*value || text_has_word("infinity|[not set]|18446744073709551615", value, "|") ||
        (slot == WEIGHT && u->idle))
        return true;
    if (slot == WEIGHT || slot == SHARES)
        return integer_parse(value, slot == WEIGHT ? WEIGHT_MIN : SHARES_MIN,
                             slot == WEIGHT ? WEIGHT_MAX : SHARES_MAX, places[slot], err);
    return (slot == QUOTA ? read_quota : read_span)(value, places[slot], err);
}

static bool read_term(struct inventory *in, const struct term *term, struct unit *u,
                      struct pairs *unapplied)
{
    const struct setting *setting = LOOKUP(term->name, settings);

    if (!setting && (!strcasestr(term->name, "cpu") || text_starts(term->name, "Condition") ||
                     text_starts(term->name, "Assert") || text_starts(term->name, "X-") ||
                     text_starts(term->name, "CPUPressure")))
        return true;
    if (!setting || !term->value)
        return setting ? error_input(in->err, "it must be one value")
                       : ERROR_UNKNOWN(in->err, "CPU setting", term->name, settings);
    if (setting->slot == NOT_APPLIED || text_equal(term->value, "numa"))
        pairs_set(in->pool, unapplied, term->name, term->value);
    else if (setting->slot != QUIET && !assign(u, setting->slot, term->value, in->err))
        return strpbrk(term->value, "#;")
                   ? error_hint(in->err, "systemd has no comments at the end of a line: move it to "
                                         "a line of its own")
                   : false;
    return true;
}

static void apply(struct inventory *in, struct unit *u, struct wanted_limits *w)
{
    struct cpulist *allowed = &u->lists[0], *affinity = &u->lists[AFFINITY - ALLOWED],
                   *mems = &u->lists[MEMS - ALLOWED];

    if (cpulist_count(allowed))
        w->v1_note =
            "on cgroup v1, as here, systemd itself ignores AllowedCPUs=; cgbench applies it";
    /* Where the two have no CPU in common, the group's win. */
    if (cpulist_overlaps(allowed, affinity))
        cpulist_keep(allowed, affinity);
    allowed = cpulist_count(allowed) ? allowed : affinity;
    w->cpuset = cpulist_count(allowed) ? cpulist_text(in->pool, allowed) : NULL;
    w->mems = cpulist_count(mems) ? cpulist_text(in->pool, mems) : NULL;
    w->idle = u->idle;
    w->weight = u->idle ? 0 : u->weight ?: u->shares ? MAX(MIN(u->shares * WEIGHT_DEFAULT / SHARES_DEFAULT, WEIGHT_MAX), WEIGHT_MIN) : 0;
    w->shares = u->idle ? 0 : u->weight ? u->weight * SHARES_DEFAULT / WEIGHT_DEFAULT : u->shares;
    if (u->shares && !u->weight)
        ADD_NOTE(
            in->pool, &w->notes,
            "CPUShares= is deprecated, and from version 258 systemd ignores it; use CPUWeight=");
    if (u->quota_us) {
        /* It keeps the period within the kernel's range, and lengthens it until the quota is 1 ms.
         */
        int64_t period = MIN(MAX(MAX(u->period_us ?: PERIOD_DEFAULT_US, PERIOD_MIN_US),
                                 QUOTA_MIN_US * 1000000LL / u->quota_us),
                             PERIOD_MAX_US);

        w->period_ns = u->period_us || period != PERIOD_DEFAULT_US ? period * US : 0;
        w->quota_cpus = (double)u->quota_us / 1e6;
        w->rounding = ROUNDS_DOWN_TO_1MS;
    } else if (u->period_us) {
        ADD_NOTE(in->pool, &w->notes, "CPUQuotaPeriodSec= limits nothing without CPUQuota=");
    }
}

static const char *spell(struct pool *pool, const struct unit *u, const struct wanted_limits *w)
{
    const struct pair parts[] = {
        {u->quota_us % 100 ? "CPUQuotaPerSecUSec" : "CPUQuota",
         !u->quota_us        ? NULL
         : u->quota_us % 100 ? duration_text(pool, u->quota_us * US)
                             : text_format(pool, "%.10g%%", (double)u->quota_us / 1e4)},
        {"CPUQuotaPeriodSec", w->period_ns ? duration_text(pool, w->period_ns) : NULL},
        {u->weight || u->idle ? "CPUWeight" : "CPUShares",
         u->idle     ? "idle"
         : w->shares ? number_text(pool, (double)(u->weight ?: u->shares))
                     : NULL},
        {w->v1_note ? "AllowedCPUs" : "CPUAffinity", w->cpuset},
        {"AllowedMemoryNodes", w->mems}};
    const char *text = NULL;

    FOR_EACH (part, parts, COUNT(parts))
        if (part->value)
            text = text_join(pool, text, " ", text_format(pool, "%s=%s", part->name, part->value));
    return text;
}

static bool settle(struct inventory *in, const struct service *s, struct wanted_limits *wanted)
{
    struct unit unit = {0};
    struct pairs unapplied = {0};

    FOR_EACH (term, s->terms.items, s->terms.count)
        if (!read_term(in, term, &unit, &unapplied))
            return term_blame(term, in->err);
    FOR_EACH (term, s->terms.items, s->terms.count)
        if (text_equal(term->name, "ExecStart"))
            service_note_command(in->pool, &wanted->notes, node_text(in->pool, term->value));
    FOR_EACH (p, unapplied.items, unapplied.count)
        if (*p->value &&
            !text_has_word("0|no|other|infinity|[not set]|18446744073709551615", p->value, "|"))
            ADD_NOTE(in->pool, &wanted->notes, "%s=%.40s is not applied: %s", p->name, p->value,
                     ((const struct setting *)LOOKUP(p->name, settings))->why_not
                         ?: "give the CPUs as a list");
    apply(in, &unit, wanted);
    wanted->spelled = spell(in->pool, &unit, wanted);
    return true;
}

const char *systemd_slice(struct pool *pool, const struct service *unit)
{
    const char *name = unit->name, *slice = "system.slice";

    if (text_ends(name, ".slice"))
        return strrchr(name, '-') > name
                   ? text_format(pool, "%.*s.slice", (int)(strrchr(name, '-') - name), name)
                   : NULL;
    /* The instances of a template have a slice of their own, in whose name a dash is escaped. */
    if (strchr(name, '@')) {
        struct strings parts = text_split(pool, text_slice(pool, name, strcspn(name, "@")), '-');

        slice = text_format(pool, "system-%s.slice", strings_join(pool, &parts, "\\x2d"));
    }
    FOR_EACH (term, unit->terms.items, unit->terms.count)
        if (text_equal(term->name, "Slice") && term->value && *term->value)
            slice = text_ends(term->value, ".slice") ? term->value
                                                     : text_format(pool, "%s.slice", term->value);
    return text_equal(slice, "-.slice") ? NULL : slice;
}

const struct spelling systemd_spelling = {"systemd", TOOL_SYSTEMD, systemd_read_text,
                                          systemd_read_node, settle};
