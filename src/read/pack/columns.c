#include "read/pack/columns.h"

#define LATEST_NS (RS_DECIMAL_MAX + RS_LONGEST_NS)
#define LARGEST_FLOAT_BITS 0x7f7fffff

// clang-format off
#define ANY            .range = {INT64_MIN, INT64_MAX, true}
#define FIGURE         .range = {-LATEST_NS, LATEST_NS, true}
#define AMOUNT         .range = {0, INT64_MAX, true}
#define TIME           .range = {-LATEST_NS, LATEST_NS, false}
#define DURATION       .range = {0, RS_LONGEST_NS, false}
#define MAYBE_DURATION .range = {0, RS_LONGEST_NS, true}
#define LENGTH         .range = {0, LATEST_NS, false}
#define RANK           .range = {RS_NO_RANK, RS_MOST_RANKS - 1, false}
#define BETWEEN(a, b)  .range = {a, b, false}
#define UP_TO(most)    BETWEEN(0, most)
#define FLAG           UP_TO(1)
#define OPTIONAL       .range.optional = true
#define REQUIRED       .range.optional = false

#define SIZE_OF(member) sizeof(((ROW *)NULL)->member)
#define COLUMN(of_kind, member, ...) {of_kind, offsetof(ROW, member), SIZE_OF(member), __VA_ARGS__}
#define NUMBER(...) COLUMN(RS_COLUMN_NUMBER, __VA_ARGS__)
#define RISING(...) COLUMN(RS_COLUMN_RISING, __VA_ARGS__)
#define END(...)    COLUMN(RS_COLUMN_END, __VA_ARGS__)
#define TEXT(...)   COLUMN(RS_COLUMN_TEXT, __VA_ARGS__)
#define RANKS(...)  COLUMN(RS_COLUMN_RANKS, __VA_ARGS__)
#define VECTOR(member, ...) COLUMN(RS_COLUMN_VECTOR, member, .rows = __VA_ARGS__)
#define SHARED(member, ...) COLUMN(RS_COLUMN_SHARED, member, .rows = __VA_ARGS__)
#define ARRAY(member, count, ...) \
    COLUMN(RS_COLUMN_ARRAY, member, .count_offset = offsetof(ROW, count), .count_size = SIZE_OF(count), .rows = __VA_ARGS__)
#define LAYOUT(name, ...) \
    {name, sizeof(ROW), (const rs_pack_column[]){__VA_ARGS__}, RS_COUNT(((const rs_pack_column[]){__VA_ARGS__}))}

#define ROW rs_step
static const rs_row_layout steps = LAYOUT("steps",
    RISING(id, FIGURE),
    NUMBER(computing_ns, FIGURE),
    NUMBER(overlapped_ns, FIGURE),
    NUMBER(not_overlapped_ns, FIGURE),
    NUMBER(free_ns, FIGURE),
    NUMBER(preparing_ns, FIGURE),
    NUMBER(span_ns, FIGURE),
    NUMBER(recorded_bubble_ns, FIGURE),
    NUMBER(empty, FLAG));
#undef ROW

#define ROW rs_membership
static const rs_row_layout groups = LAYOUT("groups",
    NUMBER(id, ANY),
    TEXT(name, OPTIONAL),
    TEXT(label, OPTIONAL),
    RANKS(members, OPTIONAL));
#undef ROW

#define ROW rs_comm_op
static const rs_row_layout operations = LAYOUT("operations",
    RISING(start_ns, TIME),
    END(end_ns, DURATION),
    RISING(step, FIGURE),
    NUMBER(size_bytes, ANY),
    NUMBER(group_id, ANY),
    NUMBER(peer, RANK),
    NUMBER(kind, UP_TO(RS_COMM_UNTOLD)));
#undef ROW

#define ROW rs_link
static const rs_row_layout links = LAYOUT("links",
    RISING(step, FIGURE),
    NUMBER(group_id, ANY),
    NUMBER(src, RANK),
    NUMBER(dst, UP_TO(RS_MOST_RANKS - 1)),
    NUMBER(in_group, FLAG),
    TEXT(transport, OPTIONAL),
    NUMBER(size_bytes, ANY),
    NUMBER(time_ns, FIGURE));
#undef ROW

#define ROW rs_step_work
static const rs_row_layout step_work = LAYOUT("steps' kernels",
    RISING(step, FIGURE),
    RISING(first_ns, TIME),
    RISING(last_ns, TIME),
    NUMBER(busy_ns, LENGTH),
    NUMBER(unmarked_ns, LENGTH));
#undef ROW

#define ROW rs_signature
static const rs_row_layout signatures = LAYOUT("kernels' signatures",
    NUMBER(key, ANY),
    TEXT(name, OPTIONAL),
    TEXT(shapes, OPTIONAL),
    NUMBER(role, UP_TO(RS_FUSED_EXCHANGE)));
#undef ROW

