/* An open-loop HTTP client. It runs in a helper, so that the harness, which every trial forks, need
 * not carry libcurl. */
#include "http.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HELPER "cgbench-http"
#define ENOUGH_FOR_P99 1100.0 /* so that a Poisson count is over 1,000 */
#define TOKEN "[-!#$%&'*+.^_`|~0-9a-z]+"

static const struct option_row rows[] = {
    {"--rate", "N", "requests a second (100)", NULL, ~0U},
    OPTION_DURATION("1,100 requests' time, within 2s to 15s"),
    {"--brief", NULL, "half of that default", NULL, ~0U},
    OPTION_ARRIVALS,
    {"--connections", "N", "the most that are open at once (64)", NULL, ~0U},
    {"--warmup", "DURATION", "load that comes first, and does not count (until the server is warm)",
     NULL, ~0U},
    {"--method", "NAME", "GET, or POST with --body", NULL, ~0U},
    {"--header", "'NAME:VALUE'", "repeatable", "-H", ~0U},
    {"--body", "FILE", "what each request sends, up to 64 MiB", NULL, ~0U},
    {"--timeout", "DURATION", "after which a request is an error (5s)", NULL, ~0U},
    {"--cacert", "FILE", "the certificates to trust (the system's)", NULL, ~0U},
    {"--insecure", NULL, "trusts any certificate", NULL, ~0U},
};

static bool matches(const char *pattern, const char *text)
{
    regex_t regex;

    if (regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

/* The errors quote nothing, since any of it may be a credential. */
static bool check_request(const struct http_settings *own, struct error *err)
{
    if (!matches("^https?://([^/?#[:space:]]*@)?(\\[[0-9a-f:.]+]|[^][/?#@:[:space:]]+)"
                 "(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|"
                 "6553[0-5]))?"
                 "([/?#][^[:space:][:cntrl:]]*)?$",
                 own->url)) {
        error_input(err,
                    "the URL is not http:// or https://, a host, and perhaps a port and a path");
        return error_hint(err, "write it like http://127.0.0.1:8080/path, with %%20 for a space");
    }
    if (!matches("^" TOKEN "$", own->method))
        return error_input(err, "--method is one word, such as GET or POST");
    FOR_EACH (use, own->options.uses, own->options.count) {
        if (text_equal(use->row->name, "--header") &&
            !matches("^" TOKEN ":([^[:cntrl:]]|\t)*$", use->value)) {
            error_input(err, "a --header %s",
                        strpbrk(use->value, "\r\n") ? "holds a line break"
                                                    : "is not a name, a colon and a value");
            return error_hint(err, "write each on one line, as in --header 'Accept: text/html'");
        }
        if (text_has_word("--body --cacert", use->row->name, " ") && access(use->value, R_OK) != 0)
            return error_input(err, "%s: cannot read %s: %s", use->row->name, use->value,
                               strerror(errno));
    }
    return true;
}

static uint64_t content_of(const char *path)
{
    SCRATCH_POOL(pool);
    size_t size = 0;
    const char *bytes = file_read(&pool, AT_FDCWD, path, MOST_BODY_BYTES, &size);

    return bytes ? bytes_hash(0, bytes, size) : 0;
}

static bool configure(const struct options *options, struct workload_config *config,
                      struct error *err)
{
    struct http_settings *own = config->settings;
    const char *body = options_get(options, "--body");

    *own = (struct http_settings){.options = *options,
                                  .url = options->operands.items[0],
                                  .method =
                                      options_get(options, "--method") ?: (body ? "POST" : "GET"),
                                  .body_file = body,
                                  .cacert = options_get(options, "--cacert"),
                                  .connections = 64,
                                  .timeout_ns = 5 * SECOND,
                                  .is_insecure = options_get(options, "--insecure") != NULL};
    if (!check_request(own, err) ||
        !schedule_configure(options, 100, config->seed, &own->schedule, err))
        return false;
    config->content = body ? content_of(body) : 0;
    config->threads = 1;
    config->demand = NAN;
    config->warmup_ns = USUAL_WARMUP_NS;
    config->has_own_warmup = options_get(options, "--warmup") != NULL;
    config->duration_ns =
        config->loop ? 0
                     : llround(fmin(fmax(ENOUGH_FOR_P99 / own->schedule.rate, 2), 15) * 1000) * MS;
    config->duration_ns /= options_get(options, "--brief") ? 2 : 1;
    return options_duration(options, "--duration", MS, &config->duration_ns, err) &&
           options_duration(options, "--warmup", 0, &config->warmup_ns, err) &&
           options_duration(options, "--timeout", MS, &own->timeout_ns, err) &&
           options_integer(options, "--connections", 1, 65535, &own->connections, err);
}

static bool run(const struct workload_config *config, FILE *metrics, struct error *err)
{
    SCRATCH_POOL(pool);
    const char *path = helper_find(&pool, HELPER);

    (void)metrics;
    if (path)
        execv(path, (char *const *)config->words);
    return error_system(err, "cannot run " HELPER ", which is installed with cgbench");
}

const struct workload http_workload = {
    .name = "http",
    .summary = "an open-loop client that reports a server's latency",
    .operand = "URL",
    .example = "cgbench sweep --load 'http http://127.0.0.1:8080/ --rate 100' -- ./server",
    .is_client = true,
    .reports = LATENCY_REPORTS " errors rps lag_p99_ms backlog_ms redirects",
    .options = rows,
    .option_count = COUNT(rows),
    .variant = 1,
    .settings_size = sizeof(struct http_settings),
    .configure = configure,
    .run = run,
};
