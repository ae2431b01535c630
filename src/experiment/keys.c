/* The keys of a tenant: a row each, and the function that reads it. */
#include "internal.h"

#include "cgbench/cpulist.h"

#include <string.h>

/* What a key decides. Two keys of one tenant may not decide the same thing. */
enum { PINS = 1, MEMS = 2, WEIGHS = 4, CAPS = 8, TIMES = 16, RUNS = 32 };

struct key {
    const char *name;
    bool (*read)(struct draft *d, const char *text, struct error *err);
    unsigned decides;
    enum { SETTING, COMMAND, STRUCTURED } form; /* a structured value may be a list or a map */
    const struct spelling *spelling;
};

static bool read_list(struct draft *d, const char *text, struct error *err)
{
    struct cpulist list;
    *(d->key->decides == PINS ? &d->wanted.cpuset : &d->wanted.mems) = text;
    return cpulist_parse(text, &list, err);
}

static bool read_cpuset_count(struct draft *d, const char *text, struct error *err)
{
    return integer_parse(text, 1, CPULIST_MAX, &d->tenant.cpuset_count, err);
}

static bool read_placement(struct draft *d, const char *text, struct error *err)
{
    static const char *const names[] = {"cores", "spread"};
    d->tenant.placement = text_equal(text, "spread") ? PLACEMENT_SPREAD : PLACEMENT_CORES;
    return LOOKUP(text, names) || ERROR_UNKNOWN(err, "placement", text, names);
}

static bool read_distance(struct draft *d, const char *text, struct error *err)
{
    return distance_parse(text, &d->tenant.distance, err);
}

static bool read_partition(struct draft *d, const char *text, struct error *err)
{
    static const char *const names[] = {"root", "root-if-possible", "member"};
    d->tenant.limits.partition = text_starts(text, "root");
    d->tenant.partition_optional = text_equal(text, "root-if-possible");
    return LOOKUP(text, names) || ERROR_UNKNOWN(err, "partition", text, names);
}

static bool read_shares(struct draft *d, const char *text, struct error *err)
{
    return integer_parse(text, SHARES_MIN, SHARES_MAX, &d->wanted.shares, err);
}

static bool read_weight(struct draft *d, const char *text, struct error *err)
{
    return integer_parse(text, WEIGHT_MIN, WEIGHT_MAX, &d->wanted.weight, err);
}

static bool read_portion(struct draft *d, const char *text, struct error *err)
{
    return cpus_parse(text, &d->tenant.portion, err);
}

static bool read_weight_rule(struct draft *d, const char *text, struct error *err)
{
    (void)err;
    d->wanted.weight_rule = text;
    return true;
}

static bool read_idle(struct draft *d, const char *text, struct error *err)
{
    return boolean_parse(text, &d->wanted.idle, err);
}

static bool read_quota(struct draft *d, const char *text, struct error *err)
{
    return text_equal(text, "max") || cpus_parse(text, &d->wanted.quota_cpus, err);
}

static bool read_time(struct draft *d, const char *text, struct error *err)
{
    int64_t *ns = d->key->decides == CAPS ? &d->wanted.quota_ns : &d->wanted.period_ns;
    return duration_parse(text, ns, err) &&
           (*ns > 0 || error_input(err, "0 is below the kernel's minimum of 1ms"));
}

static bool read_burst(struct draft *d, const char *text, struct error *err)
{
    return text_ends(text, "%") ? percent_parse(text, &d->wanted.burst_fraction, err)
                                : duration_parse(text, &d->wanted.burst_ns, err);
}

/* A list gives its values, and a map "key=value". */
static bool flatten(const struct scope *scope, const struct node *node, bool is_command,
                    struct strings *words)
{
    FOR_EACH (item, node->items, node->count) {
        const char *text = item->key ? "" : item->value->text;

        if (item->value->kind != NODE_NULL && !scope_text(scope, item->value, is_command, &text))
            return false;
        strings_add(scope->pool, words,
                    item->key ? text_format(scope->pool, "%s=%s", item->key, text) : text);
    }
    return true;
}

static bool words_of(struct draft *d, const char *text, struct strings *words, struct error *err)
{
    return text ? words_split(d->scope->pool, text, words, err)
                : flatten(d->scope, d->node, d->key->form == COMMAND, words);
}

