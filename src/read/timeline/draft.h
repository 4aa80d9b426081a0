/* draft.h: a timeline while it is read. Its spans are in no order and have no rows yet. */
#pragma once
#include "model/events.h"
#include "read/reader.h"

typedef enum {
    RS_ROLE_NONE,
    RS_ROLE_OPERATOR, /* the framework's, which may launch something */
    RS_ROLE_COMPUTING,
    RS_ROLE_COMMUNICATION, /* a whole operation */
    RS_ROLE_WAIT           /* a task that waits for its peer */
} rs_span_role;

/* Kept to 32 bytes: a large trace has millions. */
typedef struct {
    int64_t start_ns, end_ns;
    uint32_t name, details, link;
    union {
        struct {
            uint8_t role;
            uint8_t peer[3]; /* of a plane's task; see rs_task_peer */
        };
        uint32_t row; /* while the rows are laid out */
    };
} rs_draft_span;

/* Lanes with equal keys are one, in whichever window. They are shown in the order of their keys. */
typedef struct {
    int64_t kind;   /* an rs_lane_kind; negative for a reader's own notes, which are not shown */
    int64_t scope;  /* what a group's lane shares with its planes; a device; else 0 */
    int64_t number; /* of the thread, stream or plane */
} rs_lane_key;

typedef RS_VEC(rs_draft_span) rs_draft_spans;

typedef struct {
    rs_lane_key key;
    uint32_t name;
    rs_draft_spans spans;
    RS_VEC(rs_counter_sample) samples;
} rs_draft_lane;

/* Set `strings`, whose number 0 is the empty one, and zero the rest. It must not move once it has lanes. */
typedef struct {
    rs_names *strings;
    RS_VEC(rs_draft_lane *) lanes;
    rs_names keys;
    rs_arena arena;
    rs_draft_lane *recent[2];
} rs_draft;

/* One reader at work on one window: on one file, or on the slices of one export. */
struct rs_lane_reading {
    const rs_request *request;
    const rs_rank *rank;
    rs_strings paths;
    rs_log *log;
    /* Gets epoch times and links from 1 to `link_count`. Operations have RS_ROLE_COMMUNICATION; those of a
     * group's lane are in a lane of that kind, whose number is the group's id as far as the file tells it. */
    rs_draft *draft;
    uint32_t link_count;
    bool lacks_events; /* the file is damaged, so a kernel table may have more */
};

/* The lane with this key, added if new. It lasts as long as the draft. */
rs_draft_lane *rs_draft_lane_of(rs_draft *draft, rs_lane_key key);
/* NULL when there is none. */
rs_draft_lane *rs_draft_find(const rs_draft *draft, rs_lane_key key);
/* A lane that is called "<word> <number of its key>" if it is new. */
rs_draft_lane *rs_draft_numbered_lane(rs_draft *draft, rs_lane_key key, const char *word);
rs_draft_lane *rs_draft_named_lane(rs_draft *draft, rs_lane_key key, const char *name);
rs_draft_lane *rs_draft_counter(rs_draft *draft, int64_t scope, const char *name);

/* Hands what `from` holds to `lane`, which takes its name too if it has none. Both share their strings. */
void rs_draft_move_lane(rs_draft_lane *lane, rs_draft_lane *from);
/* Hands all that `from` holds to the lanes with the same keys, and frees it. Its names win, being later. */
void rs_draft_adopt(rs_draft *draft, rs_draft *from);
/* Puts each lane in order: by start, with the outer of two nested spans first. */
void rs_draft_sort(rs_draft *draft, int threads);
/* Moves every time, and returns how many spans and samples that took out of range, and so out of the draft.
 */
size_t rs_draft_shift(rs_draft *draft, int64_t by_ns);
bool rs_draft_has(const rs_draft *draft, rs_lane_kind kind);
bool rs_draft_is_empty(const rs_draft *draft);
/* Leaves it empty, with its strings. */
void rs_draft_free(rs_draft *draft);

/* In a sorted lane, which may be NULL, the innermost operator around an interval; or NULL. */
rs_draft_span *rs_operator_around(const rs_draft_lane *lane, int64_t start_ns, int64_t end_ns);

/* A position in the group, or RS_NO_RANK, which a zeroed span has. */
static inline int32_t rs_task_peer(const rs_draft_span *task)
{
    return (task->peer[0] | task->peer[1] << 8 | task->peer[2] << 16) + RS_NO_RANK;
}

static inline void rs_set_task_peer(rs_draft_span *task, int64_t position)
{
    for (size_t i = 0; i < sizeof task->peer; i++)
        task->peer[i] = (uint8_t)((rs_as_rank(position) - RS_NO_RANK) >> 8 * i);
}

/* A step's mark is recorded like an operator, but is none. */
static inline rs_span_role rs_operator_role(rs_str name)
{
    return rs_str_starts(name, "ProfilerStep#") ? RS_ROLE_NONE : RS_ROLE_OPERATOR;
}

static inline rs_str rs_draft_text(const rs_draft *draft, uint32_t number)
{
    return draft->strings->texts.at[number];
}

/* Whether two such times can be subtracted. */
static inline bool rs_is_time(int64_t ns)
{
    return ns >= -RS_DECIMAL_MAX && ns <= RS_DECIMAL_MAX;
}
