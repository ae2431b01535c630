/* --try: today's settings with a limit or a request changed, in the words of their tool. */
#include "internal.h"

#include "cgbench/recipe.h"

#include <math.h>
#include <string.h>

/* In CPUs. NAN: it stays as deployed; 0: none. */
struct change {
    double limit, request;
};

static bool read_part(struct pool *pool, const char *part, struct change *change, struct error *err)
{
    static const char *const keys[] = {"limit", "request"};
    char *value = text_copy(pool, part);
    const char *name = text_trim(strsep(&value, "=")), *const *key = LOOKUP(name, keys);

    if (!value) {
        error_input(err, "\"%.80s\" is not a key and a value", part);
        return error_hint(err, "write it like limit=none, or limit=1,request=500m");
    }
    if (!key)
        return ERROR_UNKNOWN(err, "key", name, keys);
    double *cpus = key == keys ? &change->limit : &change->request;

    if (!isnan(*cpus))
        return error_input(err, "%s comes twice; give each setting a --try of its own", name);
    *cpus = 0;
    return text_equal(text_trim(value), "none") || cpus_parse(text_trim(value), cpus, err);
}

static bool read_change(struct pool *pool, const char *text, struct change *change,
                        struct error *err)
{
    struct strings parts = text ? text_split(pool, text, ',') : (struct strings){0};

    *change = (struct change){NAN, NAN};
    FOR_EACH (part, parts.items, parts.count)
        if (!read_part(pool, *part, change, err))
            return false;
    return true;
}

static bool change_container(struct writer *w, struct inventory *in, const struct service *s,
                             struct change change, struct tried *tried)
{
    struct pod alone = {.first = (size_t)(s - in->services), .count = 1};
    struct resources own, pod;

    if (!kubernetes_resolve(in, s, &own, &(struct strings){0}))
        return false;
    struct resizing to = {
        s, isnan(change.request) ? own.cpu_request : millicores_above(change.request),
        isnan(change.limit) ? own.cpu_limit : millicores_above(change.limit)};

    if (change.request == 0 && to.cpu_limit > 0) /* the API server fills it in */
        to.cpu_request = to.cpu_limit;
    if (to.cpu_limit > 0 && to.cpu_request > to.cpu_limit) {
        error_input(w->err,
                    "a request of %.0fm is above the limit of %.0fm, which Kubernetes refuses",
                    to.cpu_request, to.cpu_limit);
        return error_hint(w->err, "name both, as in limit=%1$.0fm,request=%1$.0fm",
                          isnan(change.limit) ? to.cpu_request : to.cpu_limit);
    }
    if (!kubernetes_sum_pod(in, s->pod == NOT_FOUND ? &alone : &in->pods[s->pod], &to, &pod,
                            &tried->qos))
        return false;
    tried->settings = kubernetes_spell(w->pool, to.cpu_request, to.cpu_limit);
    tried->pod_settings = kubernetes_spell(w->pool, pod.cpu_request, pod.cpu_limit);
    tried->request_cpus = pod.cpu_request / 1000;
    return true;
}

static bool change_group(struct writer *w, const struct wanted_limits *wanted, struct change change,
                         struct tried *tried)
{
    struct recipe recipe = {.pool = w->pool, .tool = w->tool};
    struct cpu_limits l = {0};
    const char *culprits = NULL;

    if (!limits_settle(w->pool, wanted, &l, &culprits, w->err))
        return false;
    l.period_us = l.period_us ?: PERIOD_DEFAULT_US;
    if (!isnan(change.limit))
        l.quota_us = llround(change.limit * (double)l.period_us);
    if (!isnan(change.request)) {
        l.idle = false;
        l.shares =
            change.request > 0 ? llround(fmax(change.request * SHARES_DEFAULT, SHARES_MIN)) : 0;
        l.weight = llround(fmax(change.request * WEIGHT_DEFAULT, WEIGHT_MIN));
    }
    recipe_spell(&recipe, &l, 2);
    tried->settings = recipe.settings.items->value;
    tried->request_cpus = l.idle ? 0 : (double)(l.shares ?: SHARES_DEFAULT) / SHARES_DEFAULT;
    return true;
}

static bool check_is_new(const struct writer *w, const struct tries *tries,
                         const struct tried *tried)
{
    FOR_EACH (earlier, tries->items, tries->count - 1) {
        if (!text_equal(earlier->settings, tried->settings))
            continue;
        error_input(w->err, "that is the same as %s, which has %s", earlier->label,
                    *earlier->settings ? earlier->settings : "no CPU setting");
        return error_hint(w->err, "try another limit or request");
    }
    return true;
}

bool tries_read(struct writer *w, struct tries *tries)
{
    SCRATCH_POOL(scratch);
    struct inventory in = {.pool = &scratch, .err = w->err};
    struct wanted_limits wanted;
    const struct service *service = deployed_load(&in, &w->sweep->deployed, &wanted);

    if (!service)
        return false;
    FOR_EACH (note, wanted.notes.items, wanted.notes.count)
        ADD_NOTE(w->pool, w->notes, "--deployed: %s", *note);
    w->tool = service->spelling->tool;
    if (!w->tool)
        return error_input(
            w->err, "--try takes the settings of Kubernetes, Docker or systemd, and these are %s's",
            service->spelling->name);
    for (size_t i = 0; i <= w->sweep->tries.count; i++) {
        const char *text = i ? w->sweep->tries.items[i - 1] : NULL;
        struct tried *tried = PUSH(w->pool, tries->items, tries->count);
        struct change change;

        *tried = (struct tried){.label = text ?: DEPLOYED};
        if (!read_change(w->pool, text, &change, w->err) ||
            !(w->tool == TOOL_KUBERNETES ? change_container(w, &in, service, change, tried)
                                         : change_group(w, &wanted, change, tried)) ||
            !check_is_new(w, tries, tried))
            return error_prefix(w->err, "--try %.80s", tried->label);
        if (tried->qos != tries->items->qos)
            ADD_NOTE(w->pool, w->notes,
                     "%s makes the pod %s, where it was %s; it runs in that tier, and would be "
                     "evicted in its order",
                     tried->label, qos_names[tried->qos], qos_names[tries->items->qos]);
    }
    return true;
}
