/* A sweep for people: budgets down, modes across. */
#include "internal.h"

struct layout {
    const struct analysis *a;
    const struct sweep_group **groups; /* those shown that have one metric */
    size_t count, metric;
    struct strings varying; /* parameters that differ among them */
    int modes[MECHANISMS], mode_count;
    bool neighbored, is_ranked;
};

static struct layout lay_out(struct pool *pool, const struct analysis *a, size_t metric)
{
    struct layout l = {.a = a, .metric = metric};
    bool used[MECHANISMS] = {false};

    FOR_EACH (group, a->groups, a->group_count) {
        if (!group->is_shown || group->metric != metric)
            continue;
        *PUSH(pool, l.groups, l.count) = group;
        for (size_t r = 0; r < group->row_count; r++) {
            l.is_ranked = l.is_ranked || group->rows[r].best >= 0;
            l.neighbored = l.neighbored || (!group->alone && !group->rows[r].whole_arena);
            for (int m = 0; m < MECHANISMS; m++)
                used[m] = used[m] || group->rows[r].cells[m].case_index != NOT_FOUND;
        }
    }
    for (int m = 0; m < MECHANISMS; m++)
        if (used[m])
            l.modes[l.mode_count++] = m;
    for (size_t p = 0; p < a->record->parameters.count; p++)
        for (size_t g = 1; g < l.count; g++)
            if (!text_equal(pairs_get(&l.groups[g]->parameters, a->record->parameters.items[p]),
                            pairs_get(&l.groups[0]->parameters, a->record->parameters.items[p])))
                strings_add_once(pool, &l.varying, a->record->parameters.items[p]);
    return l;
}

typedef void row_filler(struct table *table, const struct layout *l, const struct sweep_row *row);

static struct table *begin_table(struct pool *pool, const struct layout *l, bool with_modes)
{
    struct table *table = table_new(pool, NULL);

    for (size_t i = 0; i < l->varying.count; i++)
        table_column(table, l->varying.items[i]);
    table_column(table, question_axis(&l->a->record->question, VARIES_BUDGET));
    for (int i = 0; with_modes && i < l->mode_count; i++)
        table_column(table, mechanism_names[l->modes[i]]);
    return table;
}

static void fill(struct report *report, struct table *table, const struct layout *l,
                 row_filler *fill_row, bool ranked_only)
{
    for (size_t g = 0; g < l->count; g++) {
        FOR_EACH (row, l->groups[g]->rows, l->groups[g]->row_count) {
            if (ranked_only && row->best < 0)
                continue;
            for (size_t i = 0; i < l->varying.count; i++)
                table_short(table, pairs_get(&l->groups[g]->parameters, l->varying.items[i]));
            table_text(table, row->cpus)->number = number_or_nan(row->cpus);
            fill_row(table, l, row);
        }
    }
    report_add_table(report, table);
}

static double value_of(const struct layout *l, const struct sweep_cell *cell, bool alone)
{
    const struct record_case *cases = l->a->record->cases;
    size_t index = cell->case_index;

    if (index != NOT_FOUND && alone && !cases[index].is_alone)
        index = cases[index].base;
    return index == NOT_FOUND
               ? NAN
               : analysis_median(l->a, index, cases[index].roles[ROLE_MEASURED], l->metric);
}

static const char *fault_of(const struct layout *l, const struct sweep_cell *cell)
{
    return cell->case_index == NOT_FOUND ? NULL : fault_text(&l->a->cases[cell->case_index]);
}