#define ROW rs_kernel_total
static const rs_row_layout totals = LAYOUT("kernel totals",
    RISING(step, FIGURE),
    SHARED(signature, &signatures),
    NUMBER(time_ns, AMOUNT),
    NUMBER(alone_ns, AMOUNT),
    NUMBER(count, BETWEEN(1, INT32_MAX)),
    NUMBER(alone_count, UP_TO(INT32_MAX)));
#undef ROW

#define ROW rs_op_context
static const rs_row_layout contexts = LAYOUT("operations' surroundings",
    RISING(start_ns, TIME),
    END(end_ns, DURATION),
    RISING(busy_before_ns, LENGTH),
    NUMBER(busy_during_ns, LENGTH),
    NUMBER(quiet_before_ns, LENGTH),
    NUMBER(quiet_after_ns, LENGTH));
#undef ROW

typedef struct {
    int64_t ns;
} moment;

#define ROW moment
static const rs_row_layout products = LAYOUT("grouped products",
    RISING(ns, TIME));
#undef ROW

#define ROW rs_expert_kernel
static const rs_row_layout expert_kernels = LAYOUT("experts' kernels",
    RISING(start_ns, TIME),
    END(end_ns, DURATION),
    RISING(step, ANY),
    RISING(launch_ns, FIGURE),
    NUMBER(role, UP_TO(RS_FUSED_EXCHANGE)));
#undef ROW

#define ROW rs_layer_mark
static const rs_row_layout layer_marks = LAYOUT("marks of layers",
    RISING(start_ns, TIME),
    RISING(end_ns, TIME),
    NUMBER(kind, BETWEEN(RS_PREFILL_LAYER, RS_END_OF_PASS)));
#undef ROW

#define ROW rs_task_wait
static const rs_row_layout waits = LAYOUT("waits",
    RISING(start_ns, TIME),
    END(end_ns, DURATION),
    NUMBER(wait_ns, LENGTH),
    NUMBER(position, RANK),
    NUMBER(moving_ns, UP_TO(LARGEST_FLOAT_BITS)));
#undef ROW

#define ROW rs_packets
static const rs_row_layout packets = LAYOUT("packets",
    TEXT(transport, REQUIRED),
    NUMBER(size_bytes, BETWEEN(1, INT64_MAX)),
    NUMBER(count, BETWEEN(1, INT64_MAX)),
    NUMBER(time_ns, DURATION));
#undef ROW

#define ROW rs_transit
static const rs_row_layout transits = LAYOUT("transits",
    RISING(start_ns, TIME),
    END(end_ns, DURATION),
    NUMBER(vendor_ns[RS_VENDOR_TRANSIT], MAYBE_DURATION),
    NUMBER(vendor_ns[RS_VENDOR_WAIT], MAYBE_DURATION),
    NUMBER(vendor_ns[RS_VENDOR_SYNCHRONIZATION], MAYBE_DURATION),
    NUMBER(vendor_ns[RS_VENDOR_IDLE], MAYBE_DURATION),
    ARRAY(packets, packets_count, &packets),
    TEXT(name.stem, OPTIONAL),
    RISING(name.sequence, BETWEEN(-1, INT32_MAX)),
    RISING(name.iteration, BETWEEN(-1, INT32_MAX)),
    RISING(step, FIGURE),
    NUMBER(group_id, ANY));
#undef ROW

#define ROW rs_matrix_cell
static const rs_row_layout matrix = LAYOUT("matrix",
    RISING(link.step, FIGURE),
    NUMBER(link.group_id, ANY),
    NUMBER(link.src, UP_TO(RS_MOST_RANKS - 1)),
    NUMBER(link.dst, UP_TO(RS_MOST_RANKS - 1)),
    NUMBER(link.in_group, FLAG),
    TEXT(link.transport, OPTIONAL),
    NUMBER(link.size_bytes, AMOUNT),
    NUMBER(link.time_ns, MAYBE_DURATION),
    TEXT(entry, OPTIONAL),
    TEXT(op.stem, OPTIONAL),
    NUMBER(op.sequence, BETWEEN(-1, INT32_MAX)),
    NUMBER(op.iteration, BETWEEN(-1, INT32_MAX)));
#undef ROW

#define ROW rs_payload
static const rs_row_layout payloads = LAYOUT("payloads",
    RISING(start_ns, TIME),
    END(end_ns, BETWEEN(-RS_LONGEST_NS, RS_LONGEST_NS)),
    NUMBER(size_bytes, AMOUNT),
    NUMBER(src, UP_TO(RS_MOST_RANKS - 1)),
    NUMBER(dst, UP_TO(RS_MOST_RANKS - 1)));
#undef ROW

#define ROW rs_sending
static const rs_row_layout sendings = LAYOUT("sendings",
    RISING(start_ns, TIME),
    END(end_ns, DURATION),
    NUMBER(schedule, UP_TO(RS_MESH_SCHEDULE)),
    NUMBER(has_tasks, FLAG),
    ARRAY(payloads, payload_count, &payloads));
