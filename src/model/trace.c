#include "cgbench/trace.h"

#include <math.h>
#include <sys/param.h>

enum { SHORTEST_GAP_US = 50000, WIDTH_WINDOW_US = 20000 };

bool trace_is_gap(const struct trace *trace, const struct sample *sample)
{
    return sample->span_us > MAX(SHORTEST_GAP_US, 4 * trace->step_us);
}

/* A running task's time is counted once a tick, so a single sample can show more than ran. */
int trace_width(const struct trace *trace, int cpus)
{
    double span = 0, used = 0, most = 0;

    FOR_EACH (s, trace->samples, trace->count) {
        span += s->span_us;
        used += s->used_us;
        if (span >= WIDTH_WINDOW_US) {
            most = fmax(most, used / span);
            span = used = 0;
        }
    }
    return (int)fmax(fmin(ceil(most / 1.25), cpus), 1);
}

double *trace_windows(struct pool *pool, const struct trace *trace, int64_t window_us,
                      size_t *count)
{
    double *windows = NULL, used = 0;
    int64_t left = window_us;

    *count = 0;
    FOR_EACH (s, trace->samples, trace->count) {
        for (int64_t rest = trace_is_gap(trace, s) ? 0 : s->span_us, part; rest > 0; rest -= part) {
            part = MIN(rest, left);
            used += (double)s->used_us * (double)part / s->span_us;
            if ((left -= part) == 0) {
                *PUSH(pool, windows, *count) = used / (double)window_us;
                used = 0;
                left = window_us;
            }
        }
    }
    return windows;
}
