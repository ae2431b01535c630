#pragma once

#include "cgbench/census.h"
#include "cgbench/file.h"
#include "cgbench/jobs/inspect.h"

/* Watches the arena for `window_ns`, and adds steal time and foreign load to the noise. */
void doctor_watch_load(struct pool *pool, const struct topology *topology, int64_t window_ns,
                       struct host_facts *host);
/* Sets each feature on a real group and lets a process join it. Those that fail leave
 * nest->features. */
void doctor_try_features(struct pool *pool, struct nest *nest, const struct topology *topology);
