#include "read/timeline/operator_lanes.h"

#include "base/sort.h"
#include "read/capture.h"
#include "read/timeline/details.h"

/* A lane that is not shown. */
enum { HOST_WORK = -1 };

bool rs_draft_computes(const rs_draft *draft)
{
    RS_EACH (rs_draft_lane *const, lane, draft->lanes)
        if ((*lane)->key.kind == RS_LANE_STREAM)
            RS_EACH (const rs_draft_span, span, (*lane)->spans)
                if (span->role == RS_ROLE_COMPUTING)
                    return true;
    return false;
}

static uint32_t details_of(const rs_operator *detail, rs_details *details, rs_draft *draft)
{
    const char *const lines[][2] = {{"Type", detail->type},
                                    {"Core", detail->core},
                                    {"Input shapes", detail->input_shapes},
                                    {"Input types", detail->input_types},
                                    {"Input formats", detail->input_formats},
                                    {"Output shapes", detail->output_shapes},
                                    {"Output types", detail->output_types},
                                    {"Output formats", detail->output_formats}};
    for (size_t i = 0; i < RS_COUNT(lines); i++)
        if (lines[i][1])
            rs_details_add(details, rs_str_of(lines[i][0]), rs_str_of(lines[i][1]));
    if (detail->block_dim > 0)
        rs_details_add_number(details, RS_STR("Blocks"), detail->block_dim);
    return rs_details_take(details, draft->strings);
}

/* The operator that a kernel of the trace is, or NULL. The table's times are rounded, and its own. */
static const rs_operator *operator_of(const rs_draft *draft, const rs_draft_span *kernel,
                                      const rs_operators *operators, const bool *is_shown)
{
    enum { NEIGHBOURS = 8, FURTHEST_NS = 50000 };
    size_t next = RS_COUNT_UP_TO(*operators, kernel->start_ns);
    const rs_operator *nearest = NULL;
    int64_t least_ns = FURTHEST_NS;
    for (size_t i = next > NEIGHBOURS ? next - NEIGHBOURS : 0; i < operators->count && i < next + NEIGHBOURS;
         i++) {
        const rs_operator *detail = &operators->at[i];
        int64_t distance_ns =
            rs_is_time(detail->start_ns) ? llabs(detail->start_ns - kernel->start_ns) : INT64_MAX;
        if (distance_ns < least_ns && !is_shown[i] && detail->name &&
            rs_str_is(rs_draft_text(draft, kernel->name), detail->name)) {
            nearest = detail;
            least_ns = distance_ns;
        }
    }
    return nearest;
}

/* Leaves in `operators` those that the draft lacks. */
static void describe_kernels(rs_draft *draft, rs_operators *operators)
{
    rs_details details = {0};
    bool *is_shown = rs_alloc(operators->count, sizeof *is_shown);
    RS_EACH (rs_draft_lane *, lane, draft->lanes) {
        if ((*lane)->key.kind != RS_LANE_STREAM)
            continue;
        RS_EACH (rs_draft_span, span, (*lane)->spans) {
            const rs_operator *detail = operator_of(draft, span, operators, is_shown);
            if (!detail)
                continue;
            is_shown[detail - operators->at] = true;
            rs_details_add_lines(&details, rs_draft_text(draft, span->details));
            span->details = details_of(detail, &details, draft);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < operators->count; i++)
        if (!is_shown[i])
            operators->at[kept++] = operators->at[i];
    operators->count = kept;
    free(is_shown);
    RS_FREE(details);
}

static void add_operators(rs_lane_reading *reading, const rs_operators *operators)
{
    rs_draft *draft = reading->draft;
    bool on_host = reading->rank->format == RS_FORMAT_KINETO, has_ops = rs_draft_has(draft, RS_LANE_GROUP);
    rs_details details = {0};
    RS_EACH (const rs_operator, detail, *operators) {
        if ((detail->communicates && (on_host || has_ops)) || !rs_is_time(detail->start_ns) ||
            !rs_is_time(detail->end_ns))
            continue;
        rs_draft_span span = {.start_ns = detail->start_ns, .end_ns = detail->end_ns};
        span.role = detail->communicates ? RS_ROLE_COMMUNICATION : RS_ROLE_COMPUTING;
        span.name = rs_names_add(draft->strings, rs_str_of(detail->name ? detail->name : ""));
        span.details = on_host || detail->communicates ? 0 : details_of(detail, &details, draft);
        rs_draft_lane *lane =
            on_host ? rs_draft_lane_of(draft, (rs_lane_key){HOST_WORK, 0, 0})
            : detail->communicates
                ? rs_draft_lane_of(draft, (rs_lane_key){RS_LANE_GROUP, RS_DECIMAL_MAX, (int64_t)RS_NO_GROUP})
                : rs_draft_named_lane(draft, (rs_lane_key){RS_LANE_STREAM, 0, RS_UNKNOWN}, "Kernels");
        RS_PUSH(lane->spans, span);
    }
    RS_FREE(details);
    rs_draft_sort(draft, reading->request->threads);
}

void rs_add_operator_lanes(rs_lane_reading *reading, const rs_reader *reader)
{
    rs_capture capture = {.path = reading->rank->path, .scope = reader->scope};
    rs_capture_result result = {0};
    rs_file *files = rs_alloc(reading->paths.count, sizeof *files);
    for (size_t i = 0; i < reading->paths.count; i++) {
        files[i] = (rs_file){.path = reading->paths.at[i], .reader = reader};
        RS_PUSH(capture.files, &files[i]);
    }
    rs_capture_read(&capture, reading->request, RS_PART_OPERATORS, &result);
    bool adds_kernels = reading->lacks_events || !rs_draft_computes(reading->draft);
    RS_EACH (rs_rank, rank, result.ranks) {
        if (result.ranks.count > 1 && rank->device != reading->rank->device)
            continue;
        describe_kernels(reading->draft, &rank->operators);
        if (adds_kernels)
            add_operators(reading, &rank->operators);
    }
    /* A trace's damage has been reported, and a table's matters only where its kernels are shown. */
    if (adds_kernels && !reader->read_lanes)
        RS_EACH (const rs_log_entry, warning, result.log.warnings)
            rs_warn(reading->log, warning->path, "%s", warning->message);
    rs_capture_result_free(&result);
    RS_FREE(capture.files);
    free(files);
}
