#include "internal.h"

#define WATCH_NS (500 * MS)

static bool read_required(struct call *call, unsigned *required)
{
    struct strings names = text_split(call->pool, call->flags.require, ',');

    for (size_t i = 0; i < names.count; i++) {
        const char *const *found = LOOKUP(names.items[i], feature_names);
        if (!found)
            return ERROR_UNKNOWN(&call->err, "feature", names.items[i], feature_names);
        *required |= 1U << (found - feature_names);
    }
    return true;
}

/* Afterwards bench->nest tells what works, and why the rest does not. */
static bool try_groups(struct call *call, const struct topology *topology,
                       const struct cgroup_layout *layout, struct bench *bench)
{
    struct bench_request request = {.layout = layout,
                                    .topology = topology,
                                    .own_parent = !call->flags.parent,
                                    .on_note = output_note};
    struct error why;

    if (request.own_parent)
        cgroup_enter_scope(layout, &call->words, cpulist_text(call->pool, &topology->arena));
    if (bench_reserve(call->pool, &request, bench, &why) && bench_open(call->pool, bench, &why)) {
        doctor_try_features(call->pool, &bench->nest, topology);
    } else {
        bench->nest.features = 0;
        for (size_t i = 0; i < FEATURE_COUNT; i++)
            bench->nest.why_not[i] = why;
    }
    return bench_close(bench, &call->err);
}

static void add_features(struct report *report, const struct nest *nest)
{
    struct table *data = table_new(report->pool, "feature,works,reason,fix");
    struct strings working = {0};

    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        bool works = nest->features >> i & 1;
        table_text(data, feature_names[i]);
        table_text(data, works ? "yes" : "no");
        table_text(data, works ? NULL : nest->why_not[i].message);
        table_text(data, works ? NULL : nest->why_not[i].hint);
        if (works)
            strings_add(report->pool, &working, feature_names[i]);
    }
    report_add(report, BLOCK_ANSWER, "Works here: %s.",
               working.count ? strings_join(report->pool, &working, ", ") : "nothing");
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        if (!(nest->features >> i & 1) && (working.count || i == 1))
            report_add(report, BLOCK_ITEM, "No %s: %s. Fix: %s.",
                       working.count ? feature_names[i] : "groups", nest->why_not[i].message,
                       nest->why_not[i].hint);
    report->data = data;
    report_set_strings(report, "works", &working);
    report_set_table(report, "features", data);
}

static void add_host(struct report *report, const struct host_facts *host)
{
    struct table *noise = table_new(report->pool, "name,finding,fix"),
                 *facts = table_new(report->pool, "fact,value");

    struct strings sources = {0};

    if (host->noise_count == 0)
        report_add(report, BLOCK_TEXT, "No source of noise was found.");
    for (size_t i = 0; i < host->noise_count; i++) {
        strings_add(
            report->pool, &sources,
            text_format(report->pool, "%s. Fix: %s", host->noise[i].finding, host->noise[i].fix));
        table_text(noise, host->noise[i].name);
        table_text(noise, host->noise[i].finding);
        table_text(noise, host->noise[i].fix);
    }
    for (size_t i = 0; i < host->facts.count; i++) {
        table_text(facts, host->facts.items[i].name);
        table_text(facts, host->facts.items[i].value);
    }
    report_add_few(report, "What will add noise", &sources);
    report_add(report, BLOCK_HEADING, "Host");
    report_add_table(report, facts);
    report_set_table(report, "noise", noise);
    report_set_pairs(report, "host", &host->facts);
}

int doctor_main(struct call *call)
{
    struct cgroup_layout layout;
    struct host_facts host;
    struct report report;
    struct bench *bench = NEW(call->pool, struct bench, 1);
    unsigned required = 0;

    if (!read_required(call, &required) || !call_find_arena(call) ||
        !call_find_layout(call, &layout) || !try_groups(call, &call->topology, &layout, bench))
        return call_fail(call);
    run_describe_host(call->pool, &call->topology, &layout, &host);
    doctor_watch_load(call->pool, &call->topology, WATCH_NS, &host);
    report_begin(call->pool, "cgbench doctor", &report);
    add_features(&report, &bench->nest);
    add_host(&report, &host);
    if (!call_print(call, &report))
        return call_fail(call);

    unsigned missing = required & ~bench->nest.features;
    if (!missing)
        return bench->nest.features ? EXIT_DONE : EXIT_HOST_CANNOT;
    call->err = bench->nest.why_not[__builtin_ctz(missing)];
    call->err.kind = ERROR_HOST;
    error_prefix(&call->err, "%s is required", feature_names[__builtin_ctz(missing)]);
    return call_fail(call);
}
