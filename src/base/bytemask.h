/* bytemask.h: classifies 64 bytes at once into one bit per byte, for the scanners' inner loops.
 * Define RS_PORTABLE to get on x86-64 the code that other processors use; the tests run both. */
#pragma once
#include <stdint.h>
#include <string.h>

enum { RS_BLOCK = 64 };

typedef unsigned char rs_lanes __attribute__((vector_size(16)));

static inline rs_lanes rs_lanes_at(const char *p)
{
    rs_lanes lanes;
    memcpy(&lanes, p, sizeof lanes);
    return lanes;
}

/* Bit i is set when lane i of a comparison is. */
#if defined(__SSE2__) && !defined(RS_PORTABLE)
#include <emmintrin.h>

static inline uint64_t rs_lane_bits(rs_lanes matches)
{
    return (unsigned)_mm_movemask_epi8((__m128i)matches);
}
#else
static inline uint64_t rs_lane_bits(rs_lanes matches)
{
    uint64_t halves[2], bits = 0;
    memcpy(halves, &matches, sizeof halves);
    for (int i = 0; i < 2; i++) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        halves[i] = __builtin_bswap64(halves[i]);
#endif
        /* The product gathers the top bit of each byte in its own top byte. */
        bits |= ((halves[i] & 0x8080808080808080u) * 0x0002040810204081u >> 56) << (8 * i);
    }
    return bits;
}
#endif

/* The bits of a vector comparison such as `lanes == ','`. */
#define RS_BITS(comparison) rs_lane_bits((rs_lanes)(comparison))

/* Bit i becomes the parity of bits 0 to i: from quotes, it gives the bytes inside them. */
static inline uint64_t rs_prefix_parity(uint64_t bits)
{
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

/* All ones when the top bit is set, else zero: carries a state into the next block. */
static inline uint64_t rs_spread_top(uint64_t bits)
{
    return 0 - (bits >> 63);
}

static inline unsigned rs_first_bit(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits);
}
