#include "cgbench/pool.h"

#include <sys/mman.h>

struct pool_block {
    struct pool_block *next;
    size_t used, size;
    _Alignas(max_align_t) char data[];
};

/* Under AddressSanitizer each heap allocation is its own block, so that overruns are seen. */
#ifdef CGBENCH_SANITIZE
enum { BLOCK_BYTES = 1 };
#else
enum { BLOCK_BYTES = 8192 };
#endif

enum { UNFORKED_BYTES = 1 << 20, ALIGNMENT = _Alignof(max_align_t) };

static void *map_unforked(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTFORK);
    return memory;
}

static struct pool_block *add_block(struct pool *pool, size_t bytes)
{
    size_t usual = pool->unforked ? UNFORKED_BYTES : BLOCK_BYTES, size = MAX(usual, bytes);
    bool is_shared = bytes < usual;
    struct pool_block *block = NULL;

    /* Most pools hold a few short strings, so a shared block is zeroed only as it is handed out.
     * calloc leaves the pages of a large one untouched. */
    if (pool->unforked)
        block = map_unforked(sizeof(*block) + size);
    else if (bytes < SIZE_MAX / 2)
        block = is_shared ? malloc(sizeof(*block) + size) : calloc(1, sizeof(*block) + size);
    if (!block) {
        fputs("cgbench: out of memory\n", stderr);
        abort();
    }
    /* A block of one allocation goes second, so that the first keeps its free space. */
    struct pool_block **link = !is_shared && pool->blocks ? &pool->blocks->next : &pool->blocks;
    *block = (struct pool_block){.next = *link, .size = size};
    *link = block;
    return block;
}

void *pool_alloc(struct pool *pool, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        bytes = SIZE_MAX / 2;
    if (BLOCK_BYTES > 1 || pool->unforked)
        bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

    struct pool_block *block = pool->blocks;
    if (!block || block->size - block->used < bytes)
        block = add_block(pool, bytes);
    char *memory = block->data + block->used;
    block->used += bytes;
    return bytes < BLOCK_BYTES ? memset(memory, 0, bytes) : memory;
}

void *pool_grow(struct pool *pool, void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two, and one spare element that ends a list. */
    if (count & (count - 1))
        return items;
    void *larger = pool_alloc(pool, count ? 2 * count + 1 : 2, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void *pool_copy(struct pool *pool, const void *items, size_t count, size_t size)
{
    void *copy = pool_alloc(pool, count, size);

    return count ? memcpy(copy, items, count * size) : copy;
}

void pool_free(struct pool *pool)
{
    int saved = errno;

    while (pool->blocks) {
        struct pool_block *next = pool->blocks->next;
        if (pool->unforked)
            munmap(pool->blocks, sizeof(*next) + pool->blocks->size);
        else
            free(pool->blocks);
        pool->blocks = next;
    }
    errno = saved;
}
