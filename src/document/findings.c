/* Lists of findings. */
#include "internal.h"

#include <stdarg.h>

struct finding *findings_add(struct findings *list, const char *code, enum rank rank,
                             const char *format, ...)
{
    struct finding *finding = PUSH(list->pool, list->items, list->count);
    va_list args;

    va_start(args, format);
    *finding = (struct finding){code, rank, .text = text_vformat(list->pool, format, args)};
    va_end(args);
    return finding;
}

void findings_copy(struct findings *list, const struct finding *finding)
{
    *PUSH(list->pool, list->items, list->count) = *finding;
}

bool findings_have(const struct findings *list, const char *code)
{
    return list->count && name_lookup(code, list->items, list->count, sizeof(*list->items));
}

const char *finding_text(struct pool *pool, const struct finding *finding)
{
    return text_join(pool, finding->text, " ", finding->why);
}
