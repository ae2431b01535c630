/* Counters are read through kept descriptors, at the very edges of the timed window; libcgroup
 * would find and open each file anew. */
#include "internal.h"

#include <unistd.h>

void meter_open(struct meter *meter, int version, const char *cpu_dir, const char *cpuacct_dir)
{
    SCRATCH_POOL(pool);

    meter->dialect = cgroup_dialect(version);
    for (int i = 0; i < METER_FILES; i++) {
        const char *name = meter->dialect->meter_files[i].name;
        const char *dir =
            meter->dialect->meter_files[i].controller == CONTROLLER_CPU ? cpu_dir : cpuacct_dir;
        meter->fds[i] =
            name && dir ? open(text_format(&pool, "%s/%s", dir, name), O_RDONLY | O_CLOEXEC) : -1;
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

struct counters meter_read(const struct meter *meter, unsigned wanted)
{
    char texts[METER_FILES][1024];
    bool have[METER_FILES] = {false};
    struct counters counters;

    for (int i = 0; i < COUNTER_COUNT; i++) {
        int file = meter->dialect->counters[i].file;
        double unit = meter->dialect->counters[i].unit;
        counters.values[i] = NAN;
        if (unit == 0 || !(wanted >> i & 1) || meter->fds[file] < 0)
            continue;
        if (!have[file]) {
            ssize_t got = pread(meter->fds[file], texts[file], sizeof(texts[file]) - 1, 0);
            texts[file][got > 0 ? got : 0] = '\0';
            have[file] = true;
        }
        counters.values[i] = find_number(texts[file], meter->dialect->counters[i].key) * unit;
    }
    return counters;
}

void meter_close(struct meter *meter)
{
    for (int i = 0; meter->dialect && i < METER_FILES; i++)
        fd_close(&meter->fds[i]);
}
