/* new_file.h: writes a file beside its target and renames it into place, so that nobody sees half of it.
 * Drafts and new folders count as unfinished.h says. */
#pragma once
#include "base/error.h"

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct {
    FILE *stream;
    const char *path;
    char real_path[PATH_MAX], draft_path[PATH_MAX]; /* the draft's is empty while it has none */
} rs_new_file;

/* `path` must outlive the file. A link is followed; a device or a pipe is refused. */
bool rs_new_file_open(rs_new_file *file, const char *path, rs_error *err);
/* The same, but where the file system allows it the draft has no name, so a killed process leaves nothing. */
bool rs_new_file_open_unnamed(rs_new_file *file, const char *path, rs_error *err);
/* Fails when any write so far has. */
bool rs_new_file_flush(const rs_new_file *file, rs_error *err);
/* Closes it. When any write has failed, the target stays as it was. */
bool rs_new_file_commit(rs_new_file *file, rs_error *err);
/* Closes it, and leaves the target as it was. */
void rs_new_file_discard(rs_new_file *file);
/* Makes each folder that `path` names before a slash. */
bool rs_make_folders_above(const char *path, mode_t mode, rs_error *err);
