/* The one rule for which way a metric is better. docs/method.md states it. */
#include "cgbench/metric.h"
#include "cgbench/text.h"

#include <ctype.h>

const char *const better_names[BETTER_COUNT] = {NULL, "lower", "higher"};

const char *const known_names[KNOWN_COUNT] = {"p50_ms",    "p99_ms", "requests",   "unfinished",
                                              "errors",    "rps",    "backlog_ms", "timeouts",
                                              "redirects", "primes", "reads",      "ops"};

static const struct pair titles[] = {
    {"real_s", "real time (s)"},    {"user_s", "user time (s)"}, {"sys_s", "sys time (s)"},
    {"cpu_s", "CPU time (s)"},      {"cpus_used", "CPUs used"},  {"p50_ms", "p50 latency (ms)"},
    {"p99_ms", "p99 latency (ms)"}, {"ops", "work done (ops)"},  {"rps", "requests a second"}};

static const char faults[] = "err errs error errors fail fails failed failure failures fault "
                             "faults timeout timeouts drop drops dropped "
                             "miss misses missed retry retries retransmits lost loss rejected "
                             "refused unfinished stall stalls throttled switches";
static const char times[] = "latency lat delay lag time duration elapsed wait";
static const char rates[] = "ops rps qps tps iops fps mbps gbps kbps flops mflops gflops tflops "
                            "tpm tpmc nopm throughput bandwidth speed goodput";
static const char costs[] =
    "rss memory mem heap size alloc allocs allocations cycles instructions cost backlog overhead";
static const char work[] = "req reqs requests reads writes primes queries transactions txn events "
                           "msgs messages frames items rows bytes b kb mb gb kib mib gib";
static const char seconds[] = "s sec secs second seconds min minute ms us ns";

bool service_is_overloaded(double unfinished, double requests)
{
    enum { IN_FLIGHT = 10 };
    return unfinished > IN_FLIGHT && unfinished > 0.05 * requests;
}

bool metric_is_percentile(const char *name)
{
    return *name == 'p' && isdigit((unsigned char)name[1]) && text_ends(name, "s");
}

bool better_parse(const char *text, enum better *better, struct error *err)
{
    *better = text_equal(text, "higher") ? BETTER_HIGHER : BETTER_LOWER;
    return text_equal(text, better_names[*better]) ||
           error_unknown(err, "direction", text, better_names + 1, 2, sizeof(*better_names));
}

void metric_state(struct pool *pool, struct metric_descriptors *stated,
                  struct metric_descriptor descriptor)
{
    struct metric_descriptor *items = NEW(pool, struct metric_descriptor, stated->count + 1);

    for (size_t i = 0; i < stated->count; i++)
        items[i] = stated->items[i];
    items[stated->count++] = descriptor;
    stated->items = items;
}

/* "readThroughput" and "read_throughput" have the same words. */
static struct strings words_of(struct pool *pool, const char *name)
{
    char *spaced = NEW(pool, char, 2 * strlen(name) + 1), *out = spaced;

    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        *out++ = isalnum(*c) ? (char)tolower(*c) : ' ';
        if (islower(*c) && isupper(c[1]))
            *out++ = ' ';
    }
    return text_split(pool, spaced, ' ');
}

static bool has_any(const struct strings *words, size_t count, const char *list)
{
    for (size_t i = 0; i < count; i++)
        if (*words->items[i] && text_has_word(list, words->items[i], " "))
            return true;
    return false;
}

static struct metric_descriptor guess(const char *name)
{
    SCRATCH_POOL(pool);
    struct strings words = words_of(&pool, name);
    size_t per = strings_find(&words, "per"), head = MIN(per, words.count);
    const char *last = words.items[words.count - 1];
    bool ends_in_time = words.count > 1 && *last && text_has_word(seconds, last, " ");
    bool is_rate =
        ends_in_time && (per != NOT_FOUND ||
                         (*last == 's' && text_has_word(work, words.items[words.count - 2], " ")));
    const struct pair *titled = LOOKUP(name, titles);
    struct metric_descriptor d = {.name = name,
                                  .title = titled ? titled->value : NULL,
                                  .better = BETTER_LOWER,
                                  .is_tail = text_starts(name, "p99")};

    if (ends_in_time && !is_rate)
        d.unit = text_ends(name, "_ms") ? "ms" : text_ends(name, "_s") ? "s" : NULL;
    if (has_any(&words, head, faults))
        return d;
    bool is_time = has_any(&words, head, times) ||
                   (!is_rate && (text_has_word("ms us ns", last, " ") ||
                                 text_has_word("ms us ns", words.items[0], " ")));
    bool is_work =
        !is_time && (is_rate || has_any(&words, head, rates) ||
                     text_has_word("cpus_used cpus_steady requests primes reads", name, " "));
    if (is_work || (!is_time && has_any(&words, head, "score")))
        d.better = BETTER_HIGHER;
    else if (!is_time && !ends_in_time && !has_any(&words, head, costs))
        d.better = BETTER_UNSAID;
    d.unit = is_work ? NULL : d.unit;
    d.is_speed = is_time || is_work || ends_in_time;
    return d;
}

struct metric_descriptor metric_describe(const struct metric_descriptors *stated, const char *name)
{
    struct metric_descriptor d = guess(name);

    FOR_EACH (s, stated->items, stated->count) {
        if (s->name && !text_equal(s->name, name))
            continue;
        if (s->better && (s->name || !text_equal(name, known_names[KNOWN_ERRORS])))
            d.better = s->better;
        d.unit = s->unit ?: d.unit;
        d.is_speed = d.is_speed || (s->unit && text_has_word(seconds, s->unit, " "));
    }
    return d;
}
