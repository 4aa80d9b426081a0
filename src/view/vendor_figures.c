#include "view/vendor_figures.h"

#include "base/sort.h"
#include "model/matrix_entry.h"

#include <math.h>

enum { RDMA, HCCS, PCIE, SDMA, SIO, USUAL_BANDS };
static const char *const usual_bands[USUAL_BANDS] = {"RDMA", "HCCS", "PCIE", "SDMA", "SIO"};

/* A transfer above this size is a large one. */
enum { LARGE_RDMA_BYTES = 500 * 1000, LARGE_BYTES = 32 * 1000 * 1000 };

static double ratio(int64_t part, int64_t whole)
{
    return !rs_known(part) || !rs_known(whole) ? NAN : whole ? (double)part / (double)whole : 0;
}

double rs_vendor_bandwidth(int64_t size_bytes, int64_t time_ns)
{
    return ratio(size_bytes, time_ns);
}

double rs_vendor_round(double ratio)
{
    return nearbyint(ratio * 1e4) / 1e4;
}

/* The digest keeps no negative time, but idle is one where waits and transfers overlap. */
static int64_t time_of(const rs_transit *transit, rs_vendor_time time)
{
    const int64_t *ns = transit->vendor_ns;
    return time != RS_VENDOR_IDLE || rs_known(ns[time])
               ? ns[time]
               : rs_subtract(transit->end_ns - transit->start_ns,
                             rs_add(ns[RS_VENDOR_TRANSIT], ns[RS_VENDOR_WAIT]));
}

static int by_transport_and_size(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_packets *x = a, *y = b;
    int order = strcmp(x->transport, y->transport);
    return order ? order : RS_ORDER(x->size_bytes, y->size_bytes);
}

static void merge_packets(rs_vendor_figures *figures)
{
    RS_SORT(figures->packets, by_transport_and_size, NULL);
    size_t kept = 0;
    RS_EACH (const rs_packets, packets, figures->packets) {
        rs_packets *last = kept ? &figures->packets.at[kept - 1] : NULL;
        if (last && !by_transport_and_size(last, packets, NULL)) {
            last->count = rs_add(last->count, packets->count);
            last->time_ns = rs_add(last->time_ns, packets->time_ns);
        } else {
            figures->packets.at[kept++] = *packets;
        }
    }
    figures->packets.count = kept;
}

static rs_vendor_band *band_of(rs_vendor_figures *figures, const char *transport)
{
    for (size_t i = 0; i < USUAL_BANDS; i++)
        if (strcmp(usual_bands[i], transport) == 0)
            return &figures->bands.at[i];
    if (strcmp(RS_LAST(figures->bands)->transport, transport) != 0)
        RS_PUSH(figures->bands, (rs_vendor_band){.transport = transport});
    return RS_LAST(figures->bands);
}

static void add_traffic(rs_vendor_band *band, int64_t size_bytes, int64_t time_ns)
{
    band->size_bytes = rs_add(band->size_bytes, size_bytes);
    band->time_ns = rs_add(band->time_ns, time_ns);
}

static double large_share(const rs_vendor_band *band)
{
    int64_t limit = rs_is_rdma(band->transport) ? LARGE_RDMA_BYTES : LARGE_BYTES, large = 0, all = 0;
    RS_EACH (const rs_packets, packets, band->sizes) {
        all = rs_add(all, packets->count);
        large = rs_add(large, packets->size_bytes > limit ? packets->count : 0);
    }
    return rs_vendor_round(ratio(large, all));
}

static void fill_bands(rs_vendor_figures *figures)
{
    figures->bands.count = 0;
    for (size_t i = 0; i < USUAL_BANDS; i++)
        RS_PUSH(figures->bands, (rs_vendor_band){.transport = usual_bands[i]});
    RS_EACH (const rs_packets, packets, figures->packets) {
        rs_vendor_band *band = band_of(figures, packets->transport);
        add_traffic(band, rs_multiply(packets->size_bytes, packets->count), packets->time_ns);
        if (!band->sizes.count++)
            band->sizes.at = packets;
    }
    RS_EACH (rs_vendor_band, band, figures->bands)
        band->large_share = large_share(band);
    rs_vendor_band *bands = figures->bands.at;
    for (size_t i = 0; i < USUAL_BANDS; i++)
        if (i != RDMA && i != SDMA)
            add_traffic(&bands[SDMA], bands[i].size_bytes, bands[i].time_ns);
}

/* The operations are of one rank. The vectors of `figures` are used again. */
static void work_out(const rs_vendor_op *ops, size_t count, rs_vendor_figures *figures)
{
    int64_t *ns = figures->ns;
    figures->rank = ops->rank;
    figures->start_ns = figures->is_sum ? RS_UNKNOWN : ops->transit->start_ns;
    figures->elapsed_ns = 0;
    figures->packets.count = 0;
    memset(ns, 0, sizeof figures->ns);
    for (const rs_vendor_op *op = ops; op < ops + count; op++) {
        const rs_transit *transit = op->transit;
        figures->elapsed_ns = rs_add(figures->elapsed_ns, transit->end_ns - transit->start_ns);
        for (rs_vendor_time time = 0; time < RS_VENDOR_TIMES; time++)
            ns[time] = rs_add(ns[time], time_of(transit, time));
        for (size_t i = 0; i < transit->packets_count; i++)
            RS_PUSH(figures->packets, transit->packets[i]);
    }
    figures->wait_ratio =
        rs_vendor_round(ratio(ns[RS_VENDOR_WAIT], rs_add(ns[RS_VENDOR_WAIT], ns[RS_VENDOR_TRANSIT])));
    figures->synchronization_ratio = rs_vendor_round(
        ratio(ns[RS_VENDOR_SYNCHRONIZATION], rs_add(ns[RS_VENDOR_SYNCHRONIZATION], ns[RS_VENDOR_TRANSIT])));
    merge_packets(figures);
    fill_bands(figures);
}

static int by_rank(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_vendor_op *)a)->rank, ((const rs_vendor_op *)b)->rank);
}

void rs_visit_vendor_figures(const rs_vendor_slice *slice, rs_vendor_visit *visit, void *context)
{
    rs_vendor_figures figures = {0};
    rs_arena names = {0};
    RS_VEC(rs_vendor_op) ops = {0};
    const char *name = NULL;
    RS_EACH (const rs_vendor_op, op, slice->ops) {
        bool is_new = !name || !rs_same_op_name(op[-1].transit->name, op->transit->name);
        name = is_new ? rs_op_name_text(&names, op->transit->name) : name;
        work_out(op, 1, &figures);
        visit(&figures, name, is_new, context);
        RS_PUSH(ops, *op);
    }
    RS_SORT(ops, by_rank, NULL);
    figures.is_sum = true;
    for (size_t first = 0, end = 0; first < ops.count; first = end) {
        while (end < ops.count && ops.at[end].rank == ops.at[first].rank)
            end++;
        work_out(&ops.at[first], end - first, &figures);
        visit(&figures, RS_TOTAL_NAME, !first, context);
    }
    RS_FREE(ops);
    RS_FREE(figures.bands);
    RS_FREE(figures.packets);
    rs_arena_free(&names);
}
