/* communication.json and communication_matrix.json. */
#include "simulate/write/ascend.h"

/* For printf: bytes as MB or nanoseconds as milliseconds, exactly, and faster than a double. */
#define MILLIONS "%" PRId64 ".%06d"
#define AS_MILLIONS(value) (int64_t)(value) / 1000000, (int)((value) % 1000000)

/* Of one operation, or of all in a section. */
typedef struct {
    int64_t elapse_ns, transit_ns, wait_ns, synchronization_ns;
    rs_sim_traffic hccs, rdma;
} op_sums;

static void add_op(op_sums *sums, const rs_sim_hccl *hccl, const rs_sim_hccl_op *op)
{
    sums->elapse_ns += op->record->end_ns - op->record->start_ns;
    sums->transit_ns += op->transit_ns;
    sums->wait_ns += op->wait_ns;
    sums->synchronization_ns += op->synchronization_ns;
    rs_sim_traffic_add(&sums->hccs, hccl, op, RS_SIM_HCCS);
    rs_sim_traffic_add(&sums->rdma, hccl, op, RS_SIM_RDMA);
}

static void print_traffic(FILE *file, const char *lead, const rs_sim_traffic *traffic)
{
    fputs(lead, file);
    if (!traffic->size_bytes) {
        fputs(": {\"Transit Size(MB)\": 0, \"Transit Time(ms)\": 0, \"Bandwidth(GB/s)\": 0, \"Large Packet "
              "Ratio\": 0, \"Size Distribution\": {}}",
              file);
        return;
    }
    fprintf(file,
            ": {\"Transit Size(MB)\": " MILLIONS ", \"Transit Time(ms)\": " MILLIONS
            ", \"Bandwidth(GB/s)\": %.4f, \"Large Packet Ratio\": %.4f, \"Size Distribution\": {",
            AS_MILLIONS(traffic->size_bytes), AS_MILLIONS(traffic->time_ns),
            rs_sim_ratio(traffic->size_bytes, traffic->time_ns),
            rs_sim_ratio(traffic->large_count, traffic->count));
    RS_EACH (const rs_sim_packets, packets, traffic->sizes)
        fprintf(file, "%s\"" MILLIONS "\": [%" PRId64 ", " MILLIONS "]",
                packets == traffic->sizes.at ? "" : ", ", AS_MILLIONS(packets->size_bytes), packets->count,
                AS_MILLIONS(packets->time_ns));
    fputs("}}", file);
}

/* Ends the entry whose "Communication Time Info" is open, and frees the sums. */
static void finish_entry(FILE *file, op_sums *sums)
{
    rs_sim_traffic none = {0}, sdma = {.size_bytes = sums->hccs.size_bytes, .time_ns = sums->hccs.time_ns};
    fprintf(file,
            "\"Elapse Time(ms)\": " MILLIONS ", \"Transit Time(ms)\": " MILLIONS
            ", \"Wait Time(ms)\": " MILLIONS ", \"Synchronization Time(ms)\": " MILLIONS
            ", \"Idle Time(ms)\": " MILLIONS ", \"Wait Time Ratio\": %.4f, \"Synchronization Time Ratio\": "
            "%.4f}, \"Communication Bandwidth Info\": ",
            AS_MILLIONS(sums->elapse_ns), AS_MILLIONS(sums->transit_ns), AS_MILLIONS(sums->wait_ns),
            AS_MILLIONS(sums->synchronization_ns),
            AS_MILLIONS(rs_max(sums->elapse_ns - sums->transit_ns - sums->wait_ns, 0)),
            rs_sim_ratio(sums->wait_ns, sums->wait_ns + sums->transit_ns),
            rs_sim_ratio(sums->synchronization_ns, sums->synchronization_ns + sums->transit_ns));
    print_traffic(file, "{\"RDMA\"", &sums->rdma);
    print_traffic(file, ", \"HCCS\"", &sums->hccs);
    print_traffic(file, ", \"PCIE\"", &none);
    print_traffic(file, ", \"SDMA\"", &sdma);
    print_traffic(file, ", \"SIO\"", &none);
    fputs("}}", file);
    RS_FREE(sums->hccs.sizes);
    RS_FREE(sums->rdma.sizes);
}

