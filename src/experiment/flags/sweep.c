/* A sweep is an experiment file that we write: what runs is exactly what --emit-experiment
 * prints. */
#include "internal.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* Those from the period on are there only when they are given. */
enum { AXIS_NEIGHBOR = 3, AXIS_PERIOD };
static const struct axis axes[] = {{.name = "mode", .varies = VARIES_MECHANISM},
                                   {.name = "cpus", .varies = VARIES_BUDGET},
                                   {.name = "workload", .varies = VARIES_WORKLOAD},
                                   {.name = "neighbor", .varies = VARIES_NEIGHBOR},
                                   {.name = "period", .varies = VARIES_TUNING},
                                   {.name = "burst", .varies = VARIES_TUNING},
                                   {.name = "distance", .varies = VARIES_DISTANCE},
                                   {.name = "neighbor_limit_cpus", .varies = VARIES_ALLOWANCE}};

static const struct node *comma_list(struct pool *pool, const char *text)
{
    struct strings values = text ? text_split_list(pool, text) : (struct strings){0};
    return node_texts(pool, &values);
}

bool sweep_choose_modes(struct writer *w, bool *modes)
{
    static const char *const all[] = {"cpuset", "share", "quota", "all"};
    struct strings names = text_split(w->pool,
                                      w->sweep->modes
                                          ?: w->sweep->distances ? "cpuset"
                                                                 : "all",
                                      ',');

    FOR_EACH (name, names.items, names.count) {
        if (text_has_word("pin weight limit request", *name, " ")) {
            error_input(w->err, "unknown mode \"%s\"", *name);
            return error_hint(
                w->err, "to pin is cpuset, a weight or request is share, and a limit is quota");
        }
        if (!LOOKUP(*name, all))
            return ERROR_UNKNOWN(w->err, "mode", *name, all);
        for (int m = 0; m < MECHANISMS; m++)
            modes[m] =
                modes[m] || text_equal(*name, mechanism_names[m]) || text_equal(*name, "all");
    }
    if (!modes[MECHANISM_QUOTA] && (w->sweep->periods || w->sweep->bursts))
        return error_input(w->err, "--period and --burst need --mode quota");
    if (w->sweep->distances &&
        (modes[MECHANISM_SHARE] || modes[MECHANISM_QUOTA] || modes[MECHANISMS]))
        return error_input(w->err, "--distance pins both sides, so it needs --mode cpuset alone");
    if (w->sweep->distances && w->sweep->placement)
        return error_input(w->err,
                           "--distance takes one thread of each core; leave out --placement");
    return true;
}

/* With `mode` MECHANISMS, the deployed case. Without an `allowance`, the neighbor has the rest. */
static void write_case(struct writer *w, enum mechanism mode, const char *budget,
                       const struct runner *subject, const struct runner *neighbor,
                       const char *allowance)
{
    struct pool *pool = w->pool;
    bool is_quota = mode == MECHANISM_QUOTA, is_deployed = mode == MECHANISMS;
    const struct node *values[COUNT(axes)] = {
        node_text(pool, is_deployed ? DEPLOYED : mechanism_names[mode]),
        node_text(pool, budget),
        node_text(pool, subject->label),
        node_text(pool, neighbor ? neighbor->label : NO_NEIGHBOR),
        comma_list(pool, is_quota ? w->sweep->periods : NULL),
        comma_list(pool, is_quota ? w->sweep->bursts : NULL),
        comma_list(pool, neighbor ? w->sweep->distances : NULL),
        node_text(pool, allowance)};
    struct node *entry = node_add(pool, w->cases, NULL, NODE_MAP),
                *parameters = node_add(pool, entry, "parameters", NODE_MAP),
                *tenants = node_add(pool, entry, "tenants", NODE_MAP),
                *tenant = node_add(pool, tenants, SUBJECT, NODE_MAP);

    if (is_deployed)
        node_put_text(pool, tenant, w->deployed.key, w->deployed.settings);
    else
        budget_write(pool, w->tool, mode, budget, tenant);
    for (size_t i = 0; i < COUNT(axes); i++) {
        node_put(pool, parameters, axes[i].name, values[i]);
        if (values[i] && axes[i].varies == VARIES_TUNING)
            node_put_text(pool, tenant, axes[i].name, text_format(pool, "{%s}", axes[i].name));
    }
    node_put(pool, tenant, subject->key, subject->value);
    if (!neighbor)
        return;
    w->has_neighbor = true;
    tenant = node_add(pool, tenants, JERRY, NODE_MAP);
    enum mechanism mechanism = is_deployed ? w->deployed.mechanism : mode;
    double own = number_or_nan(budget),
           rest = allowance ? number_or_nan(allowance) : w->arena->cpus - own,
           most = budget_most_by_weight(w->tool);

    budget_write(pool, w->tool, mechanism, w->sweep->distances ? budget : number_text(pool, rest),
                 tenant);
    if (mechanism == MECHANISM_SHARE && fmax(own, rest) > most)
        node_put_text(pool, node_add(pool, entry, "needs", NODE_MAP),
                      text_format(pool, "fewer CPUs (--within), since %s has no weight for over %g",
                                  tool_names[w->tool], most),
                      "0");
    node_put_text(pool, tenant, "distance", w->sweep->distances ? "{distance}" : NULL);
    node_put_text(pool, tenant, "background", "true");
    node_put(pool, tenant, neighbor->key, neighbor->value);
}

