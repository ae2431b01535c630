/* A sweep is an experiment file that we write: what runs is exactly what --emit-experiment
 * prints. */
#include "internal.h"

enum mode { MODE_CPUSET, MODE_SHARE, MODE_QUOTA, MODES };
static const char *const mode_names[] = {"cpuset", "share", "quota", "all"};
static const char *const mode_keys[MODES] = {"cpuset_count", "portion", "quota"};

/* A workload or a neighbor: its text in the columns, and the tenant key that runs it. */
struct runner {
    const char *label, *yaml;
    const char *usual_neighbor;
};

struct runners {
    struct runner *items;
    size_t count;
};

struct writer {
    struct pool *pool;
    const struct sweep *sweep;
    const struct arena *arena;
    struct strings lines, *notes;
    size_t cases;
    struct error *err;
};

#define LINE(w, ...) strings_add((w)->pool, &(w)->lines, text_format((w)->pool, __VA_ARGS__))

static const char *flow_list(struct pool *pool, const struct strings *values)
{
    struct strings quoted = {0};
    for (size_t i = 0; i < values->count; i++)
        strings_add(pool, &quoted, yaml_quote(pool, values->items[i]));
    return text_format(pool, "[%s]", strings_join(pool, &quoted, ", "));
}

static const char *comma_list(struct pool *pool, const char *text)
{
    struct strings values = text_split_list(pool, text);
    return flow_list(pool, &values);
}

static bool choose_modes(struct writer *w, bool *modes)
{
    struct strings names = text_split(w->pool, w->sweep->modes ? w->sweep->modes : "all", ',');

    for (size_t i = 0; i < names.count; i++) {
        const char *const *found = LOOKUP(names.items[i], mode_names);
        if (text_has_word("pin weight limit request", names.items[i], " "))
            return error_input(w->err, "unknown mode \"%s\"", names.items[i]) ||
                   error_hint(
                       w->err,
                       "to pin is cpuset, a weight or request is share, and a limit is quota");
        if (!found)
            return ERROR_UNKNOWN(w->err, "mode", names.items[i], mode_names);
        for (enum mode m = 0; m < MODES; m++)
            modes[m] = modes[m] || found == &mode_names[m] || found == &mode_names[MODES];
    }
    if (!modes[MODE_QUOTA] && (w->sweep->periods || w->sweep->bursts))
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
    *PUSH(w->pool, runners->items, runners->count) = (struct runner){
        label ? label : line, text_format(w->pool, "workload: %s", yaml_quote(w->pool, line)),
        workload ? workload->neighbor : NULL};
    return workload || strchr(name, '{');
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
        *PUSH(w->pool, subjects->items, subjects->count) = (struct runner){
            s->name ? s->name : strings_join(w->pool, &s->command, " "),
            text_format(w->pool, "command: %s", flow_list(w->pool, &s->command)), NULL};
        return true;
    }
    for (size_t i = 0; i < (s->workloads.count ? s->workloads.count : 1); i++)
        if (!add_builtin(w, s->workloads.count ? s->workloads.items[i] : "prime", s->name,
                         subjects))
            return false;
    return true;
}

static bool choose_neighbors(struct writer *w, const struct runner *subject,
                             struct runners *neighbors)
{
    const struct sweep *s = w->sweep;
    size_t given = s->neighbors.count + s->neighbor_commands.count;

    for (size_t i = 0; i < s->neighbors.count; i++)
        if (!text_equal(s->neighbors.items[i], "none") &&
            !add_builtin(w, s->neighbors.items[i], s->neighbor_name, neighbors))
            return false;
    for (size_t i = 0; i < s->neighbor_commands.count; i++) {
        const char *line = s->neighbor_commands.items[i];
        *PUSH(w->pool, neighbors->items, neighbors->count) =
            (struct runner){s->neighbor_name ? s->neighbor_name : line,
                            text_format(w->pool, "command: %s", yaml_quote(w->pool, line)), NULL};
    }
    if (s->neighbor_name && (neighbors->count > 1 || text_equal(s->neighbor_name, "none")))
        return error_input(w->err, "--neighbor-name fits one neighbor, and cannot be \"none\"");
    return given > 0 || add_builtin(w, subject->usual_neighbor ? subject->usual_neighbor : "spin",
                                    s->neighbor_name, neighbors);
}

