/* Errors, memory, text, files, units and the clock: what every folder may use. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* Points `item` at each element in turn. An empty array may be NULL, to which C lets nothing be
 * added. */
#define FOR_EACH(item, items, count)                                                               \
    for (__typeof__(&*(items)) item = (items); item && item < (items) + (count); item++)
#define PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* Errors. The functions that fill one return false, so that a caller can return their result. */

enum error_kind { ERROR_INPUT, ERROR_HOST };

struct error {
    enum error_kind kind;
    char message[1024];
    char hint[512];
    bool no_guess; /* an unknown name resembles no known one, so a caller may have a better hint */
};

PRINTF(2) bool error_input(struct error *err, const char *format, ...);
PRINTF(2) bool error_host(struct error *err, const char *format, ...);
/* A host error that ends with the text of errno. Keeps errno. */
PRINTF(2) bool error_system(struct error *err, const char *format, ...);
PRINTF(2) bool error_hint(struct error *err, const char *format, ...);
PRINTF(2) bool error_prefix(struct error *err, const char *format, ...);
/* `known` is a table whose rows, `stride` bytes apart, each start with a name. */
bool error_unknown(struct error *err, const char *what, const char *name, const void *known,
                   size_t count, size_t stride);
#define ERROR_UNKNOWN(err, what, name, table)                                                      \
    error_unknown(err, what, name, table, COUNT(table), sizeof((table)[0]))

/* Memory. A pool frees all its allocations at once. They are zeroed; exhaustion aborts. */

struct pool {
    struct pool_block *blocks;
    bool unforked; /* children do not inherit it, so it adds nothing to their cost or memory */
};

void *pool_alloc(struct pool *pool, size_t count, size_t size);
void *pool_grow(struct pool *pool, void *items, size_t count, size_t size);
void pool_free(struct pool *pool);

#define SCRATCH_POOL(name) __attribute__((cleanup(pool_free))) struct pool name = {0}
#define NEW(pool, type, count) ((type *)pool_alloc(pool, count, sizeof(type)))
/* Adds a zeroed element to an array that only PUSH has filled, and yields its address. */
#define PUSH(pool, items, count)                                                                   \
    ((items) = pool_grow(pool, (void *)(items), count, sizeof(__typeof__(*(items)))),              \
     &(items)[(count)++])

/* Text. */

struct strings {
    const char **items; /* ends with NULL once anything has been added */
    size_t count;
};

struct pair {
    const char *name, *value;
};

struct pairs {
    struct pair *items;
    size_t count;
};

/* Finds the position of a name among many in constant time. */
struct name_index {
    struct name_slot *slots;
    size_t capacity, count;
};

#define NOT_FOUND SIZE_MAX

void strings_add(struct pool *pool, struct strings *list, const char *text);
void strings_add_once(struct pool *pool, struct strings *list, const char *text);
size_t strings_find(const struct strings *list, const char *text);
char *strings_join(struct pool *pool, const struct strings *list, const char *separator);
void pairs_set(struct pool *pool, struct pairs *pairs, const char *name, const char *value);
const char *pairs_get(const struct pairs *pairs, const char *name);
struct pairs pairs_copy(struct pool *pool, const struct pairs *pairs);
void name_index_add(struct pool *pool, struct name_index *index, const char *name, size_t position);
size_t name_index_find(const struct name_index *index, const char *name);
/* The row of a table whose rows each start with a name, or NULL. */
const void *name_lookup(const char *name, const void *table, size_t count, size_t stride);
#define LOOKUP(name, table) name_lookup(name, table, COUNT(table), sizeof((table)[0]))

bool text_equal(const char *a, const char *b); /* NULL equals only NULL */
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* A letter or underscore, then letters, digits and any of `extra`. */
bool text_is_name(const char *text, const char *extra);
bool text_has_word(const char *text, const char *word, const char *separators);
char *text_copy(struct pool *pool, const char *text);
char *text_slice(struct pool *pool, const char *text, size_t length);
PRINTF(2) char *text_format(struct pool *pool, const char *format, ...);
/* Both with the separator between, or the one that is neither NULL nor empty. */
const char *text_join(struct pool *pool, const char *first, const char *separator,
                      const char *second);
