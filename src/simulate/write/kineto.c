#include "simulate/fabric.h"
#include "simulate/write/folder.h"
#include "simulate/write/formats.h"

enum { COMPUTE_STREAM = 7, FIRST_NCCL_STREAM = 20, LONGEST_LIST = 30 };
/* How long before its launch call each host event opens; it closes after the call. */
enum { OPERATOR_LEAD_NS = 6000, ANNOTATION_LEAD_NS = 3000, LAUNCH_CALL_NS = 3000, BATCH_CALL_NS = 4000 };

/* PyTorch rounds the clock down to a quarter of a year. */
static const int64_t base_ns = RS_SIM_START_NS - RS_SIM_START_NS % INT64_C(7889238000000000);

static const char *const descriptions[RS_SIM_FIRST_PAIR] = {
    [RS_SIM_WORLD] = "default_pg",
    [RS_SIM_DP] = "DATA_PARALLEL_GROUP",
    [RS_SIM_DP_CP] = "DATA_PARALLEL_GROUP_WITH_CP",
    [RS_SIM_CP] = "CONTEXT_PARALLEL_GROUP",
    [RS_SIM_MP] = "MODEL_PARALLEL_GROUP",
    [RS_SIM_TP] = "TENSOR_MODEL_PARALLEL_GROUP",
    [RS_SIM_PP] = "PIPELINE_MODEL_PARALLEL_GROUP",
    [RS_SIM_EMBEDDING] = "EMBEDDING_GROUP",
    [RS_SIM_EP] = "EXPERT_MODEL_PARALLEL_GROUP",
    [RS_SIM_EXPERT_DP_CP] = "EXPERT_DATA_PARALLEL_GROUP",
};

static const char *description_of(int role)
{
    return role < RS_SIM_FIRST_PAIR ? descriptions[role] : "undefined";
}

static const struct {
    const char *kernel, *collective, *annotation;
} op_names[RS_SIM_OP_KINDS] = {
    [RS_SIM_ALL_REDUCE] = {"AllReduce_Sum_bf16_RING_LL", "allreduce", "nccl:all_reduce"},
    [RS_SIM_ALL_GATHER] = {"AllGather_RING_LL", "_allgather_base", "nccl:_all_gather_base"},
    [RS_SIM_REDUCE_SCATTER] = {"ReduceScatter_Sum_bf16_RING_LL", "_reduce_scatter_base",
                               "nccl:_reduce_scatter_base"},
    [RS_SIM_ALL_TO_ALL] = {"SendRecv", "all_to_all", "nccl:all_to_all"},
    [RS_SIM_SEND] = {"SendRecv", "send", "nccl:send"},
    [RS_SIM_RECEIVE] = {"SendRecv", "recv", "nccl:recv"},
    [RS_SIM_BATCH] = {"SendRecv", NULL, "nccl:coalesced"},
};

typedef struct {
    const rs_sim_capture *capture;
    FILE *file;
    int64_t last_id;
} trace;

/* Leaves the event's arguments open. Returns its external id. */
static int64_t open_host_event(trace *t, const char *category, const char *name, int64_t start_ns,
                               int64_t end_ns)
{
    fprintf(
        t->file,
        ",\n{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d, \"ts\": " RS_SIM_US
        ", \"dur\": " RS_SIM_US ", \"args\": {\"External id\": %" PRId64,
        category, name, t->capture->process, t->capture->process, RS_SIM_AS_US(start_ns - base_ns),
        RS_SIM_AS_US(end_ns - start_ns), ++t->last_id);
    return t->last_id;
}

static void close_event(trace *t)
{
    fputs("}}", t->file);
}

/* Writes the launch call, and leaves the kernel's arguments open. */
static void open_kernel(trace *t, const rs_sim_record *record, const char *name, int64_t caller, int stream,
                        int64_t blocks)
{
    const rs_sim_capture *capture = t->capture;
    int64_t correlation = ++t->last_id;
    fprintf(t->file,
            ",\n{\"ph\": \"X\", \"cat\": \"cuda_runtime\", \"name\": \"cudaLaunchKernel\", \"pid\": %d, "
            "\"tid\": %d, \"ts\": " RS_SIM_US ", \"dur\": " RS_SIM_US ", \"args\": {\"External id\": %" PRId64
            ", \"correlation\": %" PRId64 "}}"
            ",\n{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d, "
            "\"ts\": " RS_SIM_US ", \"dur\": " RS_SIM_US ", \"args\": {\"External id\": %" PRId64
            ", \"device\": %d, \"stream\": %d, \"correlation\": %" PRId64 ", \"grid\": [%" PRId64
            ", 1, 1], \"block\": [256, 1, 1]",
            capture->process, capture->process, RS_SIM_AS_US(record->launch_ns - base_ns),
            RS_SIM_AS_US(LAUNCH_CALL_NS), caller, correlation, name, capture->device, stream,
            RS_SIM_AS_US(record->start_ns - base_ns), RS_SIM_AS_US(record->end_ns - record->start_ns), caller,
            capture->device, stream, correlation, blocks);
}

