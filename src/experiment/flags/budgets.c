/* The budgets of a sweep. */
#include "internal.h"

#include <math.h>
#include <stdlib.h>

static double cpus_of_cores(const struct arena *arena, int cores)
{
    int cpus = 0;
    for (int i = 0; i < cores; i++)
        cpus += arena->core_sizes[i];
    return cpus;
}

static void add_usual(struct pool *pool, const struct arena *arena, const struct sweep *sweep,
                      struct strings *budgets)
{
    static const int twelfths[] = {1, 2, 3, 4, 6, 8, 12};

    if (sweep->distances) {
        strings_add_once(pool, budgets, "1");
        return;
    }
    if (arena->cpus < 4)
        strings_add_once(pool, budgets, "0.5");
    for (size_t i = 0; i < COUNT(twelfths); i++) {
        int cores = (arena->cores * twelfths[i] + 6) / 12;
        strings_add_once(pool, budgets, number_text(pool, cpus_of_cores(arena, cores ? cores : 1)));
    }
    /* Those that containers really have. */
    for (int cpus = 1; cpus < arena->cpus && (cpus <= 4 || 12 * cpus < arena->cpus); cpus *= 2)
        strings_add_once(pool, budgets, number_text(pool, cpus));
}

static int compare_numbers(const void *a, const void *b)
{
    double x = number_or_nan(*(const char *const *)a), y = number_or_nan(*(const char *const *)b);
    return (x > y) - (x < y);
}

bool budgets_choose(struct pool *pool, const struct arena *arena, const struct sweep *sweep,
                    struct strings *budgets, struct error *err)
{
    struct strings given = text_split(pool, sweep->cpus, ',');

    if (!sweep->cpus)
        add_usual(pool, arena, sweep, budgets);
    for (size_t i = 0; i < given.count; i++) {
        double cpus = 0;
        if (!cpus_parse(given.items[i], &cpus, err))
            return error_prefix(err, "--cpus");
        if (cpus > arena->cpus) {
            error_input(err, "a budget of %g CPUs is more than the %d that the experiment may use",
                        cpus, arena->cpus);
            return error_hint(err, "use --cpus %d or less; millicores are written like 500m",
                              arena->cpus);
        }
        strings_add_once(pool, budgets, number_text(pool, cpus));
    }
    if (budgets->count)
        qsort((void *)budgets->items, budgets->count, sizeof(*budgets->items), compare_numbers);
    return true;
}

enum { MOST_EVEN_STEPS = 1000 };

/* The largest round step that is within a tenth of `cpus`. */
static double round_step(double cpus)
{
    static const double steps[] = {200, 100, 50, 20, 10, 5, 2, 1, 0.5, 0.2, 0.1};

    FOR_EACH (step, steps, COUNT(steps))
        if (10 * *step <= cpus + 1e-9)
            return *step;
    return LEAST_BUDGET;
}

/* The kernel takes no quota below 1 ms. A period that cannot be read is refused later. */
static double least_quota(struct pool *pool, const char *periods)
{
    struct strings given = text_split_list(pool, periods ?: "100ms");
    struct error ignored;
    double least = 0;

    FOR_EACH (period, given.items, given.count) {
        int64_t ns = 0;
        if (duration_parse(*period, &ns, &ignored) && ns >= MS)
            least = fmax(least, (double)MS / (double)ns);
    }
    return least;
}

bool budgets_for_mode(struct pool *pool, const struct arena *arena, const struct sweep *sweep,
                      enum mechanism mode, struct strings *budgets, struct strings *notes,
                      struct error *err)
{
    double even = 0, least = mode == MECHANISM_QUOTA ? least_quota(pool, sweep->periods) : 0;

    if (sweep->resolution && !cpus_parse(sweep->resolution, &even, err))
        return error_prefix(err, "--resolution");
    if (sweep->cpus || !sweep->target)
        return budgets_choose(pool, arena, sweep, budgets, err);
    even = mode == MECHANISM_CPUSET ? ceil(even) : even;
    bool widens = even > 0 && arena->cpus / even > MOST_EVEN_STEPS;
    if (widens)
        strings_add_once(pool, notes,
                         text_format(pool,
                                     "above %g CPUs the steps widen, to at most 2%% of the budget",
                                     100 * even));
    for (double cpus = 0; cpus < arena->cpus;) {
        double step = even == 0 ? round_step(cpus)
                      : widens  ? even * fmax(floor(cpus / even / 50), 1)
                                : even;

        cpus = fmin(number_round(cpus + step, 9), arena->cpus);
        if (mode == MECHANISM_CPUSET ? cpus == floor(cpus) : cpus >= least - 1e-9)
            strings_add(pool, budgets, number_text(pool, cpus));
    }
    return true;
}

struct strings budgets_for_neighbor(struct pool *pool, const struct arena *arena, size_t steps)
{
    enum { MANY_STEPS = 100 }; /* each number makes a case at each step */
    static const double parts[] = {0, 0.05, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75};
    struct strings budgets = {0};

    for (size_t i = 0; i<COUNT(parts); i += steps> MANY_STEPS ? 3 : 1)
        strings_add_once(
            pool, &budgets,
            number_text(pool, number_round(
                                  LEAST_BUDGET * round(parts[i] * arena->cpus / LEAST_BUDGET), 2)));
    return budgets;
}

double budget_most_by_weight(enum tool tool)
{
    if (tool == TOOL_NONE) /* both weights are scaled */
        return INFINITY;
    return tool == TOOL_SYSTEMD ? (double)WEIGHT_MAX / WEIGHT_DEFAULT
                                : (double)SHARES_MAX / SHARES_DEFAULT;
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
