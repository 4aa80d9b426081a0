/* The DB form. A table that would have no rows is left out, as in the vendor's. */
#include "base/database_write.h"
#include "base/names.h"
#include "export/cluster_analysis/files.h"

#include <inttypes.h>
#include <math.h>

enum { US = 1000, MS = 1000 * 1000, MB = 1000 * 1000 };

/* SQLite stores NaN as NULL. The parts are divided apart, as a double cannot hold an epoch in nanoseconds. */
static double in_units(int64_t value, int64_t unit)
{
    int64_t whole = value / unit;
    return !rs_known(value)                  ? NAN
           : llabs(value) < INT64_C(1) << 53 ? (double)value / (double)unit
                                             : (double)whole + (double)(value % unit) / (double)unit;
}

static void write_steps(rs_sql *sql, const rs_vendor_steps *steps, rs_arena *scratch)
{
    enum { FIRST_FIGURE = 3, FIRST_INDEX = FIRST_FIGURE + RS_VENDOR_FIGURES };
    rs_sql_table table = rs_sql_create(
        sql, "ClusterStepTraceTime",
        "step TEXT, type TEXT, \"index\" TEXT, computing NUMERIC, communication_not_overlapped NUMERIC, "
        "overlapped NUMERIC, communication NUMERIC, free NUMERIC, stage NUMERIC, bubble NUMERIC, "
        "communication_not_overlapped_and_exclude_receive NUMERIC, preparing NUMERIC, dp_index INTEGER, "
        "pp_index INTEGER, tp_index INTEGER");
    RS_EACH (const rs_vendor_step, row, steps->rows) {
        rs_sql_value values[FIRST_INDEX + 3] = {
            RS_TEXT(row->step == RS_NO_STEP ? NULL : rs_arena_format(scratch, "%" PRId64, row->step)),
            RS_TEXT(row->stage ? "stage" : "rank"),
            RS_TEXT(row->stage ? rs_vendor_rank_set(scratch, row->stage, false)
                               : rs_arena_format(scratch, "%d", row->rank)),
            [FIRST_INDEX] = RS_INTEGER(row->place.dp),
            RS_INTEGER(row->place.pp),
            RS_INTEGER(row->place.tp)};
        for (int i = 0; i < RS_VENDOR_FIGURES; i++)
            values[FIRST_FIGURE + i] = (rs_sql_value)RS_REAL(in_units(row->ns[i], US));
        for (size_t i = FIRST_INDEX; row->stage && steps->has_places && i < RS_COUNT(values); i++)
            values[i] = (rs_sql_value)RS_TEXT("NA");
        rs_sql_insert(table, values);
    }
}

static void write_sizes(rs_sql *sql, const rs_vendor_steps *steps, rs_arena *scratch)
{
    const rs_sizes *sizes = &steps->sizes;
    const char *args = rs_arena_format(scratch,
                                       "{\"tensor_model_parallel_size\": %d, "
                                       "\"pipeline_model_parallel_size\": %d, \"data_parallel_size\": %d",
                                       sizes->tp, sizes->pp, sizes->dp);
    if (sizes->cp)
        args = rs_arena_format(scratch, "%s, \"context_parallel_size\": %d", args, sizes->cp);
    if (sizes->ep)
        args = rs_arena_format(scratch, "%s, \"expert_model_parallel_size\": %d", args, sizes->ep);
    if (steps->sequence_parallel >= 0)
        args = rs_arena_format(scratch, "%s, \"sequence_parallel\": %s", args,
                               steps->sequence_parallel ? "true" : "false");
    if (steps->world_size)
        args = rs_arena_format(scratch, "%s, \"world_size\": %d", args, steps->world_size);
    RS_INSERT(rs_sql_create(sql, "ClusterBaseInfo", "key TEXT, value TEXT"), RS_TEXT("distributed_args"),
              RS_TEXT(rs_arena_format(scratch, "%s}", args)));
}

static void write_hosts(rs_sql *sql, const rs_question *question, rs_arena *scratch)
{
    rs_names seen = {.arena = scratch};
    rs_sql_table hosts = {0}, devices = {0};
    RS_EACH (const rs_rank, rank, question->cluster->ranks) {
        if (!rank->host_id || !rs_selects_rank(&question->selection, rank->id))
            continue;
        if (!hosts.sql) {
            hosts = rs_sql_create(sql, "HostInfo", "hostUid TEXT, hostName TEXT");
            devices = rs_sql_create(sql, "RankDeviceMap",
                                    "rankId INTEGER, deviceId INTEGER, hostUid TEXT, profilePath TEXT");
        }
        if (rs_names_add_new(&seen, rs_str_of(rank->host_id)))
            RS_INSERT(hosts, RS_TEXT(rank->host_id), RS_TEXT(rank->host_name));
        char real[PATH_MAX];
        RS_INSERT(devices, RS_INTEGER(rank->id),
                  RS_REAL(rank->device == RS_NO_RANK ? NAN : (double)rank->device), RS_TEXT(rank->host_id),
                  RS_TEXT(!rank->pack && realpath(rank->path, real) ? real : rank->path));
    }
    rs_names_free(&seen);
}

static void write_groups(rs_sql *sql, const rs_vendor_groups *communication, rs_arena *scratch)
{
    rs_sql_table table =
        rs_sql_create(sql, "CommunicationGroupMapping",
                      "type TEXT, rank_set TEXT, group_name TEXT, group_id TEXT, pg_name TEXT");
    for (rs_vendor_type type = 0; type < RS_VENDOR_TYPES; type++)
        RS_EACH (const rs_vendor_group, group, communication->groups)
            if (group->runs[type])
                RS_INSERT(table, RS_TEXT(rs_vendor_type_name(type)),
                          RS_TEXT(rs_vendor_rank_set(scratch, &group->members, false)),
                          RS_TEXT(rs_vendor_group_name(scratch, group)), RS_TEXT(rs_or_empty(group->name)),
                          RS_TEXT(rs_or_empty(group->group->label)));
}

