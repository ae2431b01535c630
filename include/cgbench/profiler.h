/* Samples where the CPUs are, on the kernel's software clock, and tallies the samples of chosen
 * processes and their descendants by function. */
#pragma once

#include "cgbench/cpulist.h"
#include "cgbench/text.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

struct symbol {
    uint64_t address;
    const char *name;
};

struct symbols {
    struct symbol *items;
    size_t count; /* 0: they are hidden */
};

/* The functions in /proc/kallsyms. */
struct symbols symbols_read(struct pool *pool, FILE *in);
const char *symbols_find(const struct symbols *symbols, uint64_t address); /* or NULL */

struct hit {
    const char *function; /* of the kernel; or "user:" and a binary */
    size_t samples;
};

struct hits {
    struct hit *items;
    size_t count, samples;
    struct name_index index;
};

/* Starts zeroed but for its first three members. */
struct tally {
    struct pool *pool;
    const struct symbols *symbols;
    struct hits *owners;
    int64_t from_ns, to_ns; /* samples count between these */
    size_t lost;
    struct followed *processes;
    size_t process_count;
    struct name_index by_id;
};

/* From now on the samples of this process, and of all that it starts, are the owner's. */
void tally_follow(struct tally *tally, pid_t process, size_t owner);
/* One record of perf_event_open, with its header. They must come in the order of their times. */
void tally_add(struct tally *tally, const char *record, size_t size);

struct profiler {
    struct pool pool;
    struct symbols symbols;
    struct ring *rings;
    size_t count; /* 0: it is not open */
};

/* An error says what is missing and how to get it. With hidden symbols it is open all the same. */
bool profiler_open(struct profiler *profiler, const struct cpulist *cpus, struct error *err);
void profiler_switch(const struct profiler *profiler, bool on);
/* Never blocks. A ring holds about half a minute. */
void profiler_drain(const struct profiler *profiler, struct tally *tally);
void profiler_close(struct profiler *profiler);
