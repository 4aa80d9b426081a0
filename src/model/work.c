#include "model/work.h"

#include "base/sort.h"

#include <string.h>

const void *rs_find_span(const void *items, size_t count, size_t item_size, int64_t start_ns, int64_t end_ns)
{
    enum { FURTHEST_NS = 100000, NEIGHBOURS = 4 };
    size_t next = rs_count_up_to(items, count, item_size, start_ns);
    const void *best = NULL;
    double least = FURTHEST_NS;
    for (size_t i = next > NEIGHBOURS ? next - NEIGHBOURS : 0; i < count && i < next + NEIGHBOURS; i++) {
        const char *item = (const char *)items + i * item_size;
        int64_t span[2];
        memcpy(span, item, sizeof span);
        /* The files agree on lengths far better than on starts. */
        double distance = (double)llabs(span[0] / 2 - start_ns / 2) +
                          4 * (double)llabs((span[1] - span[0]) - (end_ns - start_ns));
        if (distance < least) {
            least = distance;
            best = item;
        }
    }
    return best;
}

void rs_kernels_free(rs_kernels *kernels)
{
    RS_FREE(kernels->steps);
    RS_FREE(kernels->totals);
    RS_FREE(kernels->contexts);
    RS_FREE(kernels->products_ns);
    RS_FREE(kernels->exchanges);
}
