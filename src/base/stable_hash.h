/* stable_hash.h: 64-bit hashes that never change, so that they can name files and seed data. */
#pragma once
#include "base/str.h"

#include <stdint.h>

#define RS_EMPTY_HASH UINT64_C(0xcbf29ce484222325)

/* FNV-1a. */
static inline uint64_t rs_stable_hash(uint64_t hash, rs_str bytes)
{
    for (size_t i = 0; i < bytes.len; i++)
        hash = (hash ^ (unsigned char)bytes.at[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* The finaliser of SplitMix64. */
static inline uint64_t rs_scramble(uint64_t bits)
{
    bits += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}
