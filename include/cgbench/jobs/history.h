/* `report --history`: one host's nights. */
#pragma once

#include "cgbench/sides.h"
#include "cgbench/summary.h"

void history_report(struct pool *pool, struct side nights, const char *metric,
                    struct report *report);
