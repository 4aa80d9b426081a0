/* reader.h: the contract of a reader, which turns one kind of file into facts.
 * A new format is one file and one row of readers.h. */
#pragma once
#include "base/json_split.h"
#include "base/log.h"
#include "read/facts.h"
#include "read/readers.h"
#include "read/request.h"

/* Longer than any real kernel, step or transfer (11 days), and short enough to add to any time. */
#define RS_LONGEST_NS INT64_C(1000000000000000)

/* One reader at work on one file, or on the slices of one export. */
typedef struct {
    const rs_request *request;
    const char *const *paths;
    size_t path_count;
    const char *path;    /* the one being read: faults are reported against it */
    rs_parts wanted;     /* giving more is allowed */
    bool of_cluster;     /* facts are keyed by rank, not by device */
    bool may_have_steps; /* a later source may tell steps apart where this one names none */
    rs_names *names;     /* for every string that the facts keep */
    rs_log *log;
    rs_fact_sheet sheet;
    RS_VEC(int64_t) listed_steps; /* where a list of operations has any entry, kept or not */
    bool lists_steps;
} rs_reading;

typedef struct rs_lane_reading rs_lane_reading;

typedef enum {
    RS_SCOPE_FOLDER, /* one of the files of a rank's folder */
    RS_SCOPE_FILE,   /* a rank all by itself */
    RS_SCOPE_CLUSTER /* one of the files of a cluster's output */
} rs_scope;

typedef enum { RS_ONE_FILE, RS_NEWEST_SLICES, RS_EVERY_FILE } rs_multiplicity;

typedef struct {
    rs_scope scope;
    rs_parts provides; /* a file stays unread when those before it gave all that is wanted */
    rs_parts
        last_resort; /* of those, the ones that it has only in part: wanted when no other file has them */
    rs_multiplicity multiplicity;
    bool is_database;
    /* The profiler's own names for the file, as globs. Such a file is not opened until it is needed. */
    const char *file_names[3];
    /* Recognises a file of another name by its first bytes or, for a database, by its "|table|table|". */
    bool (*matches)(rs_str head);
    /* On failure the facts are discarded. A reader that can save some warns, and marks them partial. */
    bool (*read)(rs_reading *reading, rs_error *err);
    /* Drafts a timeline from it, and fails when it has nothing to give. NULL for a file that has no lanes. */
    bool (*read_lanes)(rs_lane_reading *reading, rs_error *err);
} rs_reader;

/* In the order of RS_READERS. */
extern const rs_reader *const rs_readers[];
extern const size_t rs_reader_count;

#define RS_DECLARE_READER(reader) extern const rs_reader reader;
RS_READERS(RS_DECLARE_READER)

static inline rs_facts *rs_reading_facts(rs_reading *reading, int32_t key)
{
    return rs_sheet_facts(&reading->sheet, key);
}

/* The facts that belong to no one device. */
static inline rs_rank *rs_reading_rank(rs_reading *reading)
{
    return &rs_reading_facts(reading, RS_NO_RANK)->rank;
}

/* `text` as a string that the facts may keep; NULL when it is empty or "N/A". */
const char *rs_reading_keep(rs_reading *reading, rs_str text);
/* Says that a file with no device column has given these parts; in a cluster's output, for every rank. */
void rs_reading_provide(rs_reading *reading, rs_parts parts);
/* Says that a list of operations has an entry for this step. */
void rs_reading_list_step(rs_reading *reading, int64_t step);
/* Opens `reading->path`. On success the caller closes the scanner. */
bool rs_reading_open_json(rs_reading *reading, rs_json *json, rs_error *err);
/* Reads the array of records just entered, with the threads that the other files leave. */
void rs_reading_records(rs_reading *reading, rs_json *json, const rs_split_handler *handler,
                        rs_record_counts *counts);

typedef void rs_member_fn(rs_json *json, rs_str key, void *context);
/* Reads a file that is one JSON object. `visit` must consume the value of each member. */
bool rs_reading_json_object(rs_reading *reading, rs_member_fn *visit, void *context, rs_error *err);
/* Warns of a trace's damaged events and early end, and says whether events may be missing. */
bool rs_report_trace_damage(rs_log *log, const char *path, const rs_json *json,
                            const rs_record_counts *counts);

void rs_report_untimed_events(rs_log *log, const char *path, size_t count);

/* The first byte that is not space, or 0. */
char rs_head_start(rs_str head);

static inline bool rs_is_duration(int64_t ns)
{
    return ns >= 0 && ns <= RS_LONGEST_NS;
}
