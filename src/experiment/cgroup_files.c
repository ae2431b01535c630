/* Any file of a tenant's group. One that a key of its own stands for goes through that key, so that
 * the plan and the columns know of it. */
#include "internal.h"

#include <stdio.h>
#include <string.h>

static const struct known_file {
    const char *name, *key, *unit;
} known_files[] = {{"cpu.shares", "shares", ""},
                   {"cpu.weight", "weight", ""},
                   {"cpu.idle", "idle", ""},
                   {"cpu.cfs_quota_us", "quota_time", "us"},
                   {"cpu.max", "quota_time", "us"},
                   {"cpu.cfs_period_us", "period", "us"},
                   {"cpu.cfs_burst_us", "burst", "us"},
                   {"cpu.max.burst", "burst", "us"},
                   {"cpuset.cpus", "cpuset", ""},
                   {"cpuset.mems", "mems", ""},
                   {"cpuset.cpus.partition", "partition", ""}};

static bool read_as(struct draft *d, const char *key, const char *value, const char *unit,
                    const char **deciders)
{
    struct pool *pool = d->scope->pool;

    if (text_equal(key, "idle") && text_has_word("0 1", value, " "))
        value = *value == '1' ? "true" : "false";
    return text_has_word("max -1", value, " ") ||
           key_read(
               d,
               &(struct node_item){key, 0, node_text(pool, text_format(pool, "%s%s", value, unit))},
               deciders);
}

static bool read_file(struct draft *d, const char *name, const char *value, const char **deciders)
{
    const struct known_file *known = LOOKUP(name, known_files);
    struct pairs *files = &d->tenant.limits.files;
    struct error *err = d->scope->err;

    if (text_equal(name, "cpu.max") && strchr(value, ' '))
        return read_as(d, known->key, text_slice(d->scope->pool, value, strcspn(value, " ")), "us",
                       deciders) &&
               (text_starts(value, "max") ||
                read_as(d, "period", strchr(value, ' ') + 1, "us", deciders));
    if (known)
        return read_as(d, known->key, value, known->unit, deciders);
    if (text_equal(name, "cpu.weight.nice"))
        return error_input(err, "give cpu.weight, which says the same");
    if (!(text_starts(name, "cpu.") || text_starts(name, "cpuset.")) || !text_is_name(name, "."))
        return error_input(err, "only the files cpu.* and cpuset.* of a group can be set");
    if (files->count == MOST_OTHER_FILES)
        return error_input(err, "there are more than %d files", MOST_OTHER_FILES);
    pairs_set(d->scope->pool, files, name, value);
    return true;
}

bool cgroup_files_read(struct draft *d, const struct node *files, const char **deciders)
{
    if (files->kind != NODE_NULL && !scope_expect(d->scope, files, NODE_MAP, "cgroup"))
        return error_hint(d->scope->err, "write `cgroup: {FILE: VALUE}`");
    FOR_EACH (item, files->items, files->count) {
        const char *value = NULL;

        if (item->value->kind != NODE_NULL &&
            !(scope_text(d->scope, item->value, false, &value) &&
              (text_equal(value, "none") || read_file(d, item->key, value, deciders))))
            return error_prefix(d->scope->err, "cgroup: %.100s", item->key);
    }
    return true;
}
