#include "cgbench/base.h"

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

static char *put_character(char *out, uint32_t code)
{
    if (code < 0x80) {
        *out = (char)code;
        return out + 1;
    }
    unsigned rest = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)((0xFF80U >> rest) | (code >> (6 * rest)));
    while (rest-- > 0)
        *out++ = (char)(0x80 | ((code >> (6 * rest)) & 0x3F));
    return out;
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
            out = put_character(out, 0xFFFD);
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

static char *from_utf16(char *out, const unsigned char *in, size_t size, size_t high_byte)
{
    uint32_t lead = 0;

    for (size_t i = 0; i + 1 < size; i += 2) {
        uint32_t unit = (uint32_t)in[i + high_byte] << 8 | in[i + 1 - high_byte];
        if (unit >= 0xDC00 && unit < 0xE000)
            out = put_character(out,
                                lead ? 0x10000 + ((lead & 0x3FF) << 10 | (unit & 0x3FF)) : 0xFFFD);
        else if (unit < 0xD800 || unit >= 0xE000)
            out = put_character(out, unit);
        lead = unit >= 0xD800 && unit < 0xDC00 ? unit : 0;
    }
    return out;
}

char *utf8_decode(struct pool *pool, const char *bytes, size_t size, size_t *decoded_size)
{
    const unsigned char *in = (const unsigned char *)bytes;
    char *text = NEW(pool, char, 2 * size + 1), *out = text;

    if (size >= 2 && ((in[0] == 0xFF && in[1] == 0xFE) || (in[0] && !in[1]))) {
        out = from_utf16(out, in, size, 1);
    } else if (size >= 2 && ((in[0] == 0xFE && in[1] == 0xFF) || (!in[0] && in[1]))) {
        out = from_utf16(out, in, size, 0);
    } else {
        const char *ended = text_slice(pool, bytes, size);
        for (size_t i = 0; i < size;) {
            size_t length = utf8_length(ended + i);
            out = length ? mempcpy(out, ended + i, length) : put_character(out, in[i]);
            i += length ? length : 1;
        }
    }
    while (text_starts(text, "\xEF\xBB\xBF"))
        text += 3;
    *decoded_size = (size_t)(out - text);
    return text;
}
