/* memory.c: device memory. Its addresses allow no access; the contents are elsewhere. */
#include "sim.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int sim_device = -1, sim_resources;

static sim_block *blocks;

uint64_t sim_free_bytes(void)
{
    uint64_t bytes = (uint64_t)sim_setting("STUB_MEMORY", INT64_C(64) << 30);
    for (const sim_block *block = blocks; block; block = block->next)
        bytes -= block->origin == SIM_RESERVED ? 0 : block->bytes;
    return bytes;
}

void *sim_allocate(size_t bytes, sim_origin origin)
{
    REQUIRE(sim_device >= 0 && bytes > 0);
    if (origin != SIM_RESERVED && bytes > sim_free_bytes())
        return NULL;
    sim_block *block = malloc(sizeof *block);
    REQUIRE(block);
    *block = (sim_block){.next = blocks, .bytes = bytes, .origin = origin};
    block->address = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(block->address != MAP_FAILED);
    if (origin != SIM_RESERVED) {
        block->contents = malloc(bytes);
        REQUIRE(block->contents);
        memset(block->contents, 0xcd, bytes);
    }
    blocks = block;
    sim_resources++;
    return block->address;
}

void sim_free(void *address, sim_origin origin)
{
    sim_block **link = &blocks;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    sim_block *block = *link;
    REQUIRE(block && block->origin == origin && sim_is_quiet());
    REQUIRE(!block->pages && !block->is_range && !block->is_shared);
    *link = block->next;
    munmap(block->address, block->bytes);
    free(block->contents);
    free(block);
    sim_resources--;
}

sim_block *sim_block_at(const void *address, size_t bytes)
{
    for (sim_block *block = blocks; block; block = block->next) {
        size_t offset = (uintptr_t)address - (uintptr_t)block->address;
        if (offset <= block->bytes && bytes <= block->bytes - offset)
            return block;
    }
    sim_refuse(__func__, "bytes within one block of device memory");
}

char *sim_view(const void *address, size_t bytes)
{
    sim_block *block = sim_block_at(address, bytes);
    REQUIRE(block->contents);
    return block->contents + ((const char *)address - block->address);
}

void sim_copy(void *to, const void *from, size_t bytes, int direction)
{
    REQUIRE(sim_is_quiet() && (direction == 1 || direction == 2));
    if (direction == 1)
        memcpy(sim_view(to, bytes), from, bytes);
    else
        memcpy(to, sim_view(from, bytes), bytes);
}
