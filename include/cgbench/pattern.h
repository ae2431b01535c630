/* Searches text for a POSIX extended regular expression, within a limit of time. */
#pragma once

#include "cgbench/error.h"

#include <stdint.h>

enum { PATTERN_GROUPS = 6 }; /* the whole match, and the first five groups */

struct span {
    int from, to; /* -1: the group took no part */
};

struct pattern {
    struct pcre2_real_code_8 *code;
    struct pcre2_real_match_data_8 *match;
    struct pcre2_real_match_context_8 *limits;
    size_t group_count;
};

/* Shared by all the searches of one text. */
struct search_limit {
    int64_t deadline_ns;
    uint64_t steps;
    bool has_run_out; /* of time, or of PCRE2's limits for one position */
};

/* With \d, \s and \w written out. */
const char *pattern_as_posix(struct pool *pool, const char *text);
/* `text` is as for grep -E, without a back-reference. */
bool pattern_compile(const char *text, struct pattern *pattern, struct error *err);
void pattern_free(struct pattern *pattern);
#define SCOPED_PATTERN(name) __attribute__((cleanup(pattern_free))) struct pattern name = {0}
/* The leftmost and then longest match that starts at `from` or later. ^ and $ hold at every line.
 */
bool pattern_find(const struct pattern *pattern, const char *text, int size, int from,
                  struct span *groups, struct search_limit *limit);
