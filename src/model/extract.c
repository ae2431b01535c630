#include "quantity.h"

#include "cgbench/extract.h"
#include "cgbench/metric.h"
#include "cgbench/units.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_EXTRACTORS = 100 };
#define LONGEST_SEARCH_NS (2 * SECOND) /* signals wait meanwhile */

bool extractors_add(struct pool *pool, const char *text, struct extractors *all, struct error *err)
{
    SCOPED_PATTERN(compiled);
    char *pattern = text_copy(pool, text);
    const char *name = strsep(&pattern, "=");
    const struct ready_made *set =
        name_lookup(name, ready_made_sets, ready_made_count, sizeof(*set));

    if (all->count > MOST_EXTRACTORS)
        return error_input(err, "there are more than %d", MOST_EXTRACTORS);
    if (!pattern && !set) {
        error_unknown(err, "ready-made set", name, ready_made_sets, ready_made_count, sizeof(*set));
        return error_prefix(err, "not NAME=REGEX");
    }
    if (!pattern && all->set && all->set != set)
        return error_input(err, "%s and %s would report the same metrics; keep one", all->set->tool,
                           name);
    if (!pattern) {
        all->set = set;
        return true;
    }
    if (!text_is_name(name, ".-") || !*pattern)
        return error_input(err, "\"%.80s\" is not NAME=REGEX", text);
    const char *posix = pattern_as_posix(pool, pattern);
    *PUSH(pool, all->items, all->count) = (struct extractor){name, posix, EXTRACT_NEEDED};
    if (pattern_compile(posix, &compiled, err))
        return true;
    error_prefix(err, "the regular expression for %s is unusable", name);
    return error_hint(err,
                      "write it as for grep -E, with the number in a group: 'rps=([0-9.]+) req/s'");
}

struct output {
    struct pool *pool;
    char *text;
    int size;
    struct search_limit limit;
};

static const char *text_of(const struct output *o, struct span span)
{
    return text_trim(text_slice(o->pool, o->text + span.from, (size_t)(span.to - span.from)));
}

/* The number is the first group, or without one the whole match. The next that is not empty is its
 * unit. */
static struct quantity quantity_of(const struct output *o, const struct extractor *x,
                                   const struct span *groups, struct span number)
{
    struct quantity q = {x->name, x->pattern, o->text, .number = number, .match = *groups};

    FOR_EACH (group, groups + 2, PATTERN_GROUPS - 2)
        if (!q.unit && group->from >= number.to && *text_of(o, *group))
            q.unit = text_of(o, *group);
    return q;
}

/* `*value` stays NAN without a match. */
static bool apply_one(struct output *o, const struct extractor *x, double *value, struct error *err)
{
    struct span groups[PATTERN_GROUPS], last[PATTERN_GROUPS];
    SCOPED_PATTERN(pattern);
    size_t matches = 0;

    if (!pattern_compile(x->pattern, &pattern, err))
        return false;
    *value = x->kind == EXTRACT_SUM ? 0 : NAN;
    for (int from = 0; pattern_find(&pattern, o->text, o->size, from, groups, &o->limit);
         from = MAX(groups->to, groups->from + 1)) {
        if (groups->to == groups->from)
            continue;
        matches++;
        memcpy(last, groups, sizeof(last));
        FOR_EACH (group, groups + 1, PATTERN_GROUPS - 1)
            if (x->kind == EXTRACT_SUM && group->from >= 0)
                *value += amount_or_zero(number_or_nan(text_of(o, *group)));
    }
    if (o->limit.has_run_out)
        return error_input(err,
                           "the search for %s takes too long in this much output; make its "
                           "regular expression simpler, or the command quieter",
                           x->name);
    if (x->kind == EXTRACT_SUM || !matches || last[pattern.group_count > 0].from < 0)
        return true;
    if (x->kind == EXTRACT_ONCE && matches > 1)
        return error_input(err, "it printed the results of %zu tests; choose one with -t", matches);
    struct quantity quantity = quantity_of(o, x, last, last[pattern.group_count > 0]);
    return quantity_read(&quantity, value, err);
}