char *text_trim(char *text);
/* Pieces are trimmed; empty ones are kept. */
struct strings text_split(struct pool *pool, const char *text, char separator);
/* A list as a user types it: split at commas, of which "\," is none. */
struct strings text_split_list(struct pool *pool, const char *text);

/* Length of the valid UTF-8 character at `text`, or 0. */
size_t utf8_length(const char *text);
/* Replaces each byte that is not valid UTF-8 by U+FFFD. */
char *utf8_repair(struct pool *pool, const char *text);
/* As utf8_repair, and control characters become spaces: safe on a terminal and in XML. */
char *utf8_printable(struct pool *pool, const char *text);
/* Turns a text file's bytes into UTF-8: drops a BOM, and reads UTF-16 and Latin-1. */
char *utf8_decode(struct pool *pool, const char *bytes, size_t size, size_t *decoded_size);

/* Splits a line as a shell would, with quotes and backslashes, and expands nothing. */
bool words_split(struct pool *pool, const char *line, struct strings *words, struct error *err);
char *words_quote(struct pool *pool, const struct strings *words);

/* Units. */

#define US 1000LL
#define MS 1000000LL
#define SECOND 1000000000LL

bool number_parse(const char *text, double *value, struct error *err);
bool integer_parse(const char *text, int64_t min, int64_t max, int64_t *value, struct error *err);
bool duration_parse(const char *text, int64_t *ns, struct error *err);
bool cpus_parse(const char *text, double *cpus, struct error *err);        /* 0.5, 500m, 50% */
bool percent_parse(const char *text, double *fraction, struct error *err); /* 5% */
bool bytes_parse(const char *text, int64_t *bytes, struct error *err);
bool boolean_parse(const char *text, bool *value, struct error *err);
double number_or_nan(const char *text);
double number_round(double value, int decimals);
char *number_text(struct pool *pool, double value);        /* for programs; NAN is empty */
char *number_rounded(struct pool *pool, double value);     /* for people; NAN is a dash */
char *duration_text(struct pool *pool, int64_t ns);        /* parses back */
char *duration_rounded(struct pool *pool, double seconds); /* "3 min 20 s" */

int64_t clock_now_ns(void);
int64_t clock_thread_cpu_ns(void);
void clock_sleep_until(int64_t ns);
/* The first moment after `now_ns` that is a whole number of steps from `due_ns`. */
int64_t clock_next_step(int64_t due_ns, int64_t step_ns, int64_t now_ns);

/* Paths. */

const char *path_below(const char *path, const char *ancestor); /* "" or "/rest"; NULL: not below */
const char *path_parent(struct pool *pool, const char *path);
const char *path_find_program(struct pool *pool, const char *name); /* on PATH; or NULL */
const char *path_temporary(void); /* $TMPDIR if it is absolute, else /tmp */

/* Files. */

/* Reads at most `limit` bytes; a longer file fails with EFBIG. Returns NULL and sets errno. */
char *file_read(struct pool *pool, int dir, const char *path, size_t limit, size_t *size);
/* The trimmed content of a kernel file, or NULL. */
PRINTF(2) char *file_text(struct pool *pool, const char *format, ...);
bool file_write_all(int fd, const void *data, size_t size);
/* Gives a file new content, whole or not at all. Sets errno. */
bool file_replace(const char *path, const char *data, size_t size);
/* One write to an existing kernel file. */
bool file_put(int dir, const char *path, const char *text);
/* The names in a directory, sorted; with `only_dirs`, those of its subdirectories. */
struct strings file_list(struct pool *pool, const char *path, bool only_dirs);
/* What follows `key` at the start of a line, as in cpu.stat or /proc/PID/status; or NULL. */
const char *file_field(const char *text, const char *key);
double file_field_number(const char *text, const char *key);
void fd_close(int *fd);
/* Closes every descriptor from 3 up that is not in `keep`. */
void fd_close_others(const int *keep, size_t count);
#define SCOPED_FD __attribute__((cleanup(fd_close))) int
