#include "analyze/communication/traffic.h"

#include "analyze/communication/waiting.h"
#include "base/names.h"
#include "base/sort.h"

static const rs_rank *transits_of_rank(const rs_traffic *traffic, const rs_call *call)
{
    const rs_rank *rank =
        rs_cluster_rank(traffic->transits, traffic->matching->cluster->ranks.at[call->rank].id);
    return rank && rank->parts & RS_PART_TRANSITS ? rank : NULL;
}

const rs_transit *rs_transit_of(const rs_traffic *traffic, const rs_call *call)
{
    const rs_rank *rank = transits_of_rank(traffic, call);
    return rank ? RS_FIND_SPAN(rank->transits, rs_call_op(traffic->matching, call)) : NULL;
}

double rs_moved_bytes(const rs_traffic *traffic, const rs_call *call)
{
    const rs_transit *transit = rs_transit_of(traffic, call);
    double size_bytes = transit ? 0 : NAN;
    for (size_t i = 0; transit && i < transit->packets_count; i++)
        size_bytes += (double)transit->packets[i].size_bytes * (double)transit->packets[i].count;
    return size_bytes;
}

void rs_pieces_of(const rs_traffic *traffic, const rs_call *call, rs_pieces *pieces)
{
    const rs_transit *transit = rs_transit_of(traffic, call);
    pieces->count = 0;
    for (size_t i = 0; transit && i < transit->packets_count; i++) {
        const rs_packets *packets = &transit->packets[i];
        if (packets->time_ns > 0)
            RS_PUSH(*pieces, (rs_piece){packets->transport, packets->size_bytes, (double)packets->count,
                                        (double)packets->time_ns});
    }
    int64_t size_bytes = rs_call_op(traffic->matching, call)->size_bytes;
    double transfer_ns = rs_call_length(call) - call->wait_ns;
    /* A group of one moves nothing. */
    const rs_instance *instance = rs_instance_of(traffic->matching, call);
    if (!transit && size_bytes > 0 && transfer_ns > 0 && (instance->count > 1 || instance->absent))
        RS_PUSH(*pieces, (rs_piece){NULL, size_bytes, 1, transfer_ns});
}

static int by_name(const char *a, const char *b)
{
    return strcmp(a ? a : "~", b ? b : "~");
}

static int by_series_and_size(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_size_class *x = a, *y = b;
    int order = by_name(x->transport, y->transport);
    order = order ? order : by_name(x->kind, y->kind);
    return order ? order : RS_ORDER(x->size_bytes / x->count, y->size_bytes / y->count);
}

static void add_piece(const rs_piece *piece, rs_comm_kind kind, rs_names *keys, rs_size_classes *classes)
{
    const double classes_per_doubling = 4;
    int64_t key[] = {piece->transport ? (int64_t)rs_group_id(rs_str_of(piece->transport)) : (int64_t)kind,
                     lround(classes_per_doubling * log2((double)piece->size_bytes))};
    uint32_t number = rs_names_add(keys, RS_KEY(key));
    if (number >= classes->count)
        RS_PUSH(*classes, (rs_size_class){piece->transport, piece->transport ? NULL : rs_comm_kind_name(kind),
                                          0, 0, 0});
    rs_size_class *sum = &classes->at[number];
    sum->size_bytes += (double)piece->size_bytes * piece->count;
    sum->count += piece->count;
    sum->time_ns += piece->time_ns;
}

rs_size_classes rs_sum_by_size(const rs_traffic *traffic, const rs_indexes *instances)
{
    const rs_matching *matching = traffic->matching;
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch};
    rs_size_classes classes = {0};
    rs_pieces pieces = {0};
    rs_indexes calls = rs_calls_of(matching, instances);
    RS_EACH (const uint32_t, index, calls) {
        const rs_call *call = &matching->calls.at[*index];
        rs_pieces_of(traffic, call, &pieces);
        RS_EACH (const rs_piece, piece, pieces)
            add_piece(piece, call->kind, &keys, &classes);
    }
    RS_SORT(classes, by_series_and_size, NULL);
    RS_FREE(calls);
    RS_FREE(pieces);
    rs_names_free(&keys);
    rs_arena_free(&scratch);
    return classes;
}
