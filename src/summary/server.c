/* A server and its load: where the load ran, and what its figures may hide. */
#include "internal.h"

#include <math.h>

void warming_add(struct report *report, const struct analysis *a)
{
    double least = NAN, most = NAN;

    for (size_t i = 0; i < a->record->case_count; i++) {
        struct spread seconds = analysis_event(a->record, i, ROLE_LIMITED, EVENT_WARM_AFTER_S);

        least = fmin(least, seconds.min);
        most = fmax(most, seconds.max);
    }
    if (!isnan(most))
        report_add(report, BLOCK_LEGEND,
                   "The server was measured once it was warm, which took %s%.1f s.",
                   most - least < 0.5 ? "" : text_format(report->pool, "%.1f to ", least), most)
            ->showing = SHOW_ALWAYS;
}

void load_add(struct report *report, const struct analysis *a)
{
    const struct record_tenant *load = NULL;
    const char
        *place = "shared",
        *text =
            "The load shared the CPUs under the settings of the file, so it may have had to wait.";
    bool is_protected = false;
    double most_cpus = 0;

    FOR_EACH (trial, a->record->trials, a->record->trial_count) {
        const struct record_case *c = &a->record->cases[trial->case_index];

        if (c->roles[ROLE_LOAD] == NOT_FOUND || trial->fault)
            continue;
        const double *v = trial->rows[c->roles[ROLE_LOAD]].values;

        load = &c->tenants[c->roles[ROLE_LOAD]];
        is_protected = v[METRIC_SHARES] == SHARES_MAX || v[METRIC_WEIGHT] == WEIGHT_MAX;
        most_cpus = load->is_apart ? most_cpus : fmax(most_cpus, v[METRIC_CPUS_USED]);
    }
    if (!load)
        return;
    if (load->is_apart) {
        place = "apart";
        text = text_format(report->pool, "The load had %s of its own, outside the budgets.",
                           counted(report->pool, (size_t)load->cpu_count, "CPU"));
    } else if (is_protected) {
        place = "protected";
        text = text_format(report->pool,
                           "The load shared the CPUs, protected by the highest weight, and used at "
                           "most %s of them.",
                           number_rounded(report->pool, most_cpus));
    }
    report_add(report, BLOCK_LEGEND, "%s", text)->showing = SHOW_ALWAYS;
    report_set_text(report, "load", place);
}

/* A thread more or less at one start can be chance. */
static void compare_threads(const struct analysis *a, struct findings *out)
{
    SCRATCH_POOL(pool);
    const struct record *record = a->record;
    const unsigned ignored = 1 << VARIES_BUDGET | 1 << VARIES_NEIGHBOR;
    struct name_index firsts = {0};

    FOR_EACH (c, record->cases, record->case_count) {
        struct spread own =
            analysis_event(record, (size_t)(c - record->cases), ROLE_LIMITED, EVENT_START_THREADS);

        if (own.count == 0)
            continue;
        const char *key = question_key(&pool, &record->question, &c->parameters, ignored);
        size_t first = name_index_find(&firsts, key);
        if (first == NOT_FOUND) {
            name_index_add(&pool, &firsts, key, (size_t)(c - record->cases));
            continue;
        }
        struct spread other = analysis_event(record, first, ROLE_LIMITED, EVENT_START_THREADS);
        double apart = fmax(own.min - other.max, other.min - own.max);
        if (c->rung != record->cases[first].rung &&
            apart >= (own.count > 1 && other.count > 1 ? 1 : 2)) {
            WARN(out, "other-threads",
                 "the server started with %.0f threads at %s, and with %.0f at %s, so its runtime "
                 "chose differently; to rule that out, set -XX:ActiveProcessorCount for a JVM, or "
                 "GOMAXPROCS for Go",
                 other.median,
                 budget_text(&pool, &record->cases[first]) ?: record->cases[first].name, own.median,
                 budget_text(&pool, c) ?: c->name);
            return;
        }
    }
}

void warn_of_server(const struct analysis *a, struct findings *out)
{
    struct pool *pool = out->pool;
    const struct record *record = a->record;
    const struct record_case *idle = NULL, *piled_up = NULL;
    const char *closed_loop = NULL;

    FOR_EACH (trial, record->trials, record->trial_count) {
        const struct record_case *c = &record->cases[trial->case_index];
        size_t load = c->roles[ROLE_LOAD];

        if (load == NOT_FOUND || trial->fault)
            continue;
        closed_loop = closed_loop ?: c->tenants[load].closed_loop;
        if (trial->rows[record_worker(c, load)].values[METRIC_CPU_S] <
            IDLE_SERVER * trial->rows[load].values[METRIC_CPU_S])
            idle = c;
        if (row_value(&trial->rows[load], record_known(record, KNOWN_BACKLOG)) > 0)
            piled_up = c;
    }
    compare_threads(a, out);
    if (idle)
        WARN(out, "idle-server",
             "the server, %s, did next to no work in %s; check that the load goes to it, and to no "
             "other process",
             idle->tenants[record_worker(idle, idle->roles[ROLE_LOAD])].name,
             case_own_label(pool, record, idle))
            ->for_readers = text_format(pool, "The server did next to no work in %s.",
                                        case_own_label(pool, record, idle));
    if (closed_loop)
        WARN(out, "closed-loop",
             "%s is closed-loop: it sends less while the server stalls, so its latencies hide "
             "stalls; an open-loop load, such as --load http, shows them",
             closed_loop)
            ->for_readers = text_format(
            pool, "%s sends less while the server stalls, so its latencies hide stalls.",
            closed_loop);
    /* A search expects that of some budgets, and a try's table shows it. */
    if (piled_up && record->question.goal != GOAL_SIZE && record->question.goal != GOAL_TRY)
        WARN(out, "backlog",
             "the requests of %s piled up in %s, so its latencies would go on rising",
             record->question.roles[ROLE_LOAD], case_own_label(pool, record, piled_up))
            ->for_readers =
            text_format(pool, "Requests piled up in %s, so its latencies would go on rising.",
                        case_own_label(pool, record, piled_up));
}
