/* What the header and the start lines hold. A released key keeps its name and its kind. */
#include "internal.h"

#include "cgbench/observation.h"

/* clang-format off */
#define FIELD_AS(name, type, member, of_kind) {.key = (name), .kind = (of_kind), .offset = offsetof(type, member)}
#define FIELD(type, member, kind) FIELD_AS(#member, type, member, kind)
#define CHOICE(key, type, member, table) {key, FIELD_CHOICE, offsetof(type, member), NULL, 0, COUNT(table), table}
#define OBJECT(key, type, member, fields) {key, FIELD_OBJECT, offsetof(type, member), fields, 0, 0, NULL}
#define LIST_AS(key, type, member, count, item, fields) \
    {key, FIELD_LIST, offsetof(type, member), fields, offsetof(type, count), sizeof(item), NULL}
#define LIST(type, member, count, item, fields) LIST_AS(#member, type, member, count, item, fields)
#define END {.key = NULL}
/* clang-format on */

static const struct field descriptor_fields[] = {
    FIELD(struct metric_descriptor, name, FIELD_TEXT),
    FIELD(struct metric_descriptor, unit, FIELD_TEXT),
    CHOICE("better", struct metric_descriptor, better, better_names), END};

static const struct field role_fields[] = {
    FIELD_AS("limited", struct question, roles[ROLE_LIMITED], FIELD_TEXT),
    FIELD_AS("measured", struct question, roles[ROLE_MEASURED], FIELD_TEXT),
    FIELD_AS("neighbor", struct question, roles[ROLE_NEIGHBOR], FIELD_TEXT),
    FIELD_AS("load", struct question, roles[ROLE_LOAD], FIELD_TEXT), END};

static const struct field axis_fields[] = {FIELD(struct axis, name, FIELD_NAME),
                                           CHOICE("varies", struct axis, varies, varies_names),
                                           FIELD(struct axis, values, FIELD_STRINGS), END};

static const struct field contrast_fields[] = {FIELD(struct contrast, axis, FIELD_NAME),
                                               FIELD(struct contrast, against, FIELD_TEXT), END};

static const struct field tenant_fields[] = {FIELD(struct record_tenant, name, FIELD_NAME),
                                             FIELD(struct record_tenant, runs, FIELD_TEXT),
                                             FIELD(struct record_tenant, setup, FIELD_TEXT),
                                             FIELD(struct record_tenant, digest, FIELD_TEXT),
                                             FIELD(struct record_tenant, background, FIELD_FLAG),
                                             FIELD(struct record_tenant, is_built_in, FIELD_FLAG),
                                             FIELD(struct record_tenant, is_pinned, FIELD_FLAG),
                                             FIELD(struct record_tenant, is_support, FIELD_FLAG),
                                             FIELD(struct record_tenant, steady, FIELD_FLAG),
                                             FIELD(struct record_tenant, by_clock, FIELD_FLAG),
                                             FIELD(struct record_tenant, cpu_count, FIELD_INTEGER),
                                             FIELD(struct record_tenant, revision, FIELD_INTEGER),
                                             FIELD(struct record_tenant, is_apart, FIELD_FLAG),
                                             FIELD(struct record_tenant, mems, FIELD_TEXT),
                                             FIELD(struct record_tenant, closed_loop, FIELD_TEXT),
                                             FIELD(struct record_tenant, shares, FIELD_INTEGER),
                                             FIELD(struct record_tenant, weight, FIELD_INTEGER),
                                             END};

static const struct field case_fields[] = {
    FIELD(struct record_case, name, FIELD_NAME), FIELD(struct record_case, parameters, FIELD_PAIRS),
    FIELD(struct record_case, skipped, FIELD_TEXT),
    LIST(struct record_case, tenants, tenant_count, struct record_tenant, tenant_fields), END};

static const struct field claim_fields[] = {
    FIELD(struct claim, name, FIELD_NAME),        FIELD(struct claim, text, FIELD_TEXT),
    FIELD(struct claim, measure, FIELD_NAME),     FIELD(struct claim, expected, FIELD_NAME),
    FIELD(struct claim, least, FIELD_NUMBER),     FIELD(struct claim, most, FIELD_NUMBER),
    FIELD(struct claim, published, FIELD_NUMBER), FIELD(struct claim, note, FIELD_TEXT),
    FIELD(struct claim, skipped, FIELD_TEXT),     FIELD(struct claim, is_ours, FIELD_FLAG),
    FIELD(struct claim, is_main, FIELD_FLAG),     END};

