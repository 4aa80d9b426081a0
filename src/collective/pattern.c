#include "collective/pattern.h"

#include "base/memory.h"
#include "base/stable_hash.h"

enum { PAGE_LINES = RS_PAGE_BYTES / RS_LINE_BYTES, PAGE_WORDS = RS_PAGE_BYTES / 8 };

static uint64_t hash(uint64_t key, uint64_t value)
{
    return rs_scramble(key ^ rs_scramble(value));
}

rs_block rs_moved_block(uint64_t seed, int from, int to)
{
    return (rs_block){.key = hash(hash(seed, (uint64_t)from), (uint64_t)to)};
}

static inline void mask_line(const char *from, rs_word_pair mask, char *to)
{
    rs_fetch_next_page(to);
#pragma GCC unroll 4
    for (size_t at = 0; at < RS_LINE_BYTES; at += sizeof mask) {
        rs_word_pair words;
        memcpy(&words, from + at, sizeof words);
        words ^= mask;
        memcpy(to + at, &words, sizeof words);
    }
}

/* What tells the places within a page of moved data apart. */
static const char *plain_page(void)
{
    static uint64_t words[PAGE_WORDS];
    if (!words[0])
        for (size_t i = 0; i < PAGE_WORDS; i++)
            words[i] = rs_scramble(i);
    return (const char *)words;
}

static void write_page(const rs_block *block, uint64_t page, uint64_t flip, char *to)
{
    if (!block->lines) {
        uint64_t word = hash(block->key, page);
        rs_word_pair mask = {word ^ flip, rs_scramble(word) ^ flip};
        const char *plain = plain_page();
        for (size_t at = 0; at < RS_PAGE_BYTES; at += RS_LINE_BYTES)
            mask_line(plain + at, mask, to + at);
        return;
    }
    /* Each pass through the table takes every line once, in an order of its own. */
    uint64_t first = page * PAGE_LINES, order = hash(block->key, first / block->line_count);
    for (uint64_t i = 0; i < PAGE_LINES; i++) {
        uint64_t line = (((first + i) * (order | 1) + (order >> 21)) ^ order >> 42) & (block->line_count - 1);
        mask_line(block->lines + line * RS_LINE_BYTES, (rs_word_pair){flip, flip}, to + i * RS_LINE_BYTES);
    }
}

void rs_block_write(const rs_block *block, uint64_t offset, size_t bytes, bool inverted, char *to)
{
    uint64_t page = offset / RS_PAGE_BYTES, flip = inverted ? UINT64_MAX : 0;
    for (; bytes >= RS_PAGE_BYTES; bytes -= RS_PAGE_BYTES, to += RS_PAGE_BYTES)
        write_page(block, page++, flip, to);
    if (bytes) {
        char last[RS_PAGE_BYTES];
        write_page(block, page, flip, last);
        memcpy(to, last, bytes);
    }
}

/* One element of the table. Its ranks are counted from one that rotates, so that all get their turn. */
typedef struct {
    uint64_t key;
    int64_t limit;
    bool is_signed;
    uint64_t givers, place; /* how many ranks give more than the neutral value, and this rank's place */
} draw;

typedef struct {
    int64_t input, result;
} outcome;

static outcome draw_sum(const draw *d)
{
    int64_t sign = d->is_signed && d->key >> 63 ? -1 : 1;
    outcome drawn = {0, 0};
    for (uint64_t place = 0; place < d->givers; place++) {
        int64_t term = sign * (int64_t)(1 + rs_scramble(d->key + place) % ((uint64_t)d->limit / d->givers));
        drawn.result += term;
        drawn.input = place == d->place ? term : drawn.input;
    }
    return drawn;
}

static outcome draw_product(const draw *d)
{
    outcome drawn = {1, 1};
    for (uint64_t place = 0; place < d->givers; place++) {
        uint64_t bits = rs_scramble(d->key + place);
        int64_t factor = 2 + (int64_t)(bits % 6);
        if (llabs(drawn.result) > d->limit / factor)
            factor = 1;
        if (d->is_signed && (factor == 1 || bits >> 63))
            factor = -factor;
        drawn.result *= factor;
        drawn.input = place == d->place ? factor : drawn.input;
    }
    return drawn;
}

/* The first rank wins, and every other stays short of it. */
static outcome draw_extreme(const draw *d, rs_reduction op)
{
    uint64_t span = (uint64_t)d->limit * (d->is_signed ? 2 : 1), best = 1 + d->key % span;
    uint64_t own = d->place ? rs_scramble(d->key + d->place) % best : best;
    int64_t least = d->is_signed ? -d->limit : 0;
    return op == RS_MAX ? (outcome){least + (int64_t)own, least + (int64_t)best}
                        : (outcome){d->limit - (int64_t)own, d->limit - (int64_t)best};
}

/* fp8e8m0 holds exponents: a product adds them, and a sum is exact only where one term swallows the rest. */
static outcome draw_power(const draw *d, rs_reduction op)
{
    enum { LEAST_EXPONENT = -127 };
    if (op == RS_PROD)
        return draw_sum(d);
    outcome drawn = draw_extreme(d, op == RS_SUM ? RS_MAX : op);
    if (op == RS_SUM && d->place)
        drawn.input = LEAST_EXPONENT;
    return drawn;
}

rs_reduction_table rs_reduction_table_make(const rs_datatype *type, rs_reduction op, int rank, int rank_count,
                                           uint64_t seed)
{
    enum { LEAST_LINES = 256, MOST_GIVERS = 64, VALUES_PER_GIVER = 2 };
    rs_reduction_table table = {.seed = seed, .line_count = LEAST_LINES};
    uint64_t ranks = (uint64_t)rank_count;
    while (table.line_count * RS_LINE_BYTES / type->width < ranks)
        table.line_count *= 2;
    table.inputs = rs_alloc(table.line_count, RS_LINE_BYTES);
    table.results = rs_alloc(table.line_count, RS_LINE_BYTES);
    draw d = {.limit = type->exact,
              .is_signed = type->is_signed,
              .givers = (uint64_t)rs_min(rank_count, rs_min(MOST_GIVERS, type->exact / VALUES_PER_GIVER))};
    /* Sums step on by their givers, so that few elements cover many ranks. */
    uint64_t stride = op == RS_SUM && d.givers < ranks && type->id != RS_FP8E8M0 ? d.givers : 1;
    for (size_t i = 0; i < table.line_count * RS_LINE_BYTES / type->width; i++) {
        d.key = hash(seed, i);
        d.place = ((uint64_t)rank + (i + seed) * stride) % ranks;
        outcome drawn = type->id == RS_FP8E8M0 ? draw_power(&d, op)
                        : op == RS_SUM         ? draw_sum(&d)
                        : op == RS_PROD        ? draw_product(&d)
                                               : draw_extreme(&d, op);
        rs_element_store(type, drawn.input, table.inputs + i * type->width);
        rs_element_store(type, drawn.result, table.results + i * type->width);
    }
    return table;
}

rs_block rs_reduced_block(const rs_reduction_table *table, bool is_result, int to)
{
    return (rs_block){rs_moved_block(table->seed, -1, to).key, is_result ? table->results : table->inputs,
                      table->line_count};
}

void rs_reduction_table_free(rs_reduction_table *table)
{
    free(table->inputs);
    free(table->results);
    *table = (rs_reduction_table){0};
}
