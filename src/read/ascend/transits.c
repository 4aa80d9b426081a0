#include "read/ascend/transits.h"

#include "base/sort.h"
#include "read/ascend/summary_rows.h"

rs_transit rs_transit_between(int64_t start_ns, int64_t end_ns)
{
    return (rs_transit){start_ns, end_ns, .vendor_ns = {RS_UNKNOWN, RS_UNKNOWN, RS_UNKNOWN, RS_UNKNOWN}};
}

void rs_packets_add(rs_packet_list *list, rs_packets packets)
{
    if (!packets.transport || strcmp(packets.transport, "SDMA") == 0 ||
        strcmp(packets.transport, "LOCAL") == 0 || packets.size_bytes <= 0 || packets.count <= 0 ||
        !rs_is_duration(packets.time_ns))
        return;
    if (!list->count) {
        RS_PUSH(*list, packets);
        return;
    }
    rs_packets *last = RS_LAST(*list);
    if (last->transport == packets.transport && last->size_bytes == packets.size_bytes &&
        last->count < INT32_MAX && rs_is_duration(last->time_ns + packets.time_ns)) {
        last->count += packets.count;
        last->time_ns += packets.time_ns;
    } else {
        RS_PUSH(*list, packets);
    }
}

void rs_transit_add(rs_reading *reading, rs_rank *rank, rs_transit transit, const rs_packet_list *packets)
{
    if (packets->count) {
        rs_packets *kept = rs_arena_alloc(reading->names->arena, packets->count, sizeof *kept);
        transit.packets = memcpy(kept, packets->at, packets->count * sizeof *kept);
        transit.packets_count = packets->count;
    }
    RS_PUSH(rank->transits, transit);
    if (packets->count || rs_known(transit.vendor_ns[RS_VENDOR_TRANSIT]))
        rank->parts |= RS_PART_TRANSITS;
}

void rs_transits_finish(rs_reading *reading)
{
    RS_EACH (rs_facts *, facts, reading->sheet.all)
        RS_SORT_BY_KEY((*facts)->rank.transits);
}

/* Idle is a difference of doubles, which can leave a zero slightly negative. */
static int64_t as_vendor_time(int64_t ns)
{
    enum { ROUNDING_NS = 1000 };
    return ns >= -ROUNDING_NS && ns <= RS_LONGEST_NS ? rs_max(ns, 0) : RS_UNKNOWN;
}

static void read_times(rs_json *json, rs_transit *transit, int64_t *elapsed_ns)
{
    static const char *const keys[RS_VENDOR_TIMES] = {"Transit Time(ms)", "Wait Time(ms)",
                                                      "Synchronization Time(ms)", "Idle Time(ms)"};
    for (rs_str key; rs_json_key(json, &key);) {
        size_t time = 0;
        while (time < RS_VENDOR_TIMES && !rs_str_is(key, keys[time]))
            time++;
        if (time < RS_VENDOR_TIMES)
            transit->vendor_ns[time] = as_vendor_time(rs_json_decimal(json, 6));
        else if (rs_str_is(key, "Start Timestamp(us)"))
            transit->start_ns = rs_json_decimal(json, 3);
        else if (rs_str_is(key, "Elapse Time(ms)"))
            *elapsed_ns = rs_json_decimal(json, 6);
        else
            rs_json_skip(json);
    }
}

/* Its members are "<MB of each>": [count, total ms]. */
static void read_distribution(rs_json *json, const char *transport, rs_packet_list *list)
{
    for (rs_str megabytes; rs_json_key(json, &megabytes);) {
        rs_packets packets = {transport, 0, 0, RS_UNKNOWN};
        bool is_sized = rs_decimal_parse(megabytes, 6, &packets.size_bytes);
        if (!rs_json_array(json))
            continue;
        for (size_t item = 0; rs_json_item(json); item++) {
            if (item == 0)
                packets.count = rs_json_decimal(json, 0);
            else if (item == 1)
                packets.time_ns = rs_json_decimal(json, 6);
            else
                rs_json_skip(json);
        }
        if (is_sized)
            rs_packets_add(list, packets);
    }
}

static void read_transports(rs_reading *reading, rs_json *json, rs_packet_list *list)
{
    for (rs_str key; rs_json_key(json, &key);) {
        const char *transport = rs_reading_keep(reading, key);
        for (bool inside = rs_json_object(json); inside && rs_json_key(json, &key);) {
            if (!rs_str_is(key, "Size Distribution"))
                rs_json_skip(json);
            else if (rs_json_object(json))
                read_distribution(json, transport, list);
        }
    }
}

