/* A sweep is an experiment file that we write: what runs is exactly what --emit-experiment
 * prints. */
#include "internal.h"

#define SUBJECT "subject"
#define JERRY "jerry"
#define LOAD "load"
#define PANEL "all"

/* The last two are there only when they are given. */
static const struct axis axes[] = {{.name = "mode", .varies = VARIES_MECHANISM},
                                   {.name = "cpus", .varies = VARIES_BUDGET},
                                   {.name = "workload", .varies = VARIES_WORKLOAD},
                                   {.name = "neighbor", .varies = VARIES_NEIGHBOR},
                                   {.name = "period", .varies = VARIES_TUNING},
                                   {.name = "burst", .varies = VARIES_TUNING}};

/* A workload or a neighbor: its text in the columns, and the tenant key that runs it. */
struct runner {
    const char *label, *key;
    const struct node *value;
    const char *usual_neighbor;
};

struct runners {
    struct runner *items;
    size_t count;
};

struct writer {
    struct pool *pool;
    const struct sweep *sweep;
    const struct arena *arena; /* less the load's CPUs */
    struct strings *notes;
    struct node *cases;
    const struct node *load;
    enum tool tool;
    struct deployed deployed;
    double step; /* between the budgets of a search; else 0 */
    bool has_neighbor;
    struct error *err;
};

static const struct node *comma_list(struct pool *pool, const char *text)
{
    struct strings values = text ? text_split_list(pool, text) : (struct strings){0};
    return node_texts(pool, &values);
}

static bool choose_modes(struct writer *w, bool *modes)
{
    static const char *const all[] = {"cpuset", "share", "quota", "all"};
    struct strings names = text_split(w->pool, w->sweep->modes ?: "all", ',');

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
    return true;
}

static bool add_builtin(struct writer *w, const char *line, const char *label,
                        struct runners *runners)
{
    struct strings words;
    struct error ignored;

    if (!words_split(w->pool, line, &words, w->err))
        return false;
    /* A name that holds a parameter is checked later, with the options. */
    const char *name = words.count ? words.items[0] : "";
    const struct workload *workload = workload_find(name, strchr(name, '{') ? &ignored : w->err);
    struct pairs secrets = {0};
    secrets_find(w->pool, &words, &secrets);
    *PUSH(w->pool, runners->items, runners->count) =
        (struct runner){secrets_hide(w->pool, &secrets, label ?: line), "workload",
                        node_text(w->pool, line), workload ? workload->neighbor : NULL};
    return workload || strchr(name, '{');
}

static const char *made_brief(struct pool *pool, const char *line)
{
    struct strings words = {0};
    struct error ignored;
    const struct workload *workload = words_split(pool, line, &words, &ignored) && words.count
                                          ? workload_find(words.items[0], &ignored)
                                          : NULL;

    if (!workload || !workload->sized_by)
        return line;
    FOR_EACH (word, words.items, words.count)
        if (text_has_word(workload->sized_by, text_slice(pool, *word, strcspn(*word, "=")), " "))
            return line;
    return text_format(pool, "%s --brief", line);
}

static bool choose_subjects(struct writer *w, struct runners *subjects)
{
    const struct sweep *s = w->sweep;

    if (s->command.count && s->workloads.count)
        return error_input(w->err, "give --workload or a command after --, not both");
    if (s->name && s->workloads.count > 1)
        return error_input(w->err, "--name fits one workload, and there are %zu",
                           s->workloads.count);
    if (s->command.count) {
        *PUSH(w->pool, subjects->items, subjects->count) =
            (struct runner){s->name ? s->name : strings_join(w->pool, &s->command, " "), "command",
                            node_texts(w->pool, &s->command), NULL};
        return true;
    }
    for (size_t i = 0; i < (s->workloads.count ? s->workloads.count : 1); i++) {
        const char *line = s->workloads.count ? s->workloads.items[i] : "prime";
        if (!add_builtin(w, s->is_brief ? made_brief(w->pool, line) : line, s->name ?: line,
                         subjects))
            return false;
    }
    return true;
}

static bool add_panel(struct writer *w, struct runners *neighbors)
{
    static const struct pair panel[] = {{"spin", "spin"},
                                        {"bursty", "duty --load 50% --slice 10ms"},
                                        {"cache", "cache"},
                                        {"membw", "membw"},
                                        {"syscalls", "contend --op mmap"}};

    FOR_EACH (member, panel, COUNT(panel))
        if (!add_builtin(w, member->value, member->name, neighbors))
            return false;
    return true;
}

