#include "cgbench/file.h"
#include "cgbench/host.h"
#include "cgbench/units.h"

#include <sys/utsname.h>
#include <time.h>

#define CPU_DIR "/sys/devices/system/cpu"

struct survey {
    struct pool *pool;
    const struct topology *topology;
    struct host_facts *host;
};

struct noise *host_add_noise(struct pool *pool, struct host_facts *host, const char *name,
                             const char *finding, const char *fix)
{
    struct noise *noise = PUSH(pool, host->noise, host->noise_count);

    *noise = (struct noise){name, finding, fix, false};
    return noise;
}

static double tick_s(void)
{
    /* The coarse clock advances once per scheduler tick. */
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return (double)tick.tv_nsec / SECOND;
}

static void add_fact(struct survey *s, const char *name, const char *value)
{
    if (value && *value)
        pairs_set(s->pool, &s->host->facts, name, value);
}

static void survey_machine(struct survey *s)
{
    const char *cpuinfo = file_text(s->pool, "/proc/cpuinfo"),
               *model = file_field(cpuinfo, "model name");
    struct utsname system;

    if (uname(&system) == 0) {
        add_fact(s, "kernel", text_copy(s->pool, system.release));
        add_fact(s, "architecture", text_copy(s->pool, system.machine));
    }
    add_fact(s, "cpu_model", model ? text_slice(s->pool, model, strcspn(model, "\n")) : NULL);
    add_fact(s, "cpu_mhz", number_text(s->pool, round(file_field_number(cpuinfo, "cpu MHz"))));
    add_fact(s, "arena", cpulist_text(s->pool, &s->topology->arena));
    add_fact(s, "cpus", text_format(s->pool, "%zu", s->topology->count));
    add_fact(s, "cores", text_format(s->pool, "%d", s->topology->cores));
    add_fact(s, "memory_node_ids", cpulist_text(s->pool, &s->topology->nodes));
    add_fact(s, "tick_ms", number_text(s->pool, round(tick_s() * 1e5) / 100));
    if (text_has_word(cpuinfo, "hypervisor", " \n")) {
        add_fact(s, "virtual", "yes");
        host_add_noise(s->pool, s->host, "virtual",
                       "this is a virtual machine: other guests can steal time and cache",
                       "use bare metal for figures that you publish; watch steal with `vmstat 1`");
    }
}

static void survey_frequency(struct survey *s)
{
    struct strings governors = {0};

    for (size_t i = 0; i < s->topology->count; i++) {
        const char *name =
            file_text(s->pool, CPU_DIR "/cpu%d/cpufreq/scaling_governor", s->topology->cpus[i].id);
        if (name)
            strings_add_once(s->pool, &governors, name);
    }
    const char *governor = strings_join(s->pool, &governors, ",");
    add_fact(s, "governor", governor);
    if (*governor && !text_equal(governor, "performance"))
        host_add_noise(
            s->pool, s->host, "governor",
            text_format(s->pool, "the %s governor changes the clock rate with the load", governor),
            "echo performance | sudo tee " CPU_DIR "/cpu*/cpufreq/scaling_governor");

    const char *no_turbo = file_text(s->pool, CPU_DIR "/intel_pstate/no_turbo"),
               *boost = file_text(s->pool, CPU_DIR "/cpufreq/boost");
    bool turbo = no_turbo ? text_equal(no_turbo, "0") : text_equal(boost, "1");
    if (no_turbo || boost)
        add_fact(s, "turbo", turbo ? "on" : "off");
    if (turbo)
        host_add_noise(s->pool, s->host, "turbo",
                       "turbo makes a CPU faster while its neighbors idle",
                       no_turbo ? "echo 1 | sudo tee " CPU_DIR "/intel_pstate/no_turbo"
                                : "echo 0 | sudo tee " CPU_DIR "/cpufreq/boost");
}

static void survey_scheduling(struct survey *s)
{
    const char *extension = file_text(s->pool, "/sys/kernel/sched_ext/root/ops");
    bool smt = (size_t)s->topology->cores < s->topology->count;

    add_fact(s, "smt", smt ? "on" : "off");
    if (smt)
        host_add_noise(s->pool, s->host, "smt",
                       "SMT siblings share a core, so a CPU's speed depends on its sibling",
                       "echo off | sudo tee " CPU_DIR "/smt/control");
    add_fact(s, "sched_ext", extension);
    if (extension && *extension)
        host_add_noise(s->pool, s->host, "sched_ext",
                       text_format(s->pool,
                                   "the sched_ext scheduler %s may ignore weights and quotas",
                                   extension),
                       "sudo systemctl stop scx scx_loader, or check it with `cgbench verify`")
            ->is_grave = true;
    if (s->topology->core_kinds > 1)
        host_add_noise(s->pool, s->host, "core_kinds", "the cores are of several kinds and speeds",
                       "list them with `lstopo --cpukinds`, and pass one kind to --within");
    if (s->topology->isolated && s->topology->count > 1)
        host_add_noise(s->pool, s->host, "isolated",
                       "the arena holds isolated CPUs, across which the kernel balances no load",
                       "leave those in " CPU_DIR "/isolated out of --within")
            ->is_grave = true;
}

void host_describe(struct pool *pool, const struct topology *topology, struct host_facts *host)
{
    struct survey survey = {pool, topology, host};

    *host = (struct host_facts){.boot_id = file_text(pool, "/proc/sys/kernel/random/boot_id")};
    survey_machine(&survey);
    survey_frequency(&survey);
    survey_scheduling(&survey);
}
