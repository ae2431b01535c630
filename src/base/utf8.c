#include "cgbench/text.h"

#include <iconv.h>

size_t utf8_length(const char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;
    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    /* XML has no way to write U+FFFE and U+FFFF. */
    bool excluded = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF;
    return code < smallest[length] || code > 0x10FFFF || excluded ? 0 : length;
}

static char *rewrite(struct pool *pool, const char *text, bool blank_controls)
{
    size_t broken = 0;
    for (const char *c = text; *c;) {
        size_t length = utf8_length(c);
        broken += length == 0;
        c += length ? length : 1;
    }

    char *result = NEW(pool, char, strlen(text) + 2 * broken + 1), *out = result;
    while (*text) {
        size_t length = utf8_length(text);
        unsigned char first = (unsigned char)text[0];
        bool control = first < 0x20 || first == 0x7F ||
                       (length == 2 && first == 0xC2 && (unsigned char)text[1] < 0xA0);
        if (length == 0)
            out = stpcpy(out, "\xEF\xBF\xBD");
        else if (control && blank_controls)
            *out++ = ' ';
        else
            out = mempcpy(out, text, length);
        text += length ? length : 1;
    }
    return result;
}

char *utf8_repair(struct pool *pool, const char *text)
{
    return rewrite(pool, text, false);
}

char *utf8_printable(struct pool *pool, const char *text)
{
    return rewrite(pool, text, true);
}

/* In UTF-16 a file starts with a mark, or with a character that has a zero byte. */
static const char *wide_encoding_of(const char *bytes, size_t size)
{
    if (size >= 2 && (text_starts(bytes, "\xFF\xFE") || (bytes[0] && !bytes[1])))
        return "UTF-16LE";
    return size >= 2 && (text_starts(bytes, "\xFE\xFF") || (!bytes[0] && bytes[1])) ? "UTF-16BE"
                                                                                    : NULL;
}

char *utf8_decode(struct pool *pool, const char *bytes, size_t size, size_t *decoded_size)
{
    char *in = text_slice(pool, bytes, size), *end = in + size,
         *text = NEW(pool, char, 3 * size + 1), *out = text;
    const char *wide = wide_encoding_of(in, size);
    iconv_t converter = NULL;

    /* A file in UTF-8 may have had a line added in Windows-1252, so that is read byte by byte. */
    for (size_t length; in < end; in += length) {
        size_t valid = wide ? 0 : utf8_length(in), left = length = wide ? size : MAX(valid, 1),
               room = 3 * left;
        if (valid) {
            out = mempcpy(out, in, length);
            continue;
        }
        converter = converter ?: iconv_open("UTF-8//IGNORE", wide ?: "WINDOWS-1252");
        iconv(converter, &(char *){in}, &left, &out, &room);
    }
    if (converter)
        iconv_close(converter);
    while (text_starts(text, "\xEF\xBB\xBF"))
        text += 3;
    *decoded_size = (size_t)(out - text);
    return text;
}
