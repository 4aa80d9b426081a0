/* rank.h: the digest of one rank, and its operators when a question needs them.
 * Times are epoch nanoseconds by the rank's own clock. Any int64_t may be RS_UNKNOWN, any int32_t rank,
 * device or size RS_NO_RANK or 0 as noted, and any string NULL. Strings belong to the cluster's arena. */
#pragma once
#include "model/comm.h"
#include "model/payload.h"
#include "model/port_counters.h"
#include "model/transit.h"
#include "model/work.h"

/* The id of the one step of a profile that marks none. */
#define RS_NO_STEP RS_UNKNOWN

/* The key by which a profile says that it is simulated. */
#define RS_SIMULATED_KEY "ringside_simulated"

/* The parts of a digest. A question names those that it needs, and only their files are read. */
typedef enum {
    RS_PART_IDENTITY = 1 << 0,  /* rank, host, parallel sizes and recorded groups */
    RS_PART_STEPS = 1 << 1,     /* the steps and their breakdown */
    RS_PART_PREPARING = 1 << 2, /* the one figure of a step that needs the host's side */
    RS_PART_RECEIVES = 1 << 3,  /* at least those communication operations that may receive from a peer */
    RS_PART_COMM_OPS = 1 << 4,  /* all communication operations */
    RS_PART_LINKS = 1 << 5,
    RS_PART_OPERATORS = 1 << 6,
    RS_PART_KERNELS = 1 << 7,       /* totals, and the computing around each operation */
    RS_PART_WAITS = 1 << 8,         /* from tasks; read only where a member of a group was not captured */
    RS_PART_TRANSITS = 1 << 9,      /* each operation's packets, and the vendor's times of it */
    RS_PART_FLOWS = 1 << 10,        /* each RDMA transfer, from tasks, and the algorithms */
    RS_PART_PORT = 1 << 11,         /* the counters of its network port */
    RS_PART_EXPERT_TIMES = 1 << 13, /* the experts' kernels, and the marks of layers */
    RS_PART_MATRIX = 1 << 14,       /* the profiler's matrix with its fastest and slowest operations */
    RS_PART_SLOWED_FLOWS =
        1 << 12 /* only asked for: flows and volumes of the ranks whose RDMA links are slow */
} rs_part;
typedef unsigned rs_parts;

typedef enum { RS_FORMAT_ASCEND_TEXT, RS_FORMAT_ASCEND_DB, RS_FORMAT_KINETO, RS_FORMAT_MIXED } rs_format;

typedef struct {
    int64_t id;
    int64_t computing_ns, overlapped_ns, not_overlapped_ns, free_ns, preparing_ns;
    int64_t span_ns;            /* from the first start to the last end of the step's work */
    int64_t recorded_bubble_ns; /* the profiler's own figure, which leaves out batched receives */
    bool empty;                 /* the device was watched and did nothing */
    bool lacks_receives;        /* the rank's operations do not cover it */
} rs_step;

/* A kernel, or a whole communication operation. */
typedef struct {
    int64_t start_ns, end_ns;
    int64_t wait_ns; /* the gap since the end of the operator that started before it */
    int64_t step;
    int64_t block_dim;
    const char *name, *type, *core;
    const char *input_shapes, *input_types, *input_formats;
    const char *output_shapes, *output_types, *output_formats;
    bool communicates;
} rs_operator;

/* Parallel sizes; 0 when not recorded. */
typedef struct {
    int32_t tp, pp, dp, cp, ep;
} rs_sizes;

/* A file that the rank's timeline can be read from. */
typedef struct {
    const char *path;
    int64_t first_step; /* of its window */
    uint32_t reader;    /* its place in the readers' table */
} rs_event_source;

typedef RS_VEC(rs_step) rs_steps;
typedef RS_VEC(rs_operator) rs_operators;

typedef struct {
    int32_t id, device;
    int32_t stage;      /* in the pipeline, from 0 */
    int32_t world_size; /* 0 when not recorded */
    rs_sizes sizes;
    int32_t sequence_parallel; /* 1 or 0; -1 when not recorded */

    const char *path;   /* of its folder or file */
    const char *pack;   /* that it came from, which holds no events; NULL when its own files were read */
    int64_t data_bytes; /* of its files on disk */
    rs_format format;
    bool simulated;
    bool of_benchmark; /* its steps are sizes of a collective, and not of training */
    rs_parts parts;    /* those that it has */
    rs_parts damaged;  /* of those, the ones whose source lost some records */

    const char *host_id, *host_name; /* names such as "ubuntu" repeat, so the id counts */
    int64_t boot_ns;                 /* when its host started, which tells hosts apart where no id does */
    int32_t host;                    /* equal for the ranks of one host; RS_NO_RANK when unknown */
    int64_t process_id;
    uint64_t settings;   /* a hash of the profiler's settings, or 0 */
    int64_t captured_ns; /* a moment of the capture */
    int64_t capture_length_ns;

    rs_steps steps; /* by id */
    RS_VEC(rs_membership) groups;
    rs_comm_ops comm_ops; /* by step, then start */
    rs_links links;
    rs_operators operators; /* by start */
    rs_kernels kernels;
    rs_task_waits waits;
    RS_VEC(rs_event_source) sources; /* by window, then reader */
    rs_transits transits;
    rs_transit_volumes volumes; /* in place of the transits, for RS_PART_SLOWED_FLOWS */
    rs_matrix_cells matrix;
    rs_sendings sendings;
    rs_port_samples port;
    rs_expert_kernels expert_kernels; /* by start, as are the marks */
    rs_layer_marks layer_marks;
} rs_rank;

/* A rank or step of which nothing is known yet. */
rs_rank rs_rank_unknown(void);
rs_step rs_step_unknown(int64_t id);
/* Computing, communication not overlapped, free and, where it is known and positive, preparing time. */
int64_t rs_step_total_ns(const rs_step *step);
/* NULL when the rank has no such step or group. */
rs_step *rs_rank_step(const rs_rank *rank, int64_t id);
rs_membership *rs_rank_group(const rs_rank *rank, uint64_t id);
/* The rank's entry for a group, added if new. It lasts until the next is added. */
rs_membership *rs_rank_join(rs_rank *rank, uint64_t id);
/* Equal for the ranks of one host. Where that is not recorded, they are usually numbered like its devices. */
int32_t rs_likely_host(const rs_rank *rank);
/* Fails for a rank that came from a pack, saying that `what` needs its own files. */
bool rs_rank_has_events(const rs_rank *rank, const char *what, rs_error *err);
void rs_rank_free(rs_rank *rank);
const char *rs_format_name(rs_format format);
