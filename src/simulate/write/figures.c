#include "simulate/write/figures.h"

#include "base/sort.h"

static int64_t shared_ns(const rs_sim_record *a, const rs_sim_record *b)
{
    return rs_max(rs_min(a->end_ns, b->end_ns) - rs_max(a->start_ns, b->start_ns), 0);
}

static int by_step(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_sim_record *)a)->step, ((const rs_sim_record *)b)->step);
}

static const rs_sim_record *after_step(const rs_sim_capture *capture, int32_t step)
{
    return capture->records.at + rs_count_before(capture->records.at, capture->records.count,
                                                 sizeof(rs_sim_record), &(rs_sim_record){.step = step},
                                                 by_step);
}

/* Each stream runs one thing at a time, so only the side stream's operations can overlap anything, and
 * planted receives each other. */
void rs_sim_step_figures(const rs_sim_capture *capture, int32_t step, int64_t ns[RS_SIM_STEP_FIGURES])
{
    const rs_sim_record *first = after_step(capture, step - 1), *end = after_step(capture, step);
    int64_t computing = 0, communication = 0, overlapped = 0, bubble = 0, planted_end_ns = 0;
    for (const rs_sim_record *record = first; record < end; record++) {
        const rs_sim_instruction *instruction = record->instruction;
        int64_t length = record->end_ns - record->start_ns;
        if (instruction->op.planted) {
            length = rs_max(record->end_ns - rs_max(record->start_ns, planted_end_ns), 0);
            planted_end_ns = rs_max(planted_end_ns, record->end_ns);
        }
        *(instruction->communicates ? &communication : &computing) += length;
        bubble += instruction->communicates && instruction->op.kind == RS_SIM_RECEIVE ? length : 0;
        for (const rs_sim_record *later = record + 1; instruction->op.on_side_stream && later < end;
             later++) {
            if (later->instruction->communicates)
                communication -= shared_ns(record, later);
            else
                overlapped += shared_ns(record, later);
        }
    }
    int64_t span = end[-1].end_ns - first->start_ns, exposed = communication - overlapped;
    const int64_t figures[RS_SIM_STEP_FIGURES] = {computing,
                                                  exposed,
                                                  overlapped,
                                                  communication,
                                                  span - computing - exposed,
                                                  span - bubble,
                                                  bubble,
                                                  rs_max(exposed - bubble, 0),
                                                  first->start_ns - capture->steps.at[step - 1].start_ns};
    memcpy(ns, figures, sizeof figures);
}

void rs_sim_traffic_add(rs_sim_traffic *traffic, const rs_sim_hccl *hccl, const rs_sim_hccl_op *op,
                        rs_sim_transport transport)
{
    int64_t large_bytes = transport == RS_SIM_RDMA ? 500000 : 32000000;
    for (size_t i = 0; i < op->transfer_count; i++) {
        const rs_sim_transfer *transfer = &hccl->transfers.at[op->first_transfer + i];
        if (transfer->transport != transport)
            continue;
        traffic->size_bytes += transfer->size_bytes;
        traffic->time_ns += transfer->time_ns;
        traffic->count++;
        traffic->large_count += transfer->size_bytes > large_bytes;
        size_t size = 0;
        while (size < traffic->sizes.count && traffic->sizes.at[size].size_bytes != transfer->size_bytes)
            size++;
        if (size == traffic->sizes.count)
            RS_PUSH(traffic->sizes, (rs_sim_packets){transfer->size_bytes, 0, 0});
        traffic->sizes.at[size].count++;
        traffic->sizes.at[size].time_ns += transfer->time_ns;
    }
}

const char *rs_sim_matrix_kind(const rs_sim_hccl_op *op)
{
    static const char *const kinds[RS_SIM_OP_KINDS] = {"allreduce", "allgather", "reduce",       "alltoall",
                                                       "send",      "receive",   "batchsendrecv"};
    return kinds[rs_sim_op_of(op)->kind];
}

static int64_t table_of(const rs_sim_matrix_cell *cell)
{
    const rs_sim_op *op = rs_sim_op_of(cell->op);
    int64_t section = 2 * (int64_t)cell->op->record->step + !rs_sim_is_p2p(cell->op);
    return (section * RS_SIM_ROLES + op->role) * RS_SIM_OP_KINDS + op->kind;
}

static int by_table(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(table_of(a), table_of(b));
}

static int by_link(const rs_sim_matrix_cell *x, const rs_sim_matrix_cell *y)
{
    int order = by_table(x, y, NULL);
    return order ? order : RS_ORDER(x->transfer.peer, y->transfer.peer);
}

static int by_link_and_falling_bandwidth(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_sim_transfer *x = &((const rs_sim_matrix_cell *)a)->transfer,
                          *y = &((const rs_sim_matrix_cell *)b)->transfer;
    int order = by_link(a, b);
    return order ? order
                 : RS_ORDER(rs_sim_ratio(y->size_bytes, y->time_ns), rs_sim_ratio(x->size_bytes, x->time_ns));
}

/* Adds one statistic of each link. */
static void add_statistic(rs_sim_matrix *matrix, const rs_sim_matrix *transfers, size_t statistic)
{
    static const char *const names[] = {"top1", "middle", "bottom1", "bottom2", "bottom3", "total"};
    for (size_t first = 0, count; first < transfers->count; first += count) {
        const rs_sim_matrix_cell *link = &transfers->at[first];
        rs_sim_matrix_cell total = *link;
        for (count = 1; first + count < transfers->count && by_link(link, link + count) == 0; count++) {
            total.transfer.size_bytes += link[count].transfer.size_bytes;
            total.transfer.time_ns += link[count].transfer.time_ns;
        }
        const size_t picks[] = {0, count / 2, count - 1, count - 2, count - 3};
        total.is_total = true;
        if (statistic < RS_COUNT(picks) && picks[statistic] >= count)
            continue;
        RS_PUSH(*matrix, statistic < RS_COUNT(picks) ? link[picks[statistic]] : total);
        RS_LAST(*matrix)->statistic = names[statistic];
    }
}

rs_sim_matrix rs_sim_matrix_of(const rs_sim_hccl *hccl)
{
    enum { STATISTICS = 6 };
    rs_sim_matrix transfers = {0}, matrix = {0};
    RS_EACH (const rs_sim_hccl_op, op, hccl->ops)
        for (size_t i = 0; i < op->transfer_count; i++)
            RS_PUSH(transfers,
                    (rs_sim_matrix_cell){.op = op, .transfer = hccl->transfers.at[op->first_transfer + i]});
    RS_SORT(transfers, by_link_and_falling_bandwidth, NULL);
    for (size_t statistic = 0; statistic < STATISTICS; statistic++)
        add_statistic(&matrix, &transfers, statistic);
    RS_SORT(matrix, by_table, NULL);
    RS_FREE(transfers);
    return matrix;
}
