#include "cli/log_print.h"

#include "base/names.h"

static const char *entry_text(rs_arena *arena, const rs_log_entry *entry)
{
    return entry->path ? rs_arena_format(arena, "%s: %s", entry->path, entry->message) : entry->message;
}

/* A thousand ranks tend to have one thing to say. */
void rs_print_notes(const rs_terminal *term, const rs_log *log)
{
    if (log->notes.count)
        rs_print_heading(term, RS_LABEL(term, "Notes"));
    rs_names kinds = {.arena = term->arena};
    RS_EACH (const rs_log_entry, note, log->notes) {
        size_t others = 0;
        if (!rs_names_add_new(&kinds, rs_str_of(note->kind)))
            continue;
        RS_EACH (const rs_log_entry, other, log->notes)
            others += other != note && strcmp(other->kind, note->kind) == 0;
        /* Further lines of a note that has no path are settings to paste, and so are never wrapped. */
        rs_str lines = rs_str_of(entry_text(term->arena, note)), line = lines;
        if (note->path || !rs_str_split(&lines, '\n', &line))
            lines.len = 0;
        const char *text = rs_arena_copy(term->arena, line);
        rs_print_paragraph(
            term, RS_PLAIN, "- ", RS_PLAIN,
            others ? rs_arena_format(term->arena, "%s (and %zu more like it; --json lists all)", text, others)
                   : text);
        while (lines.len && rs_str_split(&lines, '\n', &line)) {
            rs_print(term, RS_DIM, rs_arena_format(term->arena, "    %.*s", (int)line.len, line.at));
            fputc('\n', term->file);
        }
    }
    rs_names_free(&kinds);
}

void rs_print_message(const rs_terminal *term, rs_style style, const char *lead, const char *text)
{
    rs_print(term, style, lead);
    rs_print(term, RS_PLAIN, text);
    fputc('\n', term->file);
}

void rs_print_warnings(const rs_terminal *term, const rs_log *log)
{
    enum { MOST_SHOWN = 20 };
    size_t count = log->warnings.count;
    for (size_t i = 0; i < count; i++) {
        /* The last ones are about the whole cluster. */
        if (i < MOST_SHOWN || !log->warnings.at[i].path)
            rs_print_message(term, RS_YELLOW,
                             "ringside: warning: ", entry_text(term->arena, &log->warnings.at[i]));
    }
    if (count > MOST_SHOWN)
        rs_print_message(term, RS_YELLOW, "ringside: ",
                         rs_arena_format(term->arena, "%zu warnings in all; --json lists every one", count));
}
