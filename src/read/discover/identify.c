#include "read/discover/identify.h"

#include "base/archive_scan.h"
#include "base/database.h"
#include "base/parallel.h"
#include "read/pack/frame.h"

#include <fnmatch.h>
#include <limits.h>

/* Group lists and device properties can push a trace's telling keys far back. */
enum { HEAD_SIZE = 16 * 1024, LONG_HEAD_SIZE = 1 << 20, TAR_MAGIC_AT = 257 };

static bool name_matches(const char *const *globs, size_t count, const char *name)
{
    for (size_t i = 0; i < count && globs[i]; i++)
        if ((globs[i][0] == name[0] || (globs[i][0] == '*' && name[0] != '.')) &&
            fnmatch(globs[i], name, 0) == 0)
            return true;
    return false;
}

/* False when the name says nothing. */
static bool identify_by_name(rs_file *file)
{
    static const char *const unneeded[] = {
        "operator_details.csv", "operator_memory.csv", "op_statistic*.csv",
        "api_statistic*.csv",   "memory_record.csv",   "npu_module_mem*.csv",
        "l2_cache*.csv",        "task_time*.csv",      "torch.*"};
    rs_str name = rs_path_name(rs_str_of(file->path));
    char plain[NAME_MAX + 1] = "";
    name.len -= rs_str_ends(name, ".gz") ? strlen(".gz") : 0;
    memcpy(plain, name.at, name.len < NAME_MAX ? name.len : NAME_MAX);
    for (size_t i = 0; i < rs_reader_count && !file->reader; i++)
        if (name_matches(rs_readers[i]->file_names, RS_COUNT(rs_readers[i]->file_names), plain))
            file->reader = rs_readers[i];
    file->has_vendor_name = file->reader != NULL;
    if (rs_str_ends(name, ".json.tmp") || rs_str_ends(name, ".json.gz.tmp"))
        file->trait = RS_FILE_UNFINISHED;
    if (!file->reader && rs_str_ends(name, RS_PACK_EXTENSION) && name.at[0] != '.')
        file->trait = RS_FILE_PACK;
    return file->reader || file->trait ||
           (name_matches(unneeded, RS_COUNT(unneeded), plain) && !rs_str_contains(name, ".json"));
}

static const rs_reader *reader_for(rs_str head, bool is_database)
{
    for (size_t i = 0; i < rs_reader_count; i++)
        if (rs_readers[i]->matches && rs_readers[i]->is_database == is_database &&
            rs_readers[i]->matches(head))
            return rs_readers[i];
    return NULL;
}

static const rs_reader *database_reader(const char *path)
{
    rs_db db;
    rs_error ignored;
    rs_arena scratch = {0};
    rs_db_open(&db, path, &ignored);
    const rs_reader *reader = reader_for(rs_db_table_names(&db, &scratch), true);
    rs_db_close(&db);
    rs_arena_free(&scratch);
    return reader;
}

/* Of a kind that the walk does not open, or under a name that it does not take for one. */
static bool is_archive(const rs_file *file, rs_str head)
{
    static const char *const marks[] = {"\x28\xb5\x2f\xfd", "\3757zXZ", "BZh", "7z\xbc\xaf", "Rar!"};
    bool is_marked = head.len > TAR_MAGIC_AT && rs_str_starts(rs_str_after(head, TAR_MAGIC_AT), "ustar");
    for (size_t i = 0; i < RS_COUNT(marks); i++)
        is_marked |= rs_str_starts(head, marks[i]);
    return is_marked && !rs_archive_ending(rs_str_of(file->path));
}

/* `stream` is NULL when the file cannot be opened. A database gets no reader here, and gives true. */
static bool identify_by_head(rs_file *file, rs_stream *stream)
{
    const char *fault = "it cannot be opened";
    bool is_database = false;
    if (stream) {
        char *bytes = rs_resize(NULL, HEAD_SIZE, 1);
        rs_str head = {bytes, rs_stream_read_all(stream, bytes, HEAD_SIZE)};
        is_database = rs_str_starts(head, "SQLite format 3");
        bool is_json = rs_head_start(head) == '{' || rs_head_start(head) == '[';
        if (rs_str_starts(head, RS_PACK_START))
            file->trait = RS_FILE_PACK;
        else if (is_archive(file, head))
            file->trait = RS_FILE_ARCHIVE;
        else if (!is_database)
            file->reader = reader_for(head, false);
        if (!file->reader && is_json && head.len == HEAD_SIZE) {
            head.at = bytes = rs_resize(bytes, LONG_HEAD_SIZE, 1);
            head.len += rs_stream_read_all(stream, bytes + HEAD_SIZE, LONG_HEAD_SIZE - HEAD_SIZE);
            file->reader = reader_for(head, false);
        }
        fault = rs_stream_fault(stream);
        if (!fault && !is_json)
            fault = head.len ? "byte 0: it is not JSON" : "it is empty";
        else if (!fault && head.len < HEAD_SIZE && !rs_str_ends(rs_str_trim(head), "}") &&
                 !rs_str_ends(rs_str_trim(head), "]"))
            fault = "it is cut off before any event";
        free(bytes);
    }
    rs_str name = rs_path_name(rs_str_of(file->path));
    if (!file->reader && !file->trait && fault && name.at[0] != '.' &&
        (rs_str_ends(name, ".json") || rs_str_ends(name, ".json.gz"))) {
        file->trait = RS_FILE_BROKEN;
        file->fault = fault;
    }
    return is_database;
}

