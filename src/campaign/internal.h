#pragma once

#include "cgbench/campaign.h"

enum { STEERING_ROUNDS = 2 }; /* of `size`: rounds 1 and 2; those that confirm come after */

struct case_state {
    bool *saved;     /* by round: a resumed record has it. NULL if it has none */
    int64_t planned; /* trials still to run */
    double seconds;  /* the last trial's length, with set-up; NAN before the first */
};

bool campaign_has(const struct campaign *campaign, size_t index, int64_t round);
/* Runs and saves one trial, unless the resumed record has it. Rounds below 1 are not saved. */
bool campaign_trial(struct campaign *campaign, size_t index, int64_t round, struct error *err);
/* Stein's second stage: the rounds that a pilot says a series needs, up to the cap. */
int64_t campaign_rounds_needed(const struct campaign *campaign, struct series pilot);
