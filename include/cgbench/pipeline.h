/* Failures inside a shell line's pipelines. */
#pragma once

#include "cgbench/text.h"

/* The same line, but a command that fails before a | adds a line with its status to `file`.
 * NULL if the line has no such command. */
const char *pipeline_watch(struct pool *pool, const char *line, const char *file);
