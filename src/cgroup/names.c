/* Finding the parts of a nest, and telling a nest from other groups. */
#include "internal.h"

const struct hierarchy *nest_hierarchy(const struct nest *nest, enum controller controller)
{
    for (size_t i = 0; i < nest->count; i++)
        if (hierarchy_has(&nest->hierarchies[i], controller))
            return &nest->hierarchies[i];
    return NULL;
}

int nest_version(const struct nest *nest, enum controller controller)
{
    const struct hierarchy *hierarchy = nest_hierarchy(nest, controller);
    return hierarchy ? hierarchy->place.version : 0;
}

bool nest_name_is_valid(const char *name)
{
    const char *id = text_starts(name, NEST_PREFIX) ? name + strlen(NEST_PREFIX) : "";
    return strlen(id) == NEST_DIGITS && strspn(id, "0123456789abcdef") == NEST_DIGITS;
}
