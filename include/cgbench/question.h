/* What an experiment asks, as plain data. It passes from the experiment file into the record. */
#pragma once

#include "cgbench/metric.h"
#include "cgbench/text.h"

enum role { ROLE_LIMITED, ROLE_MEASURED, ROLE_NEIGHBOR, ROLE_LOAD, ROLE_COUNT };
extern const char *const role_names[ROLE_COUNT];

/* The values of an axis that varies the mechanism. */
enum mechanism { MECHANISM_CPUSET, MECHANISM_SHARE, MECHANISM_QUOTA, MECHANISMS };
extern const char *const mechanism_names[MECHANISMS];

/* The values of an axis that varies how far away the neighbor is, from the nearest on. */
enum distance {
    DISTANCE_ANY,
    DISTANCE_SIBLING,
    DISTANCE_CORE,
    DISTANCE_CACHE,
    DISTANCE_NODE,
    DISTANCES
};
extern const char *const distance_names[DISTANCES];
bool distance_parse(const char *text, enum distance *distance, struct error *err);

enum varies {
    VARIES_OTHER, /* a condition to be met, such as a rate */
    VARIES_MECHANISM,
    VARIES_BUDGET,
    VARIES_NEIGHBOR,
    VARIES_WORKLOAD,
    VARIES_TUNING, /* of a mechanism, such as a period: the user's to choose */
    VARIES_VARIANT,
    VARIES_DISTANCE,
    VARIES_ALLOWANCE, /* the CPUs that the neighbor may have, where that is less than the rest */
    VARIES_COUNT
};
extern const char *const varies_names[VARIES_COUNT];

struct axis {
    const char *name;
    enum varies varies;
    struct strings values;
};

/* Holds each case against the one that differs from it only along `axis`. */
struct contrast {
    const char *axis;
    const char *against; /* that one's value; NULL: whichever did best */
};

enum goal {
    GOAL_UNSAID,
    GOAL_DESCRIBE,
    GOAL_RANK,
    GOAL_SIZE,
    GOAL_CLAIMS,
    GOAL_RACE,
    GOAL_TRY,
    GOAL_OBSERVE,
    GOAL_COUNT
};
extern const char *const goal_names[GOAL_COUNT];

/* Those whose settings cgbench writes and prints. */
enum tool { TOOL_NONE, TOOL_DOCKER, TOOL_KUBERNETES, TOOL_SYSTEMD, TOOL_COUNT };
extern const char *const tool_names[TOOL_COUNT];
bool tool_parse(const char *text, enum tool *tool, struct error *err);

/* What fails a gate. Unless that is said, one that is undecided neither passes nor fails. */
enum fail_on { FAIL_ON_UNSAID, FAIL_ON_REGRESSED, FAIL_ON_INCONCLUSIVE, FAIL_ON_COUNT };
extern const char *const fail_on_names[FAIL_ON_COUNT];

struct question {
    enum goal goal;
    const char *target; /* of GOAL_SIZE; several have TARGET_AND between them */
    const char *vary;   /* the parameter that it searches, in its listed order; NULL: the budget */
    enum tool tool;     /* in whose words the budgets are written */
    const char *roles[ROLE_COUNT]; /* names of tenants, or NULL */
    struct axis *axes;
    size_t axis_count;
    struct contrast *contrasts;
    size_t contrast_count;
    const char *metric; /* to judge by; NULL: the usual one */
    struct metric_descriptors descriptors;
    double margin; /* the difference that matters, as a fraction; NAN: unsaid */
};

#define DEPLOYED                                                                                   \
    "deployed" /* on a mechanism's axis: today's settings, which are held against the rest */
#define RACE_AXIS "command"
#define TRY_AXIS "setting"
#define DEFAULT_MARGIN 0.05

#define NO_NEIGHBOR "none" /* the value that cgbench gives a neighbor's axis for the case alone */

enum varies question_varies(const struct question *question, const char *parameter);
const char *question_axis(const struct question *question,
                          enum varies varies); /* its name, or NULL */
/* The value that `parameters` have on that axis, or NULL. */
const char *question_value(const struct question *question, const struct pairs *parameters,
                           enum varies varies);
/* The contrast that slowdowns are of, or NULL. */
const struct contrast *question_base(const struct question *question);
const char *question_alone(const struct question *question); /* the neighbor's value for none */
bool question_ranks(const struct question *question);
/* Equal for cases that differ only on the axes of `ignored`, a bit for each enum varies. */
const char *question_key(struct pool *pool, const struct question *question,
                         const struct pairs *parameters, unsigned ignored);

#define TARGET_AND " and "
enum { MOST_TARGETS = 8 };

struct target {
    const char *text, *metric;
    const char *tenant; /* NULL: the measured one */
    double least, most;
};

struct targets {
    struct target items[MOST_TARGETS];
    size_t count;
};

bool targets_parse(struct pool *pool, const char *text, struct targets *targets, struct error *err);
