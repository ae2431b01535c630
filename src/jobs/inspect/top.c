#include "internal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, DIGITS_ACROSS = 64, CPU_CELL_WIDTH = 33, OTHER_COLUMNS_WIDTH = 40 };

static const char *bar_text(struct pool *pool, int id, const struct counters *c)
{
    double busy = fmax(c->values[COUNTER_USER_S] + c->values[COUNTER_SYS_S], 0);
    int user = (int)lround(amount_or_zero(c->values[COUNTER_USER_S]) * BAR_WIDTH),
        all = (int)lround(busy * BAR_WIDTH);

    return text_format(pool, "%3d [%.*s%.*s%*s] %3.0f%%  ", id, user, "####################",
                       all - user, "++++++++++++++++++++", BAR_WIDTH - all, "", 100 * busy);
}

static const char *digit_text(struct pool *pool, int id, const struct counters *c, bool starts_line)
{
    int tenths = (int)fmin(fmax(c->values[COUNTER_USER_S] + c->values[COUNTER_SYS_S], 0) * 10, 9);
    return starts_line ? text_format(pool, "%4d %d", id, tenths) : text_format(pool, "%d", tenths);
}

/* Returns the lines used. On a large machine the bars shrink to a digit each, so that the groups
 * still fit. */
static size_t add_cpu_bars(struct report *report, const struct top_snapshot *snapshot,
                           struct winsize screen)
{
    size_t count = (size_t)cpulist_count(&snapshot->online), before = report->count;
    size_t across = screen.ws_col > CPU_CELL_WIDTH ? screen.ws_col / CPU_CELL_WIDTH : 2;
    bool digits = screen.ws_row && count / across > screen.ws_row / 3U;
    struct strings line = {0};
    int id = -1;

    FOR_EACH (c, snapshot->shares, count) {
        id = cpulist_next(&snapshot->online, id);
        strings_add(report->pool, &line,
                    digits ? digit_text(report->pool, id, c, line.count == 0)
                           : bar_text(report->pool, id, c));
        if (line.count == (digits ? DIGITS_ACROSS : across) || c + 1 == snapshot->shares + count) {
            report_add(report, BLOCK_CODE, "%s", strings_join(report->pool, &line, ""));
            line = (struct strings){0};
        }
    }
    return report->count - before;
}

static void add_fixed(struct table *table, double value, int decimals)
{
    table_text(table, isnan(value) ? NULL : text_format(table->pool, "%.*f", decimals, value))
        ->number = value;
}

struct top_row {
    const struct top_group *group;
    const char *name;
};

static int by_use(const void *a, const void *b)
{
    const struct top_row *x = a, *y = b;

    return (x->group > y->group) - (x->group < y->group); /* a snapshot has that order */
}

static int by_throttling(const void *a, const void *b)
{
    double x = amount_or_zero(((const struct top_row *)a)->group->throttled_share),
           y = amount_or_zero(((const struct top_row *)b)->group->throttled_share);

    return (x < y) - (x > y) ?: by_use(a, b);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct top_row *)a)->name, ((const struct top_row *)b)->name)
               ?: by_use(a, b);
}

static const struct row_order {
    const char *name;
    int (*compare)(const void *a, const void *b);
} orders[] = {{"use", by_use}, {"throttled", by_throttling}, {"name", by_name}};

static struct top_row *list_rows(struct pool *pool, const struct flags *flags,
                                 const struct top_snapshot *snapshot, size_t *count)
{
    const struct row_order *order = LOOKUP(flags->sort ?: "use", orders);
    struct group_names names = group_names_read(pool);
    struct top_row *rows = NEW(pool, struct top_row, snapshot->count + 1);
    struct name_index parents = {0};

    FOR_EACH (g, snapshot->groups, snapshot->count)
        if (flags->hides_parents && !text_equal(g->path, "/"))
            name_index_add(pool, &parents,
                           *path_parent(pool, g->path) ? path_parent(pool, g->path) : "/", 0);
    FOR_EACH (g, snapshot->groups, snapshot->count)
        if (name_index_find(&parents, g->path) == NOT_FOUND)
            rows[(*count)++] = (struct top_row){g, group_name(pool, &names, g->path)};
    qsort(rows, *count, sizeof(*rows), order->compare);
    return rows;
}

