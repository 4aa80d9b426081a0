/* temp_space.h: room on disk for what is unpacked, until the process ends.
 * It is a few files without a name: no other user can open them, and the system frees them however the
 * process ends. */
#pragma once
#include "base/file_part.h"
#include "base/str.h"

#include <stdio.h>

typedef struct rs_temp_space {
    rs_holder holder;
    int64_t size;
    struct rs_temp_space *next_idle;
} rs_temp_space;

/* One thread adds to it until it gives it back; any may read it. NULL on failure. */
rs_temp_space *rs_temp_space_take(rs_error *err);
void rs_temp_space_give_back(rs_temp_space *space);
/* Fails unless that many more bytes leave the disk some room for others. */
bool rs_temp_space_check(const rs_temp_space *space, int64_t bytes, rs_error *err);
bool rs_temp_space_append(rs_temp_space *space, rs_str bytes, rs_error *err);
/* Frees all but the first `size` bytes. */
void rs_temp_space_cut(rs_temp_space *space, int64_t size);

/* $TMPDIR, or /tmp. */
const char *rs_temp_folder(void);
/* Like tmpfile, but in $TMPDIR, which that ignores. */
FILE *rs_temp_file(void);
