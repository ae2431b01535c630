/* Many observed groups, worst first. */
#include "internal.h"

#include <jansson.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_LISTED = 20 };

static const char *name_of(const struct surveyed_group *g)
{
    return g->live->observation->name ?: g->live->observation->target;
}

/* The sentences have a path in full. */
static const char *short_name(const char *name)
{
    return *name == '/' && name[1] ? basename(name) : name;
}

static const char *state_cause_text(struct pool *pool, const struct surveyed_group *g)
{
    const struct diagnosis *d = g->live;

    if (g->state == STATE_NOISY)
        return text_format(pool, "delays %s", counted(pool, g->victims, "group"));
    if (g->state == STATE_OVERSIZED)
        return text_format(pool, "weight %.0f", d->observation->weight);
    if (g->state == STATE_THROTTLED)
        return text_format(pool, "%s %.0f%%%s", d->cause == LIVE_PARENT ? "parent" : "quota",
                           100 * d->quota_hit, d->loss_count > 1 ? ", ..." : "");
    if (d->loss_count && d->losses->name)
        return text_format(pool, "%s%s", short_name(d->losses->name),
                           d->loss_count > 1 ? ", ..." : "");
    if (d->verdict == SAYS_BRIEF_THREADS)
        return "needs --trace";
    return d->verdict == SAYS_SHORT ? "seen briefly" : live_cause_names[d->cause];
}

static const char *remedy_text(struct pool *pool, const struct diagnosis *d)
{
    const struct remedy *r = &d->remedy;

    if (r->kind == REMEDY_IDLE)
        return "cpu.idle";
    if (r->kind == REMEDY_LIMIT)
        return text_format(pool, "limit %g", r->to);
    if (r->kind == REMEDY_REQUEST)
        return text_format(pool, "request %.0fm", 1000 * owner_request(d, r->to));
    return r->group ? text_format(pool, "%s %.0f",
                                  owner_counts_shares(pool, d, r->group) ? "shares" : "weight",
                                  owner_weight(pool, d, r->group, r->to))
                    : NULL;
}

static const char *limit_text(struct pool *pool, const struct diagnosis *d)
{
    if (d->is_saturated)
        return d->quota_cause == LIVE_PARENT ? "lift the parent's" : "lift the limit";
    if (d->quota_cause == LIVE_PARENT)
        return "raise the parent's";
    return d->quota_cause && d->advice.limits.quota_us
               ? text_format(pool, "limit %g", cpu_limits_quota(&d->advice.limits))
               : NULL;
}

static const char *advice_text(struct pool *pool, const struct surveyed_group *g)
{
    if (g->state == STATE_OVERSIZED)
        return "request less";
    return text_join(pool, remedy_text(pool, g->live), ", ",
                     g->live->remedy.kind == REMEDY_LIMIT ? NULL : limit_text(pool, g->live));
}

static void add_table(struct report *report, const struct survey *survey, size_t count)
{
    struct pool *pool = report->pool;
    struct table *table = table_new(pool, survey->recording_count > 1
                                              ? "folder,group,state,CPUs,limit,wait,cause,advice"
                                              : "group,state,CPUs,limit,wait,cause,advice");

    FOR_EACH (g, survey->groups, count) {
        if (survey->recording_count > 1)
            table_text(table, g->live->recording->head.path);
        table_text(table, name_of(g));
        table_text(table, group_state_names[g->state]);
        table_rounded(table, number_round(g->live->cpus_used, 3));
        table_number(table, cpu_limits_quota(&g->live->present));
        table_rounded(table, number_round(g->live->wait_per_wakeup_ms, 2));
        table_text(table, state_cause_text(pool, g));
        table_text(table, advice_text(pool, g));
    }
    report_add_table(report, table);
}

struct table *groups_table(struct pool *pool, const struct surveyed_group *groups, size_t count)
{
    struct table *table = table_new(
        pool,
        "name,path,state,cause,duration_s,cpus_used,limit_cpus,throttled_percent,"
        "saturated,advised_cpus,advised_weight,culprits,folder,wait_per_wakeup_ms,advised_idle");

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
        table_number(table,
                     d->hides_demand && d->remedy.kind != REMEDY_LIMIT ? NAN : advised_cpus(d));
        table_number(table, advised_weight(d));
        table_text(table, strings_join(pool, &d->culprits, " "));
        table_text(table, d->recording->head.path);
        table_number(table, number_round(d->wait_per_wakeup_ms, 3));
        table_flag(table, d->remedy.kind == REMEDY_IDLE);
    }
    return table;
}

static void set_keys(struct report *report, const struct survey *survey)
{
    json_t *groups = json_array();

    if (survey->whole)
        json_object_update_new(report->json, diagnosis_to_json(report->pool, survey->whole));
    FOR_EACH (g, survey->groups, survey->count) {
        json_t *group = json_pack("{s:o,s:o,s:s,s:o}", "name", json_from_text(name_of(g)), "path",
                                  json_from_text(g->live->observation->group), "state",
                                  group_state_names[g->state], "folder",
                                  json_from_text(g->live->recording->head.path));

        json_object_update_new(group, diagnosis_to_json(report->pool, g->live));
        json_array_append_new(groups, group);
    }
    json_object_set_new(report->json, "groups", groups);
    report_set_number(report, "short_cpus", number_round(survey->short_cpus, 2));
    report_add_contrasts(report, &(struct inquiries){0});
}

static void report_crowd(struct pool *pool, const struct survey *survey, bool full,
                         struct report *report)
{
    size_t ailing = survey->count - survey->tally[STATE_FINE] - survey->tally[STATE_IDLE];

    report_begin(pool,
                 text_format(pool, "cgbench: %s, observed",
                             survey->recording_count > 1
                                 ? counted(pool, survey->recording_count, "folder")
                                 : survey->recordings->observation.target),
                 report);
    set_keys(report, survey);
    report_add_title(report);
    report_add_answer(report, &survey->findings);
    add_table(report, survey, full ? ailing : MIN(ailing, MOST_LISTED));
    if (!full && ailing > MOST_LISTED)
        report_add(report, BLOCK_LEGEND, "And %zu more, which --format csv lists.",
                   ailing - MOST_LISTED);
    if (survey->tally[STATE_THROTTLED] || survey->tally[STATE_STARVED])
        report_add(report, BLOCK_LEGEND,
                   "Wait is in ms for each wake-up. %sTo apply the advice, see cgbench report "
                   "--format commands.",
                   survey->tally[STATE_THROTTLED] ? "A percentage is of throttled periods. " : "");
    if (survey->tally[STATE_NOISY] && !survey->blames)
        report_add(report, BLOCK_LEGEND,
                   "Who is noisy is a guess from their use of CPU; --trace measures it.");
    if (survey->blames)
        blames_add(report, survey->blames, survey->blame_count, full);
    report_add_warnings(report, &survey->warnings);
    size_t first = report->count;
    if (survey->recording_count == 1) {
        host_add(report, &survey->recordings->head);
        repeat_add(report, &survey->recordings->head);
    }
    report_make_details(report, first);
    report->data = groups_table(pool, survey->groups, survey->count);
}

void report_survey(struct pool *pool, const struct survey *survey, bool full, struct report *report)
{
    if (survey_is_one_group(survey))
        report_diagnosis(pool, survey->groups->live, full, report);
    else
        report_crowd(pool, survey, full, report);
    report->gauges = groups_table(pool, survey->groups, survey->count);
    report->labels_by_folder = survey->recording_count > 1;
    report->script = script_for(pool, survey);
}
