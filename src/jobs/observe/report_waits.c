/* Who made whom wait. */
#include "internal.h"

#include <sys/param.h>

#define LEAST_TOLD_S 0.0005
#define LEAST_SHOWN 0.05 /* of the longest wait */
enum { MOST_ROWS = 12, MOST_CULPRITS = 7 };

static struct table *blame_table(struct pool *pool, enum audience audience,
                                 const struct wait_share *blames, size_t count)
{
    static const struct column columns[] = {
        {"victim", "group"}, {"culprit", "waited for"}, {"wait_s", "seconds"}};
    struct table *table = table_of_columns(pool, columns, COUNT(columns), audience);

    FOR_EACH (blame, blames, count) {
        if (blame->wait_s < LEAST_TOLD_S)
            break;
        table_text(table, blame->victim);
        table_text(table, blame->name);
        table_figure(table, number_round(blame->wait_s, 3));
    }
    return table;
}

static void draw(struct report *report, const struct wait_share *blames, size_t count)
{
    struct pool *pool = report->pool;
    struct chart *chart = chart_new(
        pool, CHART_STACKED_BARS,
        text_format(pool, "The longest wait was that of %s, for %s", blames->victim, blames->name),
        "waiting, summed over threads (s)", NULL);
    struct strings culprits = {0};
    double waits[MOST_CULPRITS + 1][MOST_ROWS] = {0};

    FOR_EACH (blame, blames, count) {
        if (blame->wait_s >= LEAST_TOLD_S && chart->labels.count < MOST_ROWS)
            strings_add_once(pool, &chart->labels, blame->victim);
        size_t row = strings_find(&chart->labels, blame->victim);
        if (row == NOT_FOUND || blame->wait_s < LEAST_TOLD_S)
            continue;
        if (culprits.count < MOST_CULPRITS)
            strings_add_once(pool, &culprits, blame->name);
        waits[MIN(strings_find(&culprits, blame->name), MOST_CULPRITS)][row] += blame->wait_s;
    }
    if (culprits.count == MOST_CULPRITS)
        strings_add(pool, &culprits, "the rest");
    for (size_t i = 0; i < culprits.count; i++) {
        struct chart_series *series = chart_add_series(pool, chart, culprits.items[i],
                                                       i < MOST_CULPRITS ? (int)i : GREY, false);

        for (size_t row = 0; row < chart->labels.count; row++)
            chart_add_point(pool, series, (double)row, waits[i][row]);
    }
    chart->subject = "Who delays whom";
    chart->note = "A bar is a group that waited, and a colour is what it waited for.";
    report_add_chart(report, chart);
}

void blames_add(struct report *report, const struct wait_share *blames, size_t count, bool full)
{
    report_set_table(report, "blame", blame_table(report->pool, FOR_PROGRAMS, blames, count));
    if (count == 0 || blames->wait_s < LEAST_TOLD_S)
        return;
    size_t first = report->count, rows = 1;

    while (rows < MIN(count, MOST_ROWS) && blames[rows].wait_s >= LEAST_SHOWN * blames->wait_s)
        rows++;
    report_add(report, BLOCK_HEADING, "Who made whom wait");
    if (full)
        draw(report, blames, count);
    report_add_table(report, blame_table(report->pool, FOR_PEOPLE, blames, rows));
    FOR_EACH (block, report->blocks + first, report->count - first)
        block->showing = SHOW_ALWAYS;
}
