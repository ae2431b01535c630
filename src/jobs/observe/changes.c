/* Shell lines that change a live group, through the tool that owns it. */
#include "internal.h"

#include "cgbench/file.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum manager { MANAGER_NONE, MANAGER_DOCKER, MANAGER_PODMAN, MANAGER_SYSTEMD, MANAGER_KUBELET };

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

/* A unit of the system's manager lies in nothing but slices. */
static bool is_unit(struct pool *pool, const char *group)
{
    for (const char *up = path_parent(pool, group); *up; up = path_parent(pool, up))
        if (!text_ends(up, ".slice"))
            return false;
    return !strstr(group, "kubepods") &&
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

static struct owned find_owner(struct pool *pool, const struct diagnosis *d, const char *group)
{
    struct owned o = {pool, d, group, MANAGER_NONE, NULL};
    const char *scope = text_ends(group, "/container") ? path_parent(pool, group) : group,
               *id = container_id_in(scope);

    if (id && (text_starts(basename(scope), "docker-") || text_starts(scope, "/docker/")) &&
        !strstr(scope, "kubepods"))
        o.manager = MANAGER_DOCKER;
    else if (id && text_starts(basename(scope), "libpod-") && !strstr(scope, "/user@"))
        o.manager = MANAGER_PODMAN;
    else if (!id && is_unit(pool, group))
        o.manager = MANAGER_SYSTEMD;
    else if (id && text_equal(group, d->observation->group) &&
             is_in_a_pod(pool, d->observation->name, id))
        o.manager = MANAGER_KUBELET;
    o.name = quoted(pool, id ? text_slice(pool, id, SHORT_ID) : basename(group));
    return o;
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

static const char *resize_line(const struct owned *o, double cpus)
{
    struct strings parts = text_split(o->pool, o->d->observation->name, '/');

    return text_format(o->pool,
                       "kubectl patch pod %s --namespace=%s --subresource=resize --patch "
                       "'{\"spec\":{\"containers\":[{\"name\":\"%s\",\"resources\":{\"limits\":{"
                       "\"cpu\":\"%.0fm\"}}}]}}'",
                       parts.items[1], parts.items[0], parts.items[2], 1000 * cpus);
}

/* Docker, Podman and Kubernetes take no limit off a running container, so for none it gets all of
 * the host. */
static const char *limit_line(const struct owned *o, int64_t quota_us, int64_t period_us)
{
    bool is_v1 = o->d->observation->cgroup_version == 1;
    double cpus = (double)quota_us / (double)period_us;

    if (o->manager == MANAGER_SYSTEMD)
        return text_format(
            o->pool, "sudo systemctl set-property --runtime -- %s CPUQuota=%s", o->name,
            quota_us ? text_format(o->pool, "%s%%", number_text(o->pool, percent_for_systemd(cpus)))
                     : "");
    if (o->manager == MANAGER_KUBELET)
        return resize_line(o, quota_us ? cpus : o->d->cpus);
    if (o->manager && period_us == PERIOD_DEFAULT_US)
        return text_format(o->pool, "sudo %s update --cpus %g %s",
                           o->manager == MANAGER_DOCKER ? "docker" : "podman",
                           quota_us ? cpus : o->d->cpus, o->name);
    return write_line(o, "cpu.cfs_quota_us", "cpu.max",
                      quota_us ? text_format(o->pool, "%" PRId64, quota_us)
                      : is_v1  ? "-1"
                               : "max");
}

/* Runtimes turn shares into a v2 weight by rules of their own, so there the file is written. */
static const char *weight_line(const struct owned *o, double weight)
{
    bool is_v1 = o->d->observation->cgroup_version == 1;
    double shares = fmax(round(weight * SHARES_DEFAULT / WEIGHT_DEFAULT), SHARES_MIN);

    if (o->manager == MANAGER_SYSTEMD)
        return text_format(o->pool, "sudo systemctl set-property --runtime -- %s CPUWeight=%.0f",
                           o->name, fmax(weight, WEIGHT_MIN));
    if (o->manager && o->manager != MANAGER_KUBELET && is_v1)
        return text_format(o->pool, "sudo %s update --cpu-shares %.0f %s",
                           o->manager == MANAGER_DOCKER ? "docker" : "podman", shares, o->name);
    return write_line(o, "cpu.shares", "cpu.weight",
                      text_format(o->pool, "%.0f", is_v1 ? shares : weight));
}

struct change_lines change_lines_for(struct pool *pool, const struct diagnosis *d)
{
    const struct cpu_limits *present = &d->present, *advice = &d->advice.limits;
    struct owned o = find_owner(pool, d, d->is_saturated ? d->quota_group : d->rival ?: d->observation->group);
    int64_t period_us = present->period_us ?: PERIOD_DEFAULT_US;

    if (d->is_saturated && d->binding.quota_us)
        return (struct change_lines){limit_line(&o, 0, d->binding.period_us),
                                     limit_line(&o, d->binding.quota_us, d->binding.period_us)};
    if (!isnan(d->advised_weight))
        return (struct change_lines){weight_line(&o, d->advised_weight),
                                     weight_line(&o, d->weight)};
    /* Not for a group that has no limit and needs none, nor for another period or burst. */
    if (d->hides_demand || !present->quota_us || advice->quota_us == present->quota_us ||
        advice->period_us != period_us || advice->burst_us != present->burst_us)
        return (struct change_lines){0};
    return (struct change_lines){limit_line(&o, advice->quota_us, period_us),
                                 limit_line(&o, present->quota_us, period_us)};
}

const char *script_for(struct pool *pool, const struct survey *survey)
{
    struct strings told = {0}, script = {0};

    FOR_EACH (g, survey->groups, survey->count) {
        const struct diagnosis *d = g->live;
        struct change_lines lines = change_lines_for(pool, d);
        const char *where = survey->recording_count > 1 ? d->recording->head.path : NULL,
                   *key = text_join(pool, where, " ", lines.undo);

        /* Several groups can be held back by one parent. */
        if (!lines.apply || !(group_is_held_back(g) || survey_is_one_group(survey)) ||
            strings_find(&told, key) != NOT_FOUND)
            continue;
        strings_add(pool, &told, key);
        FOR_EACH (f, d->findings.items, MIN(d->findings.count, 2))
            strings_add(pool, &script,
                        text_format(pool, "# %s\n",
                                    utf8_printable(pool, text_join(pool, where, ": ", f->text))));
        strings_add(pool, &script,
                    text_format(pool, "%s\n# To undo: %s\n\n", lines.apply,
                                utf8_printable(pool, lines.undo)));
    }
    return script.count ? strings_join(pool, &script, "") : NULL;
}
