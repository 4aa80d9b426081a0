/* vendor_figures.h: the times and bandwidths that msprof-analyze gives for an operation, or for their sum. */
#pragma once
#include "view/vendor_groups.h"

/* What moved over one kind of link. */
typedef struct {
    const char *transport;
    int64_t size_bytes, time_ns;
    double large_share; /* of the transfers */
    struct {
        const rs_packets *at; /* by size; none for SDMA, which sums the links inside a host */
        size_t count;
    } sizes;
} rs_vendor_band;

typedef struct {
    int32_t rank;
    bool is_sum;
    int64_t start_ns; /* unknown for a sum */
    int64_t elapsed_ns, ns[RS_VENDOR_TIMES];
    double wait_ratio, synchronization_ratio; /* NaN when unknown */
    RS_VEC(rs_vendor_band) bands;             /* always the vendor's five, then any others */
    RS_VEC(rs_packets) packets;
} rs_vendor_figures;

typedef void rs_vendor_visit(const rs_vendor_figures *figures, const char *name, bool name_is_new,
                             void *context);

/* Visits each operation of the slice on each rank, then each rank's sum, under the name RS_TOTAL_NAME. */
void rs_visit_vendor_figures(const rs_vendor_slice *slice, rs_vendor_visit *visit, void *context);

/* In GB/s. The vendor's is 0 where no time passed. */
double rs_vendor_bandwidth(int64_t size_bytes, int64_t time_ns);
/* To four decimals, as the vendor gives most ratios. */
double rs_vendor_round(double ratio);
