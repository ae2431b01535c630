/* A trial's line. Values that are missing are left out: there are many, on every line. */
#include "internal.h"

#include <jansson.h>
#include <math.h>

enum { LAST_ROUND = 100000000 };

static void set_number(json_t *object, const char *key, double value)
{
    if (isfinite(value))
        json_object_set_new(object, key, json_from_number(value));
}

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_from_text(text));
}

static json_t *profile_to_json(const struct row *row)
{
    SCRATCH_POOL(pool);
    json_t *object = json_object();

    FOR_EACH (spent, row->profile, row->profile_count)
        set_number(object, utf8_repair(&pool, spent->function), spent->cpu_s);
    return object;
}

static json_t *row_to_json(const char *tenant, const struct row *row)
{
    json_t *object = json_object(), *own = row->own_count ? json_object() : NULL;

    set_text(object, "tenant", tenant);
    set_text(object, "status", status_names[row->status]);
    for (size_t i = 0; i < METRIC_FIXED; i++)
        set_number(object, metric_names[i], row->values[i]);
    set_text(object, "cpuset", row->cpuset);
    set_text(object, "note", row->note);
    set_text(object, "rejected", row->rejected);
    for (size_t i = 0; i < EVENT_COUNT; i++)
        set_number(object, event_names[i], row->events[i] > 0 ? row->events[i] : NAN);
    for (size_t i = 0; i < row->own_count; i++)
        set_number(own, row->own[i].name, row->own[i].value);
    if (own)
        json_object_set_new(object, "metrics", own);
    if (row->profile_count)
        json_object_set_new(object, "profile", profile_to_json(row));
    return object;
}

static json_t *timeline_to_json(const struct timeline *timeline)
{
    json_t *tracks = json_array();

    FOR_EACH (track, timeline->tracks, timeline->track_count) {
        json_t *object = json_object();
        set_text(object, "tenant", track->tenant);
        set_number(object, "cpu", track->tenant ? NAN : (double)track->cpu);
        for (size_t v = 0; v < TRACK_VALUES; v++)
            if (track->values[v])
                json_object_set_new(object, track_value_names[v],
                                    json_from_numbers(track->values[v], timeline->count));
        json_array_append_new(tracks, object);
    }
    return json_pack("{s:o,s:o}", "time_s", json_from_numbers(timeline->times, timeline->count),
                     "tracks", tracks);
}

json_t *trial_to_json(const struct record_case *c, const struct trial_record *trial)
{
    json_t *rows = json_array();
    json_t *line = json_pack("{s:s,s:o,s:I,s:o}", "type", "trial", "case", json_from_text(c->name),
                             "round", (json_int_t)trial->round, "tenants", rows);

    for (size_t i = 0; i < c->tenant_count; i++)
        json_array_append_new(rows, row_to_json(c->tenants[i].name, &trial->rows[i]));
    set_number(line, "elapsed_s", trial->elapsed_s);
    set_text(line, "why_whole", trial->why_whole);
    set_number(line, "spent_s", trial->spent_s);
    set_number(line, "gate_cpu_s", trial->gate_cpu_s);
    set_number(line, "steal_cpus", trial->steal_cpus);
    set_number(line, "foreign_cpus", trial->foreign_cpus);
    if (trial->cpu_count) {
        json_object_set_new(line, "cpu_user", json_from_numbers(trial->cpu_user, trial->cpu_count));
        json_object_set_new(line, "cpu_sys", json_from_numbers(trial->cpu_sys, trial->cpu_count));
    }
    if (trial->timeline.count)
        json_object_set_new(line, "timeline", timeline_to_json(&trial->timeline));
    return line;
}

static bool read_own(struct pool *pool, json_t *own, struct record *record, struct row *row,
                     struct error *err)
{
    const char *key = NULL;
    json_t *value = NULL;

    row->own = NEW(pool, struct own_metric, json_object_size(own));
    json_object_foreach (own, key, value) {
        size_t index = name_index_find(&record->metric_index, key);
        if (index == NOT_FOUND && record->metrics.count >= MOST_METRICS) {
            record->metrics_left_out++; /* a workload that invents new names in every trial */
            continue;
        }
        if (index == NOT_FOUND) {
            index = record->metrics.count;
            strings_add(pool, &record->metrics, text_copy(pool, key));
            name_index_add(pool, &record->metric_index, record->metrics.items[index], index);
        }
        if (!json_is_number(value) && !json_is_null(value))
            return error_input(err, "the metric \"%.80s\" is not a number", key);
        row->own[row->own_count++] =
            (struct own_metric){record->metrics.items[index], index, json_to_number(value)};
    }
    return true;
}

static void read_profile(struct pool *pool, json_t *profile, struct row *row)
{
    const char *key = NULL;
    json_t *value = NULL;

    row->profile = NEW(pool, struct function_time, json_object_size(profile));
    json_object_foreach (profile, key, value)
        row->profile[row->profile_count++] =
            (struct function_time){text_copy(pool, key), json_number_value(value)};
}

static bool read_row(struct pool *pool, json_t *object, struct record *record, const char *tenant,
                     struct row *row, struct error *err)
{
    const char *const *status =
        LOOKUP(json_string_value(json_object_get(object, "status")), status_names);
    const char *key = NULL;
    json_t *value = NULL;

