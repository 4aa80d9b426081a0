/* speeds.h: how fast one rank's pieces moved under each condition, to tell what another should have taken. */
#pragma once
#include "analyze/communication/traffic.h"

/* From this size on, a transfer's time is that of its bytes rather than the link's latency. */
enum { RS_LARGE_BYTES = 1000000 };
enum { RS_COMM_KINDS = RS_COMM_UNTOLD + 1 };

typedef enum { RS_ALONE, RS_BESIDE_COMPUTING, RS_IN_BETWEEN, RS_COMPANY_UNKNOWN } rs_company;

typedef struct {
    int64_t route; /* a transport or, for whole messages, a group and a kind of operation */
    rs_company company;
    bool is_unaligned;
    int64_t size_bytes;
} rs_conditions;

typedef struct {
    rs_conditions conditions;
    double bytes_per_ns;
} rs_speed;

typedef struct {
    int64_t route;
    double bytes_per_ns;
} rs_route_speed;

/* Zero-initialised it is empty. */
typedef struct {
    RS_VEC(rs_speed) seen;
    RS_VEC(rs_route_speed) of_large;
    rs_samples scratch;
} rs_speeds;

/* Whether kernels ran on the call's rank during its transfer. */
rs_company rs_company_of(const rs_matching *matching, const rs_call *call);
rs_conditions rs_conditions_of(const rs_call *call, rs_company company, const rs_piece *piece);

/* Replaces the speeds with those of all calls of this rank. */
void rs_speeds_learn(rs_speeds *speeds, const rs_traffic *traffic, uint32_t rank);
/* The median of the pieces nearest in size that were hardly larger, so that size alone cannot explain a
 * shortfall. NaN when there are none. */
double rs_speed_under(rs_speeds *speeds, rs_conditions conditions);
/* The median of the route's large pieces; NaN without any. */
double rs_speed_of_large(const rs_speeds *speeds, int64_t route);
void rs_speeds_free(rs_speeds *speeds);
