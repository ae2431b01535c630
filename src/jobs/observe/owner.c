/* Which tool owns a live group, by its path. */
#include "internal.h"

#include "cgbench/file.h"

#include <math.h>
#include <string.h>

/* A unit of the system's manager lies in nothing but slices. */
static bool is_unit(struct pool *pool, const char *group)
{
    for (const char *up = path_parent(pool, group); *up; up = path_parent(pool, up))
        if (!text_ends(up, ".slice"))
            return false;
    return !group_is_in_kubernetes(group) && !path_below(group, "/nomad.slice") &&
           (text_ends(group, ".slice") ||
            (*path_parent(pool, group) &&
             (text_ends(group, ".service") || text_ends(group, ".scope"))));
}

/* NAMESPACE/POD/CONTAINER, as Kubernetes allows them; a sandbox has only its id for a name. */
static bool is_in_a_pod(struct pool *pool, const char *name, const char *id)
{
    struct strings parts = text_split(pool, name, '/');

    return parts.count == 3 && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-./")] &&
           *parts.items[1] != '-' && !text_equal(parts.items[2], text_slice(pool, id, SHORT_ID));
}

bool group_is_in_kubernetes(const char *group)
{
    return strstr(group, "kubepods") != NULL;
}

bool group_is_a_tier(const char *group)
{
    static const char *const ends[] = {"kubepods", "burstable", "besteffort"};
    const char *last = basename(group);

    FOR_EACH (end, ends, COUNT(ends)) {
        const char *at = strstr(last, *end);

        if (at && text_has_word("/ .slice", at[strlen(*end)] ? at + strlen(*end) : "/", " ") &&
            group_is_in_kubernetes(group))
            return true;
    }
    return false;
}

/* The API server's uids have dashes, or in a slice's name underscores. A static pod has a hash. */
static bool is_of_a_static_pod(const char *group)
{
    enum { HASH_DIGITS = 32 };

    for (const char *at = group; (at = strstr(at, "pod")); at++)
        if (strspn(at + strlen("pod"), "0123456789abcdef") == HASH_DIGITS)
            return true;
    return false;
}

/* Podman gets no line of its own: before 5.4, `podman update` resets the limits that it is not
 * given. */
enum manager owner_of(struct pool *pool, const struct diagnosis *d, const char *group)
{
    const char *id = container_id_in(group);

    if (group_is_in_kubernetes(group))
        return id && text_equal(group, d->observation->group) &&
                       is_in_a_pod(pool, d->observation->name, id) && !is_of_a_static_pod(group)
                   ? MANAGER_KUBELET
                   : MANAGER_NONE;
    if (id && (text_starts(basename(group), "docker-") || text_starts(group, "/docker/")))
        return MANAGER_DOCKER;
    return is_unit(pool, group) ? MANAGER_SYSTEMD : MANAGER_NONE;
}

/* An idle group refuses every weight, and a runtime writes one with each update. On v1 systemd has
 * no word for it. */
bool owner_takes_idle(struct pool *pool, const struct diagnosis *d, const char *group)
{
    if (group_is_in_kubernetes(group) || container_id_in(group))
        return false;
    return owner_of(pool, d, group) == MANAGER_NONE || d->observation->cgroup_version == 2;
}

/* On v2 the kubelet maps the range of shares onto that of weights, and a CPU comes out at 39. */
double owner_weight_of_a_cpu(const struct diagnosis *d)
{
    return group_is_in_kubernetes(d->observation->group) && d->observation->cgroup_version == 2
               ? (double)SHARES_DEFAULT * WEIGHT_MAX / SHARES_MAX
               : WEIGHT_DEFAULT;
}

double owner_request(const struct diagnosis *d, double weight)
{
    return number_round(fmin(weight / owner_weight_of_a_cpu(d), diagnosis_host_cpus(d)), 3);
}

bool owner_counts_shares(struct pool *pool, const struct diagnosis *d, const char *group)
{
    return d->observation->cgroup_version == 1 && owner_of(pool, d, group) != MANAGER_SYSTEMD;
}

double owner_weight(struct pool *pool, const struct diagnosis *d, const char *group, double weight)
{
    return owner_counts_shares(pool, d, group)
               ? fmax(round(weight * SHARES_DEFAULT / WEIGHT_DEFAULT), SHARES_MIN)
               : fmax(round(weight), WEIGHT_MIN);
}
