/* A sweep for people: a row for each mode at each budget, with the ratios that the answer rests on.
 */
#include "internal.h"

#include <math.h>

struct layout {
    const struct analysis *a;
    const struct sweep_group **groups; /* those shown that have one metric */
    size_t count, metric;
    struct strings varying;                 /* parameters that differ among them */
    const char *neighbor;                   /* or NULL */
    int only_mode;                          /* or -1 */
    const struct estimate *ranked, *slowed; /* one of each kind, if there is any */
    bool is_steady, is_full, has_factors, has_idle;
    bool idle_ends_early;
};

static void note_cell(struct layout *l, const struct sweep_cell *cell)
{
    const struct record_case *c = &l->a->record->cases[cell->case_index];
    const char *neighbor = neighbor_name(l->a->record, c);

    l->ranked = l->ranked ?: cell->versus_best;
    l->slowed = l->slowed ?: l->a->cases[cell->case_index].tenants[cell->subject].slowdown;
    l->is_steady = l->is_steady || (cell->versus_best && cell->versus_best->basis == BASIS_STEADY);
    l->only_mode = l->only_mode == MECHANISMS || l->only_mode == c->mechanism ? c->mechanism : -1;
    l->has_idle = l->has_idle || idle_twin(l->a->record, c);
    if (!c->is_alone)
        l->neighbor = !l->neighbor || text_equal(l->neighbor, neighbor) ? neighbor : "neighbor";
}

static struct layout lay_out(struct pool *pool, const struct sweep_answer *s, size_t metric,
                             bool full)
{
    const struct analysis *a = s->analysis;
    struct layout l = {.a = a, .metric = metric, .only_mode = MECHANISMS};

    FOR_EACH (group, s->groups, s->group_count) {
        if (!group->is_shown || group->metric != metric)
            continue;
        *PUSH(pool, l.groups, l.count) = group;
        FOR_EACH (row, group->rows, group->row_count) {
            l.has_factors = l.has_factors || (full && row->advice.cpus.count);
            l.idle_ends_early = l.idle_ends_early || row_last_round(a->record, row);
            FOR_EACH (cell, row->cells, MECHANISMS)
                if (cell->case_index != NOT_FOUND)
                    note_cell(&l, cell);
        }
        FOR_EACH (name, a->record->parameters.items, a->record->parameters.count)
            if (!text_equal(pairs_get(&group->parameters, *name),
                            pairs_get(&l.groups[0]->parameters, *name)))
                strings_add_once(pool, &l.varying, *name);
    }
    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        if ((*at)->kind == INQUIRY_DEPLOYED && ranked_row(*at)->group->metric == metric) {
            l.ranked = l.ranked ?: (*at)->answer;
            l.is_steady = l.is_steady || (*at)->answer->basis == BASIS_STEADY;
            l.only_mode = -1;
        }
    }
    l.is_full = full || !l.ranked;
    return l;
}

/* Where there is room for it. */
static bool shows_neighbor(const struct layout *l)
{
    return l->neighbor && (l->is_full || !l->is_steady);
}

static struct table *begin_table(struct pool *pool, const struct layout *l)
{
    const char *const columns[] = {l->only_mode < 0 ? "mode" : NULL,
                                   l->has_idle ? "idle" : NULL,
                                   l->has_idle ? "busy" : "median",
                                   l->is_steady ? "steady" : NULL,
                                   "CPUs got",
                                   l->ranked ? "against the best" : NULL,
                                   l->has_factors ? "in CPUs" : NULL,
                                   l->has_factors ? "in CPU time" : NULL,
                                   l->slowed && l->is_full ? "busy / idle" : NULL,
                                   l->slowed && l->is_full ? "cause" : NULL,
                                   shows_neighbor(l) ? text_format(pool, "%s's CPUs", l->neighbor)
                                                     : NULL};
    struct table *table = table_new(pool, NULL);

    FOR_EACH (name, l->varying.items, l->varying.count)
        table_column(table, *name);
    table_column(table, question_axis(&l->a->record->question, VARIES_BUDGET));
    table->key_count = table->columns.count + (l->only_mode < 0);
    FOR_EACH (column, columns, COUNT(columns))
        if (*column)
            table_column(table, *column);
    return table;
}

static void add_time(struct table *table, const struct layout *l, const struct sweep_row *row,
                     const struct record_case *c)
{
    const char *fault = c ? fault_text(&l->a->cases[c - l->a->record->cases]) : NULL;

    if (fault)
        table_text(table, fault);
    else
        table_rounded(table, c ? row_median(l->a, row, c, l->metric) : NAN);
}

static void add_factor(struct table *table, const struct inquiry *factors,
                       const struct estimate *versus)
{
    table_text(table, versus && !versus->c->is_deployed
                          ? estimate_text(table->pool, pair_between(factors, versus->c->mechanism,
                                                                    versus->base->mechanism))
                          : NULL);
}