/* Blanks out the lines from one that has the first text, up to one that has the second. */
static void skip_sections(char *text, struct pair marks)
{
    for (char *start; marks.name && (start = strstr(text, marks.name));) {
        char *end = strstr(start + strlen(marks.name), marks.value) ?: strchr(start, '\0');

        while (start > text && start[-1] != '\n')
            start--;
        text = end;
        while (*text && end > start && end[-1] != '\n')
            end--;
        memset(start, '\n', (size_t)(end - start));
    }
}

static bool apply_set(struct pool *pool, struct output *o, const struct ready_made *set,
                      struct extracted **found, size_t *count, struct error *err)
{
    struct extracted *all = NULL;
    size_t total = 0;

    skip_sections(o->text, set->skipped);
    for (const struct extractor *x = set->rows; x->name; x++) {
        double value = NAN;

        if (!apply_one(o, x, &value, err))
            return false;
        if (!isnan(value))
            *PUSH(o->pool, all, total) = (struct extracted){x->name, value};
    }
    if (set->settle)
        set->settle(o->pool, &all, &total);
    if (isnan(extracted_value(all, total, "rps")))
        return error_input(err, "extract found no match for the summary of %s", set->tool);
    /* Its latencies would be zeros, which meet every target. */
    double requests = extracted_value(all, total, "requests");
    if (requests == 0 || extracted_value(all, total, "rps") == 0 ||
        extracted_value(all, total, "timeouts") >= requests)
        return error_input(err, "%s got no answer in time", set->tool);
    FOR_EACH (number, all, total)
        if (*number->name != '.' && isnan(extracted_value(*found, *count, number->name)))
            *PUSH(pool, *found, *count) =
                (struct extracted){number->name, extracted_value(all, total, number->name)};
    return true;
}

/* Without the sequences that colour a terminal or move its cursor, whose digits are no numbers. */
static char *plain_text(struct pool *pool, const char *text)
{
    char *plain = NEW(pool, char, strlen(text) + 1), *out = plain;

    while (*text) {
        if (text_starts(text, "\033[")) {
            text += 2 + strspn(text + 2, "0123456789:;<=>? ");
        } else if (text_starts(text, "\033]")) { /* a title or a link */
            text += 2 + strcspn(text + 2, "\a\033\n");
            text += *text == '\033';
        } else if (text_starts(text, "\033(")) {
            text += 2;
        } else {
            *out++ = (char)(*text == '\r' ? '\n' : *text);
        }
        text += *text != '\0';
    }
    return plain;
}

/* A tool may round a short latency to 0, but not beside a mean that it can show. */
static bool check_percentiles(const struct extracted *found, size_t count, const char *tool,
                              struct error *err)
{
    double highest = NAN, mean = extracted_value(found, count, "mean_ms");

    FOR_EACH (number, found, count)
        if (metric_is_percentile(number->name))
            highest = fmax(highest, number->value);
    if (highest == 0 && (mean >= 1 || (mean > 0 && text_equal(tool, "wrk"))))
        return error_input(
            err, "every percentile is 0, beside a mean of %g ms, so they cannot be true", mean);
    return true;
}

bool extractors_apply(struct pool *pool, const struct extractors *all, const char *output,
                      struct extracted **found, size_t *count, struct error *err)
{
    SCRATCH_POOL(scratch);
    const char *whole = plain_text(&scratch, output);
    struct output o = {&scratch,
                       text_copy(&scratch, whole),
                       (int)strlen(whole),
                       {.deadline_ns = clock_now_ns() + LONGEST_SEARCH_NS}};
    if (all->set && !apply_set(pool, &o, all->set, found, count, err))
        return false;
    memcpy(o.text, whole, (size_t)o.size);
    FOR_EACH (x, all->items, all->count) {
        double value = NAN;

        if (!apply_one(&o, x, &value, err))
            return false;
        if (isnan(value))
            return error_input(err, "extract found no match for %s", x->name);
        *PUSH(pool, *found, *count) = (struct extracted){x->name, value};
    }
    return check_percentiles(*found, *count, all->set ? all->set->tool : NULL, err);
}
