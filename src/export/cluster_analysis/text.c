/* The TEXT form. Insight finds its way through the two large files by depth, so they may gain no level. */
#include "base/csv_write.h"
#include "base/json_write.h"
#include "export/cluster_analysis/files.h"

/* Decimal places that turn nanoseconds into the files' units, and bytes into MB. */
enum { US = 3, MS = 6, MB = 6 };

void rs_write_vendor_steps(const rs_vendor_tables *tables, FILE *file)
{
    /* Like the vendor's, it has no byte-order mark, and quotes only around a stage. */
    rs_csv_writer out = {.file = file};
    rs_arena scratch = {0};
    fputs(
        "Step,Type,Index,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble,"
        "Communication(Not Overlapped and Exclude Receive),Preparing",
        file);
    fputs(tables->steps.has_places ? ",DP Index,PP Index,TP Index" : "", file);
    rs_csv_end_row(&out);
    RS_EACH (const rs_vendor_step, row, tables->steps.rows) {
        rs_csv_put_decimal(&out, row->step, 0);
        if (row->stage)
            fprintf(file, ",stage,\"%s\"", rs_vendor_rank_set(&scratch, row->stage, true));
        else
            fprintf(file, ",rank,%d", row->rank);
        for (int i = 0; i < RS_VENDOR_FIGURES; i++)
            rs_csv_put_decimal(&out, row->ns[i], US);
        if (tables->steps.has_places && row->stage)
            fputs(",NA,NA,NA", file);
        else if (tables->steps.has_places)
            fprintf(file, ",%d,%d,%d", row->place.dp, row->place.pp, row->place.tp);
        rs_csv_end_row(&out);
        rs_arena_free(&scratch);
    }
}

static void put_ranks(rs_json_writer *out, const char *key, const rs_ranks *ranks)
{
    rs_put_array(out, key);
    RS_EACH (const int32_t, rank, *ranks)
        rs_put_int(out, NULL, *rank);
    rs_put_array_end(out);
}

static void put_group(rs_json_writer *out, const char *type, const rs_vendor_group *group, rs_arena *scratch)
{
    rs_put_object(out, NULL);
    rs_put_string(out, "type", type);
    put_ranks(out, "rank_set", &group->members);
    rs_put_string(out, "group_name", rs_vendor_group_name(scratch, group));
    rs_put_string(out, "group_id", rs_or_empty(group->name));
    rs_put_string(out, "pg_name", rs_or_empty(group->group->label));
    rs_put_object_end(out);
}

void rs_write_vendor_groups(const rs_vendor_tables *tables, FILE *file)
{
    rs_json_writer out = {.file = file};
    rs_arena scratch = {0};
    rs_put_object(&out, NULL);
    for (rs_vendor_type type = 0; type < RS_VENDOR_TYPES; type++) {
        rs_put_array(&out, rs_vendor_type_name(type));
        RS_EACH (const rs_vendor_group, group, tables->communication.groups)
            if (group->runs[type])
                put_ranks(&out, NULL, &group->users);
        rs_put_array_end(&out);
    }
    rs_put_array(&out, "comm_group_parallel_info");
    for (rs_vendor_type type = 0; type < RS_VENDOR_TYPES; type++)
        RS_EACH (const rs_vendor_group, group, tables->communication.groups)
            if (group->runs[type])
                put_group(&out, rs_vendor_type_name(type), group, &scratch);
    rs_put_array_end(&out);
    rs_put_object_end(&out);
    rs_arena_free(&scratch);
}

/* Writes one slice's entries, each of which is keyed "<name>@<hash>". */
typedef struct {
    rs_json_writer out;
    rs_arena scratch;
    const char *hash;
    bool in_entry;
} slice_writer;

static void end_entry(slice_writer *w)
{
    if (w->in_entry)
        rs_put_object_end(&w->out);
    w->in_entry = false;
}

static void begin_entry(slice_writer *w, const char *name)
{
    end_entry(w);
    rs_put_named_object(&w->out, rs_arena_format(&w->scratch, "%s@%s", name, w->hash));
    w->in_entry = true;
}

static const char *number_key(char key[RS_DECIMAL_TEXT_SIZE + 1], int64_t value, int scale)
{
    key[rs_decimal_format(value, scale, key)] = '\0';
    return key;
}

static void put_traffic(rs_json_writer *out, int64_t size_bytes, int64_t time_ns)
{
    rs_put_decimal(out, "Transit Size(MB)", size_bytes, MB);
    rs_put_decimal(out, "Transit Time(ms)", time_ns, MS);
    rs_put_real(out, "Bandwidth(GB/s)", rs_vendor_round(rs_vendor_bandwidth(size_bytes, time_ns)));
}

