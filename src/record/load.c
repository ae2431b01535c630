#include "internal.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool read_question(struct pool *pool, const json_t *object, struct record *record,
                          struct error *err)
{
    record->question = (struct question){0};
    record->writeup = (struct writeup){0};
    if (!schema_read(pool, object, restated_fields, record, err) ||
        !writeup_read_rest(pool, object, &record->writeup, err))
        return false;
    record_bind(pool, record);
    return true;
}

static bool read_start(struct pool *pool, const json_t *line, struct record *record,
                       struct error *err)
{
    const json_t *question = json_object_get(line, "question");

    struct record_start *start = PUSH(pool, record->starts, record->start_count);

    if (!schema_read(pool, line, start_fields, start, err))
        return false;
    start->first_trial = record->trial_count;

    return !question || read_question(pool, question, record, err);
}

static bool read_header(struct pool *pool, const json_t *line, struct record *record,
                        struct error *err)
{
    json_int_t format = json_integer_value(json_object_get(line, "format"));

    if (format > RECORD_FORMAT) {
        error_input(err, "the format is version %lld, and this cgbench reads up to %d",
                    (long long)format, RECORD_FORMAT);
        return error_hint(err, "upgrade cgbench");
    }
    if (format < 1 || !text_equal(json_string_value(json_object_get(line, "type")), "header"))
        return error_input(err, "this is not the header of a cgbench record");
    if (!schema_read(pool, line, header_fields, record, err) ||
        !read_question(pool, line, record, err))
        return false;
    for (size_t i = 0; i < record->case_count; i++)
        name_index_add(pool, &record->case_index, record->cases[i].name, i);
    for (size_t i = 0; i < METRIC_FIXED; i++) {
        strings_add(pool, &record->metrics, metric_names[i]);
        name_index_add(pool, &record->metric_index, metric_names[i], i);
    }
    return true;
}

static bool read_object(struct pool *pool, json_t *line, struct record *record,
                        struct other_lines others, struct error *err)
{
    upgrade_line(line, record);
    conceal_line(pool, &record->concealment, line);
    const char *type = json_string_value(json_object_get(line, "type"));

    if (record->metrics.count == 0)
        return read_header(pool, line, record, err);
    if (!type || text_equal(type, "header"))
        return error_input(err, type ? "a second record starts here" : "the line has no \"type\"");
    if (text_equal(type, "trial"))
        return trial_from_json(pool, line, record, err);
    if (text_equal(type, "size"))
        return sizings_from_json(pool, line, record, err);
    if (text_equal(type, "start"))
        return read_start(pool, line, record, err);
    return !others.read || others.read(pool, type, line, others.into, err);
}

static bool add_line(struct pool *pool, const char *text, size_t length, struct record *record,
                     struct other_lines others, struct error *err)
{
    size_t skipped = text_starts(text, "\xEF\xBB\xBF") ? 3 : 0;
    bool ended = text[length - 1] == '\n';
    json_error_t problem;

    if (skipped + strspn(text + skipped, " \t\r\n") == length) {
        record->whole_bytes += length;
        return true;
    }
    line_memory_begin();
    json_t *line = json_loadb(text + skipped, length - skipped, 0, &problem);
    bool is_json = line != NULL, ok = is_json && read_object(pool, line, record, others, err);
    json_decref(line);
    line_memory_end();
    if (!is_json) {
        record->torn = !ended;
        return record->torn || error_input(err, "not JSON: %s", problem.text);
    }
    record->whole_bytes += length;
    record->unended = !ended;
    return ok;
}

bool record_add_line(struct pool *pool, const char *text, size_t length, struct record *record,
                     struct error *err)
{
    return add_line(pool, text, length, record, (struct other_lines){0}, err);
}

/* An observation can be large, and whoever wants trials needs only to learn that it has none. */
static bool is_past_head(const struct record *record, struct other_lines others)
{
    return record->question.goal == GOAL_OBSERVE && record->start_count && !others.read;
}

static int compare_rounds(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

void record_settle(struct record *record)
{
    SCRATCH_POOL(pool);
    int64_t *rounds = NEW(&pool, int64_t, record->trial_count + 1);

    record->slot_count = 0;

    for (size_t i = 0; i < record->trial_count; i++)
        rounds[i] = record->trials[i].round;
    qsort(rounds, record->trial_count, sizeof(*rounds), compare_rounds);
    for (size_t i = 0; i < record->trial_count; i++)
        if (i == 0 || rounds[i] != rounds[record->slot_count - 1])
            rounds[record->slot_count++] = rounds[i];
    for (size_t i = 0; i < record->trial_count; i++)
        record->trials[i].slot =
            (size_t)((int64_t *)bsearch(&record->trials[i].round, rounds, record->slot_count,
                                        sizeof(*rounds), compare_rounds) -
                     rounds);
}

bool record_read_with(struct pool *pool, FILE *in, const char *path, struct record *record,
                      struct other_lines others, struct error *err)
{
    char *text = NULL;
    size_t capacity = 0, number = 0;
    bool ok = true;

    *record = (struct record){.path = path};
    for (ssize_t length; ok && !is_past_head(record, others) && !feof(in) && !ferror(in) &&
                         (length = getline(&text, &capacity, in)) > 0;
         number++)
        ok = add_line(pool, text, (size_t)length, record, others, err);
    free(text);
    if (!ok) {
        if (!*err->hint)
            error_hint(err, "the record is damaged: restore it from a copy%s",
                       number > 1 ? ", or delete that line to read the rest" : "");
        return error_prefix(err, "%s:%zu", path, number);
    }
    if (ferror(in))
        return error_input(err, "cannot read %s: %s", path, strerror(errno));
    if (record->metrics.count == 0)
        return error_input(err, "%s:1: the record is empty, or its first line is cut short", path);
    record_settle(record);
    return true;
}

/* A copy that went through PowerShell is UTF-16. */
static FILE *open_decoded(struct pool *pool, const char *path)
{
    FILE *in = fopen(path, "re");
    int first = in ? getc(in) : EOF;
    size_t size = 0;

    if (first != 0xFF && first != 0xFE) {
        if (first != EOF)
            ungetc(first, in);
        return in;
    }
    fclose(in);
    const char *bytes = file_read(pool, AT_FDCWD, path, 1 << 30, &size);
    char *text = bytes ? utf8_decode(pool, bytes, size, &size) : NULL;
    return text ? fmemopen(text, size, "r") : NULL;
}

bool record_load_with(struct pool *pool, const char *path, struct record *record,
                      struct other_lines others, struct error *err)
{
    SCRATCH_POOL(scratch);
    struct stat info;
    const char *file =
        stat(path, &info) == 0 && S_ISDIR(info.st_mode)
            ? text_format(pool, "%s%s" RECORD_FILE, path, text_ends(path, "/") ? "" : "/")
            : path;
    FILE *in = open_decoded(&scratch, file);

    if (!in) {
        *record = (struct record){0};
        error_input(err, "cannot read %s: %s", file, strerror(errno));
        return error_hint(
            err, "name a result folder: the --out of a run, or else one under cgbench-results/");
    }
    bool ok = record_read_with(pool, in, file, record, others, err);
    fclose(in);
    record->path = path;
    return ok;
}

bool record_read(struct pool *pool, FILE *in, const char *path, struct record *record,
                 struct error *err)
{
    return record_read_with(pool, in, path, record, (struct other_lines){0}, err);
}

bool record_load(struct pool *pool, const char *path, struct record *record, struct error *err)
{
    return record_load_with(pool, path, record, (struct other_lines){0}, err);
}
