/* Errors. The functions that fill one return false, so that a caller can return their result. */
#pragma once

#include "cgbench/pool.h"

enum error_kind { ERROR_INPUT, ERROR_HOST, ERROR_TRIAL };

struct error {
    enum error_kind kind;
    char message[1024];
    char hint[512];
    bool no_guess; /* an unknown name resembles no known one, so a caller may have a better hint */
};

PRINTF(2) bool error_input(struct error *err, const char *format, ...);
PRINTF(2) bool error_host(struct error *err, const char *format, ...);
/* A host error that ends with the text of errno. Keeps errno. */
PRINTF(2) bool error_system(struct error *err, const char *format, ...);
PRINTF(2) bool error_hint(struct error *err, const char *format, ...);
PRINTF(2) bool error_prefix(struct error *err, const char *format, ...);
/* `known` is a table whose rows, `stride` bytes apart, each start with a name. */
bool error_unknown(struct error *err, const char *what, const char *name, const void *known,
                   size_t count, size_t stride);
#define ERROR_UNKNOWN(err, what, name, table)                                                      \
    error_unknown(err, what, name, table, COUNT(table), sizeof((table)[0]))

/* For a step that runs even after a failure. Takes `later` as the error if all was `ok` before. */
bool error_after(bool ok, struct error *err, const struct error *later);
