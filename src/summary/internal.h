#pragma once

#include "cgbench/cpulist.h"
#include "cgbench/summary.h"

#define OF_TRIALS "%zu of %zu trials"

/* trial_warnings.c: the three parts of warnings_of_trials. */
void warn_of_bad_trials(const struct record *record, struct findings *out);
void warn_of_events(const struct record *record, struct findings *out);
void warn_of_host(const struct record *record, struct findings *out);
enum { MOST_OF_A_KIND = 5 }; /* warnings; the rest are only counted */

/* server.c */
void warn_of_server(const struct analysis *analysis, struct findings *out);

/* effects.c: what else than the axis tells its case from others; "" if nothing does. */
const char *effect_rest(struct pool *pool, const struct record *record,
                        const struct strings *varying, const struct inquiry *inquiry);
