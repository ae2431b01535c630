#pragma once

#include "cgbench/document.h"
#include "cgbench/units.h"

#include <jansson.h>

/* formats/xml.c */
void xml_write_text(FILE *out, const char *text);
void svg_write_label(FILE *out, double x, double y, const char *attributes, const char *text,
                     size_t characters);

/* report.c. Writes each line of a text with `write`, once it is printable. */
void listing_write(FILE *out, const char *text, const char *indent,
                   void (*write)(FILE *out, const char *line));
/* By block, whether a terminal leaves it out. */
const bool *report_find_details(struct pool *pool, const struct report *report);
