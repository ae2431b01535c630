/* chase KIB STEPS: follows pointers in a seeded circle through so much memory. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    size_t count = strtoul(argv[1], NULL, 10) * 1024 / sizeof(size_t), at = 0;
    size_t *next = calloc(count + 1, sizeof *next);

    if (!next)
        return 1;
    for (size_t i = 0; i < count; i++)
        next[i] = i;
    /* Sattolo's shuffle leaves one circle. */
    for (size_t i = count; i-- > 1;) {
        size_t other = (size_t)random() % i, kept = next[i];

        next[i] = next[other];
        next[other] = kept;
    }
    for (unsigned long steps = strtoul(argv[2], NULL, 10); steps; steps--)
        at = next[at];
    free(next);
    return printf("%zu\n", at) < 0;
}
