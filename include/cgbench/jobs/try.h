/* `sweep --try`: today's settings against others, on an idle node and on a full one. */
#pragma once

#include "cgbench/summary.h"

struct try_answer {
    const struct analysis *analysis;
    struct setting *settings; /* today's first; none unless the record is of a try */
    size_t count;
    const struct setting *chosen; /* the one to use, which may be today's; or NULL */
};

bool try_check(const struct record *header, struct error *err);
void try_conclude(const struct analysis *analysis,
                  struct try_answer *answer); /* once it is settled */
void try_find(const struct try_answer *answer, struct findings *out);
void try_add_settings(struct report *report, const struct try_answer *answer); /* to paste */
void try_add_table(struct report *report, const struct try_answer *answer);
void try_set_keys(struct report *report, const struct try_answer *answer);
