/* The advice as a shell script. */
#include "../internal.h"

#include <stdio.h>

static void commands_write(FILE *out, const struct report *report)
{
    fputs(report->script ?: "# There is no advice to apply.\n", out);
}

const struct format commands_format = {.name = "commands",
                                       .write = commands_write,
                                       .reach = FOR_REPORT,
                                       .subjects = SHOWS_OBSERVATIONS};
