/* Every foreground tenant with trials, for the formats of other tools. */
#pragma once

#include "../internal.h"

struct benchmark {
    const char *name, *host; /* host is NULL for a single result */
    const struct analysis *analysis;
    size_t case_index, tenant;
    const struct tenant_summary *summary;
};
