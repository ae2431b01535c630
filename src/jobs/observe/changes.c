/* Shell lines that change a live group, through the tool that owns it. */
#include "internal.h"

#include "cgbench/file.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct owned {
    struct pool *pool;
    const struct diagnosis *d;
    const char *group;
    enum manager manager;
    const char *name; /* by which its manager knows it, quoted */
};

static const char *quoted(struct pool *pool, const char *word)
{
    return words_quote(pool, &(struct strings){&word, 1});
}

static struct owned find_owner(struct pool *pool, const struct diagnosis *d, const char *group)
{
    enum manager manager = owner_of(pool, d, group);

    return (struct owned){pool, d, group, manager,
                          quoted(pool, manager == MANAGER_DOCKER
                                           ? text_slice(pool, container_id_in(group), SHORT_ID)
                                           : basename(group))};
}

static const char *write_line(const struct owned *o, const char *file_v1, const char *file_v2,
                              const char *value)
{
    bool is_v1 = o->d->observation->cgroup_version == 1;
    const char *mount = o->d->observation->cpu_mount
                            ?: is_v1 ? "/sys/fs/cgroup/cpu"
                                     : "/sys/fs/cgroup";

    return text_format(o->pool, "echo %s | sudo tee %s", value,
                       quoted(o->pool, text_format(o->pool, "%s%s/%s", mount, o->group,
                                                   is_v1 ? file_v1 : file_v2)));
}

static const char *property_line(const struct owned *o, const char *name, const char *value)
{
    return text_format(o->pool, "sudo systemctl set-property --runtime -- %s %s=%s", o->name, name,
                       value);
}

/* The node cannot tell a sidecar, which stands under initContainers, so that is tried second. */
static const char *patch_line(const struct owned *o, const char *resources)
{
    static const char *const lists[] = {"containers", "initContainers"};
    struct strings parts = text_split(o->pool, o->d->observation->name, '/');
    const char *line = NULL;

    FOR_EACH (list, lists, COUNT(lists))
        line = text_join(
            o->pool, line, " || ",
            text_format(o->pool,
                        "kubectl patch pod %s --namespace=%s --subresource=resize --patch "
                        "'{\"spec\":{\"%s\":[{\"name\":\"%s\",\"resources\":{%s}}]}}'",
                        parts.items[1], parts.items[0], *list, parts.items[2], resources));
    return line;
}

/* A resize may not change the pod's class, nor leave the request above the limit. Nor can the node
 * tell the request exactly, so that is lowered only where the limit alone is refused. */
static const char *resize_line(const struct owned *o, double cpus, bool lowers)
{
    struct pool *pool = o->pool;
    const char *limits = text_format(pool, "\"limits\":{\"cpu\":\"%.0fm\"}", 1000 * cpus);
    bool is_guaranteed = !strstr(o->group, "burstable") && !strstr(o->group, "besteffort");
    const char *both = text_format(pool, "\"requests\":{\"cpu\":\"%.0fm\"},%s",
                                   1000 * cpus - !is_guaranteed, limits);

    if (is_guaranteed)
        return patch_line(o, both);
    return text_join(pool, patch_line(o, limits), " || ", lowers ? patch_line(o, both) : NULL);
}

/* Docker refuses --cpus for a container that was started with --cpu-quota, and the other way round.
 */
static const char *docker_line(const struct owned *o, int64_t quota_us, int64_t period_us)
{
    const char *by_quota = text_format(o->pool, "sudo docker update --cpu-quota %" PRId64 " %s",
                                       quota_us ?: -1, o->name);

    if (period_us != PERIOD_DEFAULT_US)
        return by_quota;
    return text_format(o->pool, "sudo docker update --cpus %g %s 2>/dev/null || %s",
                       quota_us ? (double)quota_us / (double)period_us : o->d->cpus, o->name,
                       by_quota);
}

/* Docker and Kubernetes take no limit off a running container, so for none it gets all of the host.
 * A Guaranteed pod has to request as much, so it gets twice what it had. */
static const char *limit_line(const struct owned *o, const struct throttling *from,
                              int64_t quota_us)
{
    int64_t period_us = from->period_us ?: PERIOD_DEFAULT_US;
    double cpus = (double)quota_us / (double)period_us,
           lifted = strstr(o->group, "burstable") ? o->d->cpus
                                                  : fmin(2 * throttling_cpus(from), o->d->cpus);

    if (o->manager == MANAGER_SYSTEMD)
        return property_line(
            o, "CPUQuota",
            quota_us ? text_format(o->pool, "%s%%", number_text(o->pool, percent_for_systemd(cpus)))
                     : "");
    if (o->manager == MANAGER_KUBELET)
        return resize_line(o, quota_us ? cpus : lifted,
                           quota_us && (!from->quota_us || quota_us < from->quota_us));
    if (o->manager == MANAGER_DOCKER)
        return docker_line(o, quota_us, period_us);
    return write_line(o, "cpu.cfs_quota_us", "cpu.max",
                      quota_us ? text_format(o->pool, "%" PRId64, quota_us)
                      : o->d->observation->cgroup_version == 1 ? "-1"
                                                               : "max");
}

/* Runtimes turn shares into a v2 weight by rules of their own, so there the file is written. */
static const char *weight_line(const struct owned *o, double weight)
{
    const char *value = number_text(o->pool, owner_weight(o->pool, o->d, o->group, weight));

    if (o->manager == MANAGER_SYSTEMD)
        return property_line(o, "CPUWeight", value);
    if (o->manager == MANAGER_DOCKER && o->d->observation->cgroup_version == 1)
        return text_format(o->pool, "sudo docker update --cpu-shares %s %s", value, o->name);
    return write_line(o, "cpu.shares", "cpu.weight", value);
}

