#include "read/topology/load.h"

#include "base/buffer.h"
#include "base/file_part.h"
#include "base/stream.h"
#include "base/text.h"
#include "read/discover/walk.h"
#include "read/topology/source.h"

#include <errno.h>
#include <sys/stat.h>

enum { HEAD_SIZE = 64 * 1024, MOST_MIB = 256 };

/* The first that recognises a file reads it. */
static const rs_topology_format *const formats[] = {&rs_rank_table_format, &rs_cables_json_format,
                                                    &rs_lldp_format,       &rs_slurm_format,
                                                    &rs_cables_csv_format, &rs_hostfile_format};

static const char choices[] =
    "a rank table, LLDP output, Slurm's topology.conf, a hostfile, or a list of cables "
    "with the columns kind, node and switch";

static const rs_topology_format *format_of(rs_topology_source *source, rs_str head)
{
    char plain[HEAD_SIZE];
    /* A line that the head cuts short would look malformed. */
    const char *line_end = head.len == HEAD_SIZE ? memrchr(head.at, '\n', head.len) : NULL;
    size_t len = line_end && head.at[0] != '{' ? (size_t)(line_end - head.at) : head.len;
    source->text = (rs_str){plain, rs_text_unstyle(memcpy(plain, head.at, len), len)};
    const rs_topology_format *format = NULL;
    for (size_t i = 0; !format && i < RS_COUNT(formats); i++)
        format = formats[i]->recognises(source) ? formats[i] : NULL;
    source->text = RS_STR("");
    return format;
}

/* `chunk` holds the first `size` bytes. */
static bool read_whole(rs_topology_source *source, const rs_topology_format *format, rs_stream *stream,
                       char *chunk, size_t size)
{
    rs_buffer whole;
    FILE *file = rs_buffer_open(&whole);
    size_t total = 0;
    for (; size && total >> 20 < MOST_MIB; size = rs_stream_read_all(stream, chunk, HEAD_SIZE))
        total += fwrite(chunk, 1, size, file);
    source->text = total && !size ? rs_buffer_text(&whole) : RS_STR("");
    if (source->text.len)
        source->text.len = rs_text_unstyle(whole.bytes, source->text.len);
    bool ok = size ? rs_fail(source->err, RS_ERR_INPUT, "it is larger than the limit of %d MiB", MOST_MIB)
              : rs_stream_fault(stream) ? rs_fail(source->err, RS_ERR_INPUT, "%s", rs_stream_fault(stream))
                                        : format->read(source);
    rs_buffer_free(&whole);
    return ok;
}

static bool read_file(rs_topology_source *source, const rs_file *file)
{
    char head[HEAD_SIZE];
    source->path = rs_arena_copy(&source->into->arena, rs_str_of(file->path));
    source->named_by_user = file->named_by_user;
    source->line = 1;
    rs_stream *stream = rs_stream_open(file->path, NULL, source->err);
    if (!stream)
        return false;
    size_t size = rs_stream_read_all(stream, head, sizeof head);
    const rs_topology_format *format = format_of(source, (rs_str){head, size});
    source->into->file_count += format != NULL;
    bool ok = format ? read_whole(source, format, stream, head, size)
                     : !file->named_by_user ||
                           rs_fail_at(source, "%s; give %s",
                                      size ? "this is no topology that ringside reads" : "the file is empty",
                                      choices);
    rs_stream_close(stream);
    return ok;
}

/* `seen` holds the files that were read, so that one which is given twice counts once. */
static bool read_path(rs_topology_source *source, const char *path, rs_names *seen)
{
    struct stat status;
    if (!rs_stat_outer(path, &status))
        return rs_fail(source->err, RS_ERR_INPUT,
                       "%s: %s; --topology takes a file, a folder, rail or per-server", path,
                       strerror(errno));
    rs_request request = {.paths = {&path, 1, 1}, .threads = 1};
    rs_tree tree;
    size_t before = source->into->file_count;
    bool ok = rs_walk(&request, &tree, source->log, source->err), has_repeats = false;
    RS_EACH (const rs_folder, folder, tree.folders) {
        RS_EACH (const rs_file, file, folder->files) {
            size_t read_so_far = source->into->file_count;
            if (rs_names_find(seen, RS_KEY(file->id)) != RS_NO_NAME)
                has_repeats = true;
            else if (ok)
                ok = read_file(source, file) || rs_wrap(source->err, "%s", file->path);
            if (source->into->file_count > read_so_far)
                rs_names_add(seen, RS_KEY(file->id));
        }
    }
    rs_tree_free(&tree);
    return ok && (has_repeats || source->into->file_count > before ||
                  rs_fail(source->err, RS_ERR_INPUT, "%s holds no topology; give %s", path, choices));
}

bool rs_load_topology(const rs_strings *paths, rs_topology *topology, rs_log *log, rs_error *err)
{
    rs_topology_source source = {.into = topology, .log = log, .err = err};
    rs_names seen = {.arena = &source.scratch};
    source.switch_keys.arena = source.pod_ids.arena = source.chassis.arena = &source.scratch;
    bool ok = true;
    RS_EACH (const char *const, path, *paths)
        ok = ok && read_path(&source, *path, &seen);
    if (ok) {
        rs_settle_lldp(&source);
        rs_settle_super_pods(&source);
        ok = rs_settle_uplinks(&source);
    }
    rs_names_free(&seen);
    rs_names_free(&source.switch_keys);
    rs_names_free(&source.pod_ids);
    rs_names_free(&source.chassis);
    RS_FREE(source.chassis_names);
    RS_FREE(source.silent_ports);
    rs_arena_free(&source.scratch);
    return ok;
}
