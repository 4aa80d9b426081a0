#include "model/interval.h"

#include "base/sort.h"

void rs_intervals_unite(rs_intervals *set)
{
    RS_SORT_BY_KEY(*set);
    size_t kept = 0;
    RS_EACH (rs_interval, next, *set) {
        if (kept && next->start_ns <= set->at[kept - 1].end_ns)
            set->at[kept - 1].end_ns = rs_max(set->at[kept - 1].end_ns, next->end_ns);
        else
            set->at[kept++] = *next;
    }
    set->count = kept;
}

int64_t rs_intervals_length(const rs_intervals *set)
{
    int64_t length = 0;
    RS_EACH (const rs_interval, interval, *set)
        length += interval->end_ns - interval->start_ns;
    return length;
}

int64_t rs_intervals_overlap(const rs_intervals *a, const rs_intervals *b)
{
    int64_t length = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        rs_interval x = a->at[i], y = b->at[j];
        length += rs_max(rs_min(x.end_ns, y.end_ns) - rs_max(x.start_ns, y.start_ns), 0);
        if (x.end_ns < y.end_ns)
            i++;
        else
            j++;
    }
    return length;
}
