#include "read/counters/load.h"

#include "read/counters/readings.h"
#include "read/discover/walk.h"

#include <errno.h>
#include <unistd.h>

/* Collectors print versions and addresses before the counters. */
enum { HEAD_BYTES = 256 << 10, LONGEST_LINE = 8 << 10 };

typedef enum { OTHER, SNAPSHOTS, TABLE } file_kind;

static file_kind kind_of_text(rs_str head)
{
    size_t start = 0;
    for (size_t end = 0; end <= head.len; end++) {
        if (end < head.len && !head.at[end])
            return OTHER;
        if (end < head.len && head.at[end] != '\n' && head.at[end] != '\r')
            continue;
        rs_str line = {head.at + start, end - start};
        if (line.len < LONGEST_LINE && rs_is_snapshot_line(line))
            return SNAPSHOTS;
        if (line.len < LONGEST_LINE && rs_str_contains_nocase(line, RS_STR("pkt")) &&
            rs_is_counter_header(line))
            return TABLE;
        start = end + 1;
    }
    return OTHER;
}

static bool read_file(const rs_file *found, char *head, rs_port_readings *readings, rs_error *err)
{
    rs_stream *stream = rs_stream_open(found->path, NULL, err);
    if (!stream) {
        rs_warn(readings->log, found->path, "%s; it is left out. Check its permissions", err->message);
        return true;
    }
    file_kind kind = kind_of_text((rs_str){head, rs_stream_read_all(stream, head, HEAD_BYTES)});
    rs_stream_close(stream);
    if (kind == OTHER) {
        if (found->named_by_user)
            rs_warn(readings->log, found->path,
                    "it holds no port counters, and is left out. Save what `hccn_tool -i N -stat -g` or "
                    "`ethtool -S` prints");
        return true;
    }
    rs_arena *arena = readings->names.arena;
    rs_counter_file *file = rs_arena_alloc(arena, 1, sizeof *file);
    file->path = rs_arena_copy(arena, rs_str_of(found->path));
    file->name = rs_read_counter_file_name(file->path, arena);
    stream = rs_stream_open(file->path, NULL, err);
    return (stream &&
            (kind == TABLE ? rs_read_counter_table : rs_read_snapshots)(file, stream, readings, err)) ||
           rs_wrap(err, "%s", file->path);
}

static bool check_paths(const rs_strings *paths, rs_error *err)
{
    RS_EACH (const char *const, path, *paths)
        if (access(*path, F_OK) != 0)
            return rs_fail(err, RS_ERR_INPUT, "%s: %s; give a file of port counters, or a folder of them",
                           *path, strerror(errno));
    return true;
}

bool rs_load_counters(const rs_strings *paths, rs_arena *arena, rs_counters *counters, rs_log *log,
                      rs_error *err)
{
    rs_tree tree = {0};
    rs_port_readings readings = {.names.arena = arena, .log = log};
    char *head = rs_alloc(HEAD_BYTES, 1);
    bool ok =
        check_paths(paths, err) && rs_walk(&(rs_request){.paths = *paths, .threads = 1}, &tree, log, err);
    RS_EACH (const rs_folder, folder, tree.folders)
        RS_EACH (const rs_file, file, folder->files)
            ok = ok && read_file(file, head, &readings, err);
    if (ok && paths->count && !readings.all.count)
        ok = rs_fail(err, RS_ERR_ABSENT,
                     "%s%s: no port counters found. Give what `hccn_tool -i N -stat -g` or `ethtool -S` "
                     "printed, or a CSV series of hccn_tool's counters",
                     paths->at[0], paths->count > 1 ? " and the other paths" : "");
    if (ok)
        rs_join_readings(&readings, counters);
    free(head);
    RS_FREE(readings.all);
    rs_names_free(&readings.names);
    rs_tree_free(&tree);
    return ok;
}
