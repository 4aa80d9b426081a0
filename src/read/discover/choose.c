#include "read/discover/choose.h"

#include "base/sort.h"
#include "read/parallel_metadata.h"

static size_t reader_index(const rs_reader *reader)
{
    size_t index = 0;
    while (rs_readers[index] != reader)
        index++;
    return index;
}

/* The digits before the extension of "msprof_slice_0_20250101120000.json". */
static uint64_t export_time(const rs_file *file)
{
    rs_str name = rs_path_name(rs_str_of(file->path)), stem = name, last = name;
    rs_str_split(&name, '.', &stem);
    while (rs_str_split(&stem, '_', &last))
        ;
    uint64_t time = 0;
    rs_unsigned_parse(last, &time);
    return time;
}

static bool is_in(const rs_file *file, const char *folder)
{
    return rs_str_is(rs_path_name(rs_path_parent(rs_str_of(file->path))), folder);
}

static uint64_t preference(const rs_file *file)
{
    if (file->reader->multiplicity != RS_ONE_FILE)
        return file->reader->multiplicity == RS_NEWEST_SLICES ? export_time(file) : 0;
    return file->has_vendor_name * 4u + !is_in(file, "analyze") * 2u +
           !rs_str_ends(rs_str_of(file->path), ".gz");
}

static int by_reader_and_preference(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_file *x = *(const rs_file *const *)a, *y = *(const rs_file *const *)b;
    return x->reader != y->reader ? RS_ORDER(reader_index(x->reader), reader_index(y->reader))
                                  : RS_ORDER(preference(y), preference(x));
}

/* The same data in another form: a second name, a gzipped copy, or msprof's export under a framework's. */
static bool is_twin(const rs_file *file, const rs_file *chosen)
{
    rs_str path = rs_str_of(file->path);
    return memcmp(&file->id, &chosen->id, sizeof file->id) == 0 || is_in(file, "analyze") ||
           (rs_str_starts(path, chosen->path) && rs_str_is(rs_str_after(path, strlen(chosen->path)), ".gz"));
}

/* Slices are numbered without a gap, and are in that order here. */
static void check_slices(const rs_capture *capture, rs_log *log)
{
    uint64_t expected = 0, number;
    for (size_t i = 0; i < capture->files.count; i++) {
        const rs_file *file = capture->files.at[i];
        const char *mark = strstr(rs_path_name(rs_str_of(file->path)).at, "_slice_");
        const char *digits = mark ? mark + strlen("_slice_") : "";
        expected = i && capture->files.at[i - 1]->reader == file->reader ? expected : 0;
        if (!rs_unsigned_parse((rs_str){digits, strspn(digits, "0123456789")}, &number))
            continue;
        if (number > expected)
            rs_warn(log, file->path,
                    "the slice before it is missing, so figures may be too low; copy or export the profile "
                    "again");
        expected = number + 1;
    }
}

static void add_best_files(rs_discovery *found, rs_capture *capture, rs_log *log)
{
    size_t kept = 0;
    RS_EACH (const rs_file *, next, capture->files) {
        const rs_file *file = *next, *chosen = kept ? capture->files.at[kept - 1] : NULL;
        bool is_first = !chosen || chosen->reader != file->reader;
        if (!is_first && is_twin(file, chosen))
            continue;
        if (is_first || (file->reader->multiplicity != RS_ONE_FILE && preference(file) == preference(chosen)))
            capture->files.at[kept++] = file;
        else if (file->reader->multiplicity == RS_ONE_FILE)
            rs_warn(log, file->path,
                    "it is left out: %s is the same kind of file, and is used. To use this one, give it a "
                    "folder of its own",
                    chosen->path);
    }
    capture->files.count = kept;
    check_slices(capture, log);
    RS_PUSH(found->captures, *capture);
}

/* What tells a file's rank from the others in the folder: the number in its name. A profiler database needs
 * none, since it knows its rank. */
static int64_t owner_of(const rs_file *file)
{
    int32_t rank = rs_rank_in_file_name(rs_str_of(file->path));
    return rank != RS_NO_RANK || file->reader != &rs_profiler_db_reader
               ? rank
               : RS_MOST_RANKS + (int64_t)(file->id.inode % (INT64_MAX / 2));
}

static bool holds_several_ranks(const rs_capture *capture)
{
    for (size_t i = 1; capture->scope == RS_SCOPE_FOLDER && i < capture->files.count; i++) {
        const rs_file *a = capture->files.at[i - 1], *b = capture->files.at[i];
        if (a->reader == b->reader && owner_of(a) != RS_NO_RANK && owner_of(b) != RS_NO_RANK &&
            owner_of(a) != owner_of(b) && !is_twin(b, a))
            return true;
    }
    return false;
}

static int by_owner(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(owner_of(*(const rs_file *const *)a), owner_of(*(const rs_file *const *)b));
}

void rs_add_captures(rs_discovery *found, rs_capture *candidate, rs_log *log)
{
    RS_SORT(candidate->files, by_reader_and_preference, NULL);
    if (!holds_several_ranks(candidate)) {
        add_best_files(found, candidate, log);
        return;
    }
    RS_SORT(candidate->files, by_owner, NULL);
    rs_capture part = {0};
    for (size_t i = 0; i < candidate->files.count; i++) {
        const rs_file *file = candidate->files.at[i];
        if (owner_of(file) == RS_NO_RANK) {
            rs_warn(log, file->path,
                    "it is left out: its folder holds several ranks, and nothing says whose it is. Give each "
                    "rank a folder of its own");
            continue;
        }
        RS_PUSH(part.files, file);
        part.path = file->path;
        part.data_bytes += file->size;
        if (i + 1 == candidate->files.count || owner_of(candidate->files.at[i + 1]) != owner_of(file)) {
            add_best_files(found, &part, log);
            part = (rs_capture){0};
        }
    }
    RS_FREE(part.files);
    RS_FREE(candidate->files);
}
