/* What the subject and the neighbors of a sweep run. */
#include "internal.h"

#include <string.h>

#define PANEL "all"

static bool has_any_option(struct pool *pool, const struct strings *words, const char *options)
{
    FOR_EACH (word, words->items, words->count)
        if (text_has_word(options, text_slice(pool, *word, strcspn(*word, "=")), " "))
            return true;
    return false;
}

/* The line, with options for the defaults that a sweep chooses itself. So the record has them. */
static const char *fitted(struct writer *w, const struct workload *workload, const char *line,
                          const struct strings *words, bool is_subject)
{
    bool is_unsized =
        is_subject && workload->sized_by && !has_any_option(w->pool, words, workload->sized_by);

    if (is_unsized && w->sweep->is_brief)
        line = text_format(w->pool, "%s --brief", line);

    if (is_unsized && w->fitting.work_cpus != w->fitting.arena)
        line = text_format(w->pool, "%s --work-cpus %d", line, w->fitting.work_cpus);
    if (is_unsized && w->largest_budget > 2 * w->fitting.work_cpus && !w->sweep->target)
        strings_add_once(
            w->pool, w->notes,
            text_format(w->pool,
                        "the work is sized for %d CPUs, so trials of the largest budgets are very "
                        "short; for longer ones, leave the small budgets out with --cpus",
                        w->fitting.work_cpus));
    struct pair option =
        workload->fit ? workload->fit(w->pool, workload, &w->fitting) : (struct pair){0};
    return option.value && !has_any_option(w->pool, words, option.name)
               ? text_format(w->pool, "%s %s %s", line, option.name, option.value)
               : line;
}

static bool add_builtin(struct writer *w, const char *line, const char *label, bool is_subject,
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
        label, "workload",
        node_text(w->pool, workload ? fitted(w, workload, line, &words, is_subject) : line),
        workload ? workload->neighbor : NULL};
    return workload || strchr(name, '{');
}

bool runners_choose_subjects(struct writer *w, struct runners *subjects)
{
    const struct sweep *s = w->sweep;

    if (s->command.count && s->workloads.count)
        return error_input(w->err, "give --workload or a command after --, not both");
    if (s->name && s->workloads.count > 1)
        return error_input(w->err, "--name fits one workload, and there are %zu",
                           s->workloads.count);
    if (s->command.count) {
        *PUSH(w->pool, subjects->items, subjects->count) =
            (struct runner){s->name ?: strings_join(w->pool, &s->command, " "), "command",
                            node_texts(w->pool, &s->command), NULL};
        return true;
    }
    for (size_t i = 0; i < (s->workloads.count ? s->workloads.count : 1); i++) {
        const char *line = s->workloads.count ? s->workloads.items[i] : "prime";
        if (!add_builtin(w, line, s->name ?: line, true, subjects))
            return false;
    }
    return true;
}

static void add_command(struct writer *w, const char *line, const char *label,
                        struct runners *neighbors)
{

    *PUSH(w->pool, neighbors->items, neighbors->count) =
        (struct runner){label, "command", node_text(w->pool, line), NULL};
}

static bool add_panel(struct writer *w, struct runners *neighbors)
{
    static const struct pair panel[] = {{"spin", "spin"},
                                        {"bursty", "duty --load 50% --slice 10ms"},
                                        {"cache", "cache"},
                                        {"membw", "membw"},
                                        {"syscalls", "contend --op mmap"}};

    FOR_EACH (member, panel, COUNT(panel))
        if (!add_builtin(w, member->value, member->name, false, neighbors))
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

bool runners_choose_neighbors(struct writer *w, const struct runner *subject,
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
            !(text_equal(n->line, PANEL)
                  ? add_panel(w, neighbors)
                  : add_builtin(w, n->line, labels[n - given], false, neighbors)))
            return false;
    FOR_EACH (n, given, count)
        if (n->is_command)
            add_command(w, n->line, labels[n - given], neighbors);
    FOR_EACH (neighbor, neighbors->items, neighbors->count)
        if (name_lookup(neighbor->label, neighbors->items, neighbors->count, sizeof(*neighbor)) !=
            neighbor)
            return error_input(w->err,
                               "two neighbors are called \"%.80s\"; leave one out, or give it a "
                               "--neighbor-name of its own",
                               neighbor->label);
    return true;
}
