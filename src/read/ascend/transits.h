/* transits.h: the profiler's own times and packet sizes of each operation, from its JSON or its tables. */
#pragma once
#include "base/database.h"
#include "read/reader.h"

typedef RS_VEC(rs_packets) rs_packet_list;

/* A transit of which only the start and end are known. */
rs_transit rs_transit_between(int64_t start_ns, int64_t end_ns);
/* Leaves out on-chip copies, sums of other transports and what cannot be right. */
void rs_packets_add(rs_packet_list *list, rs_packets packets);
/* Gives the rank a transit with a copy of `packets`. Call rs_transits_finish after the last. */
void rs_transit_add(rs_reading *reading, rs_rank *rank, rs_transit transit, const rs_packet_list *packets);
void rs_transits_finish(rs_reading *reading);

/* Consumes an operation's entry of communication.json. Sets its start and elapsed time from there. */
void rs_transit_read_entry(rs_reading *reading, rs_json *json, int32_t key, rs_op_name name, rs_comm_op *op,
                           int64_t *elapsed_ns);
/* Reads analysis.db or cluster_analysis.db. */
void rs_transits_read_tables(rs_reading *reading, rs_db *db);