static bool read_spelling(struct draft *d, const char *text, struct error *err)
{
    struct wanted_limits got = {0}, *w = &d->wanted;
    struct pool *pool = d->scope->pool;

    (void)text;
    (void)err;
    if (!spelling_read(d->scope, d->key->spelling, d->node, &got))
        return false;
    FOR_EACH (note, got.notes.items, got.notes.count)
        strings_add_once(
            pool, &d->scope->experiment->notes,
            text_format(pool, "tenant \"%s\": %s: %s", d->tenant.name, d->key->name, *note));

    d->decided = (got.cpuset ? PINS : 0U) | (got.mems ? MEMS : 0U) |
                 (got.shares || got.weight || got.idle ? WEIGHS : 0U) |
                 (got.quota_ns || got.quota_cpus > 0 ? CAPS : 0U) | (got.period_ns ? TIMES : 0U);
    w->cpuset = got.cpuset ? got.cpuset : w->cpuset;
    w->mems = got.mems ? got.mems : w->mems;
    w->is_of_a_runtime = w->is_of_a_runtime || (got.is_of_a_runtime && got.shares);
    d->tenant.v1_note = got.v1_note ?: d->tenant.v1_note;
    w->may_be_exclusive = w->may_be_exclusive || got.may_be_exclusive;
    d->tenant.request_cpus += got.request_cpus;
    w->idle = w->idle || got.idle;
    w->shares += got.shares;
    w->weight += got.weight;
    w->quota_cpus += got.quota_cpus;
    w->quota_ns += got.quota_ns;
    w->rounding = got.rounding ?: w->rounding;
    w->period_ns += got.period_ns;
    return true;
}

static bool read_workload(struct draft *d, const char *text, struct error *err)
{
    d->tenant.kind = TENANT_WORKLOAD;
    return words_of(d, text, &d->tenant.words, err);
}

static bool read_command(struct draft *d, const char *text, struct error *err)
{
    const char *const shell[] = {"/bin/sh", "-c", text};

    d->tenant.kind = TENANT_COMMAND;
    if (!text)
        return scope_expect(d->scope, d->node, NODE_LIST, "a command that is no line") &&
               words_of(d, NULL, &d->tenant.words, err) &&
               (d->tenant.words.count > 0 || error_input(err, "the list is empty"));
    for (size_t i = 0; i < COUNT(shell); i++)
        strings_add(d->scope->pool, &d->tenant.words, shell[i]);
    return true;
}

static bool read_pids(struct draft *d, const char *text, struct error *err)
{
    struct strings words = {0};

    d->tenant.kind = TENANT_PIDS;
    if (!words_of(d, text, &words, err))
        return false;
    char *rest = strings_join(d->scope->pool, &words, " ");
    for (const char *word; (word = strsep(&rest, " ,"));) {
        int64_t pid = 0;
        if (*word && !integer_parse(word, 1, INT32_MAX, &pid, err))
            return false;
        if (pid)
            *PUSH(d->scope->pool, d->tenant.pids, d->tenant.pid_count) = (pid_t)pid;
    }
    return d->tenant.pid_count > 0 || error_input(err, "the list is empty");
}

static bool read_children(struct draft *d, const char *text, struct error *err)
{
    (void)text;
    (void)err;
    d->children = d->node;
    return scope_expect(d->scope, d->node, NODE_MAP, "this");
}

static bool read_background(struct draft *d, const char *text, struct error *err)
{
    return boolean_parse(text, &d->tenant.background, err);
}

static bool read_copies(struct draft *d, const char *text, struct error *err)
{
    return integer_parse(text, 0, MOST_TENANTS, &d->copies, err);
}

static bool read_nice(struct draft *d, const char *text, struct error *err)
{
    return integer_parse(text, -20, 19, &d->tenant.nice, err);
}

static bool read_demand(struct draft *d, const char *text, struct error *err)
{
    d->tenant.demand = 0;
    return number_or_nan(text) == 0 || cpus_parse(text, &d->tenant.demand, err);
}

static bool read_env(struct draft *d, const char *text, struct error *err)
{
    struct strings words = {0};

    if (!words_of(d, text, &words, err))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *equals = strchr(word, '=');
        if (!equals || equals == word)
            return error_input(err, "\"%.80s\" is not NAME=VALUE", word);
        pairs_set(d->scope->pool, &d->tenant.env,
                  text_slice(d->scope->pool, word, (size_t)(equals - word)), equals + 1);
    }
    return true;
}

static bool read_helper(struct draft *d, const char *text, struct error *err)
{
    struct strings words = {0};

    if (!text && !(scope_expect(d->scope, d->node, NODE_LIST, "a command that is no line") &&
                   words_of(d, NULL, &words, err)))
        return false;
    const char *line = text ?: words_quote(d->scope->pool, &words);
    if (text_equal(d->key->name, "ready"))
        d->tenant.ready = line;
    else if (text_equal(d->key->name, "prepare"))
        d->tenant.prepare = line;
    else
        d->tenant.conclude = line;
    return true;
}

static bool read_accept_exit(struct draft *d, const char *text, struct error *err)
{
    struct cpulist statuses, possible = cpulist_of("0-125,128-255");

    if (!cpulist_parse(text, &statuses, err) || !cpulist_within(&statuses, &possible)) {
        error_input(err, "\"%.80s\" is not a list of exit statuses", text);
        return error_hint(
            err, "write 1, or 1,3-5, up to 255; 126 and 127 mean that a command could not start");
    }
    d->tenant.accept_exit = cpulist_text(d->scope->pool, &statuses);
    return true;
}

