/* What `size` found, and the winning setting in each tool's words. */
#include "internal.h"

static const char *const verdict_words[] = {"meets", "out of reach", "inconclusive"};

struct recipe {
    struct pairs settings; /* by tool */
    struct strings conditions;
};

static void write_recipe(struct pool *pool, const struct analysis *a, size_t index,
                         struct recipe *r)
{
    const struct record_case *c = &a->record->cases[index];
    const struct row *row = &a->record->trials[c->trials[0]].rows[record_find_tenant(c, "subject")];
    const char *mode = pairs_get(&c->parameters, "mode"),
               *budget = pairs_get(&c->parameters, "cpus");
    double cpus = number_or_nan(budget),
           rest = number_or_nan(record_fact(a->record, "cpus")) - cpus,
           period = row->values[METRIC_PERIOD_US];

#define SET(tool, ...) pairs_set(pool, &r->settings, tool, text_format(pool, __VA_ARGS__))
#define PROVIDED(...) strings_add(pool, &r->conditions, text_format(pool, __VA_ARGS__))
    if (text_equal(mode, "cpuset")) {
        SET("docker", "--cpuset-cpus %s", row->cpuset);
        SET("kubernetes", "resources: {requests: {cpu: %s}, limits: {cpu: %s}}", budget, budget);
        SET("systemd", "AllowedCPUs=%s", row->cpuset);
        PROVIDED("The neighbors must be pinned to the other CPUs: a cpuset keeps no one out.");
        PROVIDED("Kubernetes pins only under the static CPU manager policy, in a Guaranteed pod "
                 "(memory requests equal to limits too).");
    } else if (text_equal(mode, "share")) {
        SET("docker", "--cpu-shares %.0f", fmax(2, cpus * 1024));
        SET("kubernetes", "resources: {requests: {cpu: %.0fm}}", ceil(cpus * 1000 - 1e-6));
        SET("systemd", "CPUWeight=%.0f", fmin(fmax(1, cpus * 100), 10000));
        PROVIDED("A weight is relative: the neighbors together must have at most %.0f shares (a "
                 "weight of %.0f), and the subject no CPU limit.",
                 rest * 1024, rest * 100);
        PROVIDED("On cgroup v2, container runtimes convert shares by rules that bend ratios; check "
                 "cpu.weight.");
    } else {
        bool usual = period == 100000;
        SET("docker", "%s",
            usual ? text_format(pool, "--cpus %s", budget)
                  : text_format(pool, "--cpu-period %.0f --cpu-quota %.0f", period,
                                row->values[METRIC_QUOTA_US]));
        SET("kubernetes", "resources: {limits: {cpu: %.0fm}}", ceil(cpus * 1000 - 1e-6));
        SET("systemd", "CPUQuota=%g%%%s", cpus * 100,
            usual ? ""
                  : text_format(pool, " CPUQuotaPeriodSec=%s",
                                duration_text(pool, (int64_t)period * US)));
        PROVIDED("A limit reserves nothing: the neighbors were held to the other %g CPUs.", rest);
        if (!usual)
            PROVIDED(
                "In Kubernetes the period is the node's: set the kubelet's cpuCFSQuotaPeriod.");
        if (row->values[METRIC_BURST_US] > 0)
            PROVIDED("systemd, Docker and Kubernetes cannot set burst: write %.0f to cpu.max.burst "
                     "(v1: cpu.cfs_burst_us) yourself.",
                     row->values[METRIC_BURST_US]);
    }
}

static double budget_of(const struct analysis *a, const struct sizing *s)
{
    return s->confirmed
               ? number_or_nan(pairs_get(&a->record->cases[s->case_index].parameters, "cpus"))
               : NAN;
}

