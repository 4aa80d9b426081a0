#include "export/table_schema.h"

/* A column's name, and its path where that is another. */
#define COLUMN(kind, title, source, ...) \
    {                                    \
        title, kind, source              \
    }
#define TEXT(...) COLUMN(RS_TEXT_COLUMN, __VA_ARGS__, NULL, 0)
#define INTEGER(...) COLUMN(RS_INTEGER_COLUMN, __VA_ARGS__, NULL, 0)
#define FLAG(...) COLUMN(RS_FLAG_COLUMN, __VA_ARGS__, NULL, 0)
#define TIME(...) COLUMN(RS_THOUSANDTHS_COLUMN, __VA_ARGS__, NULL, 0)
#define REAL(...) COLUMN(RS_MILLIONTHS_COLUMN, __VA_ARGS__, NULL, 0)
#define ORDINAL(...) COLUMN(RS_ORDINAL_COLUMN, __VA_ARGS__, NULL, 0)
#define TABLE(name, path, ...)               \
    {                                        \
        name, path, (const rs_json_column[]) \
        {                                    \
            __VA_ARGS__,                     \
            {                                \
                0                            \
            }                                \
        }                                    \
    }

#define BREAKDOWN                                                                                      \
    TIME("preparing_us"), TIME("computing_us"), TIME("pure_computing_us"), TIME("comm_overlapped_us"), \
        TIME("comm_not_overlapped_us"), TIME("free_us"), TIME("stage_us"), TIME("bubble_us"),          \
        TIME("total_us"), REAL("computing_ratio"), REAL("comm_ratio")
#define WAITING                                                                                             \
    INTEGER("operations"), TIME("wait_us"), TIME("transfer_us"), TIME("overhead_us"), TIME("unmatched_us"), \
        INTEGER("last_count"), TIME("late_us")
#define SIZE INTEGER("bytes"), REAL("gb_per_s"), TEXT("bytes_of")
#define OPERATOR                                                                                           \
    INTEGER("rank", "/rank"), INTEGER("step"), TEXT("name"), TEXT("type"), TEXT("core"), TIME("start_us"), \
        TIME("duration_us"), TIME("wait_us")
#define FINDING ORDINAL("finding", "/findings")

const rs_json_table rs_analysis_tables[] = {
    TABLE("profile", "", TEXT("format", "info/format"), INTEGER("rank_count", "info/rank_count"),
          INTEGER("world_size", "info/world_size"), INTEGER("step_count", "info/step_count"),
          INTEGER("data_bytes", "info/data_bytes"), TIME("duration_us", "info/duration_us"),
          TEXT("strategy_order", "strategy/order"), TEXT("strategy_source", "strategy/source"),
          INTEGER("tp", "strategy/tp"), INTEGER("pp", "strategy/pp"), INTEGER("dp", "strategy/dp"),
          INTEGER("cp", "strategy/cp"), INTEGER("ep", "strategy/ep"), INTEGER("moe_tp", "strategy/moe_tp"),
          TEXT("verdict"), TIME("measured_step_us", "replay/measured_step_us"),
          TIME("replayed_step_us", "replay/replayed_step_us")),
    TABLE("ranks", "ranks", INTEGER("rank"), INTEGER("device"), TEXT("host"), INTEGER("pipeline_stage"),
          INTEGER("step_count"), FLAG("incomplete"), BREAKDOWN),
    TABLE("breakdown", "breakdown", INTEGER("rank"), INTEGER("step"), BREAKDOWN),
    TABLE("advice", "advice", TEXT("metric"), INTEGER("pipeline_stage"), REAL("spread"), INTEGER("min_rank"),
          INTEGER("max_rank"), TEXT("message")),
    TABLE("findings", "findings", FINDING, TEXT("kind"), TEXT("title"), TIME("gain_us"), REAL("gain_share"),
          FLAG("gain_is_rough"), FLAG("gain_is_ceiling"), TIME("gain_uncertainty_us"), TIME("excess_us"),
          TEXT("confidence"), TEXT("advice")),
    TABLE("culprits", "findings/ranks", FINDING, INTEGER("rank", "")),
    TABLE("victims", "findings/victims", FINDING, INTEGER("rank", "")),
    TABLE("evidence", "findings/evidence", FINDING, TEXT("kind"), TEXT("message"), TIME("measured_us"),
          TIME("reference_us")),
    {0},
};

const rs_json_table rs_groups_tables[] = {
    TABLE("comm_groups", "groups", TEXT("group_name", "name"), TEXT("kind"), FLAG("kind_inferred"),
          TEXT("id"), TEXT("label"), TEXT("members"), FLAG("complete"), FLAG("cross_host"),
          INTEGER("collectives"), INTEGER("point_to_point")),
    TABLE("group_ranks", "groups/ranks", TEXT("group_name", "/groups/name"), INTEGER("rank", "")),
    {0},
};

const rs_json_table rs_waiting_tables[] = {
    TABLE("group_waiting", "groups", TEXT("group_name", "name"), TEXT("kind"), INTEGER("last_rank"), WAITING,
          SIZE),
    TABLE("member_waiting", "groups/members", TEXT("group_name", "/groups/name"), INTEGER("rank"), WAITING),
    TABLE("rank_waiting", "ranks", INTEGER("rank"), WAITING),
    TABLE("operations", "operations", ORDINAL("operation", ""), TEXT("group_name", "group"), INTEGER("step"),
          TEXT("kind"), TIME("start_us"), TIME("wait_us"), TIME("transfer_us"), INTEGER("last_rank"),
          FLAG("complete"), SIZE),
    TABLE("calls", "operations/members", ORDINAL("operation", "/operations"), INTEGER("rank"),
          TIME("start_us"), TIME("duration_us"), TIME("wait_us"), TIME("transfer_us"), TIME("overhead_us")),
    {0},
};

const rs_json_table rs_matrix_tables[] = {
    TABLE("links", "links", INTEGER("src"), INTEGER("dst"), TEXT("transport"), INTEGER("bytes"),
          TIME("time_us"), REAL("gb_per_s"), FLAG("inferred"), TEXT("group_name", "group"),
          INTEGER("dst_position")),
    {0},
};

const rs_json_table rs_operator_tables[] = {
    TABLE("computing_ops", "computing", OPERATOR, INTEGER("block_dim"), TEXT("input_shapes"),
          TEXT("input_data_types"), TEXT("input_formats"), TEXT("output_shapes"), TEXT("output_data_types"),
          TEXT("output_formats")),
    TABLE("communication_ops", "communication", OPERATOR),
    {0},
};

const rs_json_table rs_closing_tables[] = {
    TABLE(RS_MARK_TABLE, "", INTEGER(RS_MARK_COLUMN), TEXT("ringside_version")),
    TABLE("notes", "notes", TEXT("kind"), TEXT("path"), TEXT("message")),
    TABLE("warnings", "warnings", TEXT("path"), TEXT("message")),
    {0},
};
