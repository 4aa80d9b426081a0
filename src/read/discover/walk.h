/* walk.h: lists every folder below the given paths once, whatever links lead to it.
 * No file is opened but archives, which become folders. */
#pragma once
#include "base/archive.h"
#include "read/reader.h"

typedef struct {
    uint64_t device, inode;
} rs_file_id;

typedef enum {
    RS_FILE_OTHER,
    RS_FILE_ARCHIVE,
    RS_FILE_PACK,
    RS_FILE_UNFINISHED,
    RS_FILE_BROKEN
} rs_file_trait;

typedef struct {
    const char *path;
    int64_t size;
    rs_file_id id;
    bool named_by_user;
    bool is_left_packed; /* a member of no interest, which has a name and a size but cannot be opened */
    /* Filled in by rs_identify. */
    const rs_reader *reader;
    bool has_vendor_name;
    rs_file_trait trait; /* when it has no reader */
    const char *fault;   /* of a broken one */
} rs_file;

typedef struct {
    const char *path;
    RS_VEC(rs_file) files; /* by name */
    rs_file_id id;
    bool unreadable;
    bool is_ranks_output; /* it stands, or is linked, in a rank's folder as its output */
    bool holds_raw_data;  /* it lies in the profiler's unparsed data, where nothing is for us */
} rs_folder;

typedef struct {
    RS_VEC(rs_folder) folders;
    rs_names paths; /* numbers the folders */
    rs_arena arena;
} rs_tree;

/* Fails when a given path cannot be read. Free the tree either way. */
bool rs_walk_for(const rs_request *request, rs_interest_fn *interest, rs_tree *tree, rs_log *log,
                 rs_error *err);
/* The same for text files: other members of archives are not listed. */
bool rs_walk(const rs_request *request, rs_tree *tree, rs_log *log, rs_error *err);
/* Finds it when it is there already. Pointers to other folders become stale. */
rs_folder *rs_tree_add_folder(rs_tree *tree, rs_str path);
/* What `holds_raw_data` says, from a file's path alone. */
bool rs_is_raw_data(const char *path);
/* NULL when the parent lies outside the given paths. */
rs_folder *rs_tree_parent(const rs_tree *tree, const rs_folder *folder);
void rs_tree_free(rs_tree *tree);

static inline bool rs_folder_is(const rs_folder *folder, const char *name)
{
    return rs_str_is(rs_path_name(rs_str_of(folder->path)), name);
}
