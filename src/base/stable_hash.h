/* stable_hash.h: a 64-bit hash (FNV-1a) that never changes, so that it can name files. */
#pragma once
#include "base/str.h"

#include <stdint.h>

#define RS_EMPTY_HASH UINT64_C(0xcbf29ce484222325)

static inline uint64_t rs_stable_hash(uint64_t hash, rs_str bytes)
{
    for (size_t i = 0; i < bytes.len; i++)
        hash = (hash ^ (unsigned char)bytes.at[i]) * UINT64_C(0x100000001b3);
    return hash;
}
