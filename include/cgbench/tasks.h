/* How long threads have waited on a run queue: those that live, and those that end. A cgroup has
 * no such counter, and /proc forgets a thread when it ends. */
#pragma once

#include "cgbench/text.h"

#include <stdint.h>
#include <sys/types.h>

struct task {
    pid_t id, process, parent; /* the last two are 0 for one that lives */
    double wait_s;
    uint64_t turns; /* on a CPU, of one that ended; 0 where the kernel keeps no such account */
};

struct tasks {
    struct task *items;
    size_t count;
};

void tasks_add_living(struct pool *pool, pid_t id, struct tasks *tasks);

/* Hears of every thread of the host that ends, through taskstats. */
struct exits {
    int fd; /* -1: not open */
    unsigned family;
    const char *cpus;
};

bool exits_open(struct pool *pool, struct exits *exits, struct error *err);
/* Adds those that have ended since the last call. False if some were lost. */
bool exits_read(struct pool *pool, const struct exits *exits, struct tasks *tasks);
/* One netlink message. False if its statistics are of a kernel too old to name the process. */
bool exits_parse(struct pool *pool, const char *message, size_t size, struct tasks *tasks);
void exits_close(struct exits *exits);
