/* trace_view.json. */
#include "simulate/write/ascend.h"

/* A group's lane is followed by its planes. */
enum { HARDWARE_LANE = 13, COMMUNICATION_LANE = 15, THREADS_PER_GROUP = RS_SIM_MOST_FLOWS + 2 };

typedef struct {
    int64_t pid;
    int32_t tid;
} lane;

static lane device_lane(const rs_sim_capture *capture, int index, int32_t tid)
{
    return (lane){(int64_t)capture->process << 10 | index << 5 | capture->device % 32, tid};
}

static void print_label(FILE *file, lane at, const char *kind, const char *key, const char *value)
{
    fprintf(file,
            ",{\"name\": \"%s\", \"pid\": %" PRId64
            ", \"tid\": %d, \"args\": {\"%s\": \"%s\"}, \"ph\": \"M\"}",
            kind, at.pid, at.tid, key, value);
}

/* Leaves the event open. */
static void open_span(FILE *file, lane at, const char *name, int64_t start_ns, int64_t end_ns)
{
    fprintf(file,
            ",{\"ph\": \"X\", \"name\": \"%s\", \"pid\": %" PRId64 ", \"tid\": %d, \"ts\": \"" RS_SIM_US
            "\", \"dur\": " RS_SIM_US ", ",
            name, at.pid, at.tid, RS_SIM_AS_US(start_ns), RS_SIM_AS_US(end_ns - start_ns));
}

static void print_host_span(FILE *file, lane host, const char *name, int64_t start_ns, int64_t end_ns)
{
    open_span(file, host, name, start_ns, end_ns);
    fputs("\"cat\": \"cpu_op\", \"args\": {}}", file);
}

static void print_flow_end(FILE *file, lane at, char phase, int64_t id, int64_t time_ns)
{
    fprintf(file,
            ",{\"ph\": \"%c\", \"bp\": \"e\", \"name\": \"torch_to_npu\", \"id\": %" PRId64
            ", \"pid\": %" PRId64 ", \"tid\": %d, \"ts\": \"" RS_SIM_US "\", \"cat\": \"async_npu\"}",
            phase, id, at.pid, at.tid, RS_SIM_AS_US(time_ns));
}

static void print_lanes(const rs_sim_hccl *hccl, FILE *file)
{
    const rs_sim_capture *capture = hccl->capture;
    char text[64];
    snprintf(text, sizeof text, "NPU %d", capture->device);
    print_label(file, device_lane(capture, HARDWARE_LANE, 0), "process_name", "name", "Ascend Hardware");
    print_label(file, device_lane(capture, HARDWARE_LANE, 0), "process_labels", "labels", text);
    print_label(file, device_lane(capture, COMMUNICATION_LANE, 0), "process_name", "name", "Communication");
    print_label(file, device_lane(capture, COMMUNICATION_LANE, 0), "process_labels", "labels", text);
    snprintf(text, sizeof text, "Stream %d", RS_SIM_ASCEND_STREAM);
    print_label(file, device_lane(capture, HARDWARE_LANE, RS_SIM_ASCEND_STREAM), "thread_name", "name", text);

    int32_t planes[RS_SIM_ROLES] = {0};
    RS_EACH (const rs_sim_hccl_op, op, hccl->ops) {
        rs_sim_role role = rs_sim_op_of(op)->role;
        planes[role] =
            (int32_t)rs_max(planes[role], hccl->tasks.at[op->first_task + op->task_count - 1].plane + 1);
    }
    for (int role = 0; role < RS_SIM_ROLES; role++) {
        for (int32_t thread = 0; planes[role] && thread <= planes[role]; thread++) {
            if (thread)
                snprintf(text, sizeof text, "Plane %d", thread - 1);
            else
                snprintf(text, sizeof text, "Group %s Communication", hccl->group_names[role]);
            print_label(file, device_lane(capture, COMMUNICATION_LANE, role * THREADS_PER_GROUP + thread),
                        "thread_name", "name", text);
        }
    }
}

static lane print_op(const rs_sim_hccl *hccl, const rs_sim_hccl_op *op, int64_t connection, FILE *file)
{
    const rs_sim_membership *group = &hccl->capture->groups[rs_sim_op_of(op)->role];
    lane at =
        device_lane(hccl->capture, COMMUNICATION_LANE, (int32_t)rs_sim_op_of(op)->role * THREADS_PER_GROUP);
    open_span(file, at, op->name, op->record->start_ns, op->record->end_ns);
    fprintf(file,
            "\"args\": {\"connection_id\": %" PRId64
            ", \"data_type\": \"BFP16\", \"alg_type\": \"MESH-RING\", \"count\": %" PRId64 "}}",
            connection, rs_sim_hccl_count(hccl, op));
    for (size_t i = 0; i < op->task_count; i++) {
        const rs_sim_task *task = &hccl->tasks.at[op->first_task + i];
        const rs_sim_task_names *names = &rs_sim_task_names_of[task->type];
        open_span(file, (lane){at.pid, at.tid + 1 + task->plane}, names->name, task->start_ns, task->end_ns);
        fprintf(file,
                "\"args\": {\"notify_id\": \"0\", \"task type\": \"%s\", \"src rank\": %d, \"dst rank\": %d, "
                "\"transport type\": \"%s\", \"size(Byte)\": %" PRId64
                ", \"data type\": \"INVALID_TYPE\", \"link type\": \"%s\"}}",
                names->name, group->position, task->peer, names->transport, task->size_bytes, names->link);
    }
    return at;
}

static lane print_kernel(const rs_sim_capture *capture, const rs_sim_record *record, int64_t connection,
                         FILE *file)
{
    const rs_sim_kernel_names *names = rs_sim_names_of(&record->instruction->kernel);
    lane at = device_lane(capture, HARDWARE_LANE, RS_SIM_ASCEND_STREAM);
    open_span(file, at, names->ascend, record->start_ns, record->end_ns);
    fprintf(file,
            "\"args\": {\"Task Type\": \"%s\", \"Physic Stream Id\": %d, \"Task Id\": %d, \"connection_id\": "
            "%" PRId64 "}}",
            names->ascend_core, RS_SIM_ASCEND_STREAM, (uint16_t)connection, connection);
    return at;
}

void rs_sim_print_trace(const rs_sim_hccl *hccl, FILE *file)
{
    const rs_sim_capture *capture = hccl->capture;
    lane host = {capture->process, capture->process};
    fprintf(file,
            "[{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, \"tid\": 0, \"args\": {\"name\": "
            "\"Python\"}}",
            capture->process);
    print_lanes(hccl, file);
    for (size_t i = 0; i < capture->steps.count; i++) {
        char name[40];
        snprintf(name, sizeof name, "ProfilerStep#%zu", i + 1);
        print_host_span(file, host, name, capture->steps.at[i].start_ns, capture->steps.at[i].end_ns);
    }
    const rs_sim_hccl_op *next_op = hccl->ops.at;
    RS_EACH (const rs_sim_record, record, capture->records) {
        int64_t connection = record - capture->records.at, call_ns = record->launch_ns - RS_SIM_CALL_NS;
        print_host_span(file, host, rs_sim_ascend_caller(record), call_ns, record->launch_ns);
        lane at = record->instruction->communicates ? print_op(hccl, next_op++, connection, file)
                                                    : print_kernel(capture, record, connection, file);
        print_flow_end(file, host, 's', connection, call_ns);
        print_flow_end(file, at, 'f', connection, record->start_ns);
    }
    fputs("]\n", file);
}
