/* readings.h: each look at a port's counters as the files give it, before the looks are put in order. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "base/names.h"
#include "base/stream.h"
#include "read/counters/file_name.h"

typedef struct {
    const char *path;
    rs_counter_file_name name;
} rs_counter_file;

typedef struct {
    rs_port_sample sample;
    const rs_counter_file *file;
    const char *host, *interface; /* may be NULL */
    int32_t device;               /* may be RS_NO_RANK */
    bool is_dated;                /* else its time is unknown, or local time read as UTC */
} rs_port_reading;

typedef struct {
    RS_VEC(rs_port_reading) all; /* by file and line */
    rs_names names;
    rs_log *log;
} rs_port_readings;

/* Both take over `stream`. The first is for what commands printed, the second for a CSV series. */
bool rs_read_snapshots(const rs_counter_file *file, rs_stream *stream, rs_port_readings *readings,
                       rs_error *err);
bool rs_read_counter_table(const rs_counter_file *file, rs_stream *stream, rs_port_readings *readings,
                           rs_error *err);
/* Whether a line is one that only snapshots have; or the header of a series. */
bool rs_is_snapshot_line(rs_str line);
bool rs_is_counter_header(rs_str line);
/* Sorts the readings into series, and adds those to `counters`. */
void rs_join_readings(rs_port_readings *readings, rs_counters *counters);
