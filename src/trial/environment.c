/* A child's environment. It is made before the fork, after which every page touched is a fault. */
#include "internal.h"

#include <inttypes.h>
#include <unistd.h>

/* A NULL value takes the variable away. */
static struct pairs changes_for(struct pool *pool, const struct trial *t, const struct member *m,
                                bool builtin, bool tells_ready)
{
    const struct account *account = &t->bench->request.account;
    struct pairs changes = {0};

    if (account->differs && account->name) {
        pairs_set(pool, &changes, "USER", account->name);
        pairs_set(pool, &changes, "LOGNAME", account->name);
        pairs_set(pool, &changes, "HOME", account->home);
    }
    pairs_set(pool, &changes, ENV_ARENA,
              text_format(pool, "%zu", t->bench->request.topology->count));
    pairs_set(pool, &changes, ENV_SEED,
              text_format(pool, "%" PRIu64, t->request->seed + (uint64_t)(m - t->members)));
    pairs_set(pool, &changes, ENV_METRICS,
              m->metrics_name ? text_format(pool, "%s/%s", t->bench->scratch, m->metrics_name)
                              : "/dev/null");
    pairs_set(pool, &changes, ENV_LOOP, builtin && m->tenant->config->loop ? "1" : NULL);
    pairs_set(pool, &changes, ENV_READY_FD,
              tells_ready ? text_format(pool, "%d", t->acks[WRITE_END]) : NULL);
    FOR_EACH (variable, m->tenant->env.items, m->tenant->env.count)
        pairs_set(pool, &changes, variable->name, variable->value);
    return changes;
}

static bool is_changed(const struct pairs *changes, const char *entry)
{
    FOR_EACH (change, changes->items, changes->count)
        if (text_starts(entry, change->name) && entry[strlen(change->name)] == '=')
            return true;
    return false;
}

char **environment_make(struct pool *pool, const struct trial *t, const struct member *m,
                        bool builtin, bool tells_ready)
{
    struct pairs changes = changes_for(pool, t, m, builtin, tells_ready);
    struct strings entries = {0};

    for (char **entry = environ; *entry; entry++)
        if (!is_changed(&changes, *entry))
            strings_add(pool, &entries, *entry);
    FOR_EACH (change, changes.items, changes.count)
        if (change->value)
            strings_add(pool, &entries, text_format(pool, "%s=%s", change->name, change->value));
    return (char **)entries.items;
}
