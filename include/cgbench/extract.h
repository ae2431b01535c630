/* Numbers out of what a command prints. */
#pragma once

#include "cgbench/error.h"
#include "cgbench/text.h"

struct extractor {
    const char *name;
    const char *
        pattern; /* POSIX, extended. Its first group is the number, and a second its unit of time */
    enum {
        EXTRACT_NEEDED,
        EXTRACT_OPTIONAL,
        EXTRACT_SUM,  /* of every group of every match, and 0 without one */
        EXTRACT_ONCE, /* as optional, but a second match is an error */
    } kind;
    double factor; /* 0: as it stands */
};

struct extractors {
    struct extractor *items;
    size_t count;
    const char *tool; /* of the ready-made set among them, which must find `rps`; or NULL */
};

struct extracted {
    const char *name;
    double value;
};

/* `text` is NAME=REGEX, or the name of a ready-made set. */
bool extractors_add(struct pool *pool, const char *text, struct extractors *extractors,
                    struct error *err);
/* Of several matches the last counts, since a tool's summary follows its progress. */
bool extractors_apply(struct pool *pool, const struct extractors *extractors, const char *output,
                      struct extracted **found, size_t *count, struct error *err);