static void put_band(rs_json_writer *out, const rs_vendor_band *band, bool is_sum)
{
    rs_put_named_object(out, band->transport);
    put_traffic(out, band->size_bytes, band->time_ns);
    if (!is_sum)
        rs_put_real(out, "Large Packet Ratio", band->large_share);
    rs_put_object(out, "Size Distribution");
    RS_EACH (const rs_packets, packets, band->sizes) {
        char key[RS_DECIMAL_TEXT_SIZE + 1];
        rs_put_array(out, number_key(key, packets->size_bytes, MB));
        rs_put_int(out, NULL, packets->count);
        rs_put_decimal(out, NULL, packets->time_ns, MS);
        rs_put_array_end(out);
    }
    rs_put_object_end(out);
    rs_put_object_end(out);
}

static void put_figures(const rs_vendor_figures *figures, const char *name, bool name_is_new, void *context)
{
    slice_writer *w = context;
    rs_json_writer *out = &w->out;
    char key[RS_DECIMAL_TEXT_SIZE + 1];
    if (name_is_new)
        begin_entry(w, name);
    rs_put_object(out, number_key(key, figures->rank, 0));
    rs_put_object(out, "Communication Time Info");
    if (!figures->is_sum)
        rs_put_decimal(out, "Start Timestamp(us)", figures->start_ns, US);
    rs_put_decimal(out, "Elapse Time(ms)", figures->elapsed_ns, MS);
    rs_put_decimal(out, "Transit Time(ms)", figures->ns[RS_VENDOR_TRANSIT], MS);
    rs_put_decimal(out, "Wait Time(ms)", figures->ns[RS_VENDOR_WAIT], MS);
    rs_put_decimal(out, "Synchronization Time(ms)", figures->ns[RS_VENDOR_SYNCHRONIZATION], MS);
    rs_put_decimal(out, "Idle Time(ms)", figures->ns[RS_VENDOR_IDLE], MS);
    rs_put_real(out, "Wait Time Ratio", figures->wait_ratio);
    rs_put_real(out, "Synchronization Time Ratio", figures->synchronization_ratio);
    rs_put_object_end(out);
    rs_put_object(out, "Communication Bandwidth Info");
    RS_EACH (const rs_vendor_band, band, figures->bands)
        put_band(out, band, figures->is_sum);
    rs_put_object_end(out);
    rs_put_object_end(out);
}

/* Unlike the DB form, this one holds no link to a rank that is not in its key. */
static void put_links(slice_writer *w, const rs_vendor_slice *slice)
{
    const char *entry = NULL;
    RS_EACH (const rs_vendor_link, link, slice->links) {
        if (!entry || strcmp(entry, link->entry) != 0)
            begin_entry(w, entry = link->entry);
        if (!rs_ranks_contain(&slice->group->users, link->dst))
            continue;
        rs_put_object(&w->out, rs_arena_format(&w->scratch, "%d-%d", link->src, link->dst));
        rs_put_string(&w->out, "Transport Type", rs_or_empty(link->transport));
        put_traffic(&w->out, link->size_bytes, link->time_ns);
        rs_put_string(&w->out, "Op Name", rs_op_name_text(&w->scratch, link->op));
        rs_put_object_end(&w->out);
    }
}

static void write_slices(const rs_vendor_tables *tables, FILE *file, bool as_matrix)
{
    slice_writer w = {.out.file = file};
    const rs_vendor_slice *last = NULL;
    rs_put_object(&w.out, NULL);
    RS_EACH (const rs_vendor_slice, slice, tables->communication.slices) {
        if (!(as_matrix ? slice->links.count : slice->ops.count))
            continue;
        bool set_is_new = !last || last->set != slice->set,
             step_is_new = set_is_new || last->step != slice->step;
        if (last && step_is_new)
            rs_put_object_end(&w.out);
        if (last && set_is_new)
            rs_put_object_end(&w.out);
        if (set_is_new)
            rs_put_object(&w.out, rs_vendor_rank_set(&w.scratch, &slice->group->users, true));
        if (step_is_new)
            rs_put_object(&w.out, rs_vendor_step_name(&w.scratch, slice->step));
        w.hash = rs_vendor_group_name(&w.scratch, slice->group);
        if (as_matrix)
            put_links(&w, slice);
        else
            rs_visit_vendor_figures(slice, put_figures, &w);
        end_entry(&w);
        rs_arena_free(&w.scratch);
        last = slice;
    }
    while (w.out.depth)
        rs_put_object_end(&w.out);
}

void rs_write_vendor_operations(const rs_vendor_tables *tables, FILE *file)
{
    write_slices(tables, file, false);
}

void rs_write_vendor_matrix(const rs_vendor_tables *tables, FILE *file)
{
    write_slices(tables, file, true);
}