static void print_section(const rs_sim_hccl *hccl, size_t first, size_t end, bool p2p, FILE *file)
{
    op_sums total = {0};
    for (size_t i = first; i < end; i++) {
        const rs_sim_hccl_op *op = &hccl->ops.at[i];
        if (rs_sim_is_p2p(op) != p2p)
            continue;
        op_sums sums = {0};
        add_op(&sums, hccl, op);
        add_op(&total, hccl, op);
        fprintf(file,
                "\"%s@%" PRIu64 "\": {\"Communication Time Info\": {\"Start Timestamp(us)\": " RS_SIM_US ", ",
                op->name, hccl->group_ids[rs_sim_op_of(op)->role], RS_SIM_AS_US(op->record->start_ns));
        finish_entry(file, &sums);
        fputs(", ", file);
    }
    if (!total.elapse_ns)
        return;
    fputs("\"Total Op Info\": {\"Communication Time Info\": {", file);
    finish_entry(file, &total);
}

static void open_step(FILE *file, int32_t step)
{
    fprintf(file, "%s\"step%d\": {\"p2p\": {", step == 1 ? "{" : "}}, ", step);
}

void rs_sim_print_communication(const rs_sim_hccl *hccl, FILE *file)
{
    size_t end = 0;
    for (int32_t step = 1; step <= hccl->capture->job->steps; step++) {
        size_t first = end;
        while (end < hccl->ops.count && hccl->ops.at[end].record->step == step)
            end++;
        open_step(file, step);
        print_section(hccl, first, end, true, file);
        fputs("}, \"collective\": {", file);
        print_section(hccl, first, end, false, file);
    }
    fputs("}}}\n", file);
}

static bool share_entry(const rs_sim_matrix_cell *a, const rs_sim_matrix_cell *b)
{
    const rs_sim_op *x = rs_sim_op_of(a->op), *y = rs_sim_op_of(b->op);
    return a->statistic == b->statistic && x->role == y->role && x->kind == y->kind;
}

/* Returns the first cell of the next section. */
static size_t print_cells(const rs_sim_hccl *hccl, const rs_sim_matrix *matrix, size_t first, int32_t step,
                          bool p2p, FILE *file)
{
    size_t i = first;
    for (; i < matrix->count && matrix->at[i].op->record->step == step &&
           rs_sim_is_p2p(matrix->at[i].op) == p2p;
         i++) {
        const rs_sim_matrix_cell *cell = &matrix->at[i];
        const rs_sim_transfer *transfer = &cell->transfer;
        rs_sim_role role = rs_sim_op_of(cell->op)->role;
        if (i > first && share_entry(cell, cell - 1))
            fputs(", ", file);
        else
            fprintf(file, "%s\"%s-%s@%" PRIu64 "\": {", i > first ? "}, " : "", rs_sim_matrix_kind(cell->op),
                    cell->statistic, hccl->group_ids[role]);
        fprintf(file,
                "\"%d-%d\": {\"Transport Type\": \"%s\", \"Transit Size(MB)\": " MILLIONS
                ", \"Transit Time(ms)\": " MILLIONS ", \"Bandwidth(GB/s)\": %.4f",
                hccl->capture->groups[role].position, transfer->peer,
                rs_sim_transport_names[transfer->transport], AS_MILLIONS(transfer->size_bytes),
                AS_MILLIONS(transfer->time_ns), rs_sim_ratio(transfer->size_bytes, transfer->time_ns));
        if (!cell->is_total)
            fprintf(file, ", \"Op Name\": \"%s\"", cell->op->name);
        fputc('}', file);
    }
    if (i > first)
        fputc('}', file);
    return i;
}

void rs_sim_print_matrix(const rs_sim_hccl *hccl, FILE *file)
{
    rs_sim_matrix matrix = rs_sim_matrix_of(hccl);
    size_t next = 0;
    for (int32_t step = 1; step <= hccl->capture->job->steps; step++) {
        open_step(file, step);
        next = print_cells(hccl, &matrix, next, step, true, file);
        fputs("}, \"collective\": {", file);
        next = print_cells(hccl, &matrix, next, step, false, file);
    }
    fputs("}}}\n", file);
    RS_FREE(matrix);
}
