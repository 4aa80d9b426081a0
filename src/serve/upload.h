/* upload.h: files that the page sends, piece by piece. Pieces keep every request small, so that nobody can
 * make the server buffer much before the guard has seen them. One thread uses an upload at a time. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "read/request.h"

#include <stdio.h>

enum { RS_MOST_UPLOAD_FILES = 8192, RS_MOST_UPLOAD_MIB = 1024 };

typedef struct {
    const char *name; /* relative, and unable to leave a folder */
    size_t bytes;
} rs_uploaded_file;

/* Zero-initialised it is empty. */
typedef struct {
    RS_VEC(rs_uploaded_file) files;
    FILE *spool; /* their bytes in order; it has no name, so an abandoned upload leaves nothing behind */
    size_t bytes;
    const char *folder; /* once unpacked */
    rs_arena arena;
} rs_upload;

/* At offset 0 the piece begins a file. Elsewhere it must continue the last one. */
bool rs_upload_add(rs_upload *upload, const char *name, size_t offset, rs_str piece, rs_error *err);
/* Writes the files into a new private folder, and adds the paths of what the user chose: files or folders. */
bool rs_upload_unpack(rs_upload *upload, rs_strings *chosen, rs_error *err);
/* `text`, with the paths in that folder as the user knows them. NULL stays NULL. */
const char *rs_upload_reword(const rs_upload *upload, const char *text, rs_arena *arena);
/* Removes the folder too, and leaves the upload empty. */
void rs_upload_free(rs_upload *upload);
