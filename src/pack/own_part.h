/* own_part.h: what one process adds to a pack: it looks for captures, and digests its share of them. */
#pragma once
#include "pack/contents.h"
#include "pack/team.h"

typedef struct {
    rs_contents contents;
    bool *has_path; /* whether each of the given paths exists here */
} rs_own_part;

/* All processes call it. In a team, trouble with this node's input is a warning among the contents; alone, it
 * is an error. Free the part either way. */
bool rs_pack_own_part(rs_team *team, const rs_request *request, rs_own_part *part, rs_error *err);
void rs_own_part_free(rs_own_part *part);