static struct table *table_of(struct pool *pool, const struct analysis *a,
                              const struct target *target, const struct sizing *found, size_t count,
                              bool for_people)
{
    struct strings varying = varying_parameters(pool, a->record), others = {0};
    struct table *table = table_new(
        pool,
        text_format(pool,
                    for_people ? "mode,cpus,%s (95%%),verdict,CPUs reserved,jerry's CPUs,trials"
                               : "mode,cpus,%1$s,%1$s_low,%1$s_high,verdict,cpus_reserved,neighbor_"
                                 "cpus,trials,grid_trials,note",
                    target->metric));

    for (size_t i = 0; i < varying.count; i++) {
        if (!text_has_word("mode cpus neighbor", varying.items[i], " ")) {
            strings_add(pool, &others, varying.items[i]);
            table_column(table, varying.items[i]);
        }
    }
    FOR_EACH (s, found, count) {
        const struct pairs *parameters = &a->record->cases[s->case_index].parameters;
        table_text(table, pairs_get(parameters, "mode"));
        table_number(table, budget_of(a, s));
        if (for_people)
            table_text(table, interval_text(pool, &s->measured));
        for (size_t i = 0; !for_people && i < 3; i++)
            table_number(table,
                         (double[]){s->measured.value, s->measured.low, s->measured.high}[i]);
        table_text(table, verdict_words[s->verdict]);
        table_number(table, budget_of(a, s) * text_equal(pairs_get(parameters, "mode"), "cpuset"));
        (for_people ? table_rounded
                    : table_number)(table, s->confirmed ? neighbor_cpus(a, s->case_index) : NAN);
        table_number(table, (double)s->trials);
        if (!for_people) {
            table_number(table, (double)s->grid_trials);
            table_text(table, s->note);
        }
        for (size_t i = 0; i < others.count; i++)
            table_text(table, pairs_get(parameters, others.items[i]));
    }
    return table;
}

/* The smallest budget; among equals, the one that leaves the neighbor the most. */
static const struct sizing *pick_winner(const struct analysis *a, const struct sizing *found,
                                        size_t count)
{
    const struct sizing *best = NULL;

    FOR_EACH (s, found, count)
        if (s->confirmed &&
            (!best || budget_of(a, s) < budget_of(a, best) ||
             (budget_of(a, s) == budget_of(a, best) &&
              neighbor_cpus(a, s->case_index) > neighbor_cpus(a, best->case_index))))
            best = s;
    return best;
}

void report_sizing(struct pool *pool, const struct analysis *analysis, const struct target *target,
                   const struct sizing *found, size_t count, struct report *report)
{
    const struct sizing *winner = pick_winner(analysis, found, count);
    struct recipe recipe = {0};
    size_t out_of_reach = 0;

    report_begin(pool, "cgbench size", report);
    report_add(report, BLOCK_HEADING, "The smallest budget with %s", target->text);
    report_add_table(report, table_of(pool, analysis, target, found, count, true));
    report_add(report, BLOCK_CAPTION,
               "A budget meets the target when its whole t interval does, on rounds that the "
               "search did not use.");
    FOR_EACH (s, found, count) {
        out_of_reach += s->verdict == SIZING_OUT_OF_REACH;
        if (s->note)
            report_add(report, BLOCK_ITEM, "%s: %s",
                       pairs_get(&analysis->record->cases[s->case_index].parameters, "mode"),
                       s->note);
    }
    if (winner) {
        const struct record_case *c = &analysis->record->cases[winner->case_index];
        write_recipe(pool, analysis, winner->case_index, &recipe);
        report_add(
            report, BLOCK_HEADING, "Use %s with %s CPU%s%s", pairs_get(&c->parameters, "mode"),
            pairs_get(&c->parameters, "cpus"), plural(budget_of(analysis, winner)),
            winner->verdict == SIZING_MEETS ? "" : " (enough, though perhaps not the least)");
        for (size_t i = 0; i < recipe.settings.count; i++)
            report_add(report, BLOCK_CODE, "%-11s %s",
                       (const char *[]){"Docker:", "Kubernetes:", "systemd:"}[i % 3],
                       recipe.settings.items[i].value);
        for (size_t i = 0; i < recipe.conditions.count; i++)
            report_add(report, BLOCK_ITEM, "%s", recipe.conditions.items[i]);
    } else if (count > 0) {
        report_add(report, BLOCK_TEXT, "%s",
                   out_of_reach == count
                       ? "No budget is enough: the target is out of reach even with the largest."
                       : "Inconclusive: no budget could be confirmed.");
    }
    if (analysis->warnings.count)
        report_add(report, BLOCK_HEADING, "Warnings");
    for (size_t i = 0; i < analysis->warnings.count; i++)
        report_add(report, BLOCK_ITEM, "%s", analysis->warnings.items[i]);

    report->data = table_of(pool, analysis, target, found, count, false);
    report_set_text(report, "target", target->text);
    report_set_table(report, "modes", report->data);
    report_set_text(report, "winner",
                    winner ? analysis->record->cases[winner->case_index].name : NULL);
    report_set_pairs(report, "settings", &recipe.settings);
    report_set_strings(report, "conditions", &recipe.conditions);
    report_set_strings(report, "warnings", &analysis->warnings);
}