static void add_cpus(struct table *table, double cpus)
{
    table_text(table, isnan(cpus) ? NULL : text_format(table->pool, "%.2f", cpus))->number = cpus;
}

/* `standing` has the words for one that is held against no other. */
static void add_row(struct table *table, const struct layout *l, const struct sweep_row *row,
                    const struct record_case *c, const struct estimate *versus,
                    const char *standing)
{
    const struct analysis *a = l->a;
    size_t index = (size_t)(c - a->record->cases);
    const struct tenant_summary *s = &a->cases[index].tenants[c->roles[ROLE_MEASURED]];

    FOR_EACH (name, l->varying.items, l->varying.count)
        table_short(table, pairs_get(&row->group->parameters, *name));
    table_text(table, c->budget)->number = number_or_nan(c->budget);
    if (l->only_mode < 0)
        table_text(table, c->is_deployed ? DEPLOYED : mode_words[c->mechanism].label);
    if (l->has_idle)
        add_time(table, l, row, c->is_alone ? c : idle_twin(a->record, c));
    add_time(table, l, row, l->has_idle && c->is_alone ? NULL : c);
    if (l->is_steady)
        table_rounded(table, s->steady);
    add_cpus(table, row_cpus(a, row, c));
    if (l->ranked)
        table_text(table, versus ? estimate_text(table->pool, versus) : standing)->strong =
            !versus && standing;
    if (l->has_factors) {
        add_factor(table, &row->advice.cpus, versus);
        add_factor(table, &row->advice.cpu_time, versus);
    }
    if (l->slowed && l->is_full) {
        table_text(table, record_fills_arena(a->record, c)
                              ? "no room for more"
                              : estimate_text(table->pool, s->slowdown));
        table_text(table, s->slowdown ? cause_names[s->slowdown->blame.cause] : NULL);
    }
    if (shows_neighbor(l))
        add_cpus(table, analysis_neighbor_cpus(a, index));
}

static void add_group(struct table *table, const struct layout *l, const struct sweep_group *group)
{
    static const char *const standings[STANDING_COUNT] = {"best, undecided", "winner",
                                                          "best, in a tie"};
    const struct analysis *a = l->a;

    FOR_EACH (row, group->rows, group->row_count)
        FOR_EACH (cell, row->cells, MECHANISMS)
            if (cell->case_index != NOT_FOUND)
                add_row(table, l, row, &a->record->cases[cell->case_index], cell->versus_best,
                        cell - row->cells == row->best ? standings[row->standing] : NULL);
}

static void add_table(struct report *report, const struct layout *l)
{
    struct pool *pool = report->pool;
    const struct analysis *a = l->a;
    struct table *table = begin_table(pool, l);

    FOR_EACH (group, l->groups, l->count)
        add_group(table, l, *group);
    FOR_EACH (at, a->inquiries.items, a->inquiries.count)
        if ((*at)->kind == INQUIRY_DEPLOYED && ranked_row(*at)->group->metric == l->metric)
            add_row(table, l, ranked_row(*at), (*at)->answer->c, (*at)->answer, NULL);
    report_add(report, BLOCK_HEADING, "%s%s%s: median %s",
               l->count == 1 ? group_title(pool, a->record, l->groups[0]) : "Each setting",
               l->only_mode < 0 ? "" : ", under ",
               l->only_mode < 0 ? "" : mechanism_names[l->only_mode],
               metric_title(pool, a->record, l->metric));
    report_add_table(report, table);
    if (l->is_steady)
        report_add(report, BLOCK_LEGEND,
                   "Modes are ranked by the steady time, which leaves out starting and ending.");
    if (l->idle_ends_early)
        report_add(report, BLOCK_LEGEND,
                   "Where it ran alone only in the first rounds, idle and busy are both of those.");
    if (l->ranked)
        report_add(report, BLOCK_CAPTION,
                   "Against the best: %s. A winner leads every other mode by over 1%%; in a tie, "
                   "those that lead are within %g%% of each other.",
                   method_text(pool, l->ranked), 100 * a->record->question.margin);
    if (l->slowed)
        report_add(report, BLOCK_CAPTION, "Busy / idle, as run: %s.", method_text(pool, l->slowed));
}

void sweep_add_tables(struct report *report, const struct sweep_answer *s, bool full)
{
    const struct analysis *analysis = s->analysis;
    const struct record *record = analysis->record;

    for (size_t metric = 0; metric < record->metrics.count; metric++) {
        struct layout l = lay_out(report->pool, s, metric, full);
        if (l.count == 0)
            continue;
        add_table(report, &l);
        /* One number does not describe a service. */
        if (metric == record_known(record, KNOWN_P99) && !analysis->metric)
            cases_add_table(report, analysis);
    }
}