#undef ROW

#define ROW rs_port_sample
static const rs_row_layout port_samples = LAYOUT("port's samples",
    RISING(time_ns, TIME),
    RISING(totals[RS_PAUSES_RECEIVED], AMOUNT),
    RISING(totals[RS_PAUSES_SENT], AMOUNT),
    RISING(totals[RS_CNPS_RECEIVED], AMOUNT),
    RISING(totals[RS_CNPS_SENT], AMOUNT),
    RISING(totals[RS_RETRANSMISSIONS], AMOUNT),
    RISING(totals[RS_PAUSED_NS], AMOUNT));
#undef ROW

#define ROW rs_facts
static const rs_row_layout identities = LAYOUT("ranks",
    NUMBER(key, RANK),
    NUMBER(rank.parts, UP_TO(INT32_MAX)),
    NUMBER(partial, UP_TO(INT32_MAX)),
    NUMBER(rank.damaged, UP_TO(INT32_MAX)),
    NUMBER(rank.id, RANK),
    NUMBER(rank.device, RANK),
    NUMBER(rank.stage, RANK),
    NUMBER(rank.world_size, UP_TO(RS_MOST_RANKS)),
    NUMBER(rank.sizes.tp, UP_TO(RS_MOST_RANKS)),
    NUMBER(rank.sizes.pp, UP_TO(RS_MOST_RANKS)),
    NUMBER(rank.sizes.dp, UP_TO(RS_MOST_RANKS)),
    NUMBER(rank.sizes.cp, UP_TO(RS_MOST_RANKS)),
    NUMBER(rank.sizes.ep, UP_TO(RS_MOST_RANKS)),
    NUMBER(rank.sequence_parallel, BETWEEN(-1, 1)),
    NUMBER(rank.simulated, FLAG),
    NUMBER(rank.of_benchmark, FLAG),
    TEXT(rank.host_id, OPTIONAL),
    TEXT(rank.host_name, OPTIONAL),
    NUMBER(rank.boot_ns, FIGURE),
    NUMBER(rank.process_id, ANY),
    NUMBER(rank.settings, ANY),
    NUMBER(rank.captured_ns, FIGURE),
    NUMBER(rank.capture_length_ns, FIGURE),
    VECTOR(rank.steps, &steps),
    VECTOR(rank.groups, &groups));

#define SECTION(of_parts, ...) .parts = (of_parts), .members = &(const rs_row_layout)LAYOUT("sections", __VA_ARGS__)
const rs_pack_section rs_pack_sections[] = {
    {SECTION(RS_PART_RECEIVES | RS_PART_COMM_OPS, VECTOR(rank.comm_ops, &operations))},
    {SECTION(RS_PART_LINKS, VECTOR(rank.links, &links))},
    {SECTION(RS_PART_KERNELS,
        VECTOR(rank.kernels.steps, &step_work),
        VECTOR(rank.kernels.totals, &totals),
        VECTOR(rank.kernels.contexts, &contexts),
        VECTOR(rank.kernels.products_ns, &products),
        VECTOR(rank.kernels.exchanges, &expert_kernels))},
    {SECTION(RS_PART_WAITS, VECTOR(rank.waits, &waits))},
    {SECTION(RS_PART_TRANSITS, VECTOR(rank.transits, &transits))},
    {SECTION(RS_PART_FLOWS, VECTOR(rank.sendings, &sendings))},
    {SECTION(RS_PART_PORT, VECTOR(rank.port, &port_samples))},
    {SECTION(RS_PART_EXPERT_TIMES,
        VECTOR(rank.expert_kernels, &expert_kernels),
        VECTOR(rank.layer_marks, &layer_marks))},
    {SECTION(RS_PART_MATRIX, VECTOR(rank.matrix, &matrix))},
};
#undef ROW

#define ROW rs_log_entry
static const rs_row_layout warnings = LAYOUT("warnings",
    TEXT(path, OPTIONAL),
    TEXT(message, REQUIRED));
static const rs_row_layout notes = LAYOUT("notes",
    TEXT(kind, REQUIRED),
    TEXT(path, OPTIONAL),
    TEXT(message, REQUIRED));
#undef ROW

#define ROW rs_source_facts
static const rs_row_layout sources = LAYOUT("sources",
    NUMBER(offers, UP_TO(INT32_MAX)),
    VECTOR(facts, &identities),
    VECTOR(log.warnings, &warnings),
    VECTOR(log.notes, &notes));
#undef ROW

#define ROW rs_capture_facts
const rs_row_layout rs_capture_layout = LAYOUT("capture",
    NUMBER(format, UP_TO(RS_FORMAT_KINETO)),
    VECTOR(sources, &sources));
#undef ROW
// clang-format on

const size_t rs_pack_section_count = RS_COUNT(rs_pack_sections);
