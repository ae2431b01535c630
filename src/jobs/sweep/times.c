/* Real, user and sys time by budget and mode: real.csv, user.csv and sys.csv, and the tables of an
 * article. */
#include "internal.h"

#include <math.h>

enum { MOST_GROUPS_SHOWN = 12 };

/* A study's article gives means, and a sweep's medians. */
static void add_time(struct table *table, const struct analysis *a, const struct sweep_cell *cell,
                     size_t metric, bool rounds)
{
    SCRATCH_POOL(pool);

    if (cell->case_index == NOT_FOUND) {
        table_number(table, NAN);
        return;
    }
    size_t worker = record_worker(&a->record->cases[cell->case_index], cell->subject);
    struct interval mean = interval_mean(
        metric_series(&pool, a->record, cell->case_index, worker, metric), CONFIDENCE_95);
    bool is_of_a_study = a->record->writeup.figure_count > 0;
    double value =
        is_of_a_study ? mean.value : analysis_median(a, cell->case_index, worker, metric);

    if ((rounds || is_of_a_study) && isfinite(value))
        table_text(table,
                   number_measured(table->pool, value, amount_or_zero(interval_error(&mean))))
            ->number = value;
    else
        table_number(table, value);
}

/* A budget of all CPUs leaves no room for a neighbor, so its row is among those that ran alone. */
static bool is_its_own(const struct sweep_group *group, const struct sweep_row *row)
{
    return group->alone || !row->whole_arena;
}

static unsigned modes_of(const struct record *record)
{
    unsigned modes = 0;

    FOR_EACH (c, record->cases, record->case_count)
        modes |= c->is_deployed || c->skipped ? 0 : 1U << c->mechanism;
    return modes;
}

struct table *sweep_pivot(struct pool *pool, const struct sweep_answer *s, size_t metric)
{
    const struct record *record = s->record;
    struct table *table = table_new(pool, NULL);
    unsigned modes = modes_of(record);

    FOR_EACH (axis, record->question.axes, record->question.axis_count)
        if (axis->varies != VARIES_MECHANISM && axis->varies != VARIES_BUDGET &&
            axis->varies != VARIES_ALLOWANCE)
            table_column(table, axis->name);
    size_t leading = table->columns.count;
    table_column(table, question_axis(&record->question, VARIES_BUDGET));
    for (int m = 0; m < MECHANISMS; m++)
        if (modes >> m & 1)
            table_column(table, mechanism_names[m]);
    FOR_EACH (group, s->groups, s->group_count) {
        FOR_EACH (row, group->rows, group->row_count) {
            if (!is_its_own(group, row))
                continue;
            for (size_t i = 0; i < leading; i++) {
                const char *name = table->columns.items[i],
                           *value = pairs_get(&group->parameters, name);

                table_parameter(table, value_label(record, name, value) ?: value);
            }
            table_parameter(table, record->writeup.figure_count
                                       ? text_format(pool, "%.4g", number_or_nan(row->cpus))
                                       : row->cpus);
            for (int m = 0; m < MECHANISMS; m++)
                if (modes >> m & 1)
                    add_time(table, s->analysis, &row->cells[m], metric, false);
        }
    }
    return table;
}

static struct table *times_of(struct pool *pool, const struct sweep_answer *s,
                              const struct sweep_group *group, size_t metric)
{
    struct table *table = table_new(pool, "CPUs");
    unsigned modes = modes_of(s->record);

    for (int m = 0; m < MECHANISMS; m++)
        if (modes >> m & 1)
            table_column(table, mode_words[m].label);
    FOR_EACH (row, group->rows, group->row_count) {
        if (!is_its_own(group, row))
            continue;
        table_parameter(table, row->cpus);
        for (int m = 0; m < MECHANISMS; m++)
            if (modes >> m & 1)
                add_time(table, s->analysis, &row->cells[m], metric, true);
    }
    return table;
}

void sweep_add_times(struct report *report, const struct sweep_answer *s)
{
    static const struct {
        const char *title;
        enum metric metric;
    } times[] = {{"Real", METRIC_REAL_S}, {"User", METRIC_USER_S}, {"Sys", METRIC_SYS_S}};

    if (s->group_count > MOST_GROUPS_SHOWN) {
        report_add(report, BLOCK_TEXT,
                   "The times of all cases are in real.csv, user.csv and sys.csv.");
        return;
    }
    for (size_t i = 0; i < COUNT(times); i++) {
        FOR_EACH (group, s->groups, s->group_count) {
            struct table *table = times_of(report->pool, s, group, times[i].metric);

            if (table->count == 0)
                continue;
            report_add(report, BLOCK_HEADING, "%s time, median seconds: %s", times[i].title,
                       group_title(report->pool, s->record, group));
            report_add_table(report, table);
        }
    }
}
