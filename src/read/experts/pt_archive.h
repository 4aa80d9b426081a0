/* pt_archive.h: the members of the ZIP that torch.save writes. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "base/memory.h"

typedef struct {
    const char *name; /* without the one folder that holds them all */
    char *bytes;
    size_t size;
} rs_pt_member;

typedef struct {
    RS_VEC(rs_pt_member) members; /* by name */
    size_t size;                  /* of all members */
} rs_pt_archive;

/* Names go to `arena`. Free the archive even on failure. */
bool rs_pt_archive_read(const char *path, rs_arena *arena, rs_pt_archive *archive, rs_error *err);
/* NULL when there is none. */
const rs_pt_member *rs_pt_archive_find(const rs_pt_archive *archive, const char *name);
void rs_pt_archive_free(rs_pt_archive *archive);
