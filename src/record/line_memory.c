/* jansson spends half its time in malloc and free. A line's tree lives only while we read or write
 * it, so it comes from a buffer that the next line uses again. */
#include "internal.h"

#include <stdlib.h>

static struct {
    _Alignas(max_align_t) char buffer[1 << 16];
    size_t used;
} line_memory;

static void *line_alloc(size_t size)
{
    size_t rounded = (size + 15) / 16 * 16;

    if (rounded == 0 || rounded > sizeof(line_memory.buffer) - line_memory.used)
        return malloc(size ? size : 1);
    line_memory.used += rounded;
    return line_memory.buffer + line_memory.used - rounded;
}

static void line_free(void *memory)
{
    if ((uintptr_t)memory - (uintptr_t)line_memory.buffer >= sizeof(line_memory.buffer))
        free(memory);
}

void line_memory_begin(void)
{
    line_memory.used = 0;
    json_set_alloc_funcs(line_alloc, line_free);
}

void line_memory_end(void)
{
    json_set_alloc_funcs(malloc, free);
}
