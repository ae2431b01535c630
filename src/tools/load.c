/* From a file to the reader for it and on to the tenant's limits. */
#include "cgbench/tools.h"

#include "cgbench/file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *file_key(struct pool *pool, const char *path)
{
    return text_format(pool, "\n%s/%s", path_real(pool, path_beside(pool, path, "")),
                       basename(path));
}

bool inventory_load(struct inventory *in, const struct spelling *spelling, const char *path)
{
    const char *parent = path_parent(in->pool, path),
               *unit = text_ends(parent, ".d")
                           ? text_slice(in->pool, parent, strlen(parent) - strlen(".d"))
                           : "";
    struct stat info;

    if (text_equal(basename(path), "Chart.yaml") ||
        (stat(path, &info) == 0 && S_ISDIR(info.st_mode))) {
        error_input(in->err, "%s is a chart or a folder, not a file of settings", path);
        return error_hint(
            in->err,
            "name its files; or render it first, with `helm template` or `kubectl kustomize`");
    }
    /* A drop-in is read with its unit, and a unit once. */
    path = is_unit_name(unit) && access(unit, F_OK) == 0 ? unit : path;
    const char *in_force = is_unit_name(path) ? unit_path_in_force(in->pool, path) : path,
               *key = file_key(in->pool, in_force);
    in->origin = in_force;
    in->is_file = true;
    if (name_index_find(&in->known, key) != NOT_FOUND)
        return true;
    name_index_add(in->pool, &in->known, key, 0);
    if (in_force != path && text_equal(path_real(in->pool, in_force), "/dev/null"))
        return error_input(in->err, "%s is masked by %s, so it does not run", path, in_force);
    if (in_force != path)
        ADD_NOTE(in->pool, &in->notes, "systemd reads %s in place of %s, and so does cgbench",
                 in_force, path);
    const char *text = inventory_read_file(in, in_force);
    return text && (spelling ? spelling->read_text(in, text) : inventory_read_any(in, text));
}

void inventory_finish(struct inventory *in)
{
    kubernetes_settle_owners(in);
    FOR_EACH (path, in->overrides.items, in->overrides.count) {
        const char *key = file_key(in->pool, *path);
        if (name_index_find(&in->known, key) == NOT_FOUND)
            ADD_NOTE(in->pool, &in->notes,
                     "`docker compose up` also reads %s; import and --deployed do if it is given "
                     "after this one",
                     *path);
    }
}

bool service_settle(struct inventory *in, const struct service *service,
                    struct wanted_limits *wanted)
{
    struct cpu_limits limits;
    const char *culprits = NULL;

    *wanted = (struct wanted_limits){0};
    FOR_EACH (note, service->notes.items, service->notes.count)
        strings_add(in->pool, &wanted->notes, *note);
    if (!service->spelling->settle(in, service, wanted))
        return false;
    if (wanted->shares && (wanted->shares < SHARES_MIN || wanted->shares > SHARES_MAX))
        ADD_NOTE(in->pool, &wanted->notes,
                 "%lld shares are beyond the kernel's range, and become %d",
                 (long long)wanted->shares, wanted->shares < SHARES_MIN ? SHARES_MIN : SHARES_MAX);
    /* An experiment's own keys may still change the period. */
    return !in->is_file || limits_settle(in->pool, wanted, &limits, &culprits, in->err) ||
           term_blame(&(struct term){service->name, NULL, service->origin, service->line}, in->err);
}

void service_note_context(const struct inventory *in, const struct service *service,
                          struct wanted_limits *wanted)
{
    const char *slice =
        service->spelling == &systemd_spelling ? systemd_slice(in->pool, service) : NULL;

    FOR_EACH (note, in->notes.items, in->notes.count)
        strings_add(in->pool, &wanted->notes, *note);
    if (service->absent)
        ADD_NOTE(in->pool, &wanted->notes, "%s %s", service->name, service->absent);
    if (service->inside != NOT_FOUND)
        FOR_EACH (term, in->services[service->inside].terms.items,
                  in->services[service->inside].terms.count)
            if (strstr(term->name, "CPU"))
                ADD_NOTE(in->pool, &wanted->notes,
                         "%s= of its unit is not applied; `cgbench import` nests the two",
                         term->name);
    if (!wanted->spelled)
        strings_add(in->pool, &wanted->notes, "it sets no CPU limit, weight or pin");
    if (slice && !text_equal(slice, "system.slice"))
        ADD_NOTE(in->pool, &wanted->notes,
                 "the settings of %s are not applied; `cgbench import` nests units in their slices",
                 slice);
}
