#include "cgbench/extract.h"

#include "cgbench/units.h"

#include <regex.h>

enum { MOST_GROUPS = 6, LONGEST_PATTERN = 500, MOST_EXTRACTORS = 100, MOST_REPEATS = 1000 };

#define N "([0-9.]+)"
#define SKIP "[0-9.]+[a-z]* +"
#define TIME N "(us|ms|s|m|h)"
#define REDIS_SUMMARY "p99 +max\n +"
#define CSV "\"[0-9.]+\","
#define CSV_TEST "^\"[^\"]+\","

static const struct ready_made {
    const char *tool;
    struct extractor rows[16];
} sets[] = {
    {"wrk",
     {{"rps", "^Requests/sec: +" N, EXTRACT_OPTIONAL, 0},
      {"requests", "^ +" N " requests in ", EXTRACT_OPTIONAL, 0},
      {"mean_ms", "^ +Latency +" TIME, EXTRACT_OPTIONAL, 0},
      {"p50_ms", "^ +50[.0]*% +" TIME, EXTRACT_OPTIONAL, 0},
      {"p90_ms", "^ +90[.0]*% +" TIME, EXTRACT_OPTIONAL, 0},
      {"p99_ms", "^ +99[.0]*% +" TIME, EXTRACT_OPTIONAL, 0},
      {"max_ms", "^ +Latency +" SKIP SKIP TIME, EXTRACT_OPTIONAL, 0},
      {"errors", "3xx responses: " N "|connect " N ", read " N ", write " N ", timeout " N,
       EXTRACT_SUM, 0}}},
    {"hey",
     {{"rps", "Requests/sec:[ \t]+" N, EXTRACT_OPTIONAL, 0},
      {"requests", "\\[[0-9]{3}][ \t]+" N " responses", EXTRACT_SUM, 0},
      {"mean_ms", "Average:[ \t]+" N " secs", EXTRACT_OPTIONAL, 1000},
      {"p50_ms", " 50%+ in " N " secs", EXTRACT_OPTIONAL, 1000},
      {"p90_ms", " 90%+ in " N " secs", EXTRACT_OPTIONAL, 1000},
      {"p99_ms", " 99%+ in " N " secs", EXTRACT_OPTIONAL, 1000},
      {"max_ms", "Slowest:[ \t]+" N " secs", EXTRACT_OPTIONAL, 1000},
      {"errors", "\\[[45][0-9]{2}][ \t]+" N " responses|^ +\\[" N "]\t[A-Za-z]", EXTRACT_SUM, 0}}},
    {"ab",
     {{"rps", "^Requests per second: +" N, EXTRACT_OPTIONAL, 0},
      {"requests", "^Complete requests: +" N, EXTRACT_OPTIONAL, 0},
      {"mean_ms", "^Time per request: +" N " \\[ms] \\(mean\\)", EXTRACT_OPTIONAL, 0},
      {"p50_ms", "^ +50% +" N, EXTRACT_OPTIONAL, 0},
      {"p90_ms", "^ +90% +" N, EXTRACT_OPTIONAL, 0},
      {"p99_ms", "^ +99% +" N, EXTRACT_OPTIONAL, 0},
      {"max_ms", "^ +100% +" N, EXTRACT_OPTIONAL, 0},
      {"errors", "^Failed requests: +" N "|^Non-2xx responses: +" N, EXTRACT_SUM, 0}}},
    {"pgbench",
     {{"rps", "^tps = " N, EXTRACT_OPTIONAL, 0},
      {"requests", "^number of transactions actually processed: " N, EXTRACT_OPTIONAL, 0},
      {"mean_ms", "^latency average = " N " ms", EXTRACT_OPTIONAL, 0},
      {"errors", "^number of failed transactions: " N, EXTRACT_SUM, 0}}},
    {"sysbench",
     {{"rps", "events per second: +" N, EXTRACT_OPTIONAL, 0},
      {"rps", "^Total operations: [0-9]+ \\( *" N, EXTRACT_OPTIONAL, 0},
      {"rps", "^ +transactions: +[0-9]+ +\\(" N, EXTRACT_OPTIONAL, 0},
      {"requests", "total number of events: +" N, EXTRACT_OPTIONAL, 0},
      {"mean_ms", "^ +avg: +" N "$", EXTRACT_OPTIONAL, 0},
      {"p50_ms", " 50th percentile: +" N "$", EXTRACT_OPTIONAL, 0},
      {"p90_ms", " 90th percentile: +" N "$", EXTRACT_OPTIONAL, 0},
      {"p95_ms", " 95th percentile: +" N "$", EXTRACT_OPTIONAL, 0},
      {"p99_ms", " 99th percentile: +" N "$", EXTRACT_OPTIONAL, 0},
      {"max_ms", "^ +max: +" N "$", EXTRACT_OPTIONAL, 0},
      {"errors", "ignored errors: +" N, EXTRACT_SUM, 0}}},
    {"redis-benchmark",
     {{"rps", ": " N " requests per second", EXTRACT_ONCE, 0},
      {"rps", CSV_TEST "\"" N "\"", EXTRACT_ONCE, 0},
      {"mean_ms", REDIS_SUMMARY N, EXTRACT_OPTIONAL, 0},
      {"mean_ms", CSV_TEST CSV "\"" N, EXTRACT_OPTIONAL, 0},
      {"p50_ms", ", p50=" N " msec", EXTRACT_OPTIONAL, 0},
      {"p50_ms", REDIS_SUMMARY SKIP SKIP N, EXTRACT_OPTIONAL, 0},
      {"p50_ms", CSV_TEST CSV CSV CSV "\"" N, EXTRACT_OPTIONAL, 0},
      {"p95_ms", REDIS_SUMMARY SKIP SKIP SKIP N, EXTRACT_OPTIONAL, 0},
      {"p95_ms", CSV_TEST CSV CSV CSV CSV "\"" N, EXTRACT_OPTIONAL, 0},
      {"p99_ms", REDIS_SUMMARY SKIP SKIP SKIP SKIP N, EXTRACT_OPTIONAL, 0},
      {"p99_ms", CSV_TEST CSV CSV CSV CSV CSV "\"" N, EXTRACT_OPTIONAL, 0},
      {"max_ms", REDIS_SUMMARY SKIP SKIP SKIP SKIP SKIP N, EXTRACT_OPTIONAL, 0},
      {"max_ms", CSV_TEST CSV CSV CSV CSV CSV CSV "\"" N, EXTRACT_OPTIONAL, 0}}},
};

