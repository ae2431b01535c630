/* The budgets of a sweep. */
#include "internal.h"

static double cpus_of_cores(const struct arena *arena, int cores)
{
    int cpus = 0;
    for (int i = 0; i < cores; i++)
        cpus += arena->core_sizes[i];
    return cpus;
}

static void default_budgets(struct pool *pool, const struct arena *arena, double step,
                            struct strings *budgets)
{
    static const int twelfths[] = {1, 2, 3, 4, 6, 8, 12};

    if (step > 0) {
        for (int i = 1; (i - 1) * step < arena->cpus - 1e-9; i++)
            strings_add(pool, budgets, number_text(pool, fmin(i * step, arena->cpus)));
        return;
    }
    if (arena->cpus < 4)
        strings_add(pool, budgets, "0.5");
    for (size_t i = 0; i < COUNT(twelfths); i++) {
        int cores = (arena->cores * twelfths[i] + 6) / 12;
        strings_add_once(pool, budgets, number_text(pool, cpus_of_cores(arena, cores ? cores : 1)));
    }
}

static int compare_numbers(const void *a, const void *b)
{
    double x = number_or_nan(*(const char *const *)a), y = number_or_nan(*(const char *const *)b);
    return (x > y) - (x < y);
}

bool budgets_choose(struct pool *pool, const struct arena *arena, const char *list, double step,
                    struct strings *budgets, struct error *err)
{
    struct strings given = text_split(pool, list, ',');

    if (!list)
        default_budgets(pool, arena, step, budgets);
    for (size_t i = 0; i < given.count; i++) {
        double cpus = 0;
        if (!cpus_parse(given.items[i], &cpus, err))
            return error_prefix(err, "--cpus");
        if (cpus > arena->cpus) {
            error_input(err, "a budget of %g CPUs is above the arena, which has %d", cpus,
                        arena->cpus);
            return error_hint(err, "use --cpus %d or less; millicores are written like 500m",
                              arena->cpus);
        }
        strings_add_once(pool, budgets, number_text(pool, cpus));
    }
    if (budgets->count)
        qsort((void *)budgets->items, budgets->count, sizeof(*budgets->items), compare_numbers);
    return true;
}

void budget_write(struct pool *pool, enum tool tool, enum mechanism mode, const char *budget,
                  struct node *tenant)
{
    static const char *const own_keys[MECHANISMS] = {"cpuset_count", "portion", "quota"};
    double cpus = number_or_nan(budget);
    const char *const spelled[TOOL_COUNT][MECHANISMS] = {
        [TOOL_DOCKER] = {NULL,
                         text_format(pool, "--cpu-shares %.0f",
                                     fmax(cpus * SHARES_DEFAULT, SHARES_MIN)),
                         text_format(pool, "--cpus %s", budget)},
        [TOOL_KUBERNETES] = {text_format(pool, "limits=%s", budget),
                             text_format(pool, "requests=%s", budget),
                             text_format(pool, "limits=%s", budget)},
        [TOOL_SYSTEMD] = {
            NULL,
            text_format(pool, "CPUWeight=%.0f",
                        fmin(fmax(cpus * WEIGHT_DEFAULT, WEIGHT_MIN), WEIGHT_MAX)),
            text_format(pool, "CPUQuota=%s%%", number_text(pool, percent_for_systemd(cpus)))}};

    if (!tool || mode == MECHANISM_CPUSET)
        node_put_text(pool, tenant, own_keys[mode], budget);
    node_put_text(pool, tenant, tool_names[tool], spelled[tool][mode]);
}
