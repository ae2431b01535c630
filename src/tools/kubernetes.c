/* Kubernetes' quantities and defaults, and what the kubelet makes of a container's. */
#include "cgbench/tools.h"

#include "cgbench/cpulist.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* In thousandths, rounded up; or NAN. */
static double quantity(const char *text)
{
    static const struct suffix {
        const char *name;
        long double factor;
    } suffixes[] = {{"n", 1e-9L},    {"u", 1e-6L},    {"m", 1e-3L},    {"", 1},
                    {"k", 1e3L},     {"M", 1e6L},     {"G", 1e9L},     {"T", 1e12L},
                    {"P", 1e15L},    {"E", 1e18L},    {"Ki", 0x1p10L}, {"Mi", 0x1p20L},
                    {"Gi", 0x1p30L}, {"Ti", 0x1p40L}, {"Pi", 0x1p50L}, {"Ei", 0x1p60L}};
    char *end = NULL;
    long double value = strtold(text, &end);
    size_t length = (size_t)(end - text);
    const struct suffix *suffix = LOOKUP(end, suffixes);

    if (!suffix || length == 0 || length > strspn(text, DIGITS "+-.eE") ||
        (*end && length > strspn(text, DIGITS "+-.")))
        return NAN;
    return (double)ceill(value * suffix->factor * 1000 * (1 - 1e-15L));
}

static bool read_cpu(const struct term *term, bool is_loose, double *millicores, struct error *err)
{
    double cpus = 0;

    if (is_loose && term->value && text_ends(term->value, "%") &&
        cpus_parse(term->value, &cpus, err))
        *millicores = ceil(cpus * 1000 - 1e-6);
    else /* the API reads a null as zero */
        *millicores = !term->value ? NAN : *term->value ? quantity(term->value) : 0;
    if (*millicores >= 0 && *millicores <= CPULIST_MAX * 1000)
        return true;
    error_input(err, "\"%.80s\" is not a quantity from 0 to %d CPUs",
                term->value ?: "a list or a map", CPULIST_MAX);
    error_hint(err, "write it like 500m or 0.5; a capital M is a million");
    return term_blame(term, err);
}

bool kubernetes_read_terms(const struct inventory *in, const struct terms *terms, bool is_loose,
                           struct resources *r)
{
    static const char *const groups[] = {"requests", "limits", "overhead", "claims"},
                             *const kinds[] = {"cpu", "memory", "ephemeral-storage"};
    double *places[][2] = {{&r->cpu_request, &r->memory_request},
                           {&r->cpu_limit, &r->memory_limit},
                           {&r->overhead, &(double){0}}};

    *r = (struct resources){NAN, NAN, NAN, NAN, NAN};
    FOR_EACH (term, terms->items, terms->count) {
        char *kind = text_copy(in->pool, term->name);
        const char *name = strsep(&kind, "."), *const *group = LOOKUP(name, groups);

        if (!group) {
            if (text_equal(name, "container"))
                error_input(in->err, "Kubernetes does not read it there");
            else
                error_unknown(in->err, "key", name, groups, 2, sizeof(*groups));
            if (in->err->no_guess || !*in->err->hint)
                error_hint(in->err,
                           "CPU goes under a container's `resources`, as in {limits: {cpu: 500m}}");
            return term_blame(term, in->err);
        }
        if (group == &groups[3] || (kind && (strchr(kind, '/') || text_starts(kind, "hugepages-") ||
                                             text_equal(kind, kinds[2]))))
            continue;
        if (kind && !LOOKUP(kind, kinds)) {
            ERROR_UNKNOWN(in->err, "resource", kind, kinds);
            return term_blame(term, in->err);
        }
        if (text_equal(kind, "memory")) /* which only decides the class of the pod */
            *places[group - groups][1] =
                term->value && !isnan(quantity(term->value)) ? quantity(term->value) : 1;
        else if (!read_cpu(term, is_loose && !kind, places[group - groups][0], in->err))
            return false;
    }
    return true;
}

static void fill(double *value, double fallback)
{
    *value = isnan(*value) ? fallback : *value;
}