static const struct field column_fields[] = {FIELD(struct figure_column, title, FIELD_NAME),
                                             FIELD(struct figure_column, format, FIELD_TEXT), END};

static const struct field figure_fields[] = {
    FIELD(struct figure, title, FIELD_NAME),
    FIELD(struct figure, note, FIELD_TEXT),
    FIELD(struct figure, row_title, FIELD_NAME),
    FIELD(struct figure, unit, FIELD_NAME),
    FIELD(struct figure, chart, FIELD_TEXT),
    FIELD(struct figure, per_cpu, FIELD_TEXT),
    FIELD(struct figure, rows, FIELD_STRINGS),
    FIELD(struct figure, ticks, FIELD_STRINGS),
    LIST(struct figure, columns, column_count, struct figure_column, column_fields),
    END};

static const struct field writeup_fields[] = {
    FIELD(struct writeup, title, FIELD_TEXT),
    FIELD(struct writeup, about, FIELD_TEXT),
    FIELD(struct writeup, credit, FIELD_TEXT),
    FIELD(struct writeup, published_host, FIELD_PAIRS),
    FIELD(struct writeup, labels, FIELD_PAIRS),
    FIELD(struct writeup, differences, FIELD_STRINGS),
    LIST(struct writeup, claims, claim_count, struct claim, claim_fields),
    LIST(struct writeup, figures, figure_count, struct figure, figure_fields),
    END};

const struct field header_fields[] = {
    FIELD(struct record, version, FIELD_NAME),
    FIELD(struct record, seed, FIELD_INTEGER),
    FIELD(struct record, work_cpus, FIELD_INTEGER),
    FIELD(struct record, parameters, FIELD_STRINGS),
    LIST(struct record, cases, case_count, struct record_case, case_fields),
    END};

/* The part of the header that says how to judge the trials. A resumed run states it again. */
const struct field restated_fields[] = {
    FIELD(struct record, name, FIELD_NAME),
    FIELD(struct record, command, FIELD_NAME),
    FIELD(struct record, experiment, FIELD_TEXT),
    OBJECT("writeup", struct record, writeup, writeup_fields),
    CHOICE("goal", struct record, question.goal, goal_names),
    FIELD_AS("target", struct record, question.target, FIELD_TEXT),
    FIELD_AS("vary", struct record, question.vary, FIELD_TEXT),
    CHOICE("as", struct record, question.tool, tool_names),
    OBJECT("roles", struct record, question, role_fields),
    LIST_AS("axes", struct record, question.axes, question.axis_count, struct axis, axis_fields),
    LIST_AS("contrasts", struct record, question.contrasts, question.contrast_count,
            struct contrast, contrast_fields),
    FIELD_AS("margin", struct record, question.margin, FIELD_NUMBER),
    FIELD_AS("metric", struct record, question.metric, FIELD_TEXT),
    LIST_AS("metrics", struct record, question.descriptors.items, question.descriptors.count,
            struct metric_descriptor, descriptor_fields),
    END};

const struct field start_fields[] = {FIELD(struct record_start, date, FIELD_NAME),
                                     FIELD(struct record_start, boot_id, FIELD_TEXT),
                                     FIELD(struct record_start, layout, FIELD_TEXT),
                                     FIELD(struct record_start, runs, FIELD_INTEGER),
                                     FIELD(struct record_start, precision, FIELD_NUMBER),
                                     FIELD(struct record_start, timeout_s, FIELD_NUMBER),
                                     FIELD(struct record_start, decide_s, FIELD_NUMBER),
                                     FIELD(struct record_start, against, FIELD_FLAG),
                                     FIELD(struct record_start, baseline, FIELD_TEXT),
                                     CHOICE("fail_on", struct record_start, fail_on, fail_on_names),
                                     FIELD(struct record_start, is_baseline, FIELD_FLAG),
                                     FIELD(struct record_start, profiled, FIELD_FLAG),
                                     FIELD(struct record_start, profile_fault, FIELD_TEXT),
                                     FIELD(struct record_start, host, FIELD_PAIRS),
                                     FIELD(struct record_start, noise, FIELD_PAIRS),
                                     FIELD(struct record_start, notes, FIELD_STRINGS),
                                     END};