    row_clear(row);
    if (!text_equal(json_string_value(json_object_get(object, "tenant")), tenant) || !status)
        return error_input(err, "the row of tenant \"%.100s\" is missing, or has no known status",
                           tenant);
    row->status = (enum status)(status - status_names);
    json_object_foreach (object, key, value) {
        size_t index = name_index_find(&record->metric_index, key);
        const char *const *event = index < METRIC_FIXED ? NULL : LOOKUP(key, event_names);
        if (index < METRIC_FIXED && !json_is_number(value) && !json_is_null(value))
            return error_input(err, "\"%s\" is not a number", key);
        if (index < METRIC_FIXED)
            row->values[index] = json_to_number(value);
        else if (event)
            row->events[event - event_names] = json_number_value(value);
        else if (text_equal(key, "rejected"))
            row->rejected = text_copy(pool, json_string_value(value));
        else if (text_equal(key, "cpuset"))
            row->cpuset = text_copy(pool, json_string_value(value));
        else if (text_equal(key, "note"))
            row->note = text_copy(pool, json_string_value(value));
        else if (text_equal(key, "profile"))
            read_profile(pool, value, row);
        else if (text_equal(key, "metrics") && !read_own(pool, value, record, row, err))
            return false;
    }
    return true;
}

static void read_timeline(struct pool *pool, const json_t *object, struct timeline *timeline)
{
    const json_t *times = json_object_get(object, "time_s"),
                 *tracks = json_object_get(object, "tracks");

    timeline->count = json_array_size(times);
    timeline->times = json_to_numbers(pool, times, timeline->count);
    for (size_t i = 0; i < json_array_size(tracks); i++) {
        const json_t *item = json_array_get(tracks, i);
        struct track *track = PUSH(pool, timeline->tracks, timeline->track_count);
        track->tenant = text_copy(pool, json_string_value(json_object_get(item, "tenant")));
        track->cpu = (int)json_integer_value(json_object_get(item, "cpu"));
        for (size_t v = 0; v < TRACK_VALUES; v++)
            track->values[v] =
                json_to_numbers(pool, json_object_get(item, track_value_names[v]), timeline->count);
    }
}

bool trial_from_json(struct pool *pool, const json_t *line, struct record *record,
                     struct error *err)
{
    const char *name = json_string_value(json_object_get(line, "case")) ?: "";
    const json_t *rows = json_object_get(line, "tenants"),
                 *user = json_object_get(line, "cpu_user");
    struct trial_record trial = {.case_index = name_index_find(&record->case_index, name),
                                 .round = json_integer_value(json_object_get(line, "round")),
                                 .elapsed_s = json_to_number(json_object_get(line, "elapsed_s")),
                                 .steal_cpus = json_to_number(json_object_get(line, "steal_cpus")),
                                 .foreign_cpus =
                                     json_to_number(json_object_get(line, "foreign_cpus"))};

    if (trial.case_index == NOT_FOUND)
        return error_input(err, "the case \"%.200s\" is not one of those on line 1", name);
    struct record_case *c = &record->cases[trial.case_index];
    if (trial.round < 1 || trial.round > LAST_ROUND || json_array_size(rows) != c->tenant_count ||
        c->tenant_count == 0)
        return error_input(err, "the trial lacks its round, or a row for each tenant");
    trial.rows = NEW(pool, struct row, c->tenant_count);
    for (size_t i = 0; i < c->tenant_count; i++)
        if (!read_row(pool, json_array_get(rows, i), record, c->tenants[i].name, &trial.rows[i],
                      err))
            return false;
    FOR_EACH (row, trial.rows, c->tenant_count) {
        /* Where one failed, the others are invalid only because of it. */
        if (row->status != STATUS_OK && (!trial.fault || (trial.fault->status == STATUS_INVALID &&
                                                          row->status != STATUS_INVALID)))
            trial.fault = row;
        trial.is_redone = trial.is_redone || row->events[EVENT_DISTURBED] > 0 ||
                          (row->events[EVENT_TURN_MS] > 0 && row->status != STATUS_OK);
        trial.timed_out = trial.timed_out || row->events[EVENT_TIMED_OUT_S] > 0;
    }
    trial.why_whole = text_copy(pool, json_string_value(json_object_get(line, "why_whole")));
    trial.spent_s = json_to_number(json_object_get(line, "spent_s"));
    if (isnan(trial.spent_s))
        trial.spent_s =
            record_spent_s(record) +
            fmax(isnan(trial.elapsed_s) ? trial.rows->values[METRIC_REAL_S] : trial.elapsed_s, 0);
    trial.cpu_user = json_to_numbers(pool, user, json_array_size(user));
    trial.cpu_sys = json_to_numbers(pool, json_object_get(line, "cpu_sys"), json_array_size(user));
    trial.cpu_count = trial.cpu_sys ? json_array_size(user) : 0;
    read_timeline(pool, json_object_get(line, "timeline"), &trial.timeline);

    /* A case's rounds are run in order, though `size` leaves gaps. */
    for (size_t i = c->trial_count; i-- > 0 && record->trials[c->trials[i]].round >= trial.round;)
        if (record->trials[c->trials[i]].round == trial.round)
            return error_input(err, "round %lld of this case is there twice",
                               (long long)trial.round);
    *PUSH(pool, c->trials, c->trial_count) = record->trial_count;
    *PUSH(pool, record->trials, record->trial_count) = trial;
    record->sizings = (struct sizings){0}; /* an answer does not outlive further trials */
    return true;
}
