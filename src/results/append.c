#include "internal.h"

#include <unistd.h>

static bool append(struct folder *folder, json_t *line, struct error *err)
{
    char *text = json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(10));
    size_t length = text ? strlen(text) + 1 : 0;

    json_decref(line);
    if (!text)
        return error_host(err, "cannot encode a line of the record");
    text[length - 1] = '\n';
    bool ok = file_write_all(folder->record_fd, text, length);
    if (!ok) {
        error_system(err, "cannot write to %s/" RECORD_FILE, folder->path);
        error_hint(err,
                   "the trials before this one are saved: make room, then add --resume --out %s",
                   folder->path);
        if (ftruncate(folder->record_fd, folder->size) != 0)
            error_prefix(err, "the last line is torn");
    }
    json_free_t release = NULL;
    json_get_alloc_funcs(NULL, &release);
    release(text);
    folder->size += ok ? (off_t)length : 0;
    folder->dirty_since_ns = folder->dirty_since_ns ? folder->dirty_since_ns : clock_now_ns();
    return ok;
}

bool folder_add_header(struct folder *folder, const struct record *record, struct error *err)
{
    json_t *line = json_pack("{s:s,s:i}", "type", "header", "format", RECORD_FORMAT);

    schema_write(line, header_fields, record);
    writeup_write_rest(line, &record->writeup);
    return append(folder, line, err);
}

bool folder_add_start(struct folder *folder, const struct record_start *start, struct error *err)
{
    json_t *line = json_pack("{s:s}", "type", "start");

    schema_write(line, start_fields, start);
    return append(folder, line, err);
}

bool folder_add_trial(struct folder *folder, const struct record_case *c,
                      const struct trial_record *trial, struct error *err)
{
    line_memory_begin();
    bool ok = append(folder, trial_to_json(c, trial), err);
    line_memory_end();
    return ok;
}

bool folder_add_sizings(struct folder *folder, const struct record *header,
                        const struct sizings *sizings, struct error *err)
{
    return append(folder, sizings_to_json(header, sizings), err);
}

bool folder_sync(struct folder *folder, double ahead_s, struct error *err)
{
    if (!folder->dirty_since_ns ||
        (double)(clock_now_ns() - folder->dirty_since_ns) / SECOND + ahead_s < 1)
        return true;
    folder->dirty_since_ns = 0;
    return fdatasync(folder->record_fd) == 0 || errno == EINVAL ||
           error_system(err, "cannot save %s/" RECORD_FILE, folder->path);
}
