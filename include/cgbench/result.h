/* A record with every job's answer to it, and the report that they make together. */
#pragma once

#include "cgbench/jobs/gate.h"
#include "cgbench/jobs/race.h"
#include "cgbench/jobs/size.h"
#include "cgbench/jobs/study.h"
#include "cgbench/jobs/sweep.h"
#include "cgbench/jobs/try.h"

struct result {
    struct analysis analysis;
    struct sweep_answer sweep;
    struct study_answer study;
    struct size_answer size;
    struct race_answer race;
    struct try_answer tried;
    struct comparison *gate; /* of --against; or NULL */
    struct findings findings, warnings;
};

/* `metric` may be NULL, or one that no trial has: the usual one stands in for both. The result must
 * stay in place. */
void result_make(struct pool *pool, const struct record *record, const char *metric,
                 struct result *result);
bool result_add_gate(struct result *result, const struct compare_request *request,
                     struct error *err);
run_asker result_ask;

/* page.c. `full` is with charts, the host and the method. */
void result_report(const struct result *result, bool full, struct report *report);
void result_report_size(const struct result *result, struct report *report); /* the search alone */
void result_article(const struct result *result,
                    struct report *report); /* for readers who did not run it */
const char *result_title(struct pool *pool, const struct record *record);

/* files.c: every file that derives from the record. */
bool result_write_folder(const struct result *result, struct folder *folder, struct error *err);