/* `more` is applied last, and so undone first. */
static void append(struct pool *pool, struct change_lines *lines, struct change_lines more)
{
    lines->apply = text_join(pool, lines->apply, "; ", more.apply);
    lines->undo = text_join(pool, more.undo, "; ", lines->undo);
}

static struct change_lines limit_lines(struct pool *pool, const struct diagnosis *d,
                                       const struct throttling *from, int64_t quota_us)
{
    struct owned o = find_owner(pool, d, from->group);
    struct throttling to = {.quota_us = quota_us, .period_us = from->period_us};

    return (struct change_lines){limit_line(&o, from, quota_us),
                                 limit_line(&o, &to, from->quota_us)};
}

/* The CPUs that a quota above must gain for a limit that goes from `before` to `cpus`. */
static double cap_gain(const struct throttling *cap, double before, double cpus)
{
    double most = throttling_cpus(cap);

    return cpus > most ? cpus - fmin(before, most) : 0;
}

/* A quota above would cap the new one, and on v1 the kernel refuses that. So each gets what is
 * added below it, the outermost first. One that only repeats a limit is lifted with it. */
static struct change_lines raise_lines(struct pool *pool, const struct diagnosis *d,
                                       const struct throttling *from, int64_t quota_us)
{
    struct change_lines lines = {0};
    double cpus = (double)quota_us / (double)from->period_us, before = throttling_cpus(from);
    bool kubelet_does_it = owner_of(pool, d, from->group) == MANAGER_KUBELET;

    for (size_t i = kubelet_does_it ? 0 : d->cap_count; i-- > 0;) {
        const struct throttling *cap = &d->caps[i];
        double most = throttling_cpus(cap), gain = cap_gain(cap, before, cpus),
               shared = d->others_add ? d->others_add[i] : 0;

        if (text_equal(cap->group, from->group) || !path_below(from->group, cap->group))
            continue;
        if (quota_us == 0 && most == before)
            append(pool, &lines, limit_lines(pool, d, cap, 0));
        else if (gain > 0)
            append(pool, &lines,
                   limit_lines(pool, d, cap,
                               llround((most + gain + shared) * (double)cap->period_us)));
    }
    append(pool, &lines, limit_lines(pool, d, from, quota_us));
    return lines;
}

/* Not for a group that has no limit and needs none, nor for another period or burst. */
static bool takes_advised_limit(const struct diagnosis *d)
{
    const struct cpu_limits *present = &d->present, *advice = &d->advice.limits;

    return !d->hides_demand && present->quota_us && advice->quota_us != present->quota_us &&
           advice->period_us == (present->period_us ?: PERIOD_DEFAULT_US) &&
           advice->burst_us == present->burst_us && d->remedy.kind != REMEDY_LIMIT &&
           (d->quota_cause || !remedy_is_of_a_culprit(&d->remedy));
}

void changes_share_caps(struct pool *pool, struct surveyed_group *groups, size_t count)
{
    FOR_EACH (g, groups, count) {
        struct diagnosis *d = g->live;

        d->others_add = NEW(pool, double, d->cap_count);
        FOR_EACH (other, groups, count) {
            const struct diagnosis *o = other->live;

            if (o == d || !group_is_held_back(other) || !takes_advised_limit(o))
                continue;
            FOR_EACH (cap, d->caps, d->cap_count)
                if (path_below(o->observation->group, cap->group))
                    d->others_add[cap - d->caps] += cap_gain(cap, cpu_limits_quota(&o->present),
                                                             cpu_limits_quota(&o->advice.limits));
        }
    }
}

static struct change_lines lines_for_limit(struct pool *pool, const struct diagnosis *d)
{
    const struct cpu_limits *present = &d->present;
    struct throttling own = {d->observation->group, present->quota_us,
                             .period_us = present->period_us ?: PERIOD_DEFAULT_US},
                      binding = d->binding;

    binding.group = d->quota_group;
    if (d->remedy.kind == REMEDY_LIMIT)
        return limit_lines(pool, d, &own, llround(d->remedy.to * (double)own.period_us));
    if (d->is_saturated && binding.quota_us)
        return raise_lines(pool, d, &binding, 0);
    return takes_advised_limit(d) ? raise_lines(pool, d, &own, d->advice.limits.quota_us)
                                  : (struct change_lines){0};
}

static struct change_lines lines_for_weight(struct pool *pool, const struct diagnosis *d)
{
    const struct remedy *r = &d->remedy;

    if (r->kind != REMEDY_RAISE && r->kind != REMEDY_LOWER && r->kind != REMEDY_IDLE)
        return (struct change_lines){0};
    struct owned o = find_owner(pool, d, r->group);
    const char *before = weight_line(&o, r->from);

    if (r->kind != REMEDY_IDLE)
        return (struct change_lines){weight_line(&o, r->to), before};
    if (o.manager == MANAGER_SYSTEMD) /* which knows the word since 252 */
        return (struct change_lines){text_join(pool, property_line(&o, "CPUWeight", "idle"), " || ",
                                               weight_line(&o, WEIGHT_MIN)),
                                     before};
    return (struct change_lines){
        write_line(&o, "cpu.idle", "cpu.idle", "1"),
        text_join(pool, write_line(&o, "cpu.idle", "cpu.idle", "0"), "; ", before)};
}

struct change_lines change_lines_for(struct pool *pool, const struct diagnosis *d)
{
    struct change_lines lines = lines_for_weight(pool, d);

    append(pool, &lines, lines_for_limit(pool, d));

    return lines;
}