/* A target that is about the neighbor needs it in every case, and at its full size. */
static bool searches_neighbor(const struct writer *w, enum mechanism mode)
{
    return mode == MECHANISM_QUOTA && w->sweep->target && !strstr(w->sweep->target, "[" JERRY "]");
}

static void write_allowances(struct writer *w, const char *budget, size_t steps,
                             const struct runner *subject, const struct runner *neighbor)
{
    struct strings allowances = budgets_for_neighbor(w->pool, w->arena, steps);
    double rest = number_round(w->arena->cpus - number_or_nan(budget), 9);

    w->has_allowances = true;
    FOR_EACH (allowance, allowances.items, allowances.count)
        if (number_or_nan(*allowance) < rest)
            write_case(w, MECHANISM_QUOTA, budget, subject,
                       number_or_nan(*allowance) > 0 ? neighbor : NULL, *allowance);
}

static bool write_mode(struct writer *w, enum mechanism mode, const struct runner *subject,
                       const struct runners *neighbors)
{
    struct strings budgets = {0};

    if (mode == MECHANISMS || (w->deployed.key && !w->sweep->cpus && !w->sweep->target))
        strings_add(w->pool, &budgets, w->deployed.budget);
    if (mode != MECHANISMS &&
        !budgets_for_mode(w->pool, w->arena, w->sweep, mode, &budgets, w->notes, w->err))
        return false;
    for (size_t i = 0; i < budgets.count; i++) {
        double cpus = number_or_nan(budgets.items[i]);
        bool has_room = (cpus < w->arena->cpus || w->sweep->distances) && neighbors->count > 0;
        if (mode == MECHANISM_CPUSET && cpus != floor(cpus)) {
            strings_add_once(w->pool, w->notes,
                             text_format(w->pool, "cpuset skips the budget %s: it takes whole CPUs",
                                         budgets.items[i]));
            continue;
        }
        if (!has_room || !w->sweep->target)
            write_case(w, mode, budgets.items[i], subject, NULL, NULL);
        for (size_t j = 0; has_room && j < neighbors->count; j++)
            write_case(w, mode, budgets.items[i], subject, &neighbors->items[j], NULL);
        if (has_room && searches_neighbor(w, mode))
            write_allowances(w, budgets.items[i], budgets.count, subject, neighbors->items);
    }
    return true;
}