static void fill_report(struct report *report, const struct flags *flags,
                        const struct top_snapshot *snapshot, double time_s, struct winsize screen)
{
    struct table *data = table_new(
        report->pool, "time_s,cgroup,cpus_used,percent,limit_cpus,throttled_share,limited,name");
    struct table *table = table_new(report->pool, "CPUs,% of all,limit,throttled %,cgroup");
    double cpus = cpulist_count(&snapshot->online);

    report_add(report, BLOCK_HEADING, "%.0f CPUs (# user, + sys), %zu cgroup%s", cpus,
               snapshot->count, plural((double)snapshot->count));
    size_t used = add_cpu_bars(report, snapshot, screen) + 4;
    size_t count = 0;
    const struct top_row *rows = list_rows(report->pool, flags, snapshot, &count);
    FOR_EACH (row, rows, count) {
        const struct top_group *g = row->group;
        double limit = isinf(g->limit) ? NAN : g->limit;
        const char *limited = isinf(g->limit) ? "no" : "yes";
        table_number(data, number_round(time_s, 3));
        table_text(data, g->path);
        table_number(data, number_round(g->cpus_used, 3));
        table_number(data, number_round(100 * g->cpus_used / cpus, 1));
        table_number(data, limit);
        table_number(data, number_round(g->throttled_share, 3));
        table_text(data, isnan(g->limit) ? "unknown" : limited);
        table_text(data, row->name);
        if (screen.ws_row && used++ >= screen.ws_row)
            continue;
        add_fixed(table, g->cpus_used, 2);
        add_fixed(table, 100 * g->cpus_used / cpus, 0);
        if (isnan(g->limit))
            table_text(table, "unknown");
        else
            add_fixed(table, limit, 2);
        add_fixed(table, 100 * g->throttled_share, 0);
        table_text(table,
                   screen.ws_col > OTHER_COLUMNS_WIDTH + 10
                       ? text_clip(report->pool, row->name, screen.ws_col - OTHER_COLUMNS_WIDTH)
                       : row->name);
    }
    report_add_table(report, table);
    report_set_table(report, "cgroups", data);
    report->data = data;
}

static bool show(struct call *call, struct pool *pool, const struct top_snapshot *snapshot,
                 double time_s, bool first)
{
    bool is_table = call->format == &terminal_format;
    struct winsize screen = {0};
    struct report report;

    if (is_table && !call->flags.count && ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) == 0)
        fputs("\033[H\033[J", stdout);
    else if (is_table && !first)
        fputs("\n", stdout);
    report_begin(pool, "cgbench top", &report);
    fill_report(&report, &call->flags, snapshot, time_s, screen);
    if (first || call->format != &csv_format)
        return call_print(call, &report);
    csv_write_table(stdout, report.data, false);
    report_free(&report);
    return fflush(stdout) == 0 || error_system(&call->err, "cannot write to stdout");
}

static bool find_start(struct call *call, struct cgroup_layout *layout, const char **below)
{
    const struct cgroup_place *usage = &layout->places[CONTROLLER_CPUACCT];
    const char *path = call->flags.operands.count ? call->flags.operands.items[0] : NULL;

    if (!cgroup_locate(call->pool, "", "self", layout, &call->err))
        return false;
    layout->places[CONTROLLER_CPUACCT].dir = NULL;
    if (path && usage->version && !cgroup_enter_parent(call->pool, path, layout, &call->err)) {
        if (!cgroup_find_target(call->pool, path, layout, &call->err))
            return false;
    } else if (path && usage->version && !usage->dir) {
        error_input(&call->err, "%s is no cgroup that counts CPU time", path);
        return error_hint(&call->err, "`cgbench top` lists those that do");
    }
    *below = usage->dir ? usage->dir + strlen(usage->mount) : "";
    return true;
}

int top_main(struct call *call)
{
    int64_t count = call->flags.count
                        ?: isatty(STDOUT_FILENO) ? INT64_MAX
                                                 : 1,
            interval = call->flags.interval_ns, start = clock_now_ns();
    struct cgroup_layout layout;
    struct top_snapshot snapshots[2];
    struct pool pools[2] = {0};
    const char *below = "";

    if (call->flags.sort && !LOOKUP(call->flags.sort, orders)) {
        error_unknown(&call->err, "--sort", call->flags.sort, orders, COUNT(orders),
                      sizeof(*orders));
        return call_fail(call);
    }
    setvbuf(stdout, NULL, _IOFBF, 1 << 16); /* a frame in one write does not flicker */
    bool ok = find_start(call, &layout, &below) &&
              top_take(&pools[0], &layout, below, NULL, &snapshots[0], &call->err);
    for (int64_t i = 1; ok && i <= count; i++) {
        clock_sleep_until(clock_now_ns() + interval);
        pool_free(&pools[i % 2]);
        ok = top_take(&pools[i % 2], &layout, below, &snapshots[(i - 1) % 2], &snapshots[i % 2],
                      &call->err) &&
             show(call, &pools[i % 2], &snapshots[i % 2], (double)(clock_now_ns() - start) / SECOND,
                  i == 1);
    }
    pool_free(&pools[0]);
    pool_free(&pools[1]);
    return ok ? EXIT_DONE : call_fail(call);
}
