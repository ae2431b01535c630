#pragma once

#include "cgbench/jobs/race.h"

/* Each turn costs a command some of its cache. Rounds alternate between two lengths, to show that.
 */
enum { SHORT_TURN_MS = 5, LONG_TURN_MS = 20 };

/* Why turns may have misled. */
enum doubt { DOUBT_NONE, DOUBT_TIMES_ITSELF, DOUBT_WHOLE_RUNS_DIFFER };

/* A command against the base. */
struct rival {
    const struct race *race;
    size_t case_index;
    const struct inquiry *inquiry;
    enum regression regression;
    enum doubt doubt;
    size_t whole_rounds;
    bool depends_on_turn; /* so its interval has been widened */
};

/* The cases that differ only in their command. */
struct race {
    size_t *cases, count; /* the first is the base */
    struct rival *rivals; /* the others */
    bool takes_turns;
    const char *why_whole; /* once the run has decided against turns; else NULL */
};

/* races.c */
struct race *races_list(struct pool *pool, const struct record *record, size_t *count);
double trial_turn_ms(const struct trial_record *trial); /* 0 for a whole run */
/* A case's good values by round: of turns of this length, of whole runs for 0, of all turns for
 * ANY_TURN. */
struct series race_series(struct pool *pool, const struct record *record, size_t case_index,
                          size_t metric, double turn_ms);
#define ANY_TURN (-1)
const char *command_name(struct pool *pool,
                         const struct record_case *c); /* short enough for a sentence */

/* judge.c */
double smallest_change(const struct estimate *estimate); /* that it could have seen; NAN: unknown */

/* safety.c. Each gives a sentence on why the race is to have whole runs, or NULL. */
const char *why_not_by_settings(const struct run *run, const struct race *race);
const char *why_not_by_first_round(const struct run *run, const struct race *race,
                                   const struct estimate *estimate);
const char *why_not_by_footprints(const struct run *run, const struct race *race,
                                  const struct footprint *footprints);

/* pinning.c: once a race has had a whole round, or has been given its CPUs. */
void race_pin(struct run *run, const struct race *race);

/* findings.c */
const char *race_label(struct pool *pool, const struct record *record,
                       const struct race *race); /* what tells it from the others; or NULL */
const char *race_ratio_text(struct pool *pool,
                            const struct interval *interval); /* "1.031 (1.026 to 1.036)" */
