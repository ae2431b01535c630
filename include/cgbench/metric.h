/* What a metric means, as plain data. */
#pragma once

#include "cgbench/error.h"

enum better { BETTER_UNSAID, BETTER_LOWER, BETTER_HIGHER, BETTER_COUNT };
extern const char *const better_names[BETTER_COUNT];

struct metric_descriptor {
    const char *name;         /* NULL: whichever the results are judged by */
    const char *unit, *title; /* or NULL */
    enum better better;       /* unsaid where neither the user nor the name tells */
    bool is_speed;            /* a time, or work done: a worse value is "slower" */
    bool is_tail;             /* it takes many requests to tell */
};

/* Metrics with a documented meaning, whichever workload reports them. */
enum known {
    KNOWN_P50,
    KNOWN_P99,
    KNOWN_REQUESTS,
    KNOWN_UNFINISHED,
    KNOWN_ERRORS,
    KNOWN_RPS,
    KNOWN_BACKLOG,
    KNOWN_TIMEOUTS,
    KNOWN_REDIRECTS,
    KNOWN_PRIMES,
    KNOWN_READS,
    KNOWN_OPS,
    KNOWN_COUNT
};
extern const char *const known_names[KNOWN_COUNT];

/* Whether a service's requests came faster than it could answer them. */
bool service_is_overloaded(double unfinished, double requests);

bool metric_is_percentile(const char *name); /* such as p99_ms */

/* What the user has said. Later ones override earlier ones. */
struct metric_descriptors {
    struct metric_descriptor *items;
    size_t count;
};

bool better_parse(const char *text, enum better *better, struct error *err);
void metric_state(struct pool *pool, struct metric_descriptors *stated,
                  struct metric_descriptor descriptor);
/* What was stated, and for the rest what the name suggests. */
struct metric_descriptor metric_describe(const struct metric_descriptors *stated, const char *name);
