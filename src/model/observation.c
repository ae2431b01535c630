#include "cgbench/observation.h"

#include <stdlib.h>

const char *const watch_event_names[WATCH_EVENTS] = {NULL, "empty", "restarted", "ended"};

static int compare_use(const void *a, const void *b)
{
    double x = ((const struct other_group *)a)->cpu_s, y = ((const struct other_group *)b)->cpu_s;

    return (x < y) - (x > y);
}

void other_groups_sort(struct other_group *groups, size_t count)
{
    if (count)
        qsort(groups, count, sizeof(*groups), compare_use);
}
