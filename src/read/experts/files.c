#include "read/experts/files.h"

#include "base/file_part.h"
#include "base/stream.h"
#include "read/discover/walk.h"
#include "read/experts/config.h"

#include <errno.h>
#include <sys/stat.h>

/* A larger .pt file that nobody named is a checkpoint. */
enum { HEAD_BYTES = 4096, LARGEST_LOOSE_BYTES = 64 << 20 };

bool rs_is_within_reach(const char *path, const rs_real_paths *bounds)
{
    struct stat status;
    return (rs_member_find(path, NULL) || (stat(path, &status) == 0 && S_ISREG(status.st_mode))) &&
           (!bounds || rs_real_paths_hold(bounds, path));
}

static bool take_ending(rs_str *name, const char *ending)
{
    size_t length = strlen(ending);
    bool found = name->len >= length && rs_str_starts_nocase(rs_str_after(*name, name->len - length), ending);
    name->len -= found ? length : 0;
    return found;
}

static rs_pass_kind pass_named_in(rs_str name)
{
    bool prefill = rs_str_contains_nocase(name, RS_STR("prefill")),
         decode = rs_str_contains_nocase(name, RS_STR("decode"));
    return prefill == decode ? RS_UNTOLD_PASS : prefill ? RS_PREFILL : RS_DECODE;
}

static rs_pass_kind pass_of(rs_str path)
{
    rs_str folder = rs_path_name(rs_path_parent(path));
    rs_pass_kind pass = pass_named_in(rs_path_name(path));
    return pass || !(rs_str_like(folder, "prefill") || rs_str_like(folder, "decode")) ? pass
                                                                                      : pass_named_in(folder);
}

/* Names end in <stage>_<rank>, <stage>_<rank>_bak or <stage>_topk_<rank>. */
static bool parse_rank_file(rs_str stem, rs_dump_file *file, bool *is_ignored)
{
    enum { MOST_DIGITS = 5 };
    bool is_backup = take_ending(&stem, "_bak");
    size_t digits = 0;
    while (digits < stem.len && rs_is_digit(stem.at[stem.len - 1 - digits]))
        digits++;
    int32_t rank = rs_rank_of_text(rs_str_after(stem, stem.len - digits));
    stem.len -= digits;
    if (!digits || digits > MOST_DIGITS || !take_ending(&stem, "_"))
        return false;
    bool is_topk = take_ending(&stem, "_topk"), is_prefill = take_ending(&stem, "prefill");
    if (!is_prefill && !take_ending(&stem, "decode"))
        return false;
    *is_ignored = is_backup || is_topk;
    file->kind = RS_RANK_FILE;
    file->pass = is_prefill ? RS_PREFILL : RS_DECODE;
    file->rank = rank;
    return true;
}

/* `stream` is NULL when the file cannot be opened. */
static bool identify_by_head(rs_dump_file *file, rs_stream *stream, bool is_json)
{
    char bytes[HEAD_BYTES];
    rs_str head = rs_str_trim((rs_str){bytes, stream ? rs_stream_read_all(stream, bytes, sizeof bytes) : 0});
    if (!is_json && !rs_str_starts(head, "{") && !rs_str_starts(head, "[")) {
        file->kind = rs_str_contains(head, "/data.pkl") ? RS_PT_FILE : RS_CSV_FILE;
        return file->kind == RS_PT_FILE || !memchr(head.at, 0, head.len);
    }
    bool is_deployment =
        rs_str_contains(head, "\"moe_layer_count\"") || rs_str_contains(head, "\"device_expert\"");
    file->kind = is_deployment ? RS_DEPLOYMENT_FILE : RS_JSON_TENSOR_FILE;
    return is_deployment || rs_str_contains(head, "\"logical_count\"") ||
           rs_str_contains(head, "\"physical_to_logical_map\"");
}

static bool identify_by_content(rs_dump_file *file, bool is_json)
{
    rs_error ignored;
    rs_stream *stream = rs_stream_open(file->path, NULL, &ignored);
    bool is_dump = identify_by_head(file, stream, is_json);
    rs_stream_close(stream);
    return is_dump;
}

