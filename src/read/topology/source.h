/* source.h: topology files while they are read, and what all their readers share. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "base/names.h"
#include "model/topology.h"

typedef struct {
    /* Of the current file: */
    const char *path; /* in the arena of `into` */
    rs_str text;
    bool named_by_user;
    int64_t line; /* that its reader is at, from 1 */

    rs_topology *into;
    rs_names switch_keys;               /* numbers the topology's switches */
    rs_names pod_ids;                   /* which the members hold the numbers of until all is read */
    rs_names chassis;                   /* the same for the switches of LLDP's cables */
    RS_VEC(const char *) chassis_names; /* each may be NULL */
    RS_VEC(const char *) silent_ports;  /* the LLDP files that name no neighbour */
    size_t expanded_names;              /* from host lists */
    size_t expanded_bytes;
    rs_arena scratch;
    rs_log *log;
    rs_error *err;
} rs_topology_source;

/* A row of the formats' table. `recognises` sees only the start of the text. */
typedef struct {
    bool (*recognises)(const rs_topology_source *source);
    bool (*read)(rs_topology_source *source);
} rs_topology_format;

extern const rs_topology_format rs_rank_table_format, rs_cables_json_format, rs_lldp_format, rs_slurm_format,
    rs_cables_csv_format, rs_hostfile_format;

/* Records a fault of the current line, and gives false. */
#define rs_fail_at(source, ...) \
    (rs_error_set((source)->err, RS_ERR_INPUT, __VA_ARGS__), rs_name_line(source), rs_failure())
void rs_name_line(const rs_topology_source *source);

static inline rs_origin rs_here(const rs_topology_source *source)
{
    return (rs_origin){source->path, source->line};
}

/* Takes a line off `rest`, without its ending and the space around it. False when nothing is left. */
bool rs_take_line(rs_str *rest, rs_str *line);
rs_str rs_without_comment(rs_str line);
/* A copy in the topology's arena that is safe to show; NULL for empty text. */
const char *rs_keep_name(rs_topology_source *source, rs_str name);
/* Its number among the topology's switches, to which it is added if new. */
uint32_t rs_switch_named(rs_topology_source *source, const char *name);

typedef RS_VEC(const char *) rs_name_list;
/* Adds the names of a list such as "n[01-03,07],login". */
bool rs_expand_names(rs_topology_source *source, rs_str list, rs_name_list *names);

/* Once all files are read: */
void rs_settle_lldp(rs_topology_source *source);
void rs_settle_super_pods(rs_topology_source *source);
/* Chooses among the files' uplinks and gives the switches their heights. Fails on a cycle. */
bool rs_settle_uplinks(rs_topology_source *source);
