/* CPU limits as Docker, Kubernetes, systemd and OpenVZ spell and round them. */
#include "internal.h"

#include <strings.h>

/* One of a tool's settings. */
struct term {
    const char *name, *alias;
};

/* Picks `terms` out of "NAME=VALUE" and "NAME VALUE" words; other settings go to `ignored`. */
static bool collect(struct pool *pool, const struct strings *words, const struct term *terms,
                    size_t count, const char **values, struct wanted_limits *wanted,
                    struct error *err)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *equals = strchr(word, '=');
        const char *name = equals ? text_slice(pool, word, (size_t)(equals - word)) : word;
        bool is_flag = terms[0].name[0] == '-';
        size_t at = 0;

        while (at < count && !text_equal(name, terms[at].name) &&
               !text_equal(name, terms[at].alias))
            at++;
        if (at < count && !equals && i + 1 == words->count)
            return error_input(err, "%s needs a value", name);
        if (at < count) {
            /* A second -c belongs to the container's own command, as in `sh -c`. */
            const char *value = equals ? equals + 1 : words->items[++i];
            if (!text_equal(name, "-c") || !isnan(number_or_nan(value)))
                values[at] = value;
        } else if (strncasecmp(name + strspn(name, "-"), "cpu", 3) == 0 &&
                   is_flag == (*name == '-') && (is_flag || equals) &&
                   !strstr(name, "Accounting") && !strstr(name, "-rt-")) {
            return error_unknown(err, "CPU setting", name, terms, count, sizeof(*terms));
        } else if (is_flag ? *name == '-' : equals && *name != '-') {
            strings_add_once(pool, &wanted->ignored, name);
        }
    }
    return true;
}

static bool whole(const char *name, const char *text, int64_t min, int64_t max, int64_t *value,
                  struct error *err)
{
    return !text || integer_parse(text, min, max, value, err) || error_prefix(err, "%s", name);
}

static bool amount(const char *name, const char *text, double *cpus, struct error *err)
{
    return !text || number_or_nan(text) == 0 || cpus_parse(text, cpus, err) ||
           error_prefix(err, "%s", name);
}

/* Whether the word after this flag of `docker run` is its value. */
static bool takes_next_word(const char *flag)
{
    static const char long_switches[] =
        "--rm --detach --interactive --tty --init --privileged --read-only --publish-all --quiet "
        "--no-healthcheck --oom-kill-disable";

    if (strchr(flag, '='))
        return false;
    if (text_starts(flag, "--"))
        return !text_has_word(long_switches, flag, " ");
    /* After switches like -it, one last letter wants a value; more are the value itself. */
    return strlen(flag + 1 + strspn(flag + 1, "ditPq")) == 1;
}

/* In a whole `docker run` line, what follows the image is the container's own command. */
static struct strings before_image(const struct strings *words)
{
    bool started = false;

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (*word != '-' && started)
            return (struct strings){words->items, i};
        started = started || *word == '-' || text_has_word("run create", word, " ");
        if (*word == '-' && takes_next_word(word) && i + 1 < words->count &&
            words->items[i + 1][0] != '-')
            i++;
    }
    return *words;
}

bool spelling_docker(struct pool *pool, const struct strings *words, struct wanted_limits *wanted,
                     struct error *err)
{
    enum { CPUS, SHARES, PERIOD, QUOTA, CPUSET, MEMS, TERMS };
    static const struct term terms[TERMS] = {{"--cpus", NULL},        {"--cpu-shares", "-c"},
                                             {"--cpu-period", NULL},  {"--cpu-quota", NULL},
                                             {"--cpuset-cpus", NULL}, {"--cpuset-mems", NULL}};
    const char *v[TERMS] = {0};
    struct strings flags = before_image(words);
    int64_t period = 0, quota = 0;
    double cpus = 0;

    if (!collect(pool, &flags, terms, TERMS, v, wanted, err) ||
        !amount("--cpus", v[CPUS], &cpus, err) ||
        !whole("--cpu-shares", v[SHARES], 0, INT32_MAX, &wanted->shares, err) ||
        !whole("--cpu-period", v[PERIOD], 0, INT32_MAX, &period, err) ||
        !whole("--cpu-quota", v[QUOTA], -1, 1LL << 40, &quota, err))
        return false;
    for (size_t i = flags.count; i < words->count; i++)
        if (text_starts(words->items[i], "--cpu"))
            strings_add(pool, &wanted->ignored,
                        text_format(pool, "%s (it follows the image)", words->items[i]));
    if (cpus > 0 && (period > 0 || quota > 0))
        return error_input(err, "Docker takes --cpus, or --cpu-period and --cpu-quota, not both");
    wanted->period_ns = period * US;
    wanted->quota_cpus = cpus;
    wanted->quota_ns = MAX(quota, 0) * US;
    wanted->rounding = ROUNDS_DOWN;
    wanted->cpuset = v[CPUSET];
    wanted->mems = v[MEMS];
    return true;
}

bool spelling_kubernetes(struct pool *pool, const struct strings *words,
                         struct wanted_limits *wanted, struct error *err)
{
    static const struct term terms[] = {{"requests", "requests.cpu"}, {"limits", "limits.cpu"}};
    const char *v[COUNT(terms)] = {0};
    double request = 0, limit = 0;

    if (!collect(pool, words, terms, COUNT(terms), v, wanted, err) ||
        !amount("requests", v[0], &request, err) || !amount("limits", v[1], &limit, err))
        return false;
    for (size_t i = 0; i < wanted->ignored.count; i++)
        if (!text_starts(wanted->ignored.items[i], "requests.") &&
            !text_starts(wanted->ignored.items[i], "limits."))
            return ERROR_UNKNOWN(err, "key", wanted->ignored.items[i], terms);
    if (limit > 0 && request > limit)
        return error_input(err, "requests (%s) is above limits (%s), which Kubernetes refuses",
                           v[0], v[1]);

