/* file_name.h: what the path of a file of counters tells, for where its content does not. */
#pragma once
#include "model/port_counters.h"

typedef enum { RS_BEFORE = -1, RS_ANY_TIME, RS_AFTER } rs_phase;

typedef struct {
    const char *folder;    /* the name of the nearest one that is not called "before" or the like */
    const char *place;     /* that folder's whole path */
    const char *interface; /* may be NULL */
    int32_t device;        /* may be RS_NO_RANK */
    rs_phase phase;
} rs_counter_file_name;

rs_counter_file_name rs_read_counter_file_name(const char *path, rs_arena *arena);
/* The number in "npu3", "device 3" or "== NPU: 3 ==", or RS_NO_RANK when the text says anything else. */
int32_t rs_device_of_label(rs_str text);
/* The number of a device, or RS_NO_RANK. */
int32_t rs_device_of_number(rs_str text);
