/* A cgroup's counters. They are read at the very edges of the timed window, where libcgroup would
 * find and open each file anew. */
#include "cgbench/file.h"
#include "cgbench/probe.h"

#include <unistd.h>

static const struct layout {
    struct {
        const char *name;
        bool is_of_cpuacct; /* on v2 every file is: one group has both controllers' counters */
    } files[METER_FILES];
    struct {
        int file;
        const char *key;
        double unit; /* 0: absent */
    } counters[COUNTER_COUNT];
} v1 = {{{"cpuacct.usage", true}, {"cpuacct.stat", true}, {"cpu.stat", false}},
        {
            [COUNTER_USAGE_S] = {0, NULL, 1e-9},
            [COUNTER_USER_S] = {1, "user", 1e-2},
            [COUNTER_SYS_S] = {1, "system", 1e-2},
            [COUNTER_PERIODS] = {2, "nr_periods", 1},
            [COUNTER_THROTTLED_PERIODS] = {2, "nr_throttled", 1},
            [COUNTER_THROTTLED_S] = {2, "throttled_time", 1e-9},
            [COUNTER_BURSTS] = {2, "nr_bursts", 1},
            [COUNTER_BURST_S] = {2, "burst_time", 1e-9},
            /* Not wait_sum: that is the waiting of the group's entities, not of its threads. */
        }};

static const struct layout v2 = {{{"cpu.stat", true}, {"cpu.pressure", true}},
                                 {
                                     [COUNTER_USAGE_S] = {0, "usage_usec", 1e-6},
                                     [COUNTER_USER_S] = {0, "user_usec", 1e-6},
                                     [COUNTER_SYS_S] = {0, "system_usec", 1e-6},
                                     [COUNTER_PERIODS] = {0, "nr_periods", 1},
                                     [COUNTER_THROTTLED_PERIODS] = {0, "nr_throttled", 1},
                                     [COUNTER_THROTTLED_S] = {0, "throttled_usec", 1e-6},
                                     [COUNTER_BURSTS] = {0, "nr_bursts", 1},
                                     [COUNTER_BURST_S] = {0, "burst_usec", 1e-6},
                                     [COUNTER_PRESSURE_S] = {1, "total=", 1e-6},
                                 }};

static void open_files(struct pool *pool, struct meter *meter)
{
    const struct cgroup_dirs *dirs = &meter->target.dirs;
    const struct layout *layout = dirs->version == 1 ? &v1 : &v2;

    for (int i = 0; i < METER_FILES && layout->files[i].name; i++) {
        const char *dir = layout->files[i].is_of_cpuacct ? dirs->cpuacct : dirs->cpu;
        if (dir)
            meter->fds[i] =
                open(text_format(pool, "%s/%s", dir, layout->files[i].name), O_RDONLY | O_CLOEXEC);
    }
}

/* A key is absent for a file of one number, or starts a line, or ends in "=" inside one. */
static double find_number(const char *text, const char *key)
{
    if (key && !text_ends(key, "="))
        return file_field_number(text, key);
    const char *at = key ? strstr(text, key) : text;
    return at && *at ? strtod(at + (key ? strlen(key) : 0), NULL) : NAN;
}

static void read_files(const struct meter *meter, unsigned wanted, struct counters *reading)
{
    const struct layout *layout = meter->target.dirs.version == 1 ? &v1 : &v2;
    char texts[METER_FILES][1024];
    bool have[METER_FILES] = {false};

    for (int i = 0; i < COUNTER_COUNT; i++) {
        int file = layout->counters[i].file;
        if (layout->counters[i].unit == 0 || !(wanted >> i & 1) || meter->fds[file] < 0)
            continue;
        if (!have[file]) {
            ssize_t got = pread(meter->fds[file], texts[file], sizeof(texts[file]) - 1, 0);
            texts[file][got > 0 ? got : 0] = '\0';
            have[file] = true;
        }
        reading->values[i] =
            find_number(texts[file], layout->counters[i].key) * layout->counters[i].unit;
    }
}

const struct probe group_probe = {open_files, read_files};
