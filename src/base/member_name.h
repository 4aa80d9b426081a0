/* member_name.h: the names in archives, as any system may have spelled them. */
#pragma once
#include "base/arena.h"

/* In UTF-8, with slashes, and without empty parts, "." or "..". */
const char *rs_member_name(rs_arena *arena, const char *spelled);
/* The name that the symbolic link `name` leads to; NULL when that is outside the archive. */
const char *rs_member_link_target(rs_arena *arena, const char *name, const char *spelled_target);
/* What macOS adds to an archive, and git's own folder. */
bool rs_member_is_litter(const char *name);
