/* A number that a pattern matched, with its unit. Where the right value cannot be known, there is
 * none. */
#include "quantity.h"

#include "cgbench/metric.h"
#include "cgbench/units.h"

#include <ctype.h>

#define DIGITS "0123456789"

/* NAN for anything but a usual spelling. A capital M or S alone could be mega or siemens. */
static double seconds_in(struct pool *pool, const char *unit)
{
    static const struct {
        const char *spellings;
        double seconds;
    } units[] = {
        {"ps psec psecs picosecond picoseconds", 1e-12},
        {"ns nsec nsecs nanos nanosec nanosecs nanosecond nanoseconds", 1e-9},
        {"us µs μs usec usecs µsec μsec micros microsec microsecs microsecond microseconds", 1e-6},
        {"ms msec msecs millis millisec millisecs millisecond milliseconds", 1e-3},
        {"s sec secs second seconds", 1},
        {"m min mins minute minutes", 60},
        {"h hr hrs hour hours", 3600}};
    char *lower = text_copy(pool, unit);

    for (char *c = lower; strlen(unit) > 1 && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    FOR_EACH (known, units, COUNT(units))
        if (*lower && text_has_word(known->spellings, lower, " "))
            return known->seconds;
    return NAN;
}

/* The unit of time that a metric's name ends in, in seconds; or NAN. */
static double seconds_by_name(struct pool *pool, const char *name)
{
    const char *ending = strrchr(name, '_');
    bool is_rate = metric_describe(&(struct metric_descriptors){0}, name).better == BETTER_HIGHER;

    return ending && !is_rate && text_has_word("ns us ms s", ending + 1, " ")
               ? seconds_in(pool, ending + 1)
               : NAN;
}

/* Of k, MB, GiB/s and the like, in ones or bytes; NAN for anything else. */
static double size_of(const char *unit)
{
    static const char prefixes[] = "KMGT";
    const char *prefix = *unit ? strchr(prefixes, *unit == 'k' ? 'K' : *unit) : NULL,
               *rest = unit + (prefix != NULL);
    bool is_binary = prefix && *rest == 'i';

    rest += is_binary;
    if (!(*rest ? text_has_word("B B/s B/sec b/s bps bit/s bits/sec /s /sec", rest, " ")
                : prefix != NULL) ||
        *unit == '/')
        return NAN;
    return prefix ? pow(is_binary ? 1024 : 1000, (double)(prefix - prefixes + 1)) : 1;
}

/* The size that a word of a metric's name stands for, as in rss_mb or read_mib_per_s; or 1. Tools
 * differ in whether a K is 1000 or 1024, so it has the base of the unit that was printed. */
static double size_by_name(struct pool *pool, const char *name, const char *unit)
{
    static const char *const sizes[] = {"k kb kib kbps", "m mb mib mbps", "g gb gib gbps",
                                        "tb tib"};
    struct strings words = text_split(pool, name, '_');

    FOR_EACH (word, words.items, words.count)
        FOR_EACH (size, sizes, COUNT(sizes))
            if (text_has_word(*size, *word, " "))
                return pow(strchr(unit, 'i') == unit + 1 ? 1024 : 1000, (double)(size - sizes + 1));
    return 1;
}

/* Commas part thousands only where they cannot be a decimal comma: 21,450.75 and 1,000,000. */
static bool read_number(struct pool *pool, const char *name, const char *text, double *value,
                        struct error *err)
{
    struct strings parts = text_split(pool, text, ',');
    bool is_grouped = parts.count > 1 && **parts.items && strlen(*parts.items) <= 3;

    for (size_t i = 1; i < parts.count; i++)
        is_grouped = is_grouped && strspn(parts.items[i], "0123456789") == 3 &&
                     (!parts.items[i][3] || (parts.items[i][3] == '.' && i + 1 == parts.count));
    if (is_grouped && parts.count == 2 && !strchr(text, '.'))
        return error_input(err,
                           "%s matched \"%s\", whose comma may part thousands or decimals; "
                           "have the tool print without it, as with LC_ALL=C",
                           name, text);
    *value = number_or_nan(is_grouped ? strings_join(pool, &parts, "") : text);
    return isfinite(*value) ||
           error_input(err, "%s matched \"%.60s\", which is not a number", name, text);
}

static bool is_digit_at(const char *text, int at)
{
    return at >= 0 && isdigit((unsigned char)text[at]);
}

/* Whether the text before it belongs to the number, as in 21,450, 1e+03, -5, 1m30 and 1:30. A sign
 * that the pattern itself has matched is one that parts fields. */
static bool starts_within(const struct quantity *q)
{
    int at = q->number.from;
    const char *before = q->output + at - 1;

    if (at == 0 || !strchr(DIGITS ".", before[1]))
        return false;
    if (isdigit((unsigned char)*before))
        return true;
    if (at > q->match.from)
        return false;
    if (strchr("+-", *before) && at > 2 && strchr("eE", before[-1]) &&
        is_digit_at(q->output, at - 3))
        return true;
    if (*before == '-')
        return at == 1 || strchr(" \t\n=:(", before[-1]);
    return strchr(",.'_:ehm", *before) && is_digit_at(q->output, at - 2);
}

static bool ends_within(const struct quantity *q)
{
    int at = q->number.to;
    const char *after = q->output + at;

    if (!is_digit_at(q->output, at - 1))
        return false;
    if (isdigit((unsigned char)*after))
        return true;
    if (!*after || at < q->match.to)
        return false;
    if (strchr("eE", *after) && after[1] && strchr("+-", after[1]))
        return is_digit_at(q->output, at + 2);
    return strchr(",.'_:eE", *after) && is_digit_at(q->output, at + 1);
}

static bool refuse_part(const struct quantity *q, struct error *err)
{
    int from = q->number.from, to = q->number.to;

    while (from > MAX(q->number.from - 30, 0) && !isspace((unsigned char)q->output[from - 1]))
        from--;
    to += (int)MIN(strcspn(q->output + to, " \t\n"), 30);
    return error_input(err,
                       "%s matched only a part of the number in \"%.*s\"; let its group take the "
                       "whole, as ([-0-9.,e+]+) does",
                       q->name, MIN(to - from, 100), q->output + from);
}

static const char *unit_at(struct pool *pool, const char *text, const char *also)
{
    size_t length = 0;

    while (length < 20 && (isalpha((unsigned char)text[length]) || text[length] & 0x80 ||
                           (text[length] && strchr(also, text[length]))))
        length++;
    return text_slice(pool, text, length);
}

/* Of 1m30.5s, from the unit of its first number on; NAN if there is no second. */
static double compound_seconds(struct pool *pool, double first, const char *rest)
{
    const char *unit = unit_at(pool, rest, "");
    double seconds = first * seconds_in(pool, unit);

    rest += strlen(unit);
    if (!isdigit((unsigned char)*rest))
        return NAN;
    while (isdigit((unsigned char)*rest) && !isnan(seconds)) {
        const char *number = text_slice(pool, rest, strspn(rest, DIGITS "."));

        unit = unit_at(pool, rest + strlen(number), "");
        seconds += number_or_nan(number) * seconds_in(pool, unit);
        rest += strlen(number) + strlen(unit);
    }
    return seconds;
}

/* For a metric whose name ends in a unit of time, of `wanted` seconds. */
static bool convert_time(struct pool *pool, const struct quantity *q, double wanted, double *value,
                         struct error *err)
{
    const char *rest = q->output + q->number.to,
               *unit = unit_at(pool, rest + strspn(rest, " "), "");
    double compound = compound_seconds(pool, *value, rest);

    if (!isnan(compound)) {
        *value = compound / wanted;
        return true;
    }
    if (q->unit) {
        *value *= seconds_in(pool, q->unit) / wanted;
        return !isnan(*value) || error_input(err,
                                             "%s matched the unit \"%.40s\", which is not one of "
                                             "time, such as ns, us, ms, s or min",
                                             q->name, q->unit);
    }
    /* After a blank, "min" or "m" may be the next column's heading. */
    if (isnan(seconds_in(pool, unit)) || seconds_in(pool, unit) == wanted ||
        (*rest == ' ' && text_has_word("m min h", unit, " ") && rest[1 + strlen(unit)] &&
         rest[1 + strlen(unit)] != '\n'))
        return true;
    return error_input(
        err, "%s matched a number in %s; put the unit in a second group, and it is converted",
        q->name, unit);
}

/* A unit that the pattern spells out is always the same, so the number may stay in it. Any other
 * can change from one trial to the next. */
static bool convert_other(struct pool *pool, const struct quantity *q, double *value,
                          struct error *err)
{
    const char *rest = q->output + q->number.to,
               *unit = q->unit ?: unit_at(pool, rest + strspn(rest, " "), "/");
    const char *spelled = q->unit || q->number.to == q->match.to ? NULL : strstr(q->pattern, unit);
    bool is_suffix = strlen(unit) == 1 && !isnan(size_of(unit)) && *unit != 'B';

    if (is_suffix && *rest == ' ' && !q->unit) /* the next word */
        return true;
    if (spelled && !is_suffix && !(spelled[strlen(unit)] && strchr("?*|]", spelled[strlen(unit)])))
        return true;
    if (!isnan(size_of(unit))) {
        *value *= size_of(unit) / size_by_name(pool, q->name, unit);
        return true;
    }
    if (isnan(seconds_in(pool, unit)) || (!q->unit && *rest == ' ' && seconds_in(pool, unit) > 1))
        return true;
    return error_input(err,
                       "%s matched a time in %s, and its name has no unit; end the name in _s or "
                       "_ms, and put the unit in a second group",
                       q->name, unit);
}

bool quantity_read(const struct quantity *q, double *value, struct error *err)
{
    SCRATCH_POOL(pool);
    const char *text = text_trim(
        text_slice(&pool, q->output + q->number.from, (size_t)(q->number.to - q->number.from)));
    double wanted = seconds_by_name(&pool, q->name);

    if (starts_within(q) || ends_within(q))
        return refuse_part(q, err);
    if (!read_number(&pool, q->name, text, value, err))
        return false;
    return isnan(wanted) ? convert_other(&pool, q, value, err)
                         : convert_time(&pool, q, wanted, value, err);
}
