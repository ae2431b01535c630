#include "cgbench/profiler.h"

#include <stdlib.h>
#include <string.h>

static int compare_symbols(const void *a, const void *b)
{
    const struct symbol *x = a, *y = b;

    return x->address != y->address ? (x->address > y->address) - (x->address < y->address)
                                    : strcmp(y->name, x->name);
}

struct symbols symbols_read(struct pool *pool, FILE *in)
{
    struct symbols symbols = {0};
    char line[1024];

    while (fgets(line, sizeof(line), in)) {
        char *rest = NULL;
        uint64_t address = strtoull(line, &rest, 16);

        /* Hidden addresses read as 0. A compiler's copy of a function has a suffix: .isra.0 */
        if (address &&
            (text_starts(rest, " t ") || text_starts(rest, " T ") || text_starts(rest, " W ")) &&
            !text_starts(rest + 3, "__pfx_"))
            *PUSH(pool, symbols.items, symbols.count) =
                (struct symbol){address, text_slice(pool, rest + 3, strcspn(rest + 3, ".\t\n"))};
    }
    if (symbols.count)
        qsort(symbols.items, symbols.count, sizeof(*symbols.items), compare_symbols);
    return symbols;
}

const char *symbols_find(const struct symbols *symbols, uint64_t address)
{
    size_t low = 0, high = symbols->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (symbols->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? symbols->items[low - 1].name : NULL;
}
