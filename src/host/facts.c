#include "cgbench/file.h"
#include "cgbench/host.h"
#include "cgbench/knobs.h"
#include "cgbench/units.h"

#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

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

/* Only x86 has a flag for it. */
static bool firmware_is_virtual(struct pool *pool)
{
    static const char *const marks[] = {
        "QEMU", "KVM", "Virtual", "VMware", "Google Compute Engine", "OpenStack"};
    const char *vendor = file_text(pool, "/sys/class/dmi/id/sys_vendor") ?: "",
               *product = file_text(pool, "/sys/class/dmi/id/product_name") ?: "";

    FOR_EACH (mark, marks, COUNT(marks))
        if (strstr(vendor, *mark) || strstr(product, *mark))
            return true;
    return (text_equal(vendor, "Amazon EC2") && !strstr(product, ".metal")) ||
           file_text(pool, "/sys/hypervisor/type") ||
           strstr(file_text(pool, "/proc/device-tree/compatible") ?: "", "dummy-virt");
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
    if (text_has_word(cpuinfo, "hypervisor", " \n") || firmware_is_virtual(s->pool)) {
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

enum weight_mode host_weight_mode(void)
{
    SCRATCH_POOL(pool);
    const char *name = knob_read(&pool, WEIGHT_MODE_FILE, NULL);
    struct utsname system;

    if (name)
        return weight_mode_named(name);
    bool lacks_it = errno == ENOENT && access(path_parent(&pool, WEIGHT_MODE_FILE), R_OK) == 0;
    return lacks_it || (uname(&system) == 0 && kernel_is_before(system.release, 7, 3))
               ? WEIGHT_MODE_SMP
               : WEIGHT_MODE_UNKNOWN;
}

static void survey_weights(struct survey *s)
{
    enum weight_mode mode = s->topology->weight_mode;

    add_fact(s, "weight_mode", weight_mode_names[mode]);
    if (mode == WEIGHT_MODE_UNKNOWN)
        host_add_noise(s->pool, s->host, "weight_mode",
                       "the weight mode cannot be read; from Linux 7.3 on, a group with few "
                       "threads may get less than its weight says",
                       "use sudo, after `mount -t debugfs none /sys/kernel/debug`");
    else if (mode != WEIGHT_MODE_SMP)
        host_add_noise(
            s->pool, s->host, "weight_mode",
            text_format(s->pool,
                        "under the weight mode %s, a group's share depends on its threads or CPUs "
                        "as well as on its weight",
                        weight_mode_names[mode]),
            "that is intended; for the earlier behaviour, echo smp | sudo tee " WEIGHT_MODE_FILE);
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
    add_fact(s, "scheduler",
             extension && *extension                                        ? extension
             : kernel_is_before(pairs_get(&s->host->facts, "kernel"), 6, 6) ? "cfs"
                                                                            : "eevdf");
    add_fact(s, "bandwidth_slice_us",
             file_text(s->pool, "/proc/sys/kernel/sched_cfs_bandwidth_slice_us"));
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
        host_add_noise(
            s->pool, s->host, "isolated",
            "some of the CPUs are isolated, and the kernel balances no load across those",
            "leave those in " CPU_DIR "/isolated out of --within")
            ->is_grave = true;
}

/* The slowest to leave among those that are enabled on the arena's first CPU. */
static void survey_idle_states(struct survey *s)
{
    enum { DEEP_US = 20 };
    const char *dir = text_format(s->pool, CPU_DIR "/cpu%d/cpuidle", s->topology->cpus->id),
               *deepest = NULL;
    struct strings states = file_list(s->pool, dir, true);
    double most_us = DEEP_US;

    FOR_EACH (state, states.items, states.count) {
        double exit_us = number_or_nan(file_text(s->pool, "%s/%s/latency", dir, *state));

        if (exit_us > most_us &&
            text_equal(file_text(s->pool, "%s/%s/disable", dir, *state), "0")) {
            most_us = exit_us;
            deepest = file_text(s->pool, "%s/%s/name", dir, *state);
        }
    }
    if (deepest)
        host_add_noise(
            s->pool, s->host, "idle_states",
            text_format(
                s->pool,
                "an idle CPU sleeps in %s, and takes %g us to wake; one beside a neighbor does not",
                deepest, most_us),
            text_format(s->pool, "sudo cpupower idle-set -D %d", DEEP_US));
}

/* An arena of the whole host leaves interrupts nowhere else to go. */
static void survey_interrupts(struct survey *s)
{
    struct cpulist rest = cpulist_of(file_text(s->pool, CPU_DIR "/online"));
    struct strings numbers = file_list(s->pool, "/proc/irq", true);
    size_t bound = 0;

    cpulist_remove(&rest, &s->topology->arena);
    FOR_EACH (number, numbers.items, numbers.count) {
        SCRATCH_POOL(scratch);
        const char *dir = text_format(&scratch, "/proc/irq/%s", *number);
        struct cpulist cpus = cpulist_of(file_text(&scratch, "%s/effective_affinity_list", dir));

        /* One that a driver uses has a folder with that driver's name. */
        bound += cpulist_overlaps(&cpus, &s->topology->arena) &&
                 file_list(&scratch, dir, true).count > 0;
    }
    if (bound)
        host_add_noise(
            s->pool, s->host, "interrupts",
            text_format(s->pool, "%zu device interrupts are bound to the experiment's CPUs", bound),
            cpulist_count(&rest)
                ? text_format(
                      s->pool,
                      "stop irqbalance, and echo %s | sudo tee /proc/irq/*/smp_affinity_list",
                      cpulist_text(s->pool, &rest))
                : "leave a core out with --within, and move them there");
}

static void survey_ticks(struct survey *s)
{
    struct cpulist tickless = cpulist_of(file_text(s->pool, CPU_DIR "/nohz_full"));

    cpulist_keep(&tickless, &s->topology->arena);
    if (cpulist_count(&tickless) == 0)
        return;
    add_fact(s, "nohz_full", cpulist_text(s->pool, &tickless));
    host_add_noise(s->pool, s->host, "nohz_full",
                   "under nohz_full, a lone busy task's use is counted about once a second, and "
                   "system calls cost more",
                   "leave those in " CPU_DIR "/nohz_full out of --within");
}

void host_describe(struct pool *pool, const struct topology *topology, struct host_facts *host)
{
    struct survey survey = {pool, topology, host};

    *host = (struct host_facts){.boot_id = file_text(pool, "/proc/sys/kernel/random/boot_id")};
    survey_machine(&survey);
    survey_frequency(&survey);
    survey_scheduling(&survey);
    survey_weights(&survey);
    survey_idle_states(&survey);
    survey_interrupts(&survey);
    survey_ticks(&survey);
}
