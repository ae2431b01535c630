/* Memory, arrays, and what every other header builds on. */
#pragma once

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* Points `item` at each element in turn. An empty array may be NULL, to which C lets nothing be
 * added. `items` is evaluated again and again, so it cannot be a literal. */
#define FOR_EACH(item, items, count)                                                               \
    for (__typeof__(&*(items)) item = (items); item && item < (items) + (count); item++)
#define PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* A pool frees all its allocations at once. They are zeroed; exhaustion aborts. */

struct pool {
    struct pool_block *blocks;
    bool unforked; /* children do not inherit it, so it adds nothing to their cost or memory */
};

void *pool_alloc(struct pool *pool, size_t count, size_t size);
void *pool_grow(struct pool *pool, void *items, size_t count, size_t size);
void *pool_copy(struct pool *pool, const void *items, size_t count, size_t size);
void pool_free(struct pool *pool);

#define SCRATCH_POOL(name) __attribute__((cleanup(pool_free))) struct pool name = {0}
#define NEW(pool, type, count) ((type *)pool_alloc(pool, count, sizeof(type)))
/* Unlike memcpy, it takes the NULL of an empty array. */
#define COPY(pool, items, count) pool_copy(pool, items, count, sizeof(*(items)))
/* Adds a zeroed element to an array that only PUSH has filled, and yields its address. */
#define PUSH(pool, items, count)                                                                   \
    ((items) = pool_grow(pool, (void *)(items), count, sizeof(__typeof__(*(items)))),              \
     &(items)[(count)++])