static void identify_by_content(rs_file *file)
{
    rs_error ignored;
    rs_stream *stream = rs_stream_open(file->path, NULL, &ignored);
    if (identify_by_head(file, stream) && (file->reader = database_reader(file->path)))
        file->trait = RS_FILE_OTHER;
    rs_stream_close(stream);
}

static bool will_be_read(const rs_file *file)
{
    return file->reader || file->trait == RS_FILE_PACK;
}

rs_interest rs_interest_in_profile(const char *path, int64_t size, rs_stream *head)
{
    rs_file file = {.path = path, .size = size};
    if (head)
        return identify_by_head(&file, head) || will_be_read(&file) || file.trait == RS_FILE_BROKEN
                   ? RS_WANTED
                   : RS_UNWANTED;
    if (rs_is_raw_data(path))
        return RS_UNWANTED;
    /* Its database is refused for it. */
    static const char *const side_files[] = {"-wal", "-wal.gz", "-journal", "-journal.gz"};
    for (size_t i = 0; i < RS_COUNT(side_files); i++)
        if (rs_str_ends(rs_str_of(path), side_files[i]))
            return RS_WANTED;
    return !identify_by_name(&file) ? RS_SHOW_HEAD : will_be_read(&file) ? RS_WANTED : RS_UNWANTED;
}

static void identify_job(void *context, size_t index)
{
    rs_file *file = ((rs_file **)context)[index];
    const rs_reader *by_name = file->reader;
    file->reader = NULL;
    identify_by_content(file);
    if (by_name && file->reader != &rs_kineto_reader) {
        file->reader = by_name;
        file->trait = RS_FILE_OTHER;
    }
}

static void warn_of_leftovers(const rs_folder *folder, rs_log *log)
{
    bool has_traces = false;
    RS_EACH (const rs_file, file, folder->files)
        has_traces |= file->reader == &rs_kineto_reader;
    RS_EACH (const rs_file, file, folder->files) {
        if (file->trait == RS_FILE_UNFINISHED)
            rs_warn(log, file->path,
                    "the profiler has not finished writing it, so it is left out; if the job is dead, drop "
                    "the .tmp from a copy's name");
        else if (file->trait == RS_FILE_BROKEN && (has_traces || file->named_by_user))
            rs_warn(log, file->path, "%s; it is left out. If it is a rank's trace, copy it again",
                    file->fault);
        else if (!file->reader && file->named_by_user && file->trait != RS_FILE_PACK)
            rs_warn(log, file->path,
                    file->trait == RS_FILE_ARCHIVE
                        ? "it is an archive of a kind that ringside does not open, and is left out; unpack "
                          "it first"
                        : "it is no profile file that ringside reads, and is left out");
    }
}

void rs_identify(rs_tree *tree, int threads, rs_log *log)
{
    RS_VEC(rs_file *) unknown = {0};
    RS_EACH (rs_folder, folder, tree->folders) {
        if (folder->holds_raw_data)
            continue;
        size_t named = 0;
        RS_EACH (rs_file, file, folder->files) {
            if (!identify_by_name(file) && !file->is_left_packed)
                RS_PUSH(unknown, file);
            named += file->has_vendor_name;
        }
        /* Alone, a file of this name may as well be PyTorch's. */
        RS_EACH (rs_file, file, folder->files)
            if (named == 1 && file->reader == &rs_ascend_trace_reader)
                RS_PUSH(unknown, file);
    }
    rs_parallel_for(threads, unknown.count, identify_job, unknown.at);
    RS_FREE(unknown);
    RS_EACH (const rs_folder, folder, tree->folders)
        warn_of_leftovers(folder, log);
}
