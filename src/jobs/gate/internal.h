#pragma once

#include "cgbench/jobs/gate.h"

/* caveats.c */
const char *other_work_text(struct pool *pool, const struct work_change *change);
/* Whether it can be a change in what cgbench chooses by itself. */
bool work_change_is_of_defaults(const struct work_change *change);

/* report.c */
void gate_report(struct pool *pool, const struct comparison *gate, const struct findings *warnings,
                 struct report *report);
