/* The host, drawn once, with who ran where. */
#include "../internal.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_ROWS = 8, MOST_LANES = 3, MOST_CORES_DRAWN = 48 };

struct map {
    struct pool *pool;
    struct chart *chart;
    int *ids; /* of the CPUs, from left to right */
    size_t count;
};

static void add_region(struct map *map, size_t from, size_t to, struct region region)
{
    region.row = map->chart->labels.count - 1;
    region.from = (double)from / (double)map->count;
    region.to = (double)to / (double)map->count;
    *PUSH(map->pool, map->chart->regions, map->chart->region_count) = region;
}

static void list_cpus(struct map *map, const char *layout)
{
    char *rest = text_copy(map->pool, layout);

    for (const char *core; map->count < CPULIST_MAX && (core = strsep(&rest, ";| "));) {
        struct cpulist cpus = cpulist_of(core);

        for (int id = -1; (id = cpulist_next(&cpus, id)) >= 0;)
            *PUSH(map->pool, map->ids, map->count) = id;
    }
}

/* A row with a block for each node, cache or core: the parts of `layout` between `separators`. */
static size_t add_level(struct map *map, const char *layout, const char *separators,
                        const char *noun, size_t parts_above)
{
    char *rest = text_copy(map->pool, layout);
    size_t parts = 1, from = 0;

    for (const char *c = layout; *c; c++)
        parts += strchr(separators, *c) != NULL;
    if (parts == parts_above || parts > MOST_CORES_DRAWN)
        return parts;
    strings_add(map->pool, &map->chart->labels, counted(map->pool, parts, noun));
    for (const char *part; (part = strsep(&rest, separators));) {
        struct map inner = {.pool = map->pool};

        list_cpus(&inner, part);
        add_region(map, from, from + inner.count, (struct region){.lanes = 1, .colour = GREY});
        from += inner.count;
    }
    return parts;
}

static int colour_of(struct map *map, const char *tenant)
{
    struct chart *chart = map->chart;
    const struct chart_series *known =
        name_lookup(tenant, chart->series, chart->series_count, sizeof(*known));

    return (known ?: chart_add_series(map->pool, chart, tenant, (int)chart->series_count, false))
        ->colour;
}

static void add_case(struct map *map, const struct record *record, const struct record_case *c,
                     const char *label)
{
    const struct row *rows = record->trials[c->trials[0]].rows;
    size_t lanes = MIN(c->tenant_count, MOST_LANES);

    strings_add(map->pool, &map->chart->labels, label);
    for (size_t t = 0; t < lanes; t++) {
        struct cpulist cpus = cpulist_of(rows[t].cpuset ?: record_fact(record, "arena"));

        for (size_t from = 0, to = 0; from < map->count; from = to + 1) {
            for (to = from; to < map->count && cpulist_has(&cpus, map->ids[to]);)
                to++;
            if (to > from)
                add_region(map, from, to,
                           (struct region){.lane = t,
                                           .lanes = lanes,
                                           .colour = colour_of(map, c->tenants[t].name)});
        }
    }
}

/* Those with a pinned tenant, and of these the ones with the most tenants, spread evenly. */
static size_t *choose_cases(struct pool *pool, const struct record *record, size_t *count)
{
    size_t *chosen = NULL, most = 0;

    for (size_t i = 0; i < record->case_count; i++) {
        const struct record_case *c = &record->cases[i];
        bool is_pinned = false;

        FOR_EACH (t, c->tenants, c->tenant_count)
            is_pinned = is_pinned || t->is_pinned;
        if (!is_pinned || !c->trial_count || c->tenant_count < most)
            continue;
        *count = c->tenant_count > most ? 0 : *count;
        most = c->tenant_count;
        chosen = chosen ?: NEW(pool, size_t, record->case_count);
        chosen[(*count)++] = i;
    }
    for (size_t i = 0; *count > MOST_ROWS && i < MOST_ROWS; i++)
        chosen[i] = chosen[i * *count / MOST_ROWS];
    *count = MIN(*count, MOST_ROWS);
    return chosen;
}

void charts_add_host(struct report *report, const struct record *record)
{
    struct pool *pool = report->pool;
    const char *layout = record_last_start(record)->layout ?: record_fact(record, "arena") ?: "";
    struct map map = {
        pool, chart_new(pool, CHART_MAP, "Who ran where", "the CPUs, core by core", NULL), NULL, 0};
    struct strings varying = record_varying(pool, record);
    size_t count = 0;
    const size_t *cases = choose_cases(pool, record, &count);

    list_cpus(&map, layout);
    if (count == 0 || map.count == 0)
        return;
    map.chart->subject = counted(pool, map.count, "CPU");
    map.chart->note = "Cases in which nothing is pinned may use every CPU, and are left out.";
    if (record_last_start(record)->layout) {
        size_t nodes = add_level(&map, layout, ";", "memory node", 1),
               caches = add_level(&map, layout, ";|", "cache", nodes);

        add_level(&map, layout, ";| ", "core", caches);
    }
    FOR_EACH (index, cases, count)
        add_case(&map, record, &record->cases[*index],
                 case_label(pool, record, &record->cases[*index], &varying));
    report_add_chart(report, map.chart);
}
