#pragma once

#include "cgbench/file.h"
#include "cgbench/results.h"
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

/* load.c */
bool record_add_line(struct pool *pool, const char *text, size_t length, struct record *record,
                     struct error *err);

/* legacy.c */
void legacy_infer_question(struct pool *pool,
                           struct record *record);    /* the parts that are unsaid */
double legacy_timeout_s(const struct record *record); /* from its command; or NAN */
void legacy_add_facts(struct pool *pool, struct pairs *host);
void legacy_describe_tenants(struct record *record);
enum remark legacy_remark(const char *note);
void legacy_read_note(struct pool *pool, struct row *row);

/* folder.c */
bool folder_create(struct folder *folder, struct error *err);
/* Finds out where the folder is now, and saves the record anew if it is gone from there. */
bool folder_follow(struct folder *folder, struct error *err);

/* values.c */
json_t *json_from_numbers(const double *values, size_t count);
/* NULL unless it is an array of `count` numbers or nulls. */
double *json_to_numbers(struct pool *pool, const json_t *array, size_t count);
double json_to_number(const json_t *value);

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

/* observation_json.c */
json_t *second_to_json(const struct second *second, const struct trace *trace);
bool second_from_json(struct pool *pool, const json_t *line, struct record *record,
                      struct error *err);
bool member_from_json(struct pool *pool, const json_t *line, struct record *record,
                      struct error *err);
bool unwatched_from_json(struct pool *pool, const json_t *line, struct record *record,
                         struct error *err);
bool waits_from_json(struct pool *pool, const json_t *line, struct record *record,
                     struct error *err);
bool observation_from_json(struct pool *pool, const json_t *line, struct record *record,
                           struct error *err);
