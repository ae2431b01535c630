/* What a report says in sentences: answers and warnings. */
#pragma once

#include "cgbench/text.h"

enum { MOST_UP_FRONT = 3 }; /* sentences of an answer, and warnings */

/* An answer takes the findings of the first ranks, and never a detail. A terminal leaves out the
 * warnings that are details. */
enum rank { RANK_LEADS, RANK_EXPLAINS, RANK_COSTS, RANK_REMARKS, RANK_DETAIL };

struct finding {
    const char *code; /* for programs: it stays when the words change */
    enum rank rank;
    const char *text;
    const char *brief;       /* the same without its interval; NULL if it has none */
    const char *why;         /* a second sentence; or NULL */
    const char *for_readers; /* of an article, with no advice; or NULL */
    bool is_advice;          /* to whoever ran it */

    bool stays_in_view; /* a terminal shows it, if not in the answer then under the table */
};

struct findings {
    struct pool *pool;
    struct finding *items;
    size_t count;
};

/* The result is good until the next is added. */
PRINTF(4)
struct finding *findings_add(struct findings *list, const char *code, enum rank rank,
                             const char *format, ...);
#define WARN(list, code, ...) findings_add(list, code, RANK_LEADS, __VA_ARGS__)
void findings_copy(struct findings *list, const struct finding *finding);
bool findings_have(const struct findings *list, const char *code);
const char *finding_text(struct pool *pool, const struct finding *finding); /* both sentences */

/* Words. */

const char *plural(double count);                                       /* "s", or "" for 1 */
const char *counted(struct pool *pool, size_t count, const char *noun); /* "2 cases" */
const char *list_text(struct pool *pool, const struct strings *items);  /* "a, b and c" */
const char *text_clip(struct pool *pool, const char *text, size_t characters);
const char *text_capitalized(struct pool *pool, const char *text);

/* For sentences that stand in a table: what each {name} in them stands for. */
struct words {
    struct pool *pool;
    struct pairs pairs;
};

#define words_set(words, name, text) pairs_set((words)->pool, &(words)->pairs, name, text)
#define words_format(words, name, ...)                                                             \
    words_set(words, name, text_format((words)->pool, __VA_ARGS__))
const char *words_fill(const struct words *words, const char *sentence); /* takes NULL too */
