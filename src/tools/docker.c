/* What Docker makes of a container's CPU settings, by whichever name they come. */
#include "cgbench/tools.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum slot { CPUS, SHARES, PERIOD, QUOTA, CPUSET, MEMS, LIMIT, NANO_CPUS, SLOTS };

#define WINDOWS "it is for Windows"
#define REAL_TIME "cgbench has no real-time groups"
#define RESERVATION "a reservation only places a container, and gives it no weight"
#define PARENT "the limits of that group are not in the file"

/* The name that Docker's command line, a Compose file and `docker inspect` have for each. */
enum { FLAG, COMPOSE, INSPECT, STYLES };
static const struct setting {
    const char *names[STYLES];
    enum slot slot;
    const char *why_not;
} settings[] = {
    {{"--cpus", "cpus"}, CPUS, NULL},
    {{"--cpu-shares", "cpu_shares", "CpuShares"}, SHARES, NULL},
    {{"--cpu-period", "cpu_period", "CpuPeriod"}, PERIOD, NULL},
    {{"--cpu-quota", "cpu_quota", "CpuQuota"}, QUOTA, NULL},
    {{"--cpuset-cpus", "cpuset", "CpusetCpus"}, CPUSET, NULL},
    {{"--cpuset-mems", "cpuset-mems", "CpusetMems"}, MEMS, NULL},
    {{"--limit-cpu", "deploy.resources.limits.cpus"}, LIMIT, NULL},
    {{"--limit-cpu", "cpus", "NanoCpus"}, NANO_CPUS, NULL},
    {{"--reserve-cpu", "deploy.resources.reservations.cpus"}, SLOTS, RESERVATION},
    {{"--cpu-count", "cpu_count", "CpuCount"}, SLOTS, WINDOWS},
    {{"--cpu-percent", "cpu_percent", "CpuPercent"}, SLOTS, WINDOWS},
    {{"--cpu-rt-period", "cpu_rt_period", "CpuRealtimePeriod"}, SLOTS, REAL_TIME},
    {{"--cpu-rt-runtime", "cpu_rt_runtime", "CpuRealtimeRuntime"}, SLOTS, REAL_TIME},
    {{"--cgroup-parent", "cgroup_parent", "CgroupParent"}, SLOTS, PARENT},
    {{"--cgroup-conf", "cgroup_conf", "CgroupConf"}, SLOTS, "give the setting by its own option"},
    {{"--ulimit", "ulimits.cpu"}, SLOTS, "it ends a process, and does not slow it"},
};

static const struct setting *find_setting(const struct inventory *in, const struct term *term)
{
    const char *as_flag = text_format(in->pool, "--%s", term->name);
    struct strings known = {0};

    FOR_EACH (setting, settings, COUNT(settings)) {
        if (LOOKUP(term->name, setting->names) || text_equal(as_flag, setting->names[FLAG]))
            return setting;
        strings_add_once(in->pool, &known, setting->names[*term->name == '-' ? FLAG : COMPOSE]);
    }
    error_unknown(in->err, "CPU setting", term->name, known.items, known.count,
                  sizeof(*known.items));
    term_blame(term, in->err);
    return NULL;
}

/* Go's flags take 0x200 and 01000 too. */
static bool read_whole(const struct term *term, int64_t least, int64_t *value, struct error *err)
{
    char *end = NULL;

    if (!term->value)
        return true;
    errno = 0;
    *value = strtoll(term->value, &end, 0);
    if (*end == '.' && *term->name != '-') /* some tools write every number so */
        end += 1 + strspn(end + 1, "0");
    if (!*end && !errno && *value >= least && *value < 1LL << 50)
        return true;
    error_input(err, "\"%.80s\" is not a whole number%s", term->value, least ? "" : " from 0 up");
    return term_blame(term, err);
}

static bool read_cpus(struct inventory *in, const struct service *s, const struct term *term,
                      struct wanted_limits *wanted)
{
    struct strings parts = text_split(in->pool, term->value ?: "0", '/');
    double cpus =
        number_or_nan(parts.items[0]) / (parts.count == 2 ? number_or_nan(parts.items[1]) : 1);