static int64_t open_caller(trace *t, const rs_sim_record *record, const char *name)
{
    return open_host_event(t, "cpu_op", name, record->launch_ns - OPERATOR_LEAD_NS,
                           record->launch_ns + 2 * LAUNCH_CALL_NS);
}

static void write_inputs(trace *t, const rs_sim_shapes *shapes)
{
    int count = 0;
    fputs(", \"Input Dims\": [", t->file);
    for (; count < RS_SIM_MOST_INPUTS && shapes->inputs[count][0]; count++) {
        for (int d = 0; d < RS_SIM_MOST_DIMS && shapes->inputs[count][d]; d++)
            fprintf(t->file, "%s%" PRId64, d ? ", " : count ? ", [" : "[", shapes->inputs[count][d]);
        fputc(']', t->file);
    }
    fputs("], \"Input type\": [\"c10::BFloat16\"", t->file);
    while (--count > 0)
        fputs(", \"c10::BFloat16\"", t->file);
    fputc(']', t->file);
}

static void write_kernel(trace *t, const rs_sim_record *record)
{
    enum { ELEMENTS_PER_BLOCK = 32768 };
    const rs_sim_kernel_names *names = rs_sim_names_of(&record->instruction->kernel);
    rs_sim_shapes shapes = rs_sim_shapes_of(&record->instruction->kernel, &record->load);
    int64_t caller = open_caller(t, record, names->torch), elements = 1;
    if (!t->capture->job->no_metadata)
        write_inputs(t, &shapes);
    close_event(t);
    for (int d = 0; d < RS_SIM_MOST_DIMS && shapes.output[d]; d++)
        elements *= shapes.output[d];
    open_kernel(t, record, names->cuda, caller, COMPUTE_STREAM,
                (elements + ELEMENTS_PER_BLOCK - 1) / ELEMENTS_PER_BLOCK);
    close_event(t);
}

static void write_nccl_args(trace *t, const rs_sim_record *record, rs_sim_op_kind kind, bool on_host)
{
    const rs_sim_op *op = &record->instruction->op;
    const rs_sim_membership *group = &t->capture->groups[op->role];
    int32_t size = rs_sim_group_size(&group->members), peer = group->position + op->neighbour;
    int64_t elements = rs_sim_op_elements(op, &record->load);
    fprintf(
        t->file,
        ", \"Collective name\": \"%s\", \"In msg nelems\": %" PRId64 ", \"Out msg nelems\": %" PRId64
        ", \"Group size\": %d, \"dtype\": \"BFloat16\", \"In split size\": \"[]\", \"Out split size\": "
        "\"[]\", "
        "\"Process Group Name\": \"%d\", \"Process Group Description\": \"%s\", \"Process Group Ranks\": \"",
        op_names[kind].collective, elements / (kind == RS_SIM_ALL_GATHER ? size : 1),
        elements / (kind == RS_SIM_REDUCE_SCATTER ? size : 1), size, group->number,
        t->capture->job->no_metadata ? "undefined" : description_of((int)op->role));
    rs_sim_print_members(t->file, &group->members, LONGEST_LIST);
    fputc('"', t->file);
    if (rs_sim_has_peer(op))
        fprintf(t->file, ", \"%s Rank\": %d", kind == RS_SIM_SEND ? "Dst" : "Src",
                rs_sim_member(&group->members, peer));
    if (!on_host)
        return;
    int32_t stride = rs_sim_member(&group->members, 1) - group->members.first;
    bool even = rs_sim_member(&group->members, size - 1) == group->members.first + stride * (size - 1);
    fprintf(t->file, ", \"Global rank start\": %d, \"Global rank stride\": %d, \"Rank\": %d",
            group->members.first, even ? stride : -1, peer);
}

static void write_batched_call(trace *t, const rs_sim_record *record, rs_sim_op_kind kind, int64_t end_ns)
{
    open_host_event(t, "cpu_op", "record_param_comms", end_ns - BATCH_CALL_NS + 1, end_ns);
    write_nccl_args(t, record, kind, true);
    close_event(t);
}

