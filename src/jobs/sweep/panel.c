/* Neighbors down, modes across: as a table, and as a heat map. */
#include "internal.h"

enum { MOST_PANELS = 12 };

static bool has_mode(const struct sweep_group *panel, int mode)
{
    FOR_EACH (row, panel->rows, panel->row_count)
        if (row->cells[mode].case_index != NOT_FOUND)
            return true;
    return false;
}

static struct chart *heat_map(struct pool *pool, const struct analysis *a,
                              const struct sweep_group *panel)
{
    struct chart *chart = chart_new(pool, CHART_HEAT, group_title(pool, a->record, panel),
                                    "against alone, and its interval", NULL);
    const struct estimate *worst = NULL;

    chart->subject = chart->title;
    chart->title = "No neighbor was shown to hurt";
    chart->note = "Shaded: shown to be worse. The darker, the worse.";
    FOR_EACH (row, panel->rows, panel->row_count)
        strings_add(pool, &chart->labels, row->neighbor);
    for (int m = 0; m < MECHANISMS; m++) {
        struct chart_series *series =
            has_mode(panel, m) ? chart_add_series(pool, chart, mechanism_names[m], m, false) : NULL;

        for (size_t r = 0; series && r < panel->row_count; r++) {
            const struct estimate *e = cell_slowdown(a, &panel->rows[r].cells[m]);

            if (!e || !e->interval.logs)
                continue;
            struct point *p = chart_add_point(pool, series, (double)r, e->interval.value);
            p->low = e->interval.low;
            p->high = e->interval.high;
            p->marked = e->effect == EFFECT_WORSE;
            if (p->marked && estimate_is_larger(e, worst)) {
                worst = e;
                chart->title =
                    text_format(pool, "%s hurt most, under %s",
                                text_clip(pool, panel->rows[r].neighbor, 30), series->name);
            }
        }
    }
    return chart;
}

static struct table *matrix(struct pool *pool, const struct analysis *a,
                            const struct sweep_group *panel)
{
    struct table *table = table_new(pool, "neighbor");

    for (int m = 0; m < MECHANISMS; m++)
        if (has_mode(panel, m))
            table_column(table, mechanism_names[m]);

    bool is_ranked = table->columns.count > 2;

    if (is_ranked)
        table_column(table, "winner");
    FOR_EACH (row, panel->rows, panel->row_count) {
        table_short(table, row->neighbor);
        FOR_EACH (cell, row->cells, MECHANISMS) {
            const struct estimate *e = cell_slowdown(a, cell);

            if (has_mode(panel, (int)(cell - row->cells)))
                table_text(table,
                           e ? fault_text(&a->cases[cell->case_index]) ?: estimate_text(pool, e)
                             : NULL)
                    ->strong = e && e->effect == EFFECT_WORSE;
        }
        if (is_ranked)
            table_text(table, row->standing == STANDING_WINNER ? mechanism_names[row->best]
                                                               : standing_names[row->standing])
                ->strong = row->standing != STANDING_UNDECIDED;
    }
    return table;
}

void sweep_add_panels(struct report *report, const struct sweep_answer *s)
{
    const struct analysis *a = s->analysis;

    FOR_EACH (panel, s->panels, s->panel_count) {
        report_add(report, BLOCK_HEADING, "%s: against alone, by neighbor and mode",
                   group_title(report->pool, a->record, panel));
        report_add_table(report, matrix(report->pool, a, panel));
        if (panel - s->panels < MOST_PANELS)
            report_add_chart(report, heat_map(report->pool, a, panel));
    }
    if (s->panel_count)
        report_add(report, BLOCK_CAPTION,
                   "Against the same mode alone, with intervals that all hold together at 95%%. "
                   "Alone, a weight borrows the idle CPUs, so the winner is judged beside the "
                   "neighbor, not by slowdown.");
}