    if (isnan(cpus) && s->is_loose && cpus_parse(term->value, &cpus, in->err))
        ADD_NOTE(in->pool, &wanted->notes, "Docker itself would refuse %s; it takes %g",
                 term->value, cpus);
    if (parts.count > 2 || !(cpus >= 0 && cpus < 1e6) ||
        fabs(cpus * 1e9 - rint(cpus * 1e9)) > 0.05) {
        error_input(in->err, "\"%.80s\" is not a number of CPUs as Docker takes it", term->value);
        error_hint(in->err, "write it like 0.5, with a decimal point and no unit");
    } else if (cpus > 0 && wanted->quota_cpus > 0 && cpus != wanted->quota_cpus) {
        error_input(in->err, "it is %g, and cpus is %g", cpus, wanted->quota_cpus);
        error_hint(in->err, "Compose refuses that; keep one of the two");
    } else {
        wanted->quota_cpus = cpus > 0 ? cpus : wanted->quota_cpus;
        return true;
    }
    return term_blame(term, in->err);
}

static const char *spell(struct pool *pool, const struct wanted_limits *w)
{
    const char *values[] = {number_text(pool, w->quota_cpus),
                            number_text(pool, (double)w->shares),
                            number_text(pool, (double)w->period_ns / US),
                            number_text(pool, (double)w->quota_ns / US),
                            w->cpuset,
                            w->mems},
               *text = NULL;

    for (size_t i = 0; i < COUNT(values); i++)
        if (values[i] && (i >= CPUSET || !text_equal(values[i], "0")))
            text = text_join(pool, text, " ",
                             text_format(pool, "%s=%s", settings[i].names[FLAG], values[i]));
    return text;
}

static bool gather(struct inventory *in, const struct service *s, struct term *given,
                   struct strings *notes)
{
    FOR_EACH (term, s->terms.items, s->terms.count) {
        const struct setting *setting = find_setting(in, term);
        struct term known = *term;

        if (!setting || (!setting->why_not && !term_value(in, term, notes, &known.value)))
            return false;
        if (!setting->why_not && !*known.value && !given[setting->slot].value &&
            !text_equal(term->name, setting->names[INSPECT]))
            ADD_NOTE(in->pool, notes, "%s is empty, and so sets nothing", term->name);
        if (!setting->why_not)
            given[setting->slot] = *known.value ? known : (struct term){0};
        else if (!text_equal(term->value, "") && !text_equal(term->value, "0"))
            ADD_NOTE(in->pool, notes, "%s is not applied: %s", term->name, setting->why_not);
    }
    return true;
}

static bool settle(struct inventory *in, const struct service *s, struct wanted_limits *wanted)
{
    struct term given[SLOTS] = {0};
    int64_t period = 0, quota = 0, nano = 0;

    if (!gather(in, s, given, &wanted->notes) || !read_whole(&given[NANO_CPUS], 0, &nano, in->err))
        return false;
    wanted->quota_cpus = (double)nano / 1e9;
    if (!read_cpus(in, s, &given[CPUS], wanted) || !read_cpus(in, s, &given[LIMIT], wanted) ||
        !read_whole(&given[SHARES], 0, &wanted->shares, in->err) ||
        !read_whole(&given[PERIOD], 0, &period, in->err) ||
        !read_whole(&given[QUOTA], -1, &quota, in->err) ||
        !term_list(in, &given[CPUSET], &wanted->cpuset) ||
        !term_list(in, &given[MEMS], &wanted->mems))
        return false;
    /* Podman's inspect has both, and after an update only the quota is current. */
    if (nano > 0 && period > 0 && quota > 0 && !given[CPUS].value && !given[LIMIT].value)
        wanted->quota_cpus = 0;
    if (wanted->quota_cpus > 0 && (period > 0 || quota > 0)) {
        error_input(in->err, "Docker takes --cpus, or --cpu-period and --cpu-quota, not both");
        return term_blame(&given[period > 0 ? PERIOD : QUOTA], in->err);
    }
    if (wanted->quota_cpus > 0 && quota < 0) {
        ADD_NOTE(in->pool, &wanted->notes, "a quota of -1 lifts the limit of %g CPUs",
                 wanted->quota_cpus);
        wanted->quota_cpus = 0;
    }
    if (period > 0 && quota <= 0)
        ADD_NOTE(in->pool, &wanted->notes, "%s limits nothing without a quota", given[PERIOD].name);
    wanted->period_ns = period * US;
    wanted->quota_ns = quota > 0 ? quota * US : 0;
    wanted->rounding = ROUNDS_DOWN;
    wanted->is_of_a_runtime = true;
    wanted->spelled = spell(in->pool, wanted);
    return true;
}

const struct spelling docker_spelling = {"docker", TOOL_DOCKER, docker_read_text, docker_read_node,
                                         settle};
