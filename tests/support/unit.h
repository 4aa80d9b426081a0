/* unit.h: what the C tests share. Each file of tests defines one group. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

int test_intervals(void);
int test_rank_lists(void);
int test_groups(void);
int test_containers(void);
int test_text(void);
int test_changing_files(void);

/* A seeded number below `limit`. */
static inline int64_t draw(uint64_t *seed, int64_t limit)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(*seed >> 33) % limit;
}
