/* chrome_writer.h: writes one rank's lanes as the events of a process of a Chrome trace. */
#pragma once
#include "export/perfetto.h"
#include "model/events.h"

/* Set the file and the first ids, and zero the rest. */
typedef struct {
    FILE *file;
    int64_t next_thread, next_flow; /* ids are unique over all processes */
    bool has_events;
    rs_export_counts counts;
    size_t before_zero; /* events with a negative time, which Perfetto leaves out */
} rs_chrome_writer;

typedef struct {
    int64_t id;
    const char *name;
    /* From the rank's clock to the trace's. It must keep times in order. */
    int64_t (*time_of)(const void *context, int64_t epoch_ns);
    /* NULL for a lane's own name. */
    const char *(*name_of)(const void *context, const rs_lane *lane, rs_arena *arena);
    const void *context;
} rs_chrome_process;

void rs_write_chrome_process(rs_chrome_writer *out, const rs_chrome_process *process,
                             const rs_events *events);
