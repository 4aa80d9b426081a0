#include "read/topology/source.h"

#include "base/text.h"

#include <inttypes.h>

void rs_name_line(const rs_topology_source *source)
{
    rs_error_prefix(source->err, "line %" PRId64, source->line);
}

bool rs_take_line(rs_str *rest, rs_str *line)
{
    size_t len = 0;
    if (!rest->len)
        return false;
    while (len < rest->len && rest->at[len] != '\n' && rest->at[len] != '\r')
        len++;
    *line = rs_str_trim((rs_str){rest->at, len});
    *rest = rs_str_after(*rest, len);
    *rest = rs_str_after(*rest, rs_str_starts(*rest, "\r\n") ? 2 : rest->len > 0);
    return true;
}

rs_str rs_without_comment(rs_str line)
{
    rs_str before = line;
    rs_str_split(&line, '#', &before);
    return rs_str_trim(before);
}

const char *rs_keep_name(rs_topology_source *source, rs_str name)
{
    name = rs_str_trim(name);
    return name.len ? rs_text_printable(&source->into->arena, rs_text_from_legacy(&source->scratch, name))
                    : NULL;
}

uint32_t rs_switch_named(rs_topology_source *source, const char *name)
{
    uint32_t number = rs_names_add(&source->switch_keys, rs_folded_name(&source->scratch, name));
    if (number == source->into->switches.count)
        RS_PUSH(source->into->switches, (rs_switch){.name = name});
    return number;
}
