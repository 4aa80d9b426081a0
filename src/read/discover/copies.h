/* copies.h: finds the members of archives that are there a second time, unpacked or in another archive. */
#pragma once
#include "read/discover/walk.h"

typedef struct {
    const char *path;
    RS_VEC(rs_file) files;
    const char *original; /* when every wanted file is a copy: where one of them is too */
} rs_unpacked;

/* A copy has the name and the bytes of a file of the tree or of an earlier archive, and is given its id. */
void rs_mark_copies(const rs_tree *tree, rs_unpacked *archives, size_t count, int threads);
