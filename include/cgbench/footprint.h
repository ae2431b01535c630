/* What a command does besides computing: whether it could run at the same time as another. */
#pragma once

#include "cgbench/text.h"

#include <sys/types.h>

/* Files by their real paths, and such things as "port 8080". */
struct footprint {
    struct pool *pool;
    struct strings claimed; /* written, locked, listened on or connected to */
    struct name_index claims, reads;
    const char *blind;   /* why some of that could not be seen; or NULL */
    bool counts_helpers; /* `prepare` and `conclude` are watched too */
    bool has_failed;
    size_t looks, idle_looks; /* at its threads; and those at which none could run */
    double memory_kb;         /* the most that its processes had together */
};

void footprint_claim(struct footprint *footprint, const char *name);
void footprint_read(struct footprint *footprint, const char *name);
/* Something that one of the two claims and the other uses; or NULL. */
const char *footprint_shared(const struct footprint *a, const struct footprint *b);
/* Reads the states and the memory of some threads. Returns whether any can run. */
bool footprint_look(struct footprint *footprint, const struct strings *thread_ids);

/* From now on the caller and its descendants wait at each call that names a file, a lock or a port,
 * until syscalls_answer has seen it. Gives the descriptor for that, or -1 and errno. */
int syscalls_watch(void);
/* Notes one waiting call, and lets it go on. Paths below `own_dir` are left out. */
void syscalls_answer(int listener, const char *own_dir, struct footprint *footprint);
