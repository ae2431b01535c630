/* A pod's own group, and its class, as the kubelet works them out. */
#include "cgbench/tools.h"

#include <math.h>

const char *const qos_names[CLASSES] = {"Guaranteed", "Burstable", "BestEffort"};
const char *const qos_tiers[CLASSES] = {"kubepods", "burstable", "besteffort"};

/* Init containers run one by one, beside the sidecars
 * that came before them; and there is a limit only if every container has one. */
bool kubernetes_sum_pod(struct inventory *in, const struct pod *pod, const struct resizing *change,
                        struct resources *sum, enum qos *qos)
{
    double request = 0, limit = 0, init_request = 0, init_limit = 0;
    bool is_limited = true, is_guaranteed = true, has_any = false;
    struct resources r;

    FOR_EACH (s, in->services + pod->first, pod->count) {
        if (!kubernetes_resolve(in, s, &r, &(struct strings){0}))
            return false;
        if (change && change->service == s) {
            r.cpu_request = change->cpu_request;
            r.cpu_limit = change->cpu_limit;
        }
        is_limited = is_limited && r.cpu_limit > 0;
        is_guaranteed = is_guaranteed && r.cpu_limit > 0 && r.memory_limit > 0 &&
                        r.cpu_request == r.cpu_limit && r.memory_request == r.memory_limit;
        has_any = has_any || r.cpu_request > 0 || r.cpu_limit > 0 || r.memory_request > 0 ||
                  r.memory_limit > 0;
        init_request = fmax(init_request, request + amount_or_zero(r.cpu_request));
        init_limit = fmax(init_limit, limit + amount_or_zero(r.cpu_limit));
        request += s->part == PART_INIT ? 0 : amount_or_zero(r.cpu_request);
        limit += s->part == PART_INIT ? 0 : amount_or_zero(r.cpu_limit);
    }
    if (!kubernetes_read_terms(in, &pod->terms, false, &r))
        return false;
    request = isnan(r.cpu_request) ? (init_request > 0 ? init_request : amount_or_zero(r.cpu_limit))
                                   : r.cpu_request;
    limit = r.cpu_limit > 0 ? r.cpu_limit : is_limited ? init_limit : NAN;
    if (r.cpu_limit > 0 || r.cpu_request > 0 || r.memory_limit > 0 || r.memory_request > 0) {
        has_any = true;
        is_guaranteed = request == limit && r.memory_limit > 0 &&
                        (isnan(r.memory_request) || r.memory_request >= r.memory_limit);
    }
    *sum = (struct resources){.cpu_request = has_any ? request + amount_or_zero(r.overhead) : 0,
                              .cpu_limit = limit + amount_or_zero(r.overhead)};
    *qos = !has_any ? BEST_EFFORT : is_guaranteed ? GUARANTEED : BURSTABLE;
    return true;
}
