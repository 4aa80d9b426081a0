#include "base/names.h"

struct rs_name_slot {
    uint32_t hash;
    uint32_t number_plus_one; /* 0 marks a free slot */
};

static uint32_t hash_of(rs_str text)
{
    const uint64_t odd = 0x9e3779b97f4a7c15u;
    uint64_t hash = text.len;
    for (; text.len >= 8; text = rs_str_after(text, 8)) {
        uint64_t word;
        memcpy(&word, text.at, 8);
        hash = (hash ^ word) * odd;
        hash ^= hash >> 32;
    }
    uint64_t tail = 0;
    for (size_t i = 0; i < text.len; i++)
        tail = tail << 8 | (unsigned char)text.at[i];
    return (uint32_t)((hash ^ tail) * odd >> 32);
}

/* The slot that holds `text`, or the free one where it belongs. */
static struct rs_name_slot *slot_for(const rs_names *pool, rs_str text, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct rs_name_slot *slot = &pool->slots[i & (pool->slot_count - 1)];
        if (!slot->number_plus_one)
            return slot;
        rs_str held = pool->texts.at[slot->number_plus_one - 1];
        if (slot->hash == hash && held.len == text.len && (!text.len || !memcmp(held.at, text.at, text.len)))
            return slot;
    }
}

static void grow(rs_names *pool)
{
    struct rs_name_slot *old = pool->slots;
    size_t old_count = pool->slot_count;
    pool->slot_count = old_count ? old_count * 2 : 16;
    pool->slots = rs_alloc(pool->slot_count, sizeof *pool->slots);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].number_plus_one)
            *slot_for(pool, pool->texts.at[old[i].number_plus_one - 1], old[i].hash) = old[i];
    free(old);
}

uint32_t rs_names_add(rs_names *pool, rs_str text)
{
    if (pool->texts.count * 2 >= pool->slot_count)
        grow(pool);
    uint32_t hash = hash_of(text);
    struct rs_name_slot *slot = slot_for(pool, text, hash);
    if (!slot->number_plus_one) {
        RS_PUSH(pool->texts, (rs_str){rs_arena_copy(pool->arena, text), text.len});
        *slot = (struct rs_name_slot){hash, (uint32_t)pool->texts.count};
    }
    return slot->number_plus_one - 1;
}

bool rs_names_add_new(rs_names *pool, rs_str text)
{
    size_t known = pool->texts.count;
    return rs_names_add(pool, text) == known;
}

uint32_t rs_names_find(const rs_names *pool, rs_str text)
{
    return pool->slot_count ? slot_for(pool, text, hash_of(text))->number_plus_one - 1 : RS_NO_NAME;
}

const char *rs_intern(rs_names *pool, rs_str text)
{
    uint32_t number = rs_names_add(pool, text);
    return pool->texts.at[number].at;
}

void rs_names_free(rs_names *pool)
{
    RS_FREE(pool->texts);
    free(pool->slots);
    pool->slots = NULL;
    pool->slot_count = 0;
}