/* A limit without a request is also the request. */
static void fill_requests(struct resources *r)
{
    fill(&r->cpu_request, r->cpu_limit);
    fill(&r->memory_request, r->memory_limit);
}

bool kubernetes_resolve(struct inventory *in, const struct service *s, struct resources *r,
                        struct strings *notes)
{
    const char *space = s->pod == NOT_FOUND ? NULL : in->pods[s->pod].space;

    if (!kubernetes_read_terms(in, &s->terms, s->is_loose, r))
        return false;
    fill_requests(r);
    FOR_EACH (range, in->limit_ranges, in->limit_range_count) {
        struct resources defaults;

        if (range->space && space && !text_equal(range->space, space))
            continue;
        if (!kubernetes_read_terms(in, &range->terms, false, &defaults))
            return false;
        fill_requests(&defaults);
        if ((isnan(r->cpu_limit) && defaults.cpu_limit > 0) ||
            (isnan(r->cpu_request) && defaults.cpu_request > 0))
            ADD_NOTE(in->pool, notes, "it takes the CPU defaults of the LimitRange %s",
                     range->name ?: "");
        fill(&r->cpu_limit, defaults.cpu_limit);
        fill(&r->cpu_request, defaults.cpu_request);
        fill(&r->memory_limit, defaults.memory_limit);
        fill(&r->memory_request, defaults.memory_request);
    }
    if (!(r->cpu_limit > 0 && r->cpu_request > r->cpu_limit))
        return true;
    error_input(in->err, "%.0fm is above limits (%.0fm), which Kubernetes refuses", r->cpu_request,
                r->cpu_limit);
    return term_blame(&(struct term){"requests", NULL, s->origin, s->line}, in->err);
}

const char *kubernetes_spell(struct pool *pool, double request, double limit)
{
    return text_join(
        pool, text_format(pool, "requests=%.0fm", fmin(fmax(request, 0), CPULIST_MAX * 1000)), " ",
        limit > 0 ? text_format(pool, "limits=%.0fm", limit) : NULL);
}

static bool settle(struct inventory *in, const struct service *s, struct wanted_limits *wanted)
{
    struct resources own, pod;

    if (!kubernetes_resolve(in, s, &own, &wanted->notes) ||
        !kubernetes_read_terms(
            in, s->pod == NOT_FOUND ? &(struct terms){0} : &in->pods[s->pod].terms, false, &pod))
        return false;
    if (isnan(own.cpu_limit) && pod.cpu_limit >= fmax(own.cpu_request, 1)) {
        own.cpu_limit = pod.cpu_limit;
        ADD_NOTE(in->pool, &wanted->notes, "it takes the CPU limit of its pod");
    }
    if (isnan(own.cpu_request) && pod.cpu_limit > 0) /* the kubelet then goes by the limit */
        own.cpu_request = own.cpu_limit;
    wanted->may_be_exclusive = own.cpu_limit >= 1000 && fmod(own.cpu_limit, 1000) == 0 &&
                               own.cpu_request == own.cpu_limit && isnan(pod.cpu_limit);
    if (wanted->may_be_exclusive && own.memory_limit > 0 && own.memory_request == own.memory_limit)
        ADD_NOTE(
            in->pool, &wanted->notes,
            "under the static CPU manager it gets CPUs of its own, and since Kubernetes 1.33 no "
            "quota; for that, give its tenant `cpuset_count: %.0f`",
            own.cpu_limit / 1000);
    wanted->request_cpus = fmax(own.cpu_request, 0) / 1000;
    wanted->shares =
        (int64_t)fmin(fmax(own.cpu_request * SHARES_DEFAULT / 1000, SHARES_MIN), SHARES_MAX);
    wanted->quota_cpus = fmax(own.cpu_limit, 0) / 1000;
    wanted->rounding = ROUNDS_DOWN_TO_1MS;
    wanted->is_of_a_runtime = true;
    wanted->spelled = kubernetes_spell(in->pool, own.cpu_request, own.cpu_limit);
    return true;
}

const struct spelling kubernetes_spelling = {"kubernetes", TOOL_KUBERNETES, kubernetes_read_text,
                                             kubernetes_read_node, settle};