/* People write \d, which POSIX lacks, and would get a "d". */
static const char *with_classes(struct pool *pool, const char *pattern)
{
    static const struct pair classes[] = {{"d", "0-9"}, {"s", "[:space:]"}, {"w", "[:alnum:]_"},
                                          {"t", "\t"},  {"n", "\n"},        {".", "."}};
    char *result = NEW(pool, char, 8 * strlen(pattern) + 1), *out = result;
    bool in_brackets = false;

    for (const char *c = pattern; *c; c++) {
        const struct pair *class = *c == '\\' ? LOOKUP(((const char[]){c[1], 0}), classes) : NULL;
        size_t length = (*c == '\\' && c[1] && !in_brackets) || text_starts(c, ":]") ? 2 : 1;

        if (class) {
            out += sprintf(out, in_brackets ? "%s" : "[%s]", class->value);
            c++;
            continue;
        }
        in_brackets = *c == '[' || (in_brackets && *c != ']');
        out = mempcpy(out, c, length);
        c += length - 1;
    }
    return result;
}

/* glibc writes repeats out in full, and takes exponential time over a back-reference. */
static bool is_tame(const char *pattern)
{
    double repeats = 1;

    for (const char *c = pattern; *c; c++) {
        if ((*c == '\\' && c[1] >= '1' && c[1] <= '9') ||
            (strchr("*+?}", *c) && c[1] && strchr("*+?{", c[1])) || text_starts(c, "(?"))
            return false;
        if (*c == '{')
            repeats *= 1 + fmax(strtod(c + 1, NULL),
                                strtod(c + 1 + strspn(c + 1, "0123456789") +
                                           (c[1] && c[1 + strspn(c + 1, "0123456789")] == ','),
                                       NULL));
        repeats *= *c == ')' && c[1] && strchr("*+", c[1]) ? 4 : 1;
        c += *c == '\\' && c[1];
    }
    return repeats <= MOST_REPEATS && strlen(pattern) <= LONGEST_PATTERN;
}

static bool check_pattern(const char *name, const char *pattern, struct error *err)
{
    char why[100] = "it is too long, or has a lazy repeat, a (?...) or a back-reference";
    regex_t regex;
    int code = is_tame(pattern) ? regcomp(&regex, pattern, REG_EXTENDED) : -1;

    if (code == 0) {
        regfree(&regex);
        return true;
    }
    if (code > 0)
        regerror(code, &regex, why, sizeof(why));
    error_input(err, "the regular expression for %s is unusable: %s", name, why);
    return error_hint(err,
                      "write it as for grep -E, with the number in a group: 'rps=([0-9.]+) req/s'");
}