static void fill_one_mode(struct table *table, const struct layout *l, const struct sweep_row *row)
{
    const struct sweep_cell *cell = &row->cells[l->modes[0]];
    const struct tenant_summary *s = &l->a->cases[cell->case_index].tenants[cell->subject];

    if (fault_of(l, cell))
        table_text(table, fault_of(l, cell));
    else
        table_rounded(table, value_of(l, cell, false));
    if (l->neighbored) {
        table_rounded(table, value_of(l, cell, true));
        table_text(table, effect_text(table->pool, &s->slowdown));
        table_text(table, row->whole_arena ? "no room for jerry" : cause_names[s->blame.cause]);
    }
    table_rounded(
        table, analysis_median(l->a, cell->case_index,
                               record_worker(&l->a->record->cases[cell->case_index], cell->subject),
                               METRIC_CPUS_USED));
    if (l->neighbored)
        table_rounded(table, analysis_neighbor_cpus(l->a, cell->case_index));
}

static void fill_modes(struct table *table, const struct layout *l, const struct sweep_row *row)
{
    struct pool *pool = table->pool;
    struct strings kept = {0};

    for (int i = 0; i < l->mode_count; i++) {
        const struct sweep_cell *cell = &row->cells[l->modes[i]];
        const char *text = number_rounded(pool, value_of(l, cell, false));
        if (cell->case_index != NOT_FOUND &&
            l->a->record->cases[cell->case_index].base != NOT_FOUND)
            text =
                text_format(pool, "%s (%s)", text, number_rounded(pool, value_of(l, cell, true)));
        text = fault_of(l, cell) ?: text;
        table_text(table, cell->case_index == NOT_FOUND ? NULL : text)->strong =
            row->standing == STANDING_WINNER && row->best == l->modes[i];
        strings_add(
            pool, &kept,
            isnan(analysis_neighbor_cpus(l->a, cell->case_index))
                ? "-"
                : text_format(pool, "%.2f", analysis_neighbor_cpus(l->a, cell->case_index)));
    }
    if (l->is_ranked)
        table_standing(table, row);
    if (l->neighbored)
        table_text(table,
                   row->whole_arena ? "no room for jerry" : strings_join(pool, &kept, " / "));
}

void table_standing(struct table *table, const struct sweep_row *row)
{
    const char *answer = row->standing == STANDING_TIE ? "tie" : row->best < 0 ? NULL : "unclear";

    table_text(table, row->standing == STANDING_WINNER ? mechanism_names[row->best] : answer)
        ->strong = row->standing != STANDING_UNDECIDED;
}

static void fill_ranking(struct table *table, const struct layout *l, const struct sweep_row *row)
{
    bool by_difference = false;

    for (int m = 0; m < MECHANISMS; m++)
        by_difference = by_difference || !row->cells[m].versus_best.worse.logs;
    for (int i = 0; i < l->mode_count; i++)
        table_text(table, l->modes[i] == row->best
                              ? (by_difference ? "0" : "1")
                              : effect_text(table->pool, &row->cells[l->modes[i]].versus_best));
    table_standing(table, row);
}

static void add_values(struct report *report, const struct layout *l, const char *metric)
{
    static const char *const beside[] = {"beside jerry", "alone",     "slowdown",
                                         "cause",        "CPUs used", "jerry's CPUs"},
                             *const alone[] = {"alone", "CPUs used"};
    struct table *table = begin_table(report->pool, l, l->mode_count > 1);
    const char *what =
        l->count == 1 ? group_title(report->pool, l->a->record, l->groups[0]) : "The subject";

    if (l->mode_count == 1) {
        report_add(report, BLOCK_HEADING, "%s, under %s: median %s", what,
                   mechanism_names[l->modes[0]], metric);
        for (size_t i = 0; i < (l->neighbored ? COUNT(beside) : COUNT(alone)); i++)
            table_column(table, l->neighbored ? beside[i] : alone[i]);
        fill(report, table, l, fill_one_mode, false);
        if (l->neighbored)
            report_add(report, BLOCK_CAPTION,
                       "Slowdown is against the same case alone, with a 95%% paired t interval.");
        return;
    }
    report_add(report, BLOCK_HEADING, "%s: median %s%s", what, metric,
               l->neighbored ? ", beside jerry (and alone)" : "");
    if (l->is_ranked)
        table_column(table, "winner");
    if (l->neighbored)
        table_column(table, "CPUs that jerry got");
    fill(report, table, l, fill_modes, false);
}

