/* analysis.db: the step table and the two communication files as tables. */
#include "base/database_write.h"
#include "simulate/write/ascend.h"
#include "simulate/write/folder.h"

#define MILLIONS(value) RS_REAL(rs_sim_millions(value))

/* What every row about an operation repeats. */
typedef struct {
    char group[24], step[16];
    const char *section;
} op_key;

static op_key key_of(const rs_sim_hccl *hccl, const rs_sim_hccl_op *op)
{
    op_key key = {.section = rs_sim_is_p2p(op) ? "p2p" : "collective"};
    snprintf(key.group, sizeof key.group, "%" PRIu64, hccl->group_ids[rs_sim_op_of(op)->role]);
    snprintf(key.step, sizeof key.step, "step%d", op->record->step);
    return key;
}

static void write_steps(rs_sql *sql, const rs_sim_capture *capture)
{
    enum { KEYS = 2 };
    rs_sql_table table =
        rs_sql_create(sql, "StepTraceTime",
                      "deviceId INTEGER, step TEXT, computing NUMERIC, communication_not_overlapped NUMERIC, "
                      "overlapped NUMERIC, "
                      "communication NUMERIC, free NUMERIC, stage NUMERIC, bubble NUMERIC, "
                      "communication_not_overlapped_and_exclude_receive NUMERIC, preparing NUMERIC");
    for (int32_t step = 1; step <= capture->job->steps; step++) {
        int64_t ns[RS_SIM_STEP_FIGURES];
        rs_sql_value row[KEYS + RS_SIM_STEP_FIGURES] = {RS_INTEGER(capture->device), RS_INTEGER(step)};
        rs_sim_step_figures(capture, step, ns);
        for (int i = 0; i < RS_SIM_STEP_FIGURES; i++)
            row[KEYS + i] = (rs_sql_value)RS_REAL((double)ns[i] / 1e3);
        rs_sql_insert(table, row);
    }
}

static void write_traffic(rs_sql_table table, const rs_sim_hccl *hccl, const rs_sim_hccl_op *op,
                          const op_key *key, rs_sim_transport transport)
{
    rs_sim_traffic traffic = {0};
    rs_sim_traffic_add(&traffic, hccl, op, transport);
    RS_EACH (const rs_sim_packets, packets, traffic.sizes)
        RS_INSERT(table, RS_TEXT(op->name), RS_TEXT(key->group), RS_TEXT(rs_sim_transport_names[transport]),
                  MILLIONS(traffic.size_bytes), MILLIONS(traffic.time_ns),
                  RS_REAL(rs_sim_ratio(traffic.size_bytes, traffic.time_ns)),
                  RS_REAL(rs_sim_ratio(traffic.large_count, traffic.count)), MILLIONS(packets->size_bytes),
                  RS_INTEGER(packets->count), MILLIONS(packets->time_ns), RS_TEXT(key->step),
                  RS_TEXT(key->section));
    RS_FREE(traffic.sizes);
}

static void write_ops(rs_sql *sql, const rs_sim_hccl *hccl)
{
    rs_sql_table times = rs_sql_create(
        sql, "CommAnalyzerTime",
        "hccl_op_name TEXT, group_name TEXT, start_timestamp NUMERIC, elapse_time NUMERIC, transit_time "
        "NUMERIC, "
        "wait_time NUMERIC, synchronization_time NUMERIC, idle_time NUMERIC, step TEXT, type TEXT");
    rs_sql_table bandwidths =
        rs_sql_create(sql, "CommAnalyzerBandwidth",
                      "hccl_op_name TEXT, group_name TEXT, transport_type TEXT, transit_size NUMERIC, "
                      "transit_time NUMERIC, "
                      "bandwidth NUMERIC, large_packet_ratio NUMERIC, package_size NUMERIC, count NUMERIC, "
                      "total_duration NUMERIC, step TEXT, type TEXT");
    RS_EACH (const rs_sim_hccl_op, op, hccl->ops) {
        op_key key = key_of(hccl, op);
        int64_t elapse_ns = op->record->end_ns - op->record->start_ns;
        RS_INSERT(times, RS_TEXT(op->name), RS_TEXT(key.group), RS_REAL((double)op->record->start_ns / 1e3),
                  MILLIONS(elapse_ns), MILLIONS(op->transit_ns), MILLIONS(op->wait_ns),
                  MILLIONS(op->synchronization_ns),
                  MILLIONS(rs_max(elapse_ns - op->transit_ns - op->wait_ns, 0)), RS_TEXT(key.step),
                  RS_TEXT(key.section));
        write_traffic(bandwidths, hccl, op, &key, RS_SIM_HCCS);
        write_traffic(bandwidths, hccl, op, &key, RS_SIM_RDMA);
    }
}

static void write_matrix(rs_sql *sql, const rs_sim_hccl *hccl)
{
    rs_sql_table table =
        rs_sql_create(sql, "CommAnalyzerMatrix",
                      "hccl_op_name TEXT, group_name TEXT, src_rank TEXT, dst_rank TEXT, transport_type "
                      "TEXT, transit_size NUMERIC, "
                      "transit_time NUMERIC, bandwidth NUMERIC, step TEXT, type TEXT, op_name TEXT");
    rs_sim_matrix matrix = rs_sim_matrix_of(hccl);
    RS_EACH (const rs_sim_matrix_cell, cell, matrix) {
        const rs_sim_transfer *transfer = &cell->transfer;
        op_key key = key_of(hccl, cell->op);
        char name[40];
        snprintf(name, sizeof name, "%s-%s", rs_sim_matrix_kind(cell->op), cell->statistic);
        RS_INSERT(table, RS_TEXT(name), RS_TEXT(key.group),
                  RS_INTEGER(hccl->capture->groups[rs_sim_op_of(cell->op)->role].position),
                  RS_INTEGER(transfer->peer), RS_TEXT(rs_sim_transport_names[transfer->transport]),
                  MILLIONS(transfer->size_bytes), MILLIONS(transfer->time_ns),
                  RS_REAL(rs_sim_ratio(transfer->size_bytes, transfer->time_ns)), RS_TEXT(key.step),
                  RS_TEXT(key.section), RS_TEXT(cell->is_total ? "" : cell->op->name));
    }
    RS_FREE(matrix);
}

bool rs_sim_write_analysis_db(const rs_sim_hccl *hccl, const char *folder, rs_error *err)
{
    rs_sql sql;
    char path[PATH_MAX];
    if (!rs_sim_path_join(path, folder, "analysis.db", err))
        return false;
    rs_sql_open(&sql, path, err);
    write_steps(&sql, hccl->capture);
    write_ops(&sql, hccl);
    write_matrix(&sql, hccl);
    return rs_sql_close(&sql);
}
