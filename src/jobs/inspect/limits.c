#include "internal.h"

#include <math.h>
#include <stdio.h>

static const char *explain(struct pool *pool, const struct process_limits *limits)
{
    if (text_equal(limits->limited_by, "quota") && !limits->quota_group)
        return "the quotas of the groups below it";
    if (text_equal(limits->limited_by, "host") && limits->below_count)
        return "the machine as a whole, and by quotas in the groups below it";
    if (text_equal(limits->limited_by, "quota"))
        return text_format(pool, "the quota of %s", limits->quota_group);
    if (text_equal(limits->limited_by, "cpuset"))
        return "its cpuset";
    return text_equal(limits->limited_by, "affinity") ? "its affinity mask"
                                                      : "nothing but the machine";
}

static const char *headline(struct pool *pool, const struct process_limits *l)
{
    if (isnan(l->effective_cpus))
        return text_format(
            pool, "at most %g CPU%s; the limit is unknown, because the quota of %s cannot be read",
            l->most_cpus, plural(l->most_cpus), l->quota_group);
    return text_format(pool, "%g CPU%s, limited by %s", l->effective_cpus,
                       plural(l->effective_cpus), explain(pool, l));
}

static void fill_report(struct report *report, const struct process_limits *l)
{
    const struct {
        const char *key, *text;
        double number;
    } fields[] = {{"effective_cpus", NULL, l->effective_cpus},
                  {"threads", NULL, l->threads},
                  {"quota_cpus", NULL, l->quota_cpus},
                  {"limited_by", l->limited_by, NAN},
                  {"quota_group", l->quota_group, NAN},
                  {"cpuset", *l->cpuset ? l->cpuset : NULL, NAN},
                  {"weight", NULL, l->weight},
                  {"shares", NULL, l->shares},
                  {"cgroup_version", NULL, l->cgroup_version ? (double)l->cgroup_version : NAN}};
    struct table *data = table_new(report->pool, NULL),
                 *table = table_new(report->pool, "what,value"),
                 *below = table_new(report->pool, "group,quota_cpus");

    for (size_t i = 0; i < COUNT(fields); i++) {
        const char *text =
            isnan(fields[i].number) ? fields[i].text : number_text(report->pool, fields[i].number);
        table_column(data, fields[i].key);
        table_text(data, text);
        table_text(table, fields[i].key);
        table_text(table, text);
        if (fields[i].text)
            report_set_text(report, fields[i].key, text);
        else
            report_set_number(report, fields[i].key, fields[i].number);
    }
    report_add(report, BLOCK_HEADING, "%s", headline(report->pool, l));
    FOR_EACH (quota, l->below, l->below_count) {
        table_text(table, "quota below");
        table_text(table, text_format(report->pool, "%s CPUs in %s",
                                      number_rounded(report->pool, quota->cpus), quota->group));
        table_text(below, quota->group);
        table_number(below, quota->cpus);
    }
    report_set_table(report, "quotas_below", below);
    report_add_table(report, table);
    report->data = data;
}

int limits_main(struct call *call)
{
    const char *target = call->flags.operands.count ? call->flags.operands.items[0] : "self";
    struct process_limits limits;
    struct report report;

    if (!limits_inspect(call->pool, call->flags.sysroot, target, &limits, &call->err))
        return call_fail(call);
    if (call->flags.threads) {
        if (isnan(limits.effective_cpus) || limits.below_count)
            output_warning(headline(call->pool, &limits));
        printf("%d\n", limits.threads);
        return EXIT_DONE;
    }
    report_begin(call->pool, "cgbench limits", &report);
    fill_report(&report, &limits);
    return call_print(call, &report) ? EXIT_DONE : call_fail(call);
}
