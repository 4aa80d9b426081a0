#include "analyze/fabric/offered.h"

#include "base/sort.h"

/* Each start and end changes the rate of all of a port's flows. Up to this many at once, every change is
 * kept. Beyond, rates are averaged until that share of them has come or gone, which keeps the spans linear.
 */
enum { EXACT_FLOWS = 16 };

/* A port's flows all advance alike, so one count of the bytes served to each tells when they end. */
typedef struct {
    double ends_at_bytes;
    double since_ns, since_bytes; /* of its open span */
    uint32_t flow;
} sending;

typedef struct {
    rs_offered *offered;
    RS_VEC(sending) heap; /* the next to end is first */
    double bytes_per_ns, now_ns, served_bytes;
    size_t changes; /* since all spans were closed */
} port;

static void push(port *from, sending added)
{
    RS_PUSH(from->heap, added);
    size_t at = from->heap.count - 1;
    for (; at && from->heap.at[(at - 1) / 2].ends_at_bytes > added.ends_at_bytes; at = (at - 1) / 2)
        from->heap.at[at] = from->heap.at[(at - 1) / 2];
    from->heap.at[at] = added;
}

static void pop(port *from)
{
    sending *heap = from->heap.at, moved = heap[--from->heap.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < from->heap.count; at = child) {
        child += child + 1 < from->heap.count && heap[child + 1].ends_at_bytes < heap[child].ends_at_bytes;
        if (heap[child].ends_at_bytes >= moved.ends_at_bytes)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

static int64_t whole_ns(double ns)
{
    return llrint(rs_clamp(ns, -(double)RS_DECIMAL_MAX, (double)RS_DECIMAL_MAX));
}

static void close_span(port *from, sending *open)
{
    rs_offered *offered = from->offered;
    int64_t start_ns = whole_ns(open->since_ns), end_ns = whole_ns(from->now_ns);
    if (start_ns == end_ns)
        return;
    double rate = (from->served_bytes - open->since_bytes) / (from->now_ns - open->since_ns);
    RS_PUSH(offered->spans, (rs_offered_span){start_ns, end_ns, (float)rate, offered->last_span[open->flow]});
    offered->last_span[open->flow] = (uint32_t)offered->spans.count - 1;
    open->since_ns = from->now_ns;
    open->since_bytes = from->served_bytes;
}

static void count_change(port *from)
{
    if (++from->changes * EXACT_FLOWS < from->heap.count)
        return;
    from->changes = 0;
    RS_EACH (sending, open, from->heap)
        close_span(from, open);
}

static void send_until(port *from, double time_ns)
{
    while (from->heap.count) {
        sending *next = from->heap.at;
        double rate = from->bytes_per_ns / (double)from->heap.count;
        double end_ns = from->now_ns + rs_greater(next->ends_at_bytes - from->served_bytes, 0) / rate;
        if (end_ns > time_ns) {
            from->served_bytes += (time_ns - from->now_ns) * rate;
            break;
        }
        from->now_ns = end_ns;
        from->served_bytes = next->ends_at_bytes;
        close_span(from, next);
        pop(from);
        count_change(from);
    }
    from->now_ns = time_ns;
}

static void share_port(port *from, uint32_t card)
{
    const rs_offered *offered = from->offered;
    uint32_t hop = rs_hop_up(card);
    from->bytes_per_ns = offered->layout->nodes.at[card].bytes_per_ns;
    from->served_bytes = 0;
    for (size_t i = offered->first_passage[hop]; i < offered->first_passage[hop + 1]; i++) {
        uint32_t index = offered->passages[i].flow;
        const rs_flow *flow = &offered->flows->all.at[index];
        send_until(from, flow->start_ns);
        push(from, (sending){from->served_bytes + flow->size_bytes, from->now_ns, from->served_bytes, index});
        count_change(from);
    }
    send_until(from, INFINITY);
}

size_t rs_flow_route(const rs_layout *layout, const rs_flow *flow, uint32_t hops[RS_MOST_HOPS])
{
    bool is_sound = isfinite(flow->start_ns) && isfinite(flow->size_bytes) && flow->size_bytes > 0;
    return is_sound ? rs_route(layout, flow->src, flow->dst, hops) : 0;
}

static void list_passages(rs_offered *offered)
{
    uint32_t hops[RS_MOST_HOPS];
    size_t *next = rs_alloc(offered->hop_count, sizeof *next), *first = offered->first_passage;
    RS_EACH (const rs_flow, flow, offered->flows->all)
        for (size_t i = rs_flow_route(offered->layout, flow, hops); i--;)
            first[hops[i] + 1]++;
    for (uint32_t hop = 0; hop < offered->hop_count; hop++) {
        next[hop] = first[hop];
        first[hop + 1] += first[hop];
    }
    offered->passages = rs_alloc(first[offered->hop_count], sizeof *offered->passages);
    for (uint32_t flow = 0; flow < offered->flows->all.count; flow++)
        for (size_t i = rs_flow_route(offered->layout, &offered->flows->all.at[flow], hops); i--;)
            offered->passages[next[hops[i]]++] = (rs_passage){flow, i ? hops[i - 1] : RS_NONE, 0};
    free(next);
}

void rs_offer(const rs_layout *layout, const rs_flows *flows, rs_offered *offered)
{
    *offered = (rs_offered){layout, flows, .hop_count = 2 * (uint32_t)layout->nodes.count};
    offered->first_passage = rs_alloc((size_t)offered->hop_count + 1, sizeof *offered->first_passage);
    offered->last_span = rs_alloc(flows->all.count, sizeof *offered->last_span);
    for (size_t i = 0; i < flows->all.count; i++)
        offered->last_span[i] = RS_NONE;
    list_passages(offered);

    port from = {.offered = offered};
    for (uint32_t card = 0; card < layout->card_count; card++)
        share_port(&from, card);
    RS_FREE(from.heap);

    for (uint32_t hop = 0; hop < offered->hop_count; hop++) {
        double reach_ns = -INFINITY;
        for (size_t i = offered->first_passage[hop]; i < offered->first_passage[hop + 1]; i++) {
            reach_ns = rs_greater(rs_offered_end(offered, offered->passages[i].flow), reach_ns);
            offered->passages[i].reach_ns = reach_ns;
        }
    }
}

void rs_offered_free(rs_offered *offered)
{
    RS_FREE(offered->spans);
    free(offered->last_span);
    free(offered->passages);
    free(offered->first_passage);
    *offered = (rs_offered){0};
}

double rs_offered_end(const rs_offered *offered, uint32_t flow)
{
    uint32_t last = offered->last_span[flow];
    return last == RS_NONE ? offered->flows->all.at[flow].start_ns : (double)offered->spans.at[last].end_ns;
}

double rs_offered_bytes_after(const rs_offered *offered, uint32_t flow, double time_ns)
{
    const rs_flow *whole = &offered->flows->all.at[flow];
    if (time_ns <= whole->start_ns + 1)
        return whole->size_bytes;
    double bytes = 0;
    for (uint32_t i = offered->last_span[flow]; i != RS_NONE; i = offered->spans.at[i].earlier) {
        const rs_offered_span *span = &offered->spans.at[i];
        if ((double)span->end_ns <= time_ns)
            break;
        bytes += span->bytes_per_ns * ((double)span->end_ns - rs_greater((double)span->start_ns, time_ns));
    }
    return bytes;
}

static int by_reach(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(((const rs_passage *)a)->reach_ns, ((const rs_passage *)b)->reach_ns);
}

void rs_offered_between(const rs_offered *offered, uint32_t hop, double start_ns, double end_ns,
                        rs_indexes *flows)
{
    const rs_passage *passages = offered->passages + offered->first_passage[hop];
    size_t count = offered->first_passage[hop + 1] - offered->first_passage[hop];
    size_t i =
        rs_count_before(passages, count, sizeof *passages, &(rs_passage){.reach_ns = start_ns}, by_reach);
    for (; i < count && rint(offered->flows->all.at[passages[i].flow].start_ns) < end_ns; i++)
        if (rs_offered_end(offered, passages[i].flow) > start_ns)
            RS_PUSH(*flows, passages[i].flow);
}