static void write_question(const struct writer *w, struct node *root)
{
    const struct sweep *s = w->sweep;
    struct contrast contrasts[] = {{axes[0].name, NULL}, {axes[AXIS_NEIGHBOR].name, NO_NEIGHBOR}};
    const bool given[] = {s->periods, s->bursts, s->distances, w->has_allowances};
    struct question q = {.goal = s->target ? GOAL_SIZE : GOAL_RANK,
                         .target = s->target,
                         .roles = {[ROLE_LIMITED] = SUBJECT,
                                   [ROLE_MEASURED] = w->load ? LOAD : SUBJECT,
                                   [ROLE_LOAD] = w->load ? LOAD : NULL,
                                   [ROLE_NEIGHBOR] = w->has_neighbor ? JERRY : NULL},
                         .contrasts = contrasts,
                         .contrast_count = s->target ? 0 : COUNT(contrasts)};

    for (size_t i = 0; i < COUNT(axes); i++)
        if (i < AXIS_PERIOD || given[i - AXIS_PERIOD])
            *PUSH(w->pool, q.axes, q.axis_count) = axes[i];
    node_put_text(w->pool, root, "name", s->target ? "size" : "sweep");
    question_write(w->pool, &q, root);
}

/* -L, --tune and --cgroup. */
static bool write_own_axes(const struct writer *w, struct node *root, struct node *subject)
{
    struct pool *pool = w->pool;
    const struct sweep *s = w->sweep;
    struct node *lists = node_new(pool, NODE_MAP), *knobs = node_new(pool, NODE_MAP),
                *files = node_new(pool, NODE_MAP);

    FOR_EACH (list, s->lists.items, s->lists.count) {
        if ((LOOKUP(list->name, axes) && (s->distances || !text_equal(list->name, "distance"))) ||
            text_equal(list->name, "variant") || pairs_get(&s->files, list->name))
            return error_input(w->err, "-L %s: a sweep has a column of that name; choose another",
                               list->name);
        node_put(pool, lists, list->name, comma_list(pool, list->value));
    }
    FOR_EACH (file, s->files.items, s->files.count) {
        node_put(pool, lists, file->name, comma_list(pool, file->value));
        node_put_text(pool, files, file->name, text_format(pool, "{%s}", file->name));
    }
    FOR_EACH (knob, s->knobs.items, s->knobs.count)
        node_put(pool, knobs, knob->name, comma_list(pool, knob->value));
    node_put(pool, root, "parameters", lists->count ? lists : NULL);
    node_put(pool, root, "tune", knobs->count ? knobs : NULL);
    node_put(pool, subject, "cgroup", files->count ? files : NULL);
    return true;
}

void sweep_write_settings(const struct writer *w, struct node *root)
{
    struct pool *pool = w->pool;
    const struct sweep *s = w->sweep;

    node_put_text(pool, root, "as", tool_names[w->tool]);
    /* A number of the user's own choosing is what the sweep is about. */
    if (s->extracts.count && strchr(*s->extracts.items, '=') && !s->target &&
        !pairs_get(&s->settings, "metric"))
        node_put_text(pool, root, "metric",
                      text_slice(pool, *s->extracts.items, strcspn(*s->extracts.items, "=")));
    FOR_EACH (setting, s->settings.items, s->settings.count)
        node_put_text(pool, root,
                      text_equal(setting->name, "weight-rule") ? "weight_rule" : setting->name,
                      setting->value);
}

void sweep_write_subject(const struct writer *w, struct node *subject)
{
    struct pool *pool = w->pool;
    const struct sweep *s = w->sweep;

    node_put_text(pool, subject, "placement", s->distances ? "spread" : s->placement);
    node_put_text(pool, subject, "prepare", s->prepare);
    node_put_text(pool, subject, "conclude", s->conclude);
    node_put_text(pool, subject, "accept_exit", s->accept_exit);
    node_put(pool, subject, "env", node_texts(pool, &s->env));
    node_put_text(pool, subject, "background", w->load ? "true" : NULL);
    node_put_text(pool, subject, "ready", s->ready);
    node_put(pool, subject, "extract", w->load ? NULL : node_texts(pool, &s->extracts));
}

