/* Adds lines to the record. */
#include "internal.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Frees the line. */
static const char *dump(struct pool *pool, json_t *line)
{
    char *dumped = json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(10));
    const char *text = dumped ? text_format(pool, "%s\n", dumped) : NULL;
    json_free_t release = NULL;

    json_get_alloc_funcs(NULL, &release);
    release(dumped);
    json_decref(line);
    return text;
}

static const char *encode(struct pool *pool, struct folder *folder, json_t *line)
{
    conceal_line(&folder->pool, &folder->record.concealment, line);
    return dump(pool, line);
}

static bool write_line(struct folder *folder, const char *text, struct error *err)
{
    if (!text)
        return error_host(err, "cannot encode a line of the record");
    folder->dirty_since_ns = folder->dirty_since_ns ?: clock_now_ns();
    if (file_write_all(folder->record_fd, text, strlen(text)))
        return true;
    error_system(err, "cannot write to %s/" RECORD_FILE, folder->path);
    if (ftruncate(folder->record_fd, (off_t)folder->record.whole_bytes) != 0)
        error_prefix(err, "the last line is torn");
    if (folder->record.whole_bytes == 0)
        return error_hint(err, "make room, and start again");
    if (folder->record.question.goal == GOAL_OBSERVE && !folder->has_samples)
        return error_hint(err, "make room, and start again with another --out");
    if (folder->has_samples)
        return error_hint(
            err,
            "the samples before this second are saved: make room, then see `cgbench report %s`",
            folder->path);
    return error_hint(err,
                      "the trials before this one are saved: make room, then add --resume --out %s",
                      folder->path);
}

/* The record in memory gets the same text, so a run reports what `report` will. A line that it
 * refuses is taken back, or the file could not be opened again. */
static bool append(struct folder *folder, const char *text, struct error *err)
{
    size_t before = folder->record.whole_bytes;

    if (!write_line(folder, text, err))
        return false;
    if (record_add_line(&folder->pool, text, strlen(text), &folder->record, err))
        return true;
    folder->record.whole_bytes = before;
    if (ftruncate(folder->record_fd, (off_t)before) != 0)
        error_prefix(err, "the record's last line is damaged");
    return false;
}

/* All that goes is a last line that was cut short. */
static bool mend_end(struct folder *folder, struct error *err)
{
    struct record *record = &folder->record;

    if (record->torn && ftruncate(folder->record_fd, (off_t)record->whole_bytes) != 0)
        return error_system(err, "cannot mend the end of %s/" RECORD_FILE, folder->path);
    record->torn = false;
    return !record->unended || append(folder, "\n", err);
}

static json_t *with_question(json_t *object, const struct record *header)
{
    schema_write(object, restated_fields, header);
    writeup_write_rest(object, &header->writeup);
    return object;
}

static json_t *header_to_json(const struct record *header)
{
    json_t *line = json_pack("{s:s,s:i}", "type", "header", "format", RECORD_FORMAT);

    schema_write(line, header_fields, header);
    return with_question(line, header);
}

bool record_conceal(struct pool *pool, struct record *header, struct error *err)
{
    SCRATCH_POOL(scratch);
    json_t *line = header_to_json(header);
    struct concealment concealment = {0};

    conceal_line(pool, &concealment, line);
    if (concealment.secrets.count == 0) {
        json_decref(line);
        return true;
    }
    const char *text = dump(&scratch, line) ?: "\n";
    *header = (struct record){.concealment = concealment};
    return record_add_line(pool, text, strlen(text), header, err);
}

bool folder_begin_run(struct folder *folder, const struct record *header,
                      const struct record_start *start, struct error *err)
{
    SCRATCH_POOL(pool);
    bool is_resumed = folder->record.version != NULL;

    if (!folder_create(folder, err) || !mend_end(folder, err))
        return false;
    folder->record.concealment = header->concealment;
    if (!is_resumed && !append(folder, encode(&pool, folder, header_to_json(header)), err))
        return false;
    json_t *line = json_pack("{s:s}", "type", "start");
    schema_write(line, start_fields, start);
    if (is_resumed)
        json_object_set_new(line, "question", with_question(json_object(), header));
    return append(folder, encode(&pool, folder, line), err);
}

bool folder_add_trial(struct folder *folder, const struct record_case *c,
                      const struct trial_record *trial, struct error *err)
{
    SCRATCH_POOL(pool);

    line_memory_begin();
    const char *text = encode(&pool, folder, trial_to_json(c, trial));
    line_memory_end();
    return append(folder, text, err);
}

bool folder_add_sizings(struct folder *folder, const struct record *header,
                        const struct sizings *sizings, struct error *err)
{
    SCRATCH_POOL(pool);
    return append(folder, encode(&pool, folder, sizings_to_json(header, sizings)), err);
}

json_t *line_of(const char *type, const struct field *fields, const void *content)
{
    json_t *line = json_pack("{s:s}", "type", type);

    schema_write(line, fields, content);
    return line;
}

static void put_line(FILE *out, struct folder *folder, json_t *line)
{
    SCRATCH_POOL(pool);

    fputs(encode(&pool, folder, line) ?: "", out);
}

/* From memory, where it is up to date and free of credentials. */
bool folder_keep_baseline(struct folder *folder, const struct record *baseline, struct error *err)
{
    FILE *out = folder_begin(folder, BASELINE_FILE, err);
    size_t start = 0;

    if (!out)
        return false;
    put_line(out, folder, header_to_json(baseline));
    for (size_t i = 0; i <= baseline->trial_count; i++) {
        for (; start < baseline->start_count && baseline->starts[start].first_trial == i; start++)
            put_line(out, folder, line_of("start", start_fields, &baseline->starts[start]));
        if (i < baseline->trial_count)
            put_line(out, folder,
                     trial_to_json(&baseline->cases[baseline->trials[i].case_index],
                                   &baseline->trials[i]));
    }
    return folder_commit(folder, BASELINE_FILE, out, err);
}

bool folder_write_only(struct folder *folder, json_t *line, struct error *err)
{
    SCRATCH_POOL(pool);
    const char *text = encode(&pool, folder, line);

    if (!write_line(folder, text, err))
        return false;
    folder->record.whole_bytes += strlen(text);
    return true;
}

bool folder_sync(struct folder *folder, double ahead_s, struct error *err)
{
    if (isfinite(ahead_s) &&
        (!folder->dirty_since_ns ||
         (double)(clock_now_ns() - folder->dirty_since_ns) / SECOND + ahead_s < 1))
        return true;
    folder->dirty_since_ns = 0;
    if (!folder_follow(folder, err))
        return false;
    return fdatasync(folder->record_fd) == 0 || errno == EINVAL ||
           error_system(err, "cannot save %s/" RECORD_FILE, folder->path);
}
