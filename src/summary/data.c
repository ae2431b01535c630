/* The tables for programs: trials.csv, summary.csv and timeline.csv. */
#include "internal.h"

#include <math.h>
#include <stdio.h>

/* A neighbor's limit came after the columns were released, so it goes last. */
enum place { IN_FRONT, AT_THE_END };

static enum place place_of(const struct record *record, const char *parameter)
{
    return question_varies(&record->question, parameter) == VARIES_ALLOWANCE ? AT_THE_END
                                                                             : IN_FRONT;
}

static void add_parameter_columns(struct table *table, const struct record *record,
                                  enum place place)
{
    FOR_EACH (name, record->parameters.items, record->parameters.count)
        if (place_of(record, *name) == place)
            table_column(table, *name);
}

void table_parameter(struct table *table, const char *value)
{
    struct cell *cell = table_text(table, value);
    /* A number in JSON, if that loses nothing of how it was typed. */
    if (value && text_equal(value, number_text(table->pool, number_or_nan(value))))
        cell->number = number_or_nan(value);
}

static void add_parameters(struct table *table, const struct record *record,
                           const struct record_case *c, enum place place)
{
    FOR_EACH (name, record->parameters.items, record->parameters.count)
        if (place_of(record, *name) == place)
            table_parameter(table, pairs_get(&c->parameters, *name));
}

struct table *trials_table(struct pool *pool, const struct record *record)
{
    struct table *table = table_new(pool, "case,round,tenant");

    add_parameter_columns(table, record, IN_FRONT);
    table_column(table, "status");
    for (size_t m = 0; m < METRIC_FIXED; m++) {
        if (m == METRIC_SHARES)
            table_column(table, "cpuset");
        table_column(table, metric_names[m]);
    }
    table_column(table, "note");
    for (size_t m = METRIC_FIXED; m < record->metrics.count; m++)
        table_column(table, record->metrics.items[m]);
    table_column(table, strings_find(&table->columns, "turn_ms") == NOT_FOUND ? "turn_ms"
                                                                              : "cgbench_turn_ms");
    add_parameter_columns(table, record, AT_THE_END);
    return table;
}

void trials_add_rows(struct table *table, const struct record *record,
                     const struct trial_record *trial, bool planned)
{
    const struct record_case *c = &record->cases[trial->case_index];

    for (size_t t = 0; t < c->tenant_count; t++) {
        const struct row *row = &trial->rows[t];
        table_text(table, c->name);
        table_number(table, planned ? NAN : (double)trial->round);
        table_text(table, c->tenants[t].name);
        add_parameters(table, record, c, IN_FRONT);
        table_text(table, planned ? NULL : status_names[row->status]);
        for (size_t m = 0; m < METRIC_FIXED; m++) {
            if (m == METRIC_SHARES)
                table_text(table, row->cpuset);
            table_number(table, row->values[m]);
        }
        table_text(table, row->note);
        for (size_t m = METRIC_FIXED; m < record->metrics.count; m++)
            table_number(table, row_value(row, m));
        table_number(table, row->events[EVENT_TURN_MS] > 0 ? row->events[EVENT_TURN_MS] : NAN);
        add_parameters(table, record, c, AT_THE_END);
    }
}

static void add_summary_row(struct table *table, const struct analysis *a, size_t index,
                            size_t tenant, bool has_cycles)
{
    const struct record_case *c = &a->record->cases[index];
    const struct tenant_summary *s = &a->cases[index].tenants[tenant];

    table_text(table, c->name);
    table_text(table, c->tenants[tenant].name);
    add_parameters(table, a->record, c, IN_FRONT);
    table_number(table, (double)a->cases[index].runs);
    for (size_t m = METRIC_REAL_S; m < a->record->metrics.count; m++) {
        table_number(table, s->metrics[m].median);
        table_number(table, s->metrics[m].min);
        table_number(table, s->metrics[m].max);
    }
    struct interval slowdown = s->slowdown ? estimate_slowdown(s->slowdown) : INTERVAL_UNKNOWN;
    bool is_known = s->slowdown && !isinf(slowdown.low) && !isinf(slowdown.high);

    table_number(table, is_known ? slowdown.value : NAN);
    table_number(table, slowdown.low);
    table_number(table, slowdown.high);
    table_text(table, s->slowdown ? cause_names[s->slowdown->blame.cause] : NULL);
    table_text(table, s->has_gap ? "yes" : NULL);
    table_number(table, is_known ? s->slowdown->blame.cpu : NAN);
    table_number(table, is_known ? s->slowdown->blame.rest : NAN);
    if (has_cycles)
        table_number(table, is_known ? s->slowdown->blame.clock : NAN);
    add_parameters(table, a->record, c, AT_THE_END);
}

struct table *summary_table(struct pool *pool, const struct analysis *analysis)
{
    static const char *const last[] = {"slowdown",      "slowdown_low",  "slowdown_high",
                                       "cause",         "gap",           "slowdown_cpu",
                                       "slowdown_wait", "slowdown_clock"};
    const struct record *record = analysis->record;
    struct table *table = table_new(pool, "case,tenant");
    bool has_cycles = record_has_cycles(record);

    add_parameter_columns(table, record, IN_FRONT);
    table_column(table, "runs");
    for (size_t m = METRIC_REAL_S; m < record->metrics.count; m++) {
        table_column(table, record->metrics.items[m]);
        table_column(table, text_format(pool, "%s_min", record->metrics.items[m]));
        table_column(table, text_format(pool, "%s_max", record->metrics.items[m]));
    }
    FOR_EACH (name, last, COUNT(last) - !has_cycles) /* a user may have had a name before we did */
        table_column(table, strings_find(&table->columns, *name) == NOT_FOUND
                                ? *name
                                : text_format(pool, "cgbench_%s", *name));
    add_parameter_columns(table, record, AT_THE_END);
    for (size_t i = 0; i < record->case_count; i++)
        for (size_t t = 0; record->cases[i].trial_count && t < record->cases[i].tenant_count; t++)
            add_summary_row(table, analysis, i, t, has_cycles);
    return table;
}

void timeline_write(FILE *out, const struct record *record)
{
    SCRATCH_POOL(pool);
    struct table *header = table_new(&pool, "case,round,time_s,tenant,cpu");

    for (size_t v = 0; v < TRACK_VALUES; v++)
        table_column(header, track_value_names[v]);
    csv_write_table(out, header, true);
    FOR_EACH (trial, record->trials, record->trial_count) {
        for (size_t i = 0; i < trial->timeline.count; i++) {
            SCRATCH_POOL(scratch);
            struct table rows = {.pool = &scratch, .columns = header->columns};
            FOR_EACH (track, trial->timeline.tracks, trial->timeline.track_count) {
                table_text(&rows, record->cases[trial->case_index].name);
                table_number(&rows, (double)trial->round);
                table_number(&rows, trial->timeline.times[i]);
                table_text(&rows, track->tenant);
                table_number(&rows, track->tenant ? NAN : (double)track->cpu);
                for (size_t v = 0; v < TRACK_VALUES; v++)
                    table_number(&rows, track->values[v] ? track->values[v][i] : NAN);
            }
            csv_write_table(out, &rows, false);
        }
    }
}

void table_interval(struct table *table, const struct interval *interval)
{
    table_number(table, interval->value);
    table_number(table, interval->low);
    table_number(table, interval->high);
}