    /* Quantities round up to millicores, and a limit without a request is also the request. */
    int64_t request_m = (int64_t)ceil((v[0] ? request : limit) * 1000 - 1e-6),
            limit_m = (int64_t)ceil(limit * 1000 - 1e-6);
    wanted->shares = MAX(request_m * SHARES_DEFAULT / 1000, SHARES_MIN);
    wanted->quota_cpus = (double)limit_m / 1000;
    wanted->rounding = ROUNDS_DOWN_TO_1MS;
    return true;
}

static bool systemd_quota(struct pool *pool, const char *quota, const char *period,
                          struct wanted_limits *wanted, struct error *err)
{
    int64_t period_ns = PERIOD_DEFAULT_US * US;
    double cpus = 0;

    if (!quota || !*quota || text_equal(quota, "infinity"))
        return true;
    if (!percent_parse(quota, &cpus, err) ||
        (cpus < 0.001 && !error_input(err, "%s is below 0.1%%", quota)))
        return error_prefix(err, "CPUQuota");
    if (period && *period &&
        !duration_parse(isnan(number_or_nan(period)) ? period : text_format(pool, "%ss", period),
                        &period_ns, err))
        return error_prefix(err, "CPUQuotaPeriodSec");
    /* systemd keeps the period within the kernel's range, and lengthens it until the quota is 1
     * ms. */
    wanted->period_ns =
        (int64_t)fmin(SECOND, fmax(fmax((double)period_ns, MS), floor(1000 / cpus + 1e-6) * US));
    wanted->period_ns =
        period || wanted->period_ns != PERIOD_DEFAULT_US * US ? wanted->period_ns : 0;
    wanted->quota_cpus = cpus;
    wanted->rounding = ROUNDS_DOWN_TO_1MS;
    return true;
}

static const char *systemd_list(struct pool *pool, const char *text)
{
    struct strings ranges = {0};
    char *rest = text_copy(pool, text);

    for (const char *range; (range = strsep(&rest, " ,"));)
        if (*range)
            strings_add(pool, &ranges, range);
    return ranges.count ? strings_join(pool, &ranges, ",") : NULL;
}

bool spelling_systemd(struct pool *pool, const struct strings *words, struct wanted_limits *wanted,
                      struct error *err)
{
    enum { QUOTA, PERIOD, WEIGHT, SHARES, CPUSET, MEMS, TERMS };
    static const struct term terms[TERMS] = {
        {"CPUQuota", NULL},  {"CPUQuotaPeriodSec", NULL},    {"CPUWeight", NULL},
        {"CPUShares", NULL}, {"AllowedCPUs", "CPUAffinity"}, {"AllowedMemoryNodes", NULL}};
    const char *v[TERMS] = {0};
    struct strings settings = {0};

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i],
                   **last = settings.count ? &settings.items[settings.count - 1] : NULL;
        /* A unit file separates the ranges of a list by spaces. */
        if (last && (text_starts(*last, "Allowed") || text_starts(*last, "CPUAffinity")) &&
            !word[strspn(word, "0123456789-,")])
            *last = text_format(pool, "%s,%s", *last, word);
        else
            strings_add(pool, &settings,
                        text_starts(word, "--property=") ? word + strlen("--property=") : word);
    }
    if (!collect(pool, &settings, terms, TERMS, v, wanted, err))
        return false;
    wanted->idle = text_equal(v[WEIGHT], "idle");
    wanted->cpuset = systemd_list(pool, v[CPUSET]);
    wanted->mems = systemd_list(pool, v[MEMS]);
    wanted->weight_rule = "systemd";
    return whole("CPUWeight", wanted->idle ? NULL : v[WEIGHT], WEIGHT_MIN, WEIGHT_MAX,
                 &wanted->weight, err) &&
           whole("CPUShares", v[WEIGHT] ? NULL : v[SHARES], SHARES_MIN, SHARES_MAX, &wanted->shares,
                 err) &&
           systemd_quota(pool, v[QUOTA], v[PERIOD], wanted, err);
}

bool spelling_openvz(struct pool *pool, const struct strings *words, struct wanted_limits *wanted,
                     struct error *err)
{
    enum { CPUS, LIMIT, UNITS, MASK, TERMS };
    static const struct term terms[TERMS] = {
        {"--cpus", NULL}, {"--cpulimit", NULL}, {"--cpuunits", NULL}, {"--cpumask", NULL}};
    const char *v[TERMS] = {0};
    double cpus = 0, limit = 0;

    if (!collect(pool, words, terms, TERMS, v, wanted, err) ||
        !amount("--cpus", v[CPUS], &cpus, err) ||
        !amount("--cpulimit",
                v[LIMIT] && !text_ends(v[LIMIT], "%") && number_or_nan(v[LIMIT]) != 0
                    ? text_format(pool, "%s%%", v[LIMIT])
                    : v[LIMIT],
                &limit, err) ||
        !whole("--cpuunits", v[UNITS], 8, 500000, &wanted->shares, err))
        return false;
    /* --cpus caps the CPUs in use at once without pinning; the nearest thing is a quota. */
    wanted->quota_cpus = cpus > 0 && limit > 0 ? fmin(cpus, limit) : fmax(cpus, limit);
    wanted->cpuset = text_equal(v[MASK], "all") ? NULL : v[MASK];
    return true;
}
