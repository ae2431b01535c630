#include "arrivals.h"

#include "cgbench/units.h"

#include <inttypes.h>

enum { BURST_SIZE = 10 };

const char *const arrival_names[ARRIVALS_COUNT] = {"poisson", "fixed", "bursts"};

bool schedule_configure(const struct options *options, double default_rate, uint64_t seed,
                        struct schedule *schedule, struct error *err)
{
    const char *rate = options_get(options, "--rate"), *kind = options_get(options, "--arrivals");
    const char *const *arrivals = LOOKUP(kind ?: "poisson", arrival_names);

    *schedule = (struct schedule){.rate = rate ? number_or_nan(rate) : default_rate,
                                  .random = random_seeded(seed, 0)};
    if (!(schedule->rate >= 0.01 && schedule->rate <= 1e6))
        return error_input(err, "--rate \"%.80s\" is not a number from 0.01 to 1000000", rate);
    if (!arrivals)
        return ERROR_UNKNOWN(err, "kind of arrivals", kind, arrival_names);
    schedule->kind = (enum arrivals)(arrivals - arrival_names);
    return true;
}

int64_t schedule_next_ns(struct schedule *s)
{
    double gap = SECOND / s->rate;

    if (s->kind == ARRIVALS_POISSON)
        gap *= -log(random_uniform(&s->random));
    else if (s->kind == ARRIVALS_BURSTS)
        gap *= s->planned % BURST_SIZE ? 0 : -log(random_uniform(&s->random)) * BURST_SIZE;
    s->planned++;
    s->offset_ns += gap;
    return (int64_t)s->offset_ns;
}

void latency_write(FILE *metrics, const struct histogram *latency, uint64_t unfinished)
{
    static const struct {
        const char *name;
        double q;
    } percentiles[] = {{"p50_ms", 0.5}, {"p90_ms", 0.9}, {"p99_ms", 0.99}, {"p999_ms", 0.999}};

    fprintf(metrics, "requests=%" PRIu64 "\nunfinished=%" PRIu64 "\n", latency->count, unfinished);
    if (latency->count == 0)
        return;
    fprintf(metrics, "mean_ms=%.4f\n", latency->sum / (double)latency->count / MS);
    FOR_EACH (p, percentiles, COUNT(percentiles))
        fprintf(metrics, "%s=%.4f\n", p->name, histogram_quantile(latency, p->q) / MS);
    fprintf(metrics, "max_ms=%.4f\n", (double)latency->max / MS);
}
