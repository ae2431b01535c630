/* Many observed groups, worst first. */
#include "internal.h"

enum { MOST_LISTED = 20 };

static const char *name_of(const struct node_group *g)
{
    return g->live->observation->name ?: g->live->observation->target;
}

/* The sentences have a path in full. */
static const char *short_name(const char *name)
{
    return *name == '/' && name[1] ? basename(name) : name;
}

static const char *cause_text(struct pool *pool, const struct node_group *g)
{
    const struct diagnosis *d = g->live;

    if (g->state == STATE_NOISY)
        return text_format(pool, "delays %s", counted(pool, g->victims, "group"));
    if (g->state == STATE_OVERSIZED)
        return text_format(pool, "weight %.0f", d->observation->weight);
    if (g->state == STATE_THROTTLED)
        return text_format(pool, "%s %.0f%%", d->cause == LIVE_PARENT ? "parent" : "quota",
                           100 * d->quota_hit);
    if (d->cause == LIVE_NEIGHBOR && d->culprit_names.count)
        return text_format(pool, "%s%s", short_name(*d->culprit_names.items),
                           d->culprit_names.count > 1 ? ", ..." : "");
    return d->findings.items->kind == FINDING_LIVE_SHORT ? "seen briefly"
                                                         : live_cause_names[d->cause];
}

static const char *advice_text(struct pool *pool, const struct node_group *g)
{
    const struct diagnosis *d = g->live;

    if (g->state == STATE_OVERSIZED)
        return "request less";
    if (d->is_saturated)
        return d->cause == LIVE_PARENT ? "lift the parent's" : "lift the limit";
    if (d->cause == LIVE_PARENT)
        return "raise the parent's";
    if (!isnan(d->advised_weight))
        return text_format(pool, "weight %g", d->advised_weight);
    return d->cause == LIVE_THROTTLED && d->advice.limits.quota_us
               ? text_format(pool, "limit %g", cpu_limits_quota(&d->advice.limits))
               : NULL;
}

static void add_table(struct report *report, const struct node *node, size_t count)
{
    struct pool *pool = report->pool;
    struct table *table =
        table_new(pool, node->record_count > 1 ? "folder,group,state,CPUs,limit,cause,advice"
                                               : "group,state,CPUs,limit,cause,advice");

    FOR_EACH (g, node->groups, count) {
        if (node->record_count > 1)
            table_text(table, g->live->record->path);
        table_text(table, name_of(g));
        table_text(table, group_state_names[g->state]);
        table_rounded(table, number_round(g->live->cpus_used, 3));
        table_number(table, cpu_limits_quota(&g->live->present));
        table_text(table, cause_text(pool, g));
        table_text(table, advice_text(pool, g));
    }
    report_add_table(report, table);
}

struct table *groups_table(struct pool *pool, const struct node_group *groups, size_t count)
{
    struct table *table =
        table_new(pool, "name,path,state,cause,duration_s,cpus_used,limit_cpus,throttled_percent,"
                        "saturated,advised_cpus,advised_weight,culprits,folder");

    FOR_EACH (g, groups, count) {
        const struct diagnosis *d = g->live;

        table_text(table, name_of(g));
        table_text(table, d->observation->group);
        table_text(table, group_state_names[g->state]);
        table_text(table, live_cause_names[d->cause]);
        table_number(table, number_round(d->seconds, 3));
        table_number(table, number_round(d->cpus_used, 4));
        table_number(table, cpu_limits_quota(&d->present));
        table_number(table, percent_of(d->throttled));
        table_flag(table, d->is_saturated);
        table_number(table, d->hides_demand ? NAN : cpu_limits_quota(&d->advice.limits));
        table_number(table, d->advised_weight);
        table_text(table, strings_join(pool, &d->culprits, " "));
        table_text(table, d->record->path);
    }
    return table;
}

static void set_keys(struct report *report, const struct node *node)
{
    json_t *groups = json_array();

    if (node->whole)
        json_object_update_new(report->json, diagnosis_to_json(report->pool, node->whole));
    FOR_EACH (g, node->groups, node->count) {
        json_t *group =
            json_pack("{s:o,s:o,s:s,s:o}", "name", json_from_text(name_of(g)), "path",
                      json_from_text(g->live->observation->group), "state",
                      group_state_names[g->state], "folder", json_from_text(g->live->record->path));

        json_object_update_new(group, diagnosis_to_json(report->pool, g->live));
        json_array_append_new(groups, group);
    }
    json_object_set_new(report->json, "groups", groups);
    report_add_contrasts(report, &(struct inquiries){0});
}

static void report_crowd(struct pool *pool, const struct node *node, bool full,
                         struct report *report)
{
    size_t ailing = node->count - node->tally[STATE_FINE] - node->tally[STATE_IDLE];

    report_begin(pool,
                 text_format(pool, "cgbench: %s, observed",
                             node->record_count > 1 ? counted(pool, node->record_count, "folder")
                                                    : node->records->observation.target),
                 report);
    set_keys(report, node);
    report_add_title(report);
    report_add_answer(report, &node->findings);
    add_table(report, node, full ? ailing : MIN(ailing, MOST_LISTED));
    if (!full && ailing > MOST_LISTED)
        report_add(report, BLOCK_LEGEND, "And %zu more, which --format csv lists.",
                   ailing - MOST_LISTED);
    if (node->tally[STATE_THROTTLED] || node->tally[STATE_STARVED])
        report_add(report, BLOCK_LEGEND,
                   "%sTo apply the advice, see cgbench report --format commands.",
                   node->tally[STATE_THROTTLED] ? "A percentage is of throttled periods. " : "");
    if (node->tally[STATE_NOISY] && !node->blames)
        report_add(report, BLOCK_LEGEND,
                   "Who is noisy is a guess from their use of CPU; --trace measures it.");
    report_add_warnings(report, &node->warnings);
    report->in_detail = true;
    if (node->blames)
        blames_add(report, node->blames, node->blame_count, full);
    if (node->record_count == 1) {
        host_add(report, node->records);
        repeat_add(report, node->records);
    }
    report->data = groups_table(pool, node->groups, node->count);
}

void report_node(struct pool *pool, const struct node *node, bool full, struct report *report)
{
    if (node_is_one_group(node))
        report_diagnosis(pool, node->groups->live, full, report);
    else
        report_crowd(pool, node, full, report);
    report->node = node;
}
