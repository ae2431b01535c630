#pragma once

#include "cgbench/file.h"
#include "cgbench/folder.h"
#include "cgbench/json.h"
#include "cgbench/units.h"

#include <jansson.h>

/* schema.c: one description of each struct drives both writing and reading. */

enum field_kind {
    FIELD_TEXT,
    FIELD_NAME,
    FIELD_FLAG,
    FIELD_INTEGER,
    FIELD_CHOICE, /* an enum, by name */
    FIELD_NUMBER,
    FIELD_STRINGS,
    FIELD_PAIRS,
    FIELD_OBJECT,
    FIELD_LIST
};

/* FIELD_NAME is text that must be there. A list of fields ends with a NULL key. */
struct field {
    const char *key;
    enum field_kind kind;
    size_t offset;
    const struct field *inner; /* of an object, or of a list's items */
    size_t count_offset, item_size;
    const char *const *names; /* of a choice: `item_size` of them */
};

extern const struct field header_fields[], restated_fields[], start_fields[], observation_fields[],
    second_fields[], waits_fields[], unwatched_fields[];

void schema_write(json_t *object, const struct field *fields, const void *data);
bool schema_read(struct pool *pool, const json_t *object, const struct field *fields, void *data,
                 struct error *err);

/* conceal.c. A header also tells it what the credentials are. */
void conceal_line(struct pool *pool, struct concealment *concealment, json_t *line);

/* append.c */
json_t *line_of(const char *type, const struct field *fields, const void *content);
/* Adds a line to the file, and not to the record in memory. Frees it. */
bool folder_write_only(struct folder *folder, json_t *line, struct error *err);

/* load.c */
struct other_lines { /* than those of trials */
    bool (*read)(struct pool *pool, const char *type, const json_t *line, void *into,
                 struct error *err);
    void *into;
};

bool record_load_with(struct pool *pool, const char *path, struct record *record,
                      struct other_lines others, struct error *err);
bool record_read_with(struct pool *pool, FILE *in, const char *path, struct record *record,
                      struct other_lines others, struct error *err);
bool record_add_line(struct pool *pool, const char *text, size_t length, struct record *record,
                     struct error *err);

/* infer.c: fills in the parts of the question that a file or a record leaves unsaid. */
void question_infer(struct pool *pool, struct record *record);

/* upgrade.c: brings a line that an earlier release wrote up to date, before it is read. */
void upgrade_line(json_t *line, const struct record *record);

/* folder.c */
FILE *folder_stream_record(const struct folder *folder);
bool folder_create(struct folder *folder, struct error *err);
/* Finds out where the folder is now, and saves the record anew if it is gone from there. */
bool folder_follow(struct folder *folder, struct error *err);

/* line_memory.c: JSON made after begin must be gone by the next begin or end. */
void line_memory_begin(void);
void line_memory_end(void);

/* writeup_json.c: what a description cannot say. */
void writeup_write_rest(json_t *header, const struct writeup *writeup);
bool writeup_read_rest(struct pool *pool, const json_t *header, struct writeup *writeup,
                       struct error *err);

/* trial_json.c */
json_t *trial_to_json(const struct record_case *c, const struct trial_record *trial);
bool trial_from_json(struct pool *pool, const json_t *line, struct record *record,
                     struct error *err);

/* sizings_json.c */
json_t *sizings_to_json(const struct record *header, const struct sizings *sizings);
bool sizings_from_json(struct pool *pool, const json_t *line, struct record *record,
                       struct error *err);
