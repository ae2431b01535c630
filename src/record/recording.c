/* The lines of `observe`: what is watched, one a second for each group, and the traced waits. */
#include "internal.h"

#include "cgbench/cpulist.h"
#include "cgbench/recording.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

static json_t *second_to_json(const struct second *second, const struct trace *trace)
{
    json_t *spans = json_array(), *used = json_array(),
           *line = json_pack("{s:s,s:o,s:o}", "type", "second", "span_us", spans, "used_us", used);

    FOR_EACH (sample, trace->samples, trace->count) {
        json_array_append_new(spans, json_integer(sample->span_us));
        json_array_append_new(used, json_integer(sample->used_us));
    }
    schema_write(line, second_fields, second);
    return line;
}

static bool is_possible(const struct throttling *t)
{
    return t->quota_us == 0 || (t->quota_us >= QUOTA_MIN_US && t->quota_us < 1LL << 45 &&
                                t->period_us >= PERIOD_MIN_US && t->period_us <= PERIOD_MAX_US &&
                                t->burst_us >= 0 && t->burst_us <= t->quota_us);
}

static bool second_from_json(struct pool *pool, const json_t *line, struct recording *recording,
                             struct error *err)
{
    const char *of = json_string_value(json_object_get(line, "of"));
    size_t member = of ? name_index_find(&recording->member_index, of) : 0;

    if (member == NOT_FOUND)
        return error_input(err, "no line before has named the group %.200s", of);
    struct observation *o = of ? &recording->members[member] : &recording->observation;
    const json_t *spans = json_object_get(line, "span_us"),
                 *used = json_object_get(line, "used_us");
    struct second *second = PUSH(pool, o->seconds, o->count);
    bool ok = o->target && json_array_size(spans) == json_array_size(used);

    if (!schema_read(pool, line, second_fields, second, err))
        return false;
    second->first_sample = o->trace.count;
    second->sample_count = json_array_size(spans);
    for (size_t i = 0; ok && i < json_array_size(spans); i++) {
        double span_us = json_to_number(json_array_get(spans, i)),
               used_us = json_to_number(json_array_get(used, i));

        ok = number_within(span_us, 1, UINT32_MAX) && number_within(used_us, 0, UINT32_MAX);
        if (!ok)
            break;
        *PUSH(pool, o->trace.samples, o->trace.count) =
            (struct sample){(uint32_t)span_us, (uint32_t)used_us};
        second->span_s += span_us / 1e6;
        second->used_s += used_us / 1e6;
    }
    FOR_EACH (parent, second->parents, second->parent_count)
        ok = ok && parent->group && is_possible(parent);
    FOR_EACH (child, second->children, second->child_count)
        ok = ok && child->group && is_possible(child);
    return (ok && is_possible(&second->own) && second->cpus >= 1 && second->cpus <= CPULIST_MAX) ||
           error_input(err, "these are not the samples of a second");
}

static bool read_observation(struct pool *pool, const json_t *line, struct observation *o,
                             struct error *err)
{
    return schema_read(pool, line, observation_fields, o, err) &&
           ((o->trace.step_us >= 1000 && o->trace.step_us <= 1000000) ||
            error_input(err, "\"sample_us\" is not from 1 ms to 1 s"));
}

static bool observation_from_json(struct pool *pool, const json_t *line,
                                  struct recording *recording, struct error *err)
{
    return read_observation(pool, line, &recording->observation, err);
}

/* A group that comes back under its old path goes on where it ended. */
static bool member_from_json(struct pool *pool, const json_t *line, struct recording *recording,
                             struct error *err)
{
    struct observation member = {0};

    if (!read_observation(pool, line, &member, err))
        return false;
    size_t at = name_index_find(&recording->member_index, member.group);
    member.request = recording->observation.request;
    if (at == NOT_FOUND) {
        name_index_add(pool, &recording->member_index, member.group, recording->member_count);
        *PUSH(pool, recording->members, recording->member_count) = member;
    } else if (recording->members[at].count) {
        recording->members[at].seconds[recording->members[at].count - 1].event = WATCH_RESTARTED;
    }
    return true;
}

