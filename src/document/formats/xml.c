/* Text in XML, HTML and SVG. */
#include "../internal.h"

#include <stdio.h>
#include <string.h>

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

void svg_write_label(FILE *out, double x, double y, const char *attributes, const char *text,
                     size_t characters)
{
    SCRATCH_POOL(pool);

    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    xml_write_text(out, text_clip(&pool, text, characters));
    fputs("</text>\n", out);
}