typedef struct {
    rs_sql_table times, bandwidths, matrix;
    const char *step, *hash;
} slice_writer;

static void insert_band(const slice_writer *w, const rs_vendor_figures *figures, const char *name,
                        const rs_vendor_band *band, const rs_packets *packets)
{
    RS_INSERT(w->bandwidths, RS_TEXT(w->step), RS_INTEGER(figures->rank), RS_TEXT(name), RS_TEXT(w->hash),
              RS_TEXT(band->transport), RS_REAL(in_units(band->size_bytes, MB)),
              RS_REAL(in_units(band->time_ns, MS)),
              RS_REAL(rs_vendor_round(rs_vendor_bandwidth(band->size_bytes, band->time_ns))),
              RS_REAL(figures->is_sum ? 0 : band->large_share), RS_REAL(in_units(packets->size_bytes, MB)),
              RS_REAL(in_units(packets->count, 1)), RS_REAL(in_units(packets->time_ns, MS)));
}

/* The format has 0 for a sum's start and share of large packets, and for a single operation's ratios. */
static void insert_figures(const rs_vendor_figures *figures, const char *name, bool name_is_new,
                           void *context)
{
    (void)name_is_new;
    const slice_writer *w = context;
    const int64_t *ns = figures->ns;
    bool is_sum = figures->is_sum;
    RS_INSERT(w->times, RS_TEXT(w->step), RS_INTEGER(figures->rank), RS_TEXT(name), RS_TEXT(w->hash),
              RS_REAL(is_sum ? 0 : in_units(figures->start_ns, US)),
              RS_REAL(in_units(figures->elapsed_ns, MS)), RS_REAL(in_units(ns[RS_VENDOR_TRANSIT], MS)),
              RS_REAL(in_units(ns[RS_VENDOR_WAIT], MS)), RS_REAL(in_units(ns[RS_VENDOR_SYNCHRONIZATION], MS)),
              RS_REAL(in_units(ns[RS_VENDOR_IDLE], MS)), RS_REAL(is_sum ? figures->synchronization_ratio : 0),
              RS_REAL(is_sum ? figures->wait_ratio : 0));
    RS_EACH (const rs_vendor_band, band, figures->bands) {
        RS_EACH (const rs_packets, packets, band->sizes)
            insert_band(w, figures, name, band, packets);
        if (band->size_bytes && !band->sizes.count)
            insert_band(w, figures, name, band, &(rs_packets){0});
    }
}

static void write_slices(rs_sql *sql, const rs_vendor_groups *communication)
{
    slice_writer w = {0};
    if (communication->op_count) {
        w.times = rs_sql_create(
            sql, "ClusterCommunicationTime",
            "step TEXT, rank_id INTEGER, hccl_op_name TEXT, group_name TEXT, start_timestamp REAL, "
            "elapsed_time REAL, transit_time REAL, wait_time REAL, synchronization_time REAL, idle_time "
            "REAL, "
            "synchronization_time_ratio REAL, wait_time_ratio REAL");
        w.bandwidths =
            rs_sql_create(sql, "ClusterCommunicationBandwidth",
                          "step TEXT, rank_id INTEGER, hccl_op_name TEXT, group_name TEXT, band_type TEXT, "
                          "transit_size REAL, transit_time REAL, bandwidth REAL, large_packet_ratio REAL, "
                          "package_size REAL, count INTEGER, total_duration REAL");
    }
    if (communication->link_count)
        w.matrix = rs_sql_create(
            sql, "ClusterCommunicationMatrix",
            "step TEXT, hccl_op_name TEXT, group_name TEXT, src_rank REAL, dst_rank REAL, "
            "transport_type TEXT, op_name TEXT, transit_size REAL, transit_time REAL, bandwidth REAL");
    RS_EACH (const rs_vendor_slice, slice, communication->slices) {
        rs_arena scratch = {0};
        w.step = rs_vendor_step_name(&scratch, slice->step);
        w.hash = rs_vendor_group_name(&scratch, slice->group);
        rs_visit_vendor_figures(slice, insert_figures, &w);
        RS_EACH (const rs_vendor_link, link, slice->links)
            RS_INSERT(w.matrix, RS_TEXT(w.step), RS_TEXT(link->entry), RS_TEXT(w.hash), RS_INTEGER(link->src),
                      RS_INTEGER(link->dst), RS_TEXT(rs_or_empty(link->transport)),
                      RS_TEXT(rs_op_name_text(&scratch, link->op)), RS_REAL(in_units(link->size_bytes, MB)),
                      RS_REAL(in_units(link->time_ns, MS)),
                      RS_REAL(rs_vendor_bandwidth(link->size_bytes, link->time_ns)));
        rs_arena_free(&scratch);
    }
}

bool rs_write_vendor_database(const rs_vendor_tables *tables, const char *path, rs_error *err)
{
    rs_sql sql;
    rs_arena scratch = {0};
    rs_sql_open(&sql, path, err);
    if (tables->steps.rows.count)
        write_steps(&sql, &tables->steps, &scratch);
    if (tables->steps.sizes.tp)
        write_sizes(&sql, &tables->steps, &scratch);
    write_hosts(&sql, tables->question, &scratch);
    if (tables->communication.groups.count)
        write_groups(&sql, &tables->communication, &scratch);
    write_slices(&sql, &tables->communication);
    rs_arena_free(&scratch);
    return rs_sql_close(&sql);
}
