/* `compare` and --against: a record against a stored baseline. */
#pragma once

#include "cgbench/call.h"
#include "cgbench/sides.h"
#include "cgbench/summary.h"

struct compare_request {
    struct side old, new;
    const char *metric; /* or NULL */
    double margin;
    enum fail_on fail_on;
};

struct compared {
    struct subject subject;
    struct inquiry inquiry; /* its first estimate is of the metric, new against old */
    double old, new;
    struct interval ratio; /* the same; a difference is taken against the old mean */
    enum regression regression;
    enum gate_status status;
    const struct estimate *cpus; /* that it used, where it is open */
    const char *note;            /* or NULL */
};

struct comparison {
    struct compare_request request;
    struct compared *cells;
    size_t count, left_out; /* the second have no old value of the metric */
    struct gate_tally tally;
    enum gate_status status;
    struct inquiries inquiries;
    const struct compared *worst; /* of those that regressed; or NULL */
    const struct estimate
        *riskiest; /* of the open ones, the one that bounds the loss; NULL: none does */
    double
        span_needed_s; /* of a baseline that could decide those, on a host that may drift; or NAN */
    bool *is_suspect;  /* by new record: by itself it regresses against every old one */
    struct confidence confidence; /* of each interval */
    enum design design;
};

command_main compare_main;
bool compare_sides(struct pool *pool, const struct compare_request *request,
                   struct comparison *comparison, struct error *err);
/* A report on the new side warns `of_new_trials` itself. */
void gate_warn(const struct comparison *gate, bool of_new_trials, struct findings *out);
const char *gate_headline(struct pool *pool, const struct comparison *gate);
void gate_add(struct report *report,
              const struct comparison *gate); /* in front of a report on its new side */

/* --against */

struct compare_request compare_request_of(const struct record *baseline, const struct record *run);
bool gate_check_baseline(struct call *call, const struct order *order, const struct run *run);
run_asker gate_ask;
/* The copy in the folder of such a run. `*baseline` is left alone for any other. */
bool gate_load_baseline(struct pool *pool, const struct record *record,
                        const struct record **baseline, struct findings *warnings,
                        struct error *err);