static bool read_extract(struct draft *d, const char *text, struct error *err)
{
    struct strings items = {0};

    if (text)
        strings_add(d->scope->pool, &items, text);
    else if (!words_of(d, NULL, &items, err))
        return false;
    FOR_EACH (item, items.items, items.count)
        if (!extractors_add(d->scope->pool, *item, &d->tenant.extractors, err))
            return false;
    return true;
}

static const struct key keys[] = {
    {"cpuset", read_list, PINS, SETTING, NULL},
    {"cpuset_count", read_cpuset_count, PINS, SETTING, NULL},
    {"placement", read_placement, 0, SETTING, NULL},
    {"distance", read_distance, 0, SETTING, NULL},
    {"mems", read_list, MEMS, SETTING, NULL},
    {"partition", read_partition, 0, SETTING, NULL},
    {"shares", read_shares, WEIGHS, SETTING, NULL},
    {"weight", read_weight, WEIGHS, SETTING, NULL},
    {"portion", read_portion, WEIGHS, SETTING, NULL},
    {"weight_rule", read_weight_rule, 0, SETTING, NULL},
    {"idle", read_idle, 0, SETTING, NULL},
    {"quota", read_quota, CAPS, SETTING, NULL},
    {"quota_time", read_time, CAPS, SETTING, NULL},
    {"period", read_time, TIMES, SETTING, NULL},
    {"burst", read_burst, 0, SETTING, NULL},
    {"docker", read_spelling, 0, STRUCTURED, &docker_spelling},
    {"kubernetes", read_spelling, 0, STRUCTURED, &kubernetes_spelling},
    {"systemd", read_spelling, 0, STRUCTURED, &systemd_spelling},
    {"openvz", read_spelling, 0, STRUCTURED, &openvz_spelling},
    {"workload", read_workload, RUNS, STRUCTURED, NULL},
    {"command", read_command, RUNS, COMMAND, NULL},
    {"pids", read_pids, RUNS, STRUCTURED, NULL},
    {"tenants", read_children, RUNS, STRUCTURED, NULL},
    {"background", read_background, 0, SETTING, NULL},
    {"copies", read_copies, 0, SETTING, NULL},
    {"nice", read_nice, 0, SETTING, NULL},
    {"demand", read_demand, 0, SETTING, NULL},
    {"env", read_env, 0, STRUCTURED, NULL},
    {"prepare", read_helper, 0, COMMAND, NULL},
    {"conclude", read_helper, 0, COMMAND, NULL},
    {"ready", read_helper, 0, COMMAND, NULL},
    {"accept_exit", read_accept_exit, 0, SETTING, NULL},
    {"extract", read_extract, 0, COMMAND, NULL},
};

/* A list where a setting wants text, as in `cpuset: [0, 2]`, stands for its values with commas. */
static bool value_text(struct draft *d, const char **text)
{
    const struct node *node = d->node;
    bool one_value =
        node->kind == NODE_TEXT ||
        (d->key->read != read_children && (node_is_formula(node) || node_is_placeholder(node)));
    struct strings words = {0};

    if (one_value || (d->key->form == SETTING && node->kind == NODE_MAP))
        return scope_text(d->scope, node, d->key->form == COMMAND, text);
    if (d->key->form != SETTING)
        return true;
    bool ok = flatten(d->scope, node, false, &words);
    *text = strings_join(d->scope->pool, &words, ",");
    return ok;
}

bool key_read(struct draft *d, const struct node_item *item, const char **deciders)
{
    struct error *err = d->scope->err;
    const char *text = NULL;

    d->node = item->value;
    d->key = LOOKUP(item->key, keys);
    if (!d->key)
        return ERROR_UNKNOWN(err, "key", item->key, keys);
    if (d->node->kind != NODE_NULL && !d->key->spelling && !value_text(d, &text))
        return error_prefix(err, "%s", item->key);
    /* So that a parameter can switch a key off. */
    if (d->node->kind == NODE_NULL || text_equal(text, "") || text_equal(text, "none"))
        return true;
    d->decided = d->key->decides;
    if (!d->key->read(d, text, err))
        return error_prefix(err, "%s", item->key);
    for (unsigned bit = 0; 1U << bit <= RUNS; bit++) {
        if (d->decided >> bit & 1 && deciders[bit]) {
            error_input(err, "%s and %s set the same thing", deciders[bit], item->key);
            return error_hint(err, "keep one of the two");
        }
        deciders[bit] = d->decided >> bit & 1 ? item->key : deciders[bit];
    }
    return true;
}
