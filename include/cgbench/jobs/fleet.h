/* `report` of several folders: a column for each host. */
#pragma once

#include "cgbench/sides.h"
#include "cgbench/summary.h"

/* `warnings` has a list for each. */
void fleet_add(struct report *report, const struct analysis *analyses,
               const struct findings *warnings, size_t count);
