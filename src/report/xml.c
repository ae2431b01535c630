#include "internal.h"

void xml_write_text(FILE *out, const char *text)
{
    SCRATCH_POOL(pool);

    for (const char *c = utf8_printable(&pool, text); *c; c++) {
        if (strchr("<>&\"'", *c))
            fprintf(out, "%s",
                    *c == '<'   ? "&lt;"
                    : *c == '>' ? "&gt;"
                    : *c == '&' ? "&amp;"
                    : *c == '"' ? "&quot;"
                                : "&#39;");
        else
            fputc(*c, out);
    }
}