static bool unwatched_from_json(struct pool *pool, const json_t *line, struct recording *recording,
                                struct error *err)
{
    struct pair group = {0};

    if (!schema_read(pool, line, unwatched_fields, &group, err))
        return false;
    *PUSH(pool, recording->unwatched.items, recording->unwatched.count) = group;
    return true;
}

static bool waits_from_json(struct pool *pool, const json_t *line, struct recording *recording,
                            struct error *err)
{
    struct waits more = {0};

    if (!schema_read(pool, line, waits_fields, &more, err))
        return false;
    FOR_EACH (wait, more.items, more.count) {
        if (!number_within(wait->wait_s, 0, INFINITY) ||
            !number_within(wait->stalled_s, 0, INFINITY))
            return error_input(err, "a wait has no length");
        *PUSH(pool, recording->waits.items, recording->waits.count) = *wait;
    }
    recording->waits.lost += MIN(MAX(more.lost, 0), INT32_MAX);
    recording->is_traced = true;
    return true;
}

static bool read_line(struct pool *pool, const char *type, const json_t *line, void *recording,
                      struct error *err)
{
    static const struct line_type {
        const char *name;
        bool (*read)(struct pool *pool, const json_t *line, struct recording *recording,
                     struct error *err);
    } types[] = {{"second", second_from_json},
                 {"observe", observation_from_json},
                 {"member", member_from_json},
                 {"unwatched", unwatched_from_json},
                 {"waits", waits_from_json}};
    const struct line_type *known = LOOKUP(type, types);

    return !known || known->read(pool, line, recording, err);
}

static bool check_begun(const struct recording *recording, struct error *err)
{
    if (recording->observation.target)
        return true;
    error_input(err, "%s is not the folder of an observation", recording->head.path);
    return error_hint(err, "record a service under load with `cgbench observe`");
}

bool recording_read(struct pool *pool, FILE *in, const char *path, struct recording *recording,
                    struct error *err)
{
    *recording = (struct recording){0};
    return record_read_with(pool, in, path, &recording->head,
                            (struct other_lines){read_line, recording}, err) &&
           check_begun(recording, err);
}

bool recording_load(struct pool *pool, const char *path, struct recording *recording,
                    struct error *err)
{
    *recording = (struct recording){0};
    return record_load_with(pool, path, &recording->head,
                            (struct other_lines){read_line, recording}, err) &&
           check_begun(recording, err);
}

bool folder_read_recording(struct folder *folder, struct recording *recording, struct error *err)
{
    FILE *in = folder_stream_record(folder);

    if (!in)
        return error_system(err, "cannot read %s/" RECORD_FILE, folder->path);
    bool ok = recording_read(&folder->pool, in, folder->path, recording, err);

    fclose(in);
    return ok;
}

bool folder_add_observation(struct folder *folder, const struct observation *observation,
                            struct error *err)
{
    folder->has_samples =
        folder_write_only(folder, line_of("observe", observation_fields, observation), err);
    return folder->has_samples;
}

bool folder_add_member(struct folder *folder, const struct observation *member, struct error *err)
{
    return folder_write_only(folder, line_of("member", observation_fields, member), err);
}

bool folder_add_unwatched(struct folder *folder, const char *path, const char *reason,
                          struct error *err)
{
    return folder_write_only(
        folder, line_of("unwatched", unwatched_fields, &(struct pair){path, reason}), err);
}

bool folder_add_second(struct folder *folder, const struct second *second,
                       const struct trace *trace, struct error *err)
{
    return folder_write_only(folder, second_to_json(second, trace), err);
}

bool folder_add_waits(struct folder *folder, const struct waits *waits, struct error *err)
{
    return folder_write_only(folder, line_of("waits", waits_fields, waits), err);
}
