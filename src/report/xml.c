#include "internal.h"

void xml_write_text(FILE *out, const char *text)
{
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    SCRATCH_POOL(pool);

    for (const char *c = utf8_printable(&pool, text); *c; c++) {
        const char *found = strchr(special, *c);
        if (found)
            fputs(entities[found - special], out);
        else
            fputc(*c, out);
    }
}
