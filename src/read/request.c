#include "read/request.h"

static bool holds_in_order(rs_str name, rs_str pattern)
{
    for (rs_str piece; rs_str_split(&pattern, '*', &piece);) {
        /* People used to regular expressions write ".*". */
        piece.len -= rs_str_ends(piece, ".");
        while (name.len >= piece.len && !rs_str_contains_nocase((rs_str){name.at, piece.len}, piece))
            name = rs_str_after(name, 1);
        if (name.len < piece.len)
            return false;
        name = rs_str_after(name, piece.len);
    }
    return true;
}

bool rs_request_names_communication(const rs_request *request, rs_str kernel)
{
    bool matched = false;
    for (size_t i = 0; i < request->comm_patterns.count; i++) {
        for (rs_str choices = rs_str_of(request->comm_patterns.at[i]), choice;
             rs_str_split(&choices, '|', &choice);) {
            if (!choice.len || !holds_in_order(kernel, choice))
                continue;
            matched = true;
            if (!request->patterns_matched[i])
                request->patterns_matched[i] = true;
        }
    }
    return matched;
}

void rs_note_unmatched_patterns(const rs_request *request, rs_log *log)
{
    for (size_t i = 0; i < request->comm_patterns.count; i++)
        if (!request->patterns_matched[i])
            rs_note(log, "unmatched_pattern", NULL,
                    "--comm-pattern \"%s\" matched no kernel that was read; `ringside ops` lists their names",
                    request->comm_patterns.at[i]);
}