/* The sends and receives of a batch are only recorded; one kernel without arguments then runs them all. */
static void write_op(trace *t, const rs_sim_record *record)
{
    enum { CHANNELS = 16 };
    const rs_sim_op *op = &record->instruction->op;
    bool is_batch = op->kind == RS_SIM_BATCH;
    int64_t caller = 0;
    if (is_batch && op->sends)
        write_batched_call(t, record, RS_SIM_SEND, record->launch_ns - 2 * BATCH_CALL_NS);
    if (is_batch && op->receives)
        write_batched_call(t, record, RS_SIM_RECEIVE, record->launch_ns - BATCH_CALL_NS);
    if (!is_batch) {
        caller = open_caller(t, record, "record_param_comms");
        write_nccl_args(t, record, op->kind, true);
        close_event(t);
    }
    int64_t annotation =
        open_host_event(t, "user_annotation", op_names[op->kind].annotation,
                        record->launch_ns - ANNOTATION_LEAD_NS, record->launch_ns + LAUNCH_CALL_NS + 1);
    close_event(t);
    char name[128];
    snprintf(name, sizeof name, "ncclDevKernel_%s(ncclDevKernelArgsStorage<4096ul>)",
             op_names[op->kind].kernel);
    open_kernel(t, record, name, is_batch ? annotation : caller, FIRST_NCCL_STREAM + (int)op->role, CHANNELS);
    if (!is_batch)
        write_nccl_args(t, record, op->kind, false);
    close_event(t);
}

static void write_groups(trace *t)
{
    const char *lead = ", \"pg_config\": [";
    for (int role = 0; role < RS_SIM_ROLES; role++) {
        const rs_sim_membership *group = &t->capture->groups[role];
        if (!group->exists)
            continue;
        fprintf(t->file,
                "%s{\"pg_name\": \"%d\", \"pg_desc\": \"%s\", \"backend_config\": \"cuda:nccl\", "
                "\"pg_size\": %d, \"ranks\": ",
                lead, group->number, description_of(role), rs_sim_group_size(&group->members));
        rs_sim_print_members(t->file, &group->members, INT32_MAX);
        fputc('}', t->file);
        lead = ", ";
    }
    fputc(']', t->file);
}

static void write_head(trace *t)
{
    const rs_sim_capture *capture = t->capture;
    fprintf(t->file,
            "{\"schemaVersion\": 1, \"ringside_simulated\": true,\n\"deviceProperties\": [{\"id\": %d, "
            "\"name\": \"Simulated GPU\"}],\n"
            "\"distributedInfo\": {\"backend\": \"nccl\", \"rank\": %d, \"world_size\": %d",
            capture->device, capture->rank, rs_sim_world_size(capture->job));
    if (!capture->job->no_metadata)
        write_groups(t);
    fputs("},\n", t->file);
    if (!capture->job->no_metadata)
        fprintf(t->file, "\"host_name\": \"" RS_SIM_HOST_NAME "\",\n", capture->host);
    fprintf(t->file,
            "\"displayTimeUnit\": \"ms\", \"baseTimeNanoseconds\": %" PRId64 ",\n\"traceEvents\": [\n"
            "{\"name\": \"process_name\", \"ph\": \"M\", \"ts\": " RS_SIM_US
            ", \"pid\": %d, \"tid\": 0, \"args\": {\"name\": \"python\"}}",
            base_ns, RS_SIM_AS_US(capture->start_ns - base_ns), capture->process);
}

bool rs_sim_write_kineto(const rs_sim_capture *capture, rs_error *err)
{
    char name[64];
    rs_sim_file file;
    snprintf(name, sizeof name, "rank%d.pt.trace.json", capture->rank);
    if (!rs_sim_file_open(&file, capture->job->folder, name, err))
        return false;
    trace t = {capture, file.stream, 0};
    write_head(&t);
    for (size_t i = 0; i < capture->steps.count; i++) {
        snprintf(name, sizeof name, "ProfilerStep#%zu", i + 1);
        open_host_event(&t, "user_annotation", name, capture->steps.at[i].start_ns,
                        capture->steps.at[i].end_ns);
        close_event(&t);
    }
    RS_EACH (const rs_sim_record, record, capture->records)
        (record->instruction->communicates ? write_op : write_kernel)(&t, record);
    fputs("\n]}\n", t.file);
    return rs_sim_file_close(&file, err);
}