static void write_case(struct writer *w, enum mode mode, const char *budget,
                       const struct runner *subject, const struct runner *neighbor)
{
    const struct sweep *s = w->sweep;
    const char *periods = mode == MODE_QUOTA ? s->periods : NULL,
               *bursts = mode == MODE_QUOTA ? s->bursts : NULL;

    LINE(w, "  - parameters: {mode: %s, cpus: %s, workload: %s, neighbor: %s%s%s}",
         mode_names[mode], budget, yaml_quote(w->pool, subject->label),
         neighbor ? yaml_quote(w->pool, neighbor->label) : "none",
         periods ? text_format(w->pool, ", period: %s", comma_list(w->pool, periods)) : "",
         bursts ? text_format(w->pool, ", burst: %s", comma_list(w->pool, bursts)) : "");
    LINE(w, "    tenants:");
    LINE(w, "      subject: {%s: %s%s%s, %s}", mode_keys[mode], budget,
         periods ? ", period: \"{period}\"" : "", bursts ? ", burst: \"{burst}\"" : "",
         subject->yaml);
    if (neighbor)
        LINE(w, "      jerry: {%s: %s, background: true, %s}", mode_keys[mode],
             number_text(w->pool, w->arena->cpus - number_or_nan(budget)), neighbor->yaml);
    w->cases++;
}

static bool write_mode(struct writer *w, enum mode mode, const struct runner *subject,
                       const struct runners *neighbors)
{
    struct strings budgets = {0};
    double step = mode == MODE_CPUSET ? ceil(w->sweep->resolution) : w->sweep->resolution;

    if (!budgets_choose(w->pool, w->arena, w->sweep->cpus, step, &budgets, w->err))
        return false;
    for (size_t i = 0; i < budgets.count; i++) {
        double cpus = number_or_nan(budgets.items[i]);
        bool has_room = cpus < w->arena->cpus && neighbors->count > 0;
        if (mode == MODE_CPUSET && cpus != floor(cpus)) {
            strings_add_once(w->pool, w->notes,
                             text_format(w->pool, "cpuset skips the budget %s: it takes whole CPUs",
                                         budgets.items[i]));
            continue;
        }
        if (!has_room || w->sweep->resolution == 0)
            write_case(w, mode, budgets.items[i], subject, NULL);
        for (size_t j = 0; has_room && j < neighbors->count; j++)
            write_case(w, mode, budgets.items[i], subject, &neighbors->items[j]);
    }
    return true;
}

static bool write_head(struct writer *w)
{
    static const char *const taken[] = {"mode",   "cpus",  "workload", "neighbor",
                                        "period", "burst", "variant"};
    const struct sweep *s = w->sweep;

    LINE(w, "# A sweep over an arena of %d CPUs. Run it with: cgbench run FILE", w->arena->cpus);
    LINE(w, "name: %s", s->resolution > 0 ? "size" : "sweep");
    for (size_t i = 0; i < s->settings.count; i++)
        LINE(w, "%s: %s", s->settings.items[i].name,
             yaml_quote(w->pool, s->settings.items[i].value));
    if (s->lists.count)
        LINE(w, "parameters:");
    for (size_t i = 0; i < s->lists.count; i++) {
        if (LOOKUP(s->lists.items[i].name, taken))
            return error_input(w->err, "-L %s: a sweep has a column of that name; choose another",
                               s->lists.items[i].name);
        LINE(w, "  %s: %s", yaml_quote(w->pool, s->lists.items[i].name),
             comma_list(w->pool, s->lists.items[i].value));
    }
    if (s->placement || s->prepare || s->accept_exit || s->env.count)
        LINE(w, "tenants:\n  subject:");
    if (s->placement)
        LINE(w, "    placement: %s", yaml_quote(w->pool, s->placement));
    if (s->prepare)
        LINE(w, "    prepare: %s", yaml_quote(w->pool, s->prepare));
    if (s->accept_exit)
        LINE(w, "    accept_exit: %s", yaml_quote(w->pool, s->accept_exit));
    if (s->env.count)
        LINE(w, "    env: %s", flow_list(w->pool, &s->env));
    LINE(w, "cases:");
    return true;
}

bool sweep_write(struct pool *pool, const struct sweep *sweep, const struct arena *arena,
                 const char **text, struct strings *notes, struct error *err)
{
    struct writer w = {.pool = pool, .sweep = sweep, .arena = arena, .notes = notes, .err = err};
    struct runners subjects = {0};
    bool modes[MODES] = {false};

    if (!choose_modes(&w, modes) || !choose_subjects(&w, &subjects) || !write_head(&w))
        return false;
    for (size_t i = 0; i < subjects.count; i++) {
        struct runners neighbors = {0};
        if (!choose_neighbors(&w, &subjects.items[i], &neighbors))
            return false;
        for (enum mode mode = 0; mode < MODES; mode++)
            if (modes[mode] && !write_mode(&w, mode, &subjects.items[i], &neighbors))
                return false;
    }
    if (w.cases == 0) {
        error_input(err, "cpuset takes whole CPUs, and no budget is whole");
        return error_hint(err, "use --cpus 1, or --mode share,quota");
    }
    *text = text_format(pool, "%s\n", strings_join(pool, &w.lines, "\n"));
    return true;
}
