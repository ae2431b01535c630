/* The program never sets LC_NUMERIC, so numbers have a decimal point in every locale. */
#include "cgbench/units.h"
#include "cgbench/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct unit {
    const char *name;
    double factor;
};

static const struct unit time_units[] = {{"h", 3600e9}, {"min", 60e9}, {"s", 1e9}, {"ms", 1e6},
                                         {"us", 1e3},   {"ns", 1},     {"µs", 1e3}};

/* A finite decimal number and what follows it. strtod alone would take "inf" and "0x10". */
static const char *leading_number(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    size_t length = (size_t)(end - text);
    return length > 0 && length <= strspn(text, "0123456789+-.eE") && isfinite(*value) ? end : NULL;
}

static double with_unit(const char *text, const struct unit *units, size_t count)
{
    double value = NAN;
    const char *rest = leading_number(text, &value);
    const struct unit *unit =
        rest ? name_lookup(rest + strspn(rest, " "), units, count, sizeof(*units)) : NULL;
    return unit && value >= 0 ? value * unit->factor : NAN;
}

double number_or_nan(const char *text)
{
    double value = NAN;
    const char *rest = text ? leading_number(text, &value) : NULL;
    return rest && !*rest ? value : NAN;
}

double number_round(double value, int decimals)
{
    double scale = pow(10, decimals);
    return round(value * scale) / scale;
}

bool number_parse(const char *text, double *value, struct error *err)
{
    *value = number_or_nan(text);
    if (!isnan(*value))
        return true;
    error_input(err, "\"%.80s\" is not a number", text);
    return error_hint(err, "write it like 70 or 0.5");
}

bool integer_parse(const char *text, int64_t min, int64_t max, int64_t *value, struct error *err)
{
    char *end = NULL;

    errno = 0;
    long long parsed = strtoll(text, &end, 10);
    if (end == text || *end || errno || parsed < min || parsed > max)
        return error_input(err, "\"%.80s\" is not a whole number from %" PRId64 " to %" PRId64,
                           text, min, max);
    *value = parsed;
    return true;
}

bool duration_parse(const char *text, int64_t *ns, struct error *err)
{
    double value = number_or_nan(text) == 0 ? 0 : with_unit(text, time_units, COUNT(time_units));

    if (isnan(value)) {
        error_input(err, "\"%.80s\" is not a duration", text);
        return error_hint(err, "give it a unit, as in 500us, 100ms, 2s or 1min");
    }
    if (value > 365 * 24 * 3600e9)
        return error_input(err, "%.80s is above the longest duration, one year", text);
    *ns = llround(value);
    return true;
}

bool cpus_parse(const char *text, double *cpus, struct error *err)
{
    static const struct unit units[] = {{"", 1}, {"m", 1e-3}, {"%", 1e-2}};

    *cpus = number_round(with_unit(text, units, COUNT(units)), 9);
    if (*cpus > 0 && *cpus <= 1e6)
        return true;
    error_input(err, "\"%.80s\" is not a number of CPUs above 0", text);
    return error_hint(err, "write it like 2, 0.5, 500m or 50%%");
}

bool percent_parse(const char *text, double *fraction, struct error *err)
{
    static const struct unit units[] = {{"%", 1e-2}};

    *fraction = number_or_nan(text) == 0 ? 0 : with_unit(text, units, COUNT(units));
    if (*fraction <= 1e4)
        return true;
    error_input(err, "\"%.80s\" is not a percentage", text);
    return error_hint(err, "write it like 5%%");
}

bool bytes_parse(const char *text, int64_t *bytes, struct error *err)
{
    static const struct unit units[] = {{"", 1},         {"k", 0x1p10},  {"K", 0x1p10},
                                        {"KiB", 0x1p10}, {"KB", 0x1p10}, {"M", 0x1p20},
                                        {"MiB", 0x1p20}, {"MB", 0x1p20}, {"G", 0x1p30},
                                        {"GiB", 0x1p30}, {"GB", 0x1p30}};
    double value = with_unit(text, units, COUNT(units));

    if (!number_within(value, 4096, 0x1p36)) {
        error_input(err, "\"%.80s\" is not a size from 4K to 64G", text);
        return error_hint(err, "write it like 512K or 32M");
    }
    *bytes = llround(value);
    return true;
}

bool boolean_parse(const char *text, bool *value, struct error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};

    for (size_t i = 0; i < COUNT(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return error_input(err, "\"%.80s\" is neither true nor false", text);
}

char *number_text(struct pool *pool, double value)
{
    if (!isfinite(value))
        return text_copy(pool, "");
    if (fabs(value) < 1e15 && value == rint(value))
        return text_format(pool, "%lld", (long long)value);
    return text_format(pool, "%.10g", value);
}

char *number_rounded(struct pool *pool, double value)
{
    if (!isfinite(value))
        return text_copy(pool, "-");
    double size = fabs(value);
    if (size >= 1e12 || (size > 0 && size < 1e-6))
        return text_format(pool, "%.3g", value);
    int decimals = size >= 99.95 || value == rint(value) ? 0 : 2 - (int)floor(log10(size * 1.0005));
    return text_format(pool, "%.*f", decimals, value + 0.0);
}

char *number_measured(struct pool *pool, double value, double error)
{
    double second_place = floor(log10(fabs(value) * 1.005)) - 1;

    if (!isfinite(second_place) || error < pow(10, second_place) || second_place > 9 ||
        second_place < -7)
        return number_rounded(pool, value);
    return text_format(pool, "%.*f", (int)fmax(-second_place, 0),
                       round(value / pow(10, second_place)) * pow(10, second_place));
}

char *duration_text(struct pool *pool, int64_t ns)
{
    const struct unit *unit = time_units;

    if (ns == 0)
        return text_copy(pool, "0");
    while (ns % (int64_t)unit->factor)
        unit++;
    return text_format(pool, "%" PRId64 "%s", ns / (int64_t)unit->factor, unit->name);
}

char *duration_rounded(struct pool *pool, double seconds)
{
    long whole = lround(fmin(fmax(seconds, 0), 1e9));

    if (whole < 60)
        return text_format(pool, "%ld s", whole);
    if (whole < 3600)
        return text_format(pool, "%ld min %ld s", whole / 60, whole % 60);
    return text_format(pool, "%ld h %ld min", whole / 3600, whole / 60 % 60);
}

double amount_or_zero(double amount)
{
    return amount > 0 ? amount : 0;
}

bool number_within(double number, double least, double most)
{
    return number >= least && number <= most;
}
