/* NETDEV_STATS: the running totals of a card's network port. */
#include "simulate/write/ascend.h"

enum { SAMPLE_NS = 10000000, PACKET_BYTES = 4096, NS_PER_PAUSE_FRAME = 10000 };

typedef struct {
    double sent_bytes, received_bytes, pause_frames;
} totals;

/* The part of a stretch that has passed. */
static double share_by(int64_t time_ns, int64_t start_ns, int64_t end_ns)
{
    return time_ns >= end_ns     ? 1
           : time_ns <= start_ns ? 0
                                 : (double)(time_ns - start_ns) / (double)(end_ns - start_ns);
}

/* Only planted sends are throttled, so only their senders are paused. */
static totals totals_at(const rs_sim_capture *capture, const rs_sim_crossings *own, int64_t time_ns)
{
    totals sums = {0};
    RS_EACH (const rs_sim_crossing, each, *own)
        *(each->from == capture->rank ? &sums.sent_bytes : &sums.received_bytes) +=
            (double)each->size_bytes * share_by(time_ns, each->start_ns, each->end_ns);
    RS_EACH (const rs_sim_episode, each, capture->timeline->episodes)
        if (each->planted && rs_ranks_contain(&each->senders, capture->rank))
            sums.pause_frames += (double)(each->end_ns - each->start_ns) / NS_PER_PAUSE_FRAME *
                                 share_by(time_ns, each->start_ns, each->end_ns);
    return sums;
}

void rs_sim_write_port_table(const rs_sim_capture *capture, rs_sql *sql)
{
    const double samples_per_second = 1e9 / SAMPLE_NS;
    rs_sql_table table = rs_sql_create(
        sql, "NETDEV_STATS",
        "deviceId INTEGER, timestampNs INTEGER, macTxPfcPkt INTEGER, macRxPfcPkt INTEGER, macTxByte INTEGER, "
        "macTxBandwidth NUMERIC, macRxByte INTEGER, macRxBandwidth NUMERIC, macTxBadByte INTEGER, "
        "macRxBadByte INTEGER, roceTxPkt INTEGER, roceRxPkt INTEGER, roceTxErrPkt INTEGER, roceRxErrPkt "
        "INTEGER, "
        "roceTxCnpPkt INTEGER, roceRxCnpPkt INTEGER, roceNewPktRty INTEGER, nicTxByte INTEGER, "
        "nicTxBandwidth NUMERIC, nicRxByte INTEGER, nicRxBandwidth NUMERIC");
    rs_sim_crossings own = {0};
    RS_EACH (const rs_sim_crossing, each, capture->timeline->crossings)
        if (each->from == capture->rank || each->to == capture->rank)
            RS_PUSH(own, *each);
    totals before = {0};
    for (int64_t time_ns = capture->start_ns; time_ns < capture->end_ns + SAMPLE_NS; time_ns += SAMPLE_NS) {
        totals now = totals_at(capture, &own, time_ns - capture->clock_ns);
        const rs_sql_value zero = RS_INTEGER(0);
        RS_INSERT(table, RS_INTEGER(capture->device), RS_INTEGER(time_ns), zero, RS_INTEGER(now.pause_frames),
                  RS_INTEGER(now.sent_bytes),
                  RS_REAL((now.sent_bytes - before.sent_bytes) * samples_per_second),
                  RS_INTEGER(now.received_bytes),
                  RS_REAL((now.received_bytes - before.received_bytes) * samples_per_second), zero, zero,
                  RS_INTEGER(now.sent_bytes / PACKET_BYTES), RS_INTEGER(now.received_bytes / PACKET_BYTES),
                  zero, zero, zero, zero, zero, zero, zero, zero, zero);
        before = now;
    }
    RS_FREE(own);
}
