/* What loading and dumping must agree on. */
#pragma once

#include "cgbench/yaml_tree.h"

/* YAML has no way to write bytes that are not UTF-8; under this tag they are percent-encoded. */
#define BYTES_TAG "!bytes"

/* Unless it is in quotes. */
static inline bool spells_null(const char *text)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};

    return LOOKUP(text, nulls) != NULL;
}