static void add_deployments(struct report *report, const struct analysis *a)
{
    struct table *table = table_new(
        report->pool, "case,against,median,against_median,ratio,ratio_low,ratio_high,verdict");

    FOR_EACH (d, a->deployments, a->deployment_count) {
        const struct record_case *cases[] = {&a->record->cases[d->case_index],
                                             &a->record->cases[d->rival]};
        struct interval ratio =
            d->versus_rival.worse.logs ? d->versus_rival.worse : INTERVAL_UNKNOWN;

        FOR_EACH (c, cases, COUNT(cases))
            table_text(table, (*c)->name);
        FOR_EACH (c, cases, COUNT(cases))
            table_number(
                table,
                analysis_median(a, (size_t)(*c - a->record->cases), (*c)->roles[ROLE_MEASURED],
                                a->cases[d->rival].tenants[cases[1]->roles[ROLE_MEASURED]].metric));
        table_interval(table, &ratio);
        table_text(table, d->versus_rival.is_clear ? "change"
                          : d->is_as_good          ? "keep"
                                                   : "undecided");
    }
    if (a->deployment_count)
        report_set_table(report, "deployed", table);
}

static void add_ranking(struct report *report, const struct layout *l, const char *metric)
{
    struct table *table = begin_table(report->pool, l, true);

    if (!l->is_ranked)
        return;
    report_add(report, BLOCK_HEADING, "Each mode's %s against the best at the same budget", metric);
    table_column(table, "winner");
    fill(report, table, l, fill_ranking, true);
    report_add(report, BLOCK_CAPTION,
               "Above 1 is worse: geometric means of the rounds' ratios, at the pace of long "
               "trials, with t intervals at %s. A winner leads every other mode by over 1%%; in a "
               "tie, those that lead are within %g%% of each other.",
               confidence_text(l->a->record), 100 * l->a->record->question.margin);
}

void sweep_add_tables(struct report *report, const struct analysis *analysis)
{
    const struct record *record = analysis->record;

    for (size_t metric = 0; metric < record->metrics.count; metric++) {
        struct layout l = lay_out(report->pool, analysis, metric);
        if (l.count == 0)
            continue;
        /* One number does not describe a service. */
        if ((metric == record_known(record, KNOWN_P99) && !analysis->metric) ||
            analysis->deployment_count)
            cases_add_table(report, analysis);
        else
            add_values(report, &l, metric_title(report->pool, record, metric));
        add_ranking(report, &l, metric_title(report->pool, record, metric));
    }
}

void sweep_set_rankings(struct report *report, const struct analysis *analysis)
{
    const struct record *record = analysis->record;
    json_t *all = json_array();

    FOR_EACH (group, analysis->groups, analysis->group_count) {
        FOR_EACH (row, group->rows, group->is_shown ? group->row_count : 0) {
            if (row->best < 0)
                continue;
            json_t *object = json_from_pairs(&group->parameters), *best = json_array();
            const char *neighbor = question_axis(&record->question, VARIES_NEIGHBOR);
            for (int m = 0; m < MECHANISMS; m++)
                if (row->cells[m].leads)
                    json_array_append_new(best, json_string(mechanism_names[m]));
            if (row->whole_arena && neighbor)
                json_object_set_new(object, neighbor,
                                    json_from_text(question_alone(&record->question)));
            json_object_set_new(object, question_axis(&record->question, VARIES_BUDGET),
                                json_from_number(number_or_nan(row->cpus)));
            json_object_set_new(object, "verdict", json_string(standing_names[row->standing]));
            json_object_set_new(object, "best", best);
            json_array_append_new(all, object);
        }
    }
    add_deployments(report, analysis);
    if (question_ranks(&record->question))
        json_object_set(report->json, "rankings", all);
    json_decref(all);
}
