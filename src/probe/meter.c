#include "cgbench/file.h"
#include "cgbench/probe.h"

bool meter_open(struct pool *pool, const struct probe *probe, struct probe_target target,
                struct meter *meter)
{
    *meter = (struct meter){.probe = probe, .target = target, .count = 1, .fds = {-1, -1, -1}};
    probe->open(pool, meter);
    return meter->fds[0] >= 0;
}

void meter_read(const struct meter *meter, unsigned wanted, struct counters *reading)
{
    FOR_EACH (counters, reading, meter->count)
        FOR_EACH (value, counters->values, COUNTER_COUNT)
            *value = NAN;
    meter->probe->read(meter, wanted, reading);
}

void meter_close(struct meter *meter)
{
    if (!meter->probe)
        return;
    FOR_EACH (fd, meter->fds, METER_FILES)
        fd_close(fd);
}

struct counters counters_between(const struct counters *before, const struct counters *after)
{
    struct counters spent;

    for (size_t i = 0; i < COUNTER_COUNT; i++)
        spent.values[i] = after->values[i] - before->values[i];
    return spent;
}

double counters_cpu_time(const struct counters *spent)
{
    const double *v = spent->values;
    return v[COUNTER_USER_S] + v[COUNTER_SYS_S] + v[COUNTER_IDLE_S] + v[COUNTER_STEAL_S];
}