void rs_transit_read_entry(rs_reading *reading, rs_json *json, int32_t key, rs_op_name op_name,
                           rs_comm_op *op, int64_t *elapsed_ns)
{
    rs_transit transit = rs_transit_between(RS_UNKNOWN, RS_UNKNOWN);
    rs_packet_list packets = {0};
    rs_str name;
    for (bool inside = rs_json_object(json); inside && rs_json_key(json, &name);) {
        bool has_times = rs_str_is(name, "Communication Time Info");
        if (!has_times && !rs_str_is(name, "Communication Bandwidth Info"))
            rs_json_skip(json);
        else if (!rs_json_object(json))
            continue;
        else if (has_times)
            read_times(json, &transit, elapsed_ns);
        else
            read_transports(reading, json, &packets);
    }
    transit.name = op_name;
    transit.step = op->step;
    transit.group_id = op->group_id;
    op->start_ns = transit.start_ns;
    transit.end_ns = rs_add(transit.start_ns, *elapsed_ns);
    if (rs_known(transit.end_ns) && rs_is_duration(*elapsed_ns))
        rs_transit_add(reading, &rs_reading_facts(reading, key)->rank, transit, &packets);
    RS_FREE(packets);
}

/* The first columns of both tables, which together name an operation. */
#define OPERATION "hccl_op_name, group_name, step, ?rank_id, "
enum { NAME, GROUP, STEP, RANK, OWN_COLUMNS };

typedef struct {
    rs_names keys;
    RS_VEC(rs_packet_list) lists;
} packet_index;

static rs_packet_list *packets_of_row(packet_index *index, rs_query *row)
{
    int64_t key[] = {(int64_t)rs_group_id(rs_query_text(row, NAME)),
                     (int64_t)rs_group_id(rs_query_text(row, GROUP)),
                     rs_ascend_step(rs_query_text(row, STEP)), rs_query_number(row, RANK, 0)};
    uint32_t number = rs_names_add(&index->keys, RS_KEY(key));
    if (number >= index->lists.count)
        RS_PUSH(index->lists, (rs_packet_list){0});
    return &index->lists.at[number];
}

static void index_packets(rs_reading *reading, rs_db *db, packet_index *index)
{
    enum { TRANSPORT = OWN_COLUMNS, BAND, SIZE, COUNT, TIME };
    rs_query row =
        rs_db_select(db, reading->of_cluster ? "ClusterCommunicationBandwidth" : "CommAnalyzerBandwidth",
                     OPERATION "?transport_type, ?band_type, ?package_size, ?count, ?total_duration", NULL);
    while (rs_query_next(&row)) {
        rs_str transport = rs_query_text(&row, reading->of_cluster ? BAND : TRANSPORT);
        rs_packets packets = {rs_reading_keep(reading, transport), rs_query_number(&row, SIZE, 6),
                              rs_query_number(&row, COUNT, 0), rs_query_number(&row, TIME, 6)};
        rs_packets_add(packets_of_row(index, &row), packets);
    }
}

void rs_transits_read_tables(rs_reading *reading, rs_db *db)
{
    enum { START = OWN_COLUMNS, ELAPSE, ELAPSED, FIRST_TIME };
    rs_arena scratch = {0};
    packet_index index = {.keys.arena = &scratch};
    index_packets(reading, db, &index);
    rs_query row = rs_db_select(db, reading->of_cluster ? "ClusterCommunicationTime" : "CommAnalyzerTime",
                                OPERATION "start_timestamp, ?elapse_time, ?elapsed_time, ?transit_time, "
                                          "?wait_time, ?synchronization_time, ?idle_time",
                                NULL);
    while (rs_query_next(&row)) {
        int64_t start_ns = rs_query_number(&row, START, 3),
                elapsed_ns = rs_query_number(&row, reading->of_cluster ? ELAPSED : ELAPSE, 6);
        if (rs_ascend_is_total(rs_query_text(&row, NAME)) || !rs_known(start_ns) ||
            !rs_is_duration(elapsed_ns))
            continue;
        rs_transit transit = rs_transit_between(start_ns, start_ns + elapsed_ns);
        rs_str name = rs_query_text(&row, NAME);
        transit.name = rs_ascend_op_name(reading, name);
        transit.step = rs_ascend_step(rs_query_text(&row, STEP));
        transit.group_id = rs_ascend_group_id(rs_query_text(&row, GROUP), rs_ascend_op(name).group_id);
        for (int time = 0; time < RS_VENDOR_TIMES; time++)
            transit.vendor_ns[time] = as_vendor_time(rs_query_number(&row, FIRST_TIME + time, 6));
        int32_t key = reading->of_cluster ? rs_as_rank(rs_query_number(&row, RANK, 0)) : RS_NO_RANK;
        rs_transit_add(reading, &rs_reading_facts(reading, key)->rank, transit, packets_of_row(&index, &row));
    }
    rs_transits_finish(reading);
    RS_EACH (rs_packet_list, list, index.lists)
        RS_FREE(*list);
    RS_FREE(index.lists);
    rs_names_free(&index.keys);
    rs_arena_free(&scratch);
}