static bool identify(const rs_file *found, rs_dump_file *file)
{
    rs_str name = rs_path_name(rs_str_of(file->path));
    if (name.at[0] == '.' && !file->is_named)
        return false;
    take_ending(&name, ".gz");
    bool is_ignored = false;
    if (take_ending(&name, RS_DUMP_CONFIG_NAME)) {
        file->kind = RS_CONFIG_FILE;
    } else if (take_ending(&name, "global_deployment.json")) {
        file->kind = RS_DEPLOYMENT_FILE;
    } else if (take_ending(&name, ".pt") || take_ending(&name, ".pth")) {
        file->kind = RS_PT_FILE;
        file->is_loose = !file->is_named && !rs_str_starts(name, "expert_distribution_recorder");
        is_ignored = file->is_loose && found->size > LARGEST_LOOSE_BYTES;
    } else if (take_ending(&name, ".csv") || take_ending(&name, ".tsv")) {
        file->kind = RS_CSV_FILE;
        file->is_loose = !parse_rank_file(name, file, &is_ignored) && !file->is_named;
    } else {
        bool is_json = take_ending(&name, ".json");
        is_ignored = !(file->is_named || is_json) || !identify_by_content(file, is_json);
    }
    return !is_ignored;
}

static rs_interest interest_in_dumps(const char *path, int64_t size, rs_stream *head)
{
    rs_str name = rs_path_name(rs_str_of(path));
    rs_dump_file file = {.path = path};
    take_ending(&name, ".gz");
    if (head)
        return identify_by_head(&file, head, true) ? RS_WANTED : RS_UNWANTED;
    /* Backups and tables are looked up by name later. */
    if (take_ending(&name, RS_DUMP_CONFIG_NAME) || take_ending(&name, "global_deployment.json") ||
        take_ending(&name, ".csv") || take_ending(&name, ".tsv"))
        return RS_WANTED;
    if (take_ending(&name, ".json"))
        return RS_SHOW_HEAD;
    return identify(&(rs_file){.size = size}, &file) ? RS_WANTED : RS_UNWANTED;
}

static const char *backup_of(const char *path, const rs_real_paths *bounds, rs_arena *arena)
{
    rs_str stem = rs_str_of(path);
    take_ending(&stem, ".gz");
    take_ending(&stem, ".csv");
    const char *backup = rs_arena_format(arena, "%.*s_bak%s", (int)stem.len, stem.at, path + stem.len);
    return rs_is_within_reach(backup, bounds) ? backup : NULL;
}

/* A file that also lies in a given folder was named all the same. */
static rs_names named_files(const rs_strings *paths, rs_arena *arena)
{
    rs_names named = {.arena = arena};
    struct stat status;
    RS_EACH (const char *const, path, *paths) {
        if (stat(*path, &status) != 0)
            continue;
        rs_file_id id = {status.st_dev, status.st_ino};
        rs_names_add(&named, RS_KEY(id));
    }
    return named;
}

bool rs_find_dump_files(const rs_strings *paths, const rs_real_paths *bounds, rs_arena *arena,
                        rs_dump_files *files, rs_log *log, rs_error *err)
{
    struct stat status;
    RS_EACH (const char *const, path, *paths)
        if (!rs_stat_outer(*path, &status))
            return rs_fail(err, RS_ERR_INPUT, "%s: %s; give a dump of expert load, or a folder with one",
                           *path, strerror(errno));
    rs_tree tree;
    bool ok = rs_walk_for(&(rs_request){.paths = *paths, .bounds = bounds, .threads = 1}, interest_in_dumps,
                          &tree, log, err);
    rs_names seen = {.arena = &tree.arena}, named = named_files(paths, &tree.arena);
    RS_EACH (const rs_folder, folder, tree.folders) {
        RS_EACH (const rs_file, found, folder->files) {
            rs_dump_file file = {.path = found->path,
                                 .pass = pass_of(rs_str_of(found->path)),
                                 .is_named = found->named_by_user ||
                                             rs_names_find(&named, RS_KEY(found->id)) != RS_NO_NAME};
            if (found->is_left_packed || !identify(found, &file)) {
                if (file.is_named)
                    rs_note(log, "no_expert_load", file.path,
                            "it is neither a file of counts nor a deployment table");
            } else if (rs_names_add_new(&seen, RS_KEY(found->id))) {
                file.path = rs_arena_copy(arena, rs_str_of(file.path));
                file.backup = file.kind == RS_RANK_FILE ? backup_of(file.path, bounds, arena) : NULL;
                RS_PUSH(*files, file);
            }
        }
    }
    rs_names_free(&seen);
    rs_names_free(&named);
    rs_tree_free(&tree);
    return ok;
}
