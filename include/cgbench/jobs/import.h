/* `import`: an experiment from other tools' files. */
#pragma once

#include "cgbench/call.h"

command_main import_main;
/* Writes an experiment with a tenant for each container, service and unit. */
bool import_write(struct pool *pool, const struct strings *paths, const char *weight_rule,
                  const char **text, struct strings *notes, struct error *err);
