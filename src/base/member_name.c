#include "base/member_name.h"

#include "base/text.h"

/* With `climbs`, ".." undoes the part before it, and gives NULL where there is none. */
static const char *tidy(rs_arena *arena, const char *folder, const char *spelled, bool climbs)
{
    /* First, since the second byte of a character in GBK can be that of a backslash. */
    const char *rest = rs_arena_copy(arena, rs_text_from_legacy(arena, rs_str_of(spelled)));
    char *name = rs_arena_alloc(arena, strlen(folder) + strlen(rest) + 2, 1), *end = stpcpy(name, folder);
    for (; *rest; rest += strspn(rest, "/\\")) {
        rs_str part = {rest, strcspn(rest, "/\\")};
        rest += part.len;
        if (climbs && rs_str_is(part, "..")) {
            if (end == name)
                return NULL;
            char *slash = memrchr(name, '/', (size_t)(end - name));
            end = slash ? slash : name;
        } else if (part.len && !rs_str_is(part, ".") && !rs_str_is(part, "..")) {
            end = mempcpy(end == name ? end : stpcpy(end, "/"), part.at, part.len);
        }
    }
    *end = '\0';
    return name;
}

const char *rs_member_name(rs_arena *arena, const char *spelled)
{
    return tidy(arena, "", spelled, false);
}

const char *rs_member_link_target(rs_arena *arena, const char *name, const char *spelled_target)
{
    const char *folder = strchr(name, '/') ? rs_arena_copy(arena, rs_path_parent(rs_str_of(name))) : "";
    return spelled_target[0] == '/' ? NULL : tidy(arena, folder, spelled_target, true);
}

bool rs_member_is_litter(const char *name)
{
    for (rs_str rest = rs_str_of(name), part; rs_str_split(&rest, '/', &part);)
        if (rs_str_is(part, "__MACOSX") || rs_str_is(part, ".git") || rs_str_starts(part, "._"))
            return true;
    return false;
}