/* Names go to the neighbors in the order in which both were typed; `none` and `all` take none. */
static bool name_neighbors(struct writer *w, const struct sweep_neighbor *given, size_t count,
                           const char **labels)
{
    struct strings names = w->sweep->neighbor_names;
    size_t wanted = 0, next = 0;

    FOR_EACH (n, given, count)
        wanted += n->is_command || !text_has_word(NO_NEIGHBOR " " PANEL, n->line, " ");
    if (names.count > 1 && wanted == 1) { /* a repeated flag overrides the earlier one */
        next = names.count - 1;
        strings_add_once(w->pool, w->notes,
                         "there is one neighbor, so only the last --neighbor-name counts");
    } else if (names.count && names.count != wanted &&
               (wanted || count != 1 || text_equal(given->line, PANEL))) {
        error_input(w->err,
                    "--neighbor-name fits one neighbor each, and there are %zu names for %zu",
                    names.count, wanted);
        return error_hint(
            w->err, "put one after each --neighbor-command or --neighbor, but for none and all");
    }
    FOR_EACH (n, given, count)
        labels[n - given] =
            names.count && (n->is_command || !text_has_word(NO_NEIGHBOR " " PANEL, n->line, " "))
                ? names.items[next++]
                : n->line;
    return strings_find(&names, NO_NEIGHBOR) == NOT_FOUND ||
           error_input(w->err, "--neighbor-name cannot be \"none\"");
}

static bool choose_neighbors(struct writer *w, const struct runner *subject,
                             struct runners *neighbors)
{
    const struct sweep_neighbor usual = {subject->usual_neighbor ?: "spin", false},
                                *given = w->sweep->neighbor_count ? w->sweep->neighbors : &usual;
    size_t count = w->sweep->neighbor_count ?: 1;
    const char **labels = NEW(w->pool, const char *, count);

    if (!name_neighbors(w, given, count, labels))
        return false;
    FOR_EACH (n, given, count)
        if (!n->is_command && !text_equal(n->line, NO_NEIGHBOR) &&
            !(text_equal(n->line, PANEL) ? add_panel(w, neighbors)
                                         : add_builtin(w, n->line, labels[n - given], neighbors)))
            return false;
    FOR_EACH (n, given, count)
        if (n->is_command)
            *PUSH(w->pool, neighbors->items, neighbors->count) =
                (struct runner){labels[n - given], "command", node_text(w->pool, n->line), NULL};
    FOR_EACH (neighbor, neighbors->items, neighbors->count)
        if (name_lookup(neighbor->label, neighbors->items, neighbors->count, sizeof(*neighbor)) !=
            neighbor)
            return error_input(w->err,
                               "two neighbors are called \"%.80s\"; leave one out, or give it a "
                               "--neighbor-name of its own",
                               neighbor->label);
    return true;
}

/* With `mode` MECHANISMS, the deployed case. */
static void write_case(struct writer *w, enum mechanism mode, const char *budget,
                       const struct runner *subject, const struct runner *neighbor)
{
    struct pool *pool = w->pool;
    bool is_quota = mode == MECHANISM_QUOTA, is_deployed = mode == MECHANISMS;
    const struct node *values[COUNT(axes)] = {
        node_text(pool, is_deployed ? DEPLOYED : mechanism_names[mode]),
        node_text(pool, budget),
        node_text(pool, subject->label),
        node_text(pool, neighbor ? neighbor->label : NO_NEIGHBOR),
        comma_list(pool, is_quota ? w->sweep->periods : NULL),
        comma_list(pool, is_quota ? w->sweep->bursts : NULL)};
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
    budget_write(pool, w->tool, is_deployed ? w->deployed.mechanism : mode,
                 number_text(pool, w->arena->cpus - number_or_nan(budget)), tenant);
    node_put_text(pool, tenant, "background", "true");
    node_put(pool, tenant, neighbor->key, neighbor->value);
}

static bool write_mode(struct writer *w, enum mechanism mode, const struct runner *subject,
                       const struct runners *neighbors)
{
    struct strings budgets = {0};
    double step = mode == MECHANISM_CPUSET ? ceil(w->step) : w->step;

    if (mode == MECHANISMS || (w->deployed.key && !w->sweep->cpus && !w->sweep->target))
        strings_add(w->pool, &budgets, w->deployed.budget);
    if (mode != MECHANISMS &&
        !budgets_choose(w->pool, w->arena, w->sweep->cpus, step, &budgets, w->err))
        return false;
    for (size_t i = 0; i < budgets.count; i++) {
        double cpus = number_or_nan(budgets.items[i]);
        bool has_room = cpus < w->arena->cpus && neighbors->count > 0;
        if (mode == MECHANISM_CPUSET && cpus != floor(cpus)) {
            strings_add_once(w->pool, w->notes,
                             text_format(w->pool, "cpuset skips the budget %s: it takes whole CPUs",
                                         budgets.items[i]));
            continue;
        }
        if (!has_room || !w->sweep->target)
            write_case(w, mode, budgets.items[i], subject, NULL);
        for (size_t j = 0; has_room && j < neighbors->count; j++)
            write_case(w, mode, budgets.items[i], subject, &neighbors->items[j]);
    }
    return true;
}

