/* cables.h: a row of our own list of cables, which CSV and JSON spell with the same names. */
#pragma once
#include "base/csv_table.h"
#include "read/topology/source.h"

/* The texts come first. */
enum {
    RS_LINK_KIND,
    RS_LINK_NODE,
    RS_LINK_SWITCH,
    RS_LINK_PORT,
    RS_LINK_ALIAS,
    RS_LINK_DEVICE,
    RS_LINK_RANK,
    RS_LINK_GBPS,
    RS_LINK_COUNT,
    RS_LINK_FIELDS,
    RS_LINK_TEXTS = RS_LINK_DEVICE
};
enum { RS_LINK_SCALE = 3 };

extern const rs_column rs_link_columns[RS_LINK_FIELDS];

/* Zero-initialised it is empty. */
typedef struct {
    const char *texts[RS_LINK_FIELDS];
    int64_t numbers[RS_LINK_FIELDS]; /* times 10^RS_LINK_SCALE */
    bool has_number[RS_LINK_FIELDS];
} rs_link_row;

static inline void rs_set_link_number(rs_link_row *row, size_t field, int64_t number)
{
    row->numbers[field] = number;
    row->has_number[field] = rs_known(number);
}

bool rs_add_link_row(rs_topology_source *source, const rs_link_row *row);
