/* SplitMix64 (Steele, Lea and Flood, 2014): the same numbers on every machine. */
#include "cgbench/stats.h"

uint64_t random_next(struct random *random)
{
    uint64_t z = random->state += 0x9E3779B97F4A7C15ULL;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31);
}

struct random random_seeded(uint64_t seed, uint64_t stream)
{
    struct random random = {seed};
    random.state = random_next(&random) ^ stream;
    random.state = random_next(&random);
    return random;
}

double random_uniform(struct random *random)
{
    return ((double)(random_next(random) >> 12) + 0.5) * 0x1p-52;
}

void random_shuffle(struct random *random, size_t *items, size_t count)
{
    for (size_t i = count; i > 1; i--) {
        size_t j = (size_t)(random_next(random) % i), moved = items[j];
        items[j] = items[i - 1];
        items[i - 1] = moved;
    }
}
