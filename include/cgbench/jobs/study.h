/* `reproduce` and `verify`; and the claims and figures of any experiment. */
#pragma once

#include "cgbench/call.h"
#include "cgbench/summary.h"

struct claim_result {
    const struct claim *claim;
    struct interval measured;
    enum verdict verdict;
    const char *note; /* or NULL */
};

struct study_answer {
    const struct analysis *analysis;
    const struct record *record;
    struct claim_result *claims;    /* by claim of the record */
    size_t verdicts[VERDICT_COUNT]; /* how many claims have each */
    struct confidence confidence;
};

command_main study_list;
command_order study_order, verify_order;
/* Checks the measures against a record that need have no trial yet. `known` lists the metrics that
 * they may use, or is NULL. */
bool study_check(const struct record *header, const struct strings *known, struct error *err);
void study_ask(struct analysis *analysis, struct study_answer *answer);
void study_conclude(struct study_answer *answer); /* once the analysis is settled */
void study_find(const struct study_answer *answer, struct findings *out);
void study_add_claims(struct report *report, const struct study_answer *answer, bool full);
void study_add_figures(struct report *report, const struct study_answer *answer, bool full);
void study_add_conclusions(struct report *report, const struct study_answer *answer);
const struct table *study_claims_table(struct pool *pool, const struct study_answer *answer);
const char *claims_tally_text(struct pool *pool, const size_t *tally);
