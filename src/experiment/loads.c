/* What follows for the tenants from a load's role. */
#include "internal.h"

static bool settle_load(const struct scope *scope, struct tenant *t)
{
    if (t->kind != TENANT_WORKLOAD && t->kind != TENANT_COMMAND) {
        error_input(scope->err, "the load, \"%s\", needs a workload or a command", t->name);
        return scope_fail_at(scope, t->line);
    }
    /* A real client is on another host. One that shares the CPUs must wait for no one. */
    if (!t->limits.cpuset && !t->cpuset_count && !t->limits.shares && !t->limits.idle) {
        t->limits.shares = SHARES_MAX;
        t->limits.weight = WEIGHT_MAX;
    }
    return true;
}

static void choose_warming(const struct experiment *x, struct experiment_case *c)
{
    const struct tenant *load =
        name_lookup(x->question.roles[ROLE_LOAD], c->tenants, c->tenant_count, sizeof(*load));
    bool can_warm =
        load && !load->background &&
        (load->config ? load->config->workload->is_client && !load->config->has_own_warmup : true);

    FOR_EACH (t, c->tenants, c->tenant_count)
        t->is_warmed = t->is_server && can_warm && !x->is_cold;
}

bool loads_settle(const struct scope *scope)
{
    struct experiment *x = scope->experiment;
    const char *const *roles = x->question.roles;

    FOR_EACH (c, x->cases, x->case_count) {
        FOR_EACH (t, c->tenants, c->tenant_count) {
            t->is_load = text_equal(t->name, roles[ROLE_LOAD]);
            t->is_server = roles[ROLE_LOAD] && text_equal(t->name, roles[ROLE_LIMITED]) &&
                           t->background && t->kind == TENANT_COMMAND;
            if (t->is_load && !settle_load(scope, t))
                return false;
        }
        choose_warming(x, c);
    }
    return true;
}
