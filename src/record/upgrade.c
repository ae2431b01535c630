/* Brings the lines of earlier releases up to date as they are loaded, so that no other code knows
 * of them. */
#include "internal.h"

#include "cgbench/cpu_limits.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static enum remark remark_in(const char *note)
{
    static const char *const openings[REMARK_COUNT] = {[REMARK_TOO_CLOSE] = "one step less",
                                                       [REMARK_NOT_LEAST] = "this meets the target",
                                                       [REMARK_NOT_MEASURED] = "not measured",
                                                       [REMARK_NO_INTERVAL] = "no interval",
                                                       [REMARK_NOISY] = "the response is too noisy",
                                                       [REMARK_NOT_MONOTONIC] =
                                                           "the response is not monotonic",
                                                       [REMARK_SPOILED] = "requests failed",
                                                       [REMARK_SOME_SPOILED] = "in some rounds"};

    for (enum remark remark = REMARK_TOO_CLOSE; note && remark < REMARK_COUNT; remark++)
        if (text_starts(note, openings[remark]))
            return remark;
    return REMARK_NONE;
}

static double number_after(const char *note, const char *words)
{
    const char *at = strstr(note, words);

    return at ? strtod(at + strlen(words), NULL) : 0;
}

bool record_has_old_defaults(const struct record *record)
{
    return record->work_cpus == 0;
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* 1.0.0 did not say which tenants are built-ins, or pinned. */
static void upgrade_tenant(json_t *tenant)
{
    static const char released[] = "prime prime-private prime-shared spin duty cache membw service "
                                   "go-service contend http replay";
    SCRATCH_POOL(pool);
    const char *runs = text_at(tenant, "runs") ?: "";

    if (json_object_get(tenant, "is_built_in"))
        return;
    json_object_set_new(
        tenant, "is_built_in",
        json_boolean(*runs &&
                     text_has_word(released, text_slice(&pool, runs, strcspn(runs, " ")), " ")));
    json_object_set_new(tenant, "is_pinned",
                        json_boolean(strstr(text_at(tenant, "setup") ?: "", "cpuset")));
}

/* Up to 1.1.0 the weight mode was not noted. Before Linux 7.3 there was only one. */
static void upgrade_host(json_t *host)
{
    if (host && !json_object_get(host, "weight_mode") &&
        kernel_is_before(text_at(host, "kernel"), 7, 3))
        json_object_set_new(host, "weight_mode", json_string(weight_mode_names[WEIGHT_MODE_SMP]));
}

static void set_event(json_t *row, enum event event, double amount)
{
    if (amount > 0)
        json_object_set_new(row, event_names[event], json_from_number(amount));
}

/* 1.0.0 had a row's events only as words in its note. */
static void upgrade_row(json_t *row)
{
    SCRATCH_POOL(pool);
    const char *note = text_at(row, "note") ?: "", *status = text_at(row, "status"),
               *rejected = strstr(note, "ignored \""),
               *end = strstr(note, "\" in $CGBENCH_METRICS");
    struct error ignored;
    int64_t ns = 0;

    if (text_equal(status, status_names[STATUS_TIMEOUT]) && text_starts(note, "timed out after ")) {
        const char *span = note + strlen("timed out after ");

        duration_parse(text_slice(&pool, span, strcspn(span, ";")), &ns, &ignored);
        set_event(row, EVENT_TIMED_OUT_S, (double)ns / SECOND);
    }
    if (!text_equal(status, status_names[STATUS_OK])) /* the note may quote the tenant */
        return;
    rejected = rejected ? rejected + strlen("ignored \"") : NULL;
    if (rejected && end && end >= rejected) {
        json_object_set_new(row, "rejected",
                            json_from_text(text_slice(&pool, rejected, (size_t)(end - rejected))));
        set_event(row, EVENT_REJECTED_LINES, 1);
    }
    set_event(row, EVENT_RESTARTS, number_after(end ?: note, "restarted "));
    set_event(row, EVENT_LEFT_RUNNING,
              text_starts(note, "left ") ? number_after(note, "left ") : 0);
    set_event(row, EVENT_UNREAD_METRICS, strstr(note, "$CGBENCH_METRICS was not read") != NULL);
}

/* Up to 1.1.0 a remark was a sentence. */
static void upgrade_sizing(json_t *sizing)
{
    if (!text_at(sizing, "remark"))
        json_object_set_new(sizing, "remark",
                            json_from_text(remark_names[remark_in(text_at(sizing, "note"))]));
}

static void upgrade_each(const json_t *object, const char *key, void (*upgrade)(json_t *item))
{
    const json_t *items = json_object_get(object, key);

    for (size_t i = 0; i < json_array_size(items); i++)
        upgrade(json_array_get(items, i));
}

static void upgrade_case(json_t *one)
{
    upgrade_each(one, "tenants", upgrade_tenant);
}

/* Up to 1.2.0, a built-in study's own claims said so only in their notes. */
static void upgrade_claim(json_t *claim)
{
    if (!json_object_get(claim, "is_ours"))
        json_object_set_new(claim, "is_ours",
                            json_boolean(strstr(text_at(claim, "note") ?: "", " is ours")));
}

static void upgrade_header(json_t *header)
{
    upgrade_each(header, "cases", upgrade_case);
    upgrade_each(json_object_get(header, "writeup"), "claims", upgrade_claim);
}

void upgrade_line(json_t *line, const struct record *record)
{
    const char *type = text_at(line, "type");

    if (text_equal(type, "header"))
        upgrade_header(line);
    else if (text_equal(type, "start"))
        upgrade_host(json_object_get(line, "host"));
    else if (text_equal(type, "size"))
        upgrade_each(line, "modes", upgrade_sizing);
    else if (text_equal(type, "trial") && text_equal(record->version, "1.0.0"))
        upgrade_each(line, "tenants", upgrade_row);
}
