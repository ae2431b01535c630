#pragma once

#include "cgbench/jobs/study.h"

/* Why a measure has no value at all. */
struct lack {
    const char *text;
    bool is_skipped; /* this host cannot run one of its cases */
};

/* Why something was skipped, as a sentence without its full stop: "It needs SMT siblings". */
const char *reason_text(struct pool *pool, const char *subject, const char *note);
bool claim_shares_its_text(const struct writeup *writeup, const struct claim *claim);
bool study_has_author(const struct study_answer *study); /* of some claim, other than ourselves */

/* measure.c. A measure is arithmetic over `metric[tenant name=value ...]`. */
bool measure_check(const struct record *record, const struct strings *known, const char *measure,
                   struct error *err);
/* Adds its cases to `uses`, which may be NULL. */
struct readings measure_read(struct pool *pool, const struct record *record, const char *measure,
                             struct lack *lack, struct inquiry *uses);
/* The cases that `name=value ...` selects. */
size_t *measure_select(struct pool *pool, const struct record *record, const char *selector,
                       size_t *count);