bool extractors_add(struct pool *pool, const char *text, struct extractors *all, struct error *err)
{
    char *pattern = text_copy(pool, text);
    const char *name = strsep(&pattern, "=");
    const struct ready_made *set = LOOKUP(name, sets);

    if (all->count > MOST_EXTRACTORS)
        return error_input(err, "there are more than %d", MOST_EXTRACTORS);
    if (!pattern && !set) {
        ERROR_UNKNOWN(err, "ready-made set", name, sets);
        return error_prefix(err, "not NAME=REGEX");
    }
    if (!pattern) {
        all->tool = set->tool;
        for (const struct extractor *row = set->rows; row->name; row++)
            *PUSH(pool, all->items, all->count) = *row;
        return true;
    }
    if (!text_is_name(name, ".-") || !*pattern)
        return error_input(err, "\"%.80s\" is not NAME=REGEX", text);
    *PUSH(pool, all->items, all->count) =
        (struct extractor){name, with_classes(pool, pattern), EXTRACT_NEEDED, 0};
    return check_pattern(name, all->items[all->count - 1].pattern, err);
}

static const char *group_text(struct pool *pool, const char *text, regmatch_t group)
{
    return group.rm_so < 0 ? NULL
                           : text_trim(text_slice(pool, text + group.rm_so,
                                                  (size_t)(group.rm_eo - group.rm_so)));
}

static double in_ms(const char *unit)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = {{"ns", 1e-6}, {"us", 1e-3}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}}, *found;

    found = LOOKUP(unit, units);
    return found ? found->ms : 1;
}

/* `*value` stays NAN without a match. */
static bool apply_one(const struct extractor *x, const char *output, double *value,
                      struct error *err)
{
    SCRATCH_POOL(pool);
    const char *number = NULL, *unit = NULL;
    size_t matches = 0, size = strlen(output);
    regmatch_t groups[MOST_GROUPS] = {{0, (regoff_t)size}};
    regex_t regex;

    if (regcomp(&regex, x->pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        return error_host(err, "out of memory");
    *value = x->kind == EXTRACT_SUM ? 0 : NAN;
    for (; groups->rm_so <= groups->rm_eo &&
           regexec(&regex, output, MOST_GROUPS, groups, REG_STARTEND) == 0;
         matches++) {
        if (groups->rm_eo > groups->rm_so) {
            number = group_text(&pool, output, groups[regex.re_nsub > 0]);
            unit = group_text(&pool, output, groups[2]);
        }
        FOR_EACH (group, groups + 1, x->kind == EXTRACT_SUM ? MOST_GROUPS - 1 : 0)
            *value += fmax(number_or_nan(group_text(&pool, output, *group)), 0);
        groups[0] = (regmatch_t){MAX(groups->rm_eo, groups->rm_so + 1), (regoff_t)size};
    }
    regfree(&regex);
    if (x->kind == EXTRACT_SUM || !number)
        return true;
    if (x->kind == EXTRACT_ONCE && matches > 1)
        return error_input(err, "it printed the results of %zu tests; choose one with -t", matches);
    *value = number_or_nan(number) * (x->factor > 0 ? x->factor : 1) *
             (text_ends(x->name, "_ms") ? in_ms(unit) : 1);
    return isfinite(*value) ||
           error_input(err, "%s matched \"%.60s\", which is not a number", x->name, number);
}

bool extractors_apply(struct pool *pool, const struct extractors *all, const char *output,
                      struct extracted **found, size_t *count, struct error *err)
{
    char *lines = text_copy(pool, output);

    for (char *c = lines; (c = strchr(c, '\r'));)
        *c = '\n';
    FOR_EACH (x, all->items, all->count) {
        double value = NAN;

        if (!apply_one(x, lines, &value, err))
            return false;
        if (!isnan(value))
            *PUSH(pool, *found, *count) = (struct extracted){x->name, value};
        else if (x->kind == EXTRACT_NEEDED)
            return error_input(err, "extract found no match for %s", x->name);
    }
    return !all->tool || name_lookup("rps", *found, *count, sizeof(**found)) ||
           error_input(err, "extract found no match for the summary of %s", all->tool);
}