bool sweep_write_rest(const struct writer *w, struct node *root)
{
    struct pool *pool = w->pool;
    struct node *subject = node_new(pool, NODE_MAP);

    sweep_write_settings(w, root);
    if (!write_own_axes(w, root, subject))
        return false;
    sweep_write_subject(w, subject);
    struct node *tenants =
        subject->count ? node_add(pool, root, "tenants", NODE_MAP) : node_new(pool, NODE_MAP);
    node_put(pool, tenants, SUBJECT, subject);
    node_put(pool, tenants, LOAD, w->load);
    node_put(pool, root, "cases", w->cases);
    return true;
}

/* Enough work for the largest budget to last many quota periods, unless the smallest would then
 * take too long. */
static bool choose_work(struct writer *w, int arena)
{
    enum { PER_LARGEST = 2, PER_SMALLEST = 16 };
    struct strings budgets = {0};

    if (w->deployed.key && !w->sweep->cpus)
        strings_add(w->pool, &budgets, w->deployed.budget);
    if (!budgets_choose(w->pool, w->arena, w->sweep, &budgets, w->err))
        return false;
    double smallest = number_or_nan(budgets.items[0]),
           largest = number_or_nan(budgets.items[budgets.count - 1]),
           cpus = fmax(ceil(fmin(PER_LARGEST * largest, PER_SMALLEST * smallest)), 2);
    w->largest_budget = largest;
    w->fitting = (struct fitting){.arena = arena,
                                  .work_cpus = (int)w->sweep->work_cpus ?: MIN((int)cpus, arena),
                                  .cache_bytes = w->arena->cache_bytes,
                                  .memory_bytes = w->arena->memory_bytes};
    return true;
}

static bool write_cases(struct writer *w, const struct runners *subjects, const bool *modes)
{
    FOR_EACH (subject, subjects->items, subjects->count) {
        struct runners neighbors = {0};

        if (!runners_choose_neighbors(w, subject, &neighbors))
            return false;
        for (enum mechanism mode = 0; mode <= MECHANISMS; mode++)
            if (modes[mode] && !write_mode(w, mode, subject, &neighbors))
                return false;
    }
    if (w->cases->count == 0) {
        error_input(w->err, "cpuset takes whole CPUs, and no budget is whole");
        return error_hint(w->err, "use --cpus 1, or --mode share,quota");
    }
    return w->has_neighbor || !w->sweep->distances ||
           error_input(w->err, "--distance needs a neighbor; leave out --neighbor none");
}

bool sweep_write(struct pool *pool, const struct sweep *sweep, const struct arena *arena,
                 struct experiment_source *source, struct strings *notes, struct error *err)
{
    struct arena room = *arena;
    struct writer w = {.pool = pool,
                       .sweep = sweep,
                       .arena = &room,
                       .notes = notes,
                       .cases = node_new(pool, NODE_LIST),
                       .err = err};
    struct node *root = node_new(pool, NODE_MAP);
    struct runners subjects = {0};
    bool modes[MECHANISMS + 1] = {[MECHANISMS] = sweep->deployed.count > 0};

    if ((sweep->tool && !tool_parse(sweep->tool, &w.tool, err)) ||
        (sweep->target && !targets_parse(pool, sweep->target, &(struct targets){0}, err)) ||
        !server_write_load(pool, sweep, &room, &w.load, notes, err) ||
        !sweep_choose_modes(&w, modes) ||
        (sweep->deployed.count &&
         !deployed_read(pool, &sweep->deployed, &room, &w.deployed, notes, err)) ||
        !choose_work(&w, arena->cpus) || !runners_choose_subjects(&w, &subjects))
        return false;
    w.tool = w.tool ?: w.deployed.tool;
    if (!write_cases(&w, &subjects, modes))
        return false;
    write_question(&w, root);
    const char *yaml = sweep_write_rest(&w, root) ? yaml_dump(pool, root, err) : NULL;

    source->work_cpus = w.fitting.work_cpus;
    source->text = text_format(pool, "# A sweep over %d CPUs. Run it with: cgbench run FILE\n%s",
                               arena->cpus, yaml ?: "");
    return yaml != NULL;
}
