/* A server and its load: where the load ran, and what its figures may hide. */
#include "internal.h"

#include "cgbench/cpu_limits.h"

struct spread analysis_event(const struct record *record, size_t case_index, enum role role,
                             enum event event)
{
    SCRATCH_POOL(pool);
    const struct record_case *c = &record->cases[case_index];
    double *values = NEW(&pool, double, c->trial_count);

    for (size_t i = 0; i < c->trial_count; i++) {
        const struct trial_record *trial = &record->trials[c->trials[i]];
        double value = trial->fault || c->roles[role] == NOT_FOUND
                           ? 0
                           : trial->rows[c->roles[role]].events[event];

        values[i] = value > 0 ? value : NAN;
    }
    return series_spread(SERIES(values, c->trial_count));
}

static void find_warming(struct analysis *a)
{
    double least = NAN, most = NAN;

    for (size_t i = 0; i < a->record->case_count; i++) {
        struct spread seconds = analysis_event(a->record, i, ROLE_LIMITED, EVENT_WARM_AFTER_S);

        least = fmin(least, seconds.min);
        most = fmax(most, seconds.max);
    }
    if (!isnan(most))
        a->warming = (struct finding){NOTE_WARM, .start = {least, most, NULL}};
}

/* A thread more or less at one start can be chance. */
static void compare_threads(struct analysis *a)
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
            FINDINGS_ADD(&a->warnings, WARNING_OTHER_THREADS, record, &record->cases[first],
                         .start = {other.median, own.median, c});
            return;
        }
    }
}

void server_examine(struct analysis *a)
{
    const struct record *record = a->record;
    const struct record_case *idle = NULL, *piled_up = NULL;
    const char *closed_loop = NULL;
    double most_cpus = 0;

    FOR_EACH (trial, record->trials, record->trial_count) {
        const struct record_case *c = &record->cases[trial->case_index];
        size_t load = c->roles[ROLE_LOAD];

        if (load == NOT_FOUND || trial->fault)
            continue;
        const struct row *row = &trial->rows[load];
        bool is_protected =
            row->values[METRIC_SHARES] == SHARES_MAX || row->values[METRIC_WEIGHT] == WEIGHT_MAX;
        if (c->tenants[load].is_apart) {
            a->load =
                (struct finding){NOTE_LOAD_APART, .count = (size_t)c->tenants[load].cpu_count};
        } else {
            most_cpus = fmax(most_cpus, row->values[METRIC_CPUS_USED]);
            a->load = (struct finding){is_protected ? NOTE_LOAD_PROTECTED : NOTE_LOAD_UNPROTECTED,
                                       .cpus.used = most_cpus};
        }
        closed_loop = closed_loop ?: c->tenants[load].closed_loop;
        idle = trial->rows[record_worker(c, load)].values[METRIC_CPU_S] <
                       IDLE_SERVER * row->values[METRIC_CPU_S]
                   ? c
                   : idle;
        piled_up = row_value(row, record_known(record, KNOWN_BACKLOG)) > 0 ? c : piled_up;
    }
    find_warming(a);
    compare_threads(a);
    if (idle)
        FINDINGS_ADD(&a->warnings, WARNING_IDLE_SERVER, .record = record, .c = idle,
                     .tenant = idle->tenants[record_worker(idle, idle->roles[ROLE_LOAD])].name);
    if (closed_loop)
        FINDINGS_ADD(&a->warnings, WARNING_CLOSED_LOOP, .quote.text = closed_loop);
    if (piled_up && record->question.goal != GOAL_SIZE) /* a search expects that of some budgets */
        FINDINGS_ADD(&a->warnings, WARNING_BACKLOG, .record = record, .c = piled_up,
                     .tenant = record->question.roles[ROLE_LOAD]);
}