static void write_question(const struct writer *w, struct node *root)
{
    const struct sweep *s = w->sweep;
    struct contrast contrasts[] = {{axes[0].name, NULL}, {axes[3].name, NO_NEIGHBOR}};
    struct question q = {.goal = s->target ? GOAL_SIZE : GOAL_RANK,
                         .target = s->target,
                         .roles = {[ROLE_LIMITED] = SUBJECT,
                                   [ROLE_MEASURED] = w->load ? LOAD : SUBJECT,
                                   [ROLE_LOAD] = w->load ? LOAD : NULL,
                                   [ROLE_NEIGHBOR] = w->has_neighbor ? JERRY : NULL},
                         .contrasts = contrasts,
                         .contrast_count = s->target ? 0 : COUNT(contrasts)};

    for (size_t i = 0; i < COUNT(axes); i++)
        if (axes[i].varies != VARIES_TUNING || (i == COUNT(axes) - 1 ? s->bursts : s->periods))
            *PUSH(w->pool, q.axes, q.axis_count) = axes[i];
    question_write(w->pool, &q, root);
}

static bool write_head(const struct writer *w, struct node *root)
{
    struct pool *pool = w->pool;
    const struct sweep *s = w->sweep;
    struct node *lists = node_new(pool, NODE_MAP), *subject = node_new(pool, NODE_MAP);

    node_put_text(pool, root, "name", s->target ? "size" : "sweep");
    write_question(w, root);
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
    FOR_EACH (list, s->lists.items, s->lists.count) {
        if (LOOKUP(list->name, axes) || text_equal(list->name, "variant"))
            return error_input(w->err, "-L %s: a sweep has a column of that name; choose another",
                               list->name);
        node_put(pool, lists, list->name, comma_list(pool, list->value));
    }
    node_put(pool, root, "parameters", lists->count ? lists : NULL);
    node_put_text(pool, subject, "placement", s->placement);
    node_put_text(pool, subject, "prepare", s->prepare);
    node_put_text(pool, subject, "accept_exit", s->accept_exit);
    node_put(pool, subject, "env", node_texts(pool, &s->env));
    node_put_text(pool, subject, "background", w->load ? "true" : NULL);
    node_put_text(pool, subject, "ready", s->ready);
    node_put(pool, subject, "extract", w->load ? NULL : node_texts(pool, &s->extracts));
    struct node *tenants =
        subject->count ? node_add(pool, root, "tenants", NODE_MAP) : node_new(pool, NODE_MAP);
    node_put(pool, tenants, SUBJECT, subject);
    node_put(pool, tenants, LOAD, w->load);
    node_put(pool, root, "cases", w->cases);
    return true;
}

static bool choose_step(struct writer *w)
{
    const char *text = w->sweep->resolution;
    struct targets targets;

    if (!w->sweep->target)
        return true;
    w->step = w->arena->cpus / 20.0;
    if (text && !cpus_parse(text, &w->step, w->err))
        return error_prefix(w->err, "--resolution");
    if (w->arena->cpus / w->step > 1000)
        return error_input(
            w->err, "--resolution %s makes more than 1,000 budgets; use a larger step", text);
    return targets_parse(w->pool, w->sweep->target, &targets, w->err);
}

bool sweep_write(struct pool *pool, const struct sweep *sweep, const struct arena *arena,
                 const char **text, struct strings *notes, struct error *err)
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
        !server_write_load(pool, sweep, &room, &w.load, notes, err) || !choose_step(&w) ||
        !choose_modes(&w, modes) || !choose_subjects(&w, &subjects) ||
        (sweep->deployed.count &&
         !deployed_read(pool, &sweep->deployed, &room, &w.deployed, notes, err)))
        return false;
    w.tool = w.tool ?: w.deployed.tool;
    for (size_t i = 0; i < subjects.count; i++) {
        struct runners neighbors = {0};
        if (!choose_neighbors(&w, &subjects.items[i], &neighbors))
            return false;
        for (enum mechanism mode = 0; mode <= MECHANISMS; mode++)
            if (modes[mode] && !write_mode(&w, mode, &subjects.items[i], &neighbors))
                return false;
    }
    if (w.cases->count == 0) {
        error_input(err, "cpuset takes whole CPUs, and no budget is whole");
        return error_hint(err, "use --cpus 1, or --mode share,quota");
    }
    const char *yaml = write_head(&w, root) ? yaml_dump(pool, root, err) : NULL;
    *text =
        text_format(pool, "# A sweep over an arena of %d CPUs. Run it with: cgbench run FILE\n%s",
                    arena->cpus, yaml ?: "");
    return yaml != NULL;
}