const struct field observation_fields[] = {
    FIELD(struct observation, target, FIELD_NAME),
    FIELD(struct observation, group, FIELD_NAME),
    FIELD(struct observation, cpu_mount, FIELD_TEXT),
    FIELD(struct observation, cgroup_version, FIELD_INTEGER),
    FIELD(struct observation, name, FIELD_TEXT),
    FIELD(struct observation, weight, FIELD_NUMBER),
    FIELD(struct observation, has_members, FIELD_FLAG),
    FIELD(struct observation, trace_fault, FIELD_TEXT),
    FIELD_AS("sample_us", struct observation, trace.step_us, FIELD_INTEGER),
    FIELD_AS("aim", struct observation, request.aim, FIELD_NUMBER),
    FIELD_AS("cpus", struct observation, request.cpus, FIELD_TEXT),
    FIELD_AS("periods", struct observation, request.periods, FIELD_TEXT),
    FIELD_AS("bursts", struct observation, request.bursts, FIELD_TEXT),
    END};

static const struct field throttling_fields[] = {
    FIELD(struct throttling, group, FIELD_TEXT),
    FIELD(struct throttling, quota_us, FIELD_INTEGER),
    FIELD(struct throttling, period_us, FIELD_INTEGER),
    FIELD(struct throttling, burst_us, FIELD_INTEGER),
    FIELD(struct throttling, periods, FIELD_NUMBER),
    FIELD(struct throttling, throttled, FIELD_NUMBER),
    FIELD(struct throttling, throttled_s, FIELD_NUMBER),
    FIELD(struct throttling, used_s, FIELD_NUMBER),
    END};

static const struct field other_fields[] = {FIELD(struct other_group, group, FIELD_NAME),
                                            FIELD(struct other_group, cpu_s, FIELD_NUMBER),
                                            FIELD(struct other_group, name, FIELD_TEXT),
                                            FIELD(struct other_group, rival, FIELD_TEXT),
                                            FIELD(struct other_group, rival_weight, FIELD_NUMBER),
                                            FIELD(struct other_group, side, FIELD_TEXT),
                                            FIELD(struct other_group, side_weight, FIELD_NUMBER),
                                            FIELD(struct other_group, rival_is_idle, FIELD_FLAG),
                                            FIELD(struct other_group, side_is_idle, FIELD_FLAG),
                                            FIELD(struct other_group, side_can_idle, FIELD_FLAG),
                                            END};

static const struct field thread_fields[] = {FIELD(struct thread_use, name, FIELD_NAME),
                                             FIELD(struct thread_use, cpu_s, FIELD_NUMBER), END};

static const struct field wait_fields[] = {FIELD(struct wait, victim, FIELD_NAME),
                                           FIELD(struct wait, culprit, FIELD_NAME),
                                           FIELD(struct wait, name, FIELD_TEXT),
                                           FIELD(struct wait, wait_s, FIELD_NUMBER),
                                           FIELD(struct wait, stalled_s, FIELD_NUMBER),
                                           FIELD(struct wait, count, FIELD_INTEGER),
                                           END};

const struct field waits_fields[] = {
    FIELD(struct waits, lost, FIELD_INTEGER),
    LIST_AS("waits", struct waits, items, count, struct wait, wait_fields), END};

const struct field unwatched_fields[] = {FIELD_AS("group", struct pair, name, FIELD_NAME),
                                         FIELD_AS("reason", struct pair, value, FIELD_NAME), END};

const struct field second_fields[] = {
    FIELD(struct second, of, FIELD_TEXT),
    FIELD(struct second, run_s, FIELD_NUMBER),
    FIELD(struct second, wait_s, FIELD_NUMBER),
    FIELD(struct second, turns, FIELD_NUMBER),
    FIELD(struct second, active_threads, FIELD_NUMBER),
    FIELD(struct second, cpus, FIELD_INTEGER),
    FIELD(struct second, busy_s, FIELD_NUMBER),
    FIELD(struct second, steal_s, FIELD_NUMBER),
    OBJECT("own", struct second, own, throttling_fields),
    LIST(struct second, parents, parent_count, struct throttling, throttling_fields),
    LIST(struct second, children, child_count, struct throttling, throttling_fields),
    LIST(struct second, threads, thread_count, struct thread_use, thread_fields),
    LIST(struct second, others, other_count, struct other_group, other_fields),
    CHOICE("event", struct second, event, watch_event_names),
    END};
