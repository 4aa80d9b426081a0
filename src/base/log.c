#include "base/log.h"

static __attribute__((format(printf, 4, 0))) rs_log_entry
make_entry(rs_log *log, const char *kind, const char *path, const char *format, va_list args)
{
    return (rs_log_entry){kind, path ? rs_arena_copy(&log->arena, rs_str_of(path)) : NULL,
                          rs_arena_vformat(&log->arena, format, args)};
}

void rs_warn(rs_log *log, const char *path, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    RS_PUSH(log->warnings, make_entry(log, NULL, path, format, args));
    va_end(args);
}

void rs_note(rs_log *log, const char *kind, const char *path, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    RS_PUSH(log->notes, make_entry(log, rs_arena_copy(&log->arena, rs_str_of(kind)), path, format, args));
    va_end(args);
}

void rs_log_include(rs_log *log, const rs_log *from)
{
    RS_EACH (rs_log_entry, entry, from->warnings)
        RS_PUSH(log->warnings, *entry);
    RS_EACH (rs_log_entry, entry, from->notes)
        RS_PUSH(log->notes, *entry);
}

void rs_log_copy(rs_log *log, const rs_log *from)
{
    RS_EACH (const rs_log_entry, warning, from->warnings)
        rs_warn(log, warning->path, "%s", warning->message);
    RS_EACH (const rs_log_entry, note, from->notes)
        rs_note(log, note->kind, note->path, "%s", note->message);
}

void rs_log_adopt(rs_log *log, rs_log *from)
{
    rs_log_include(log, from);
    rs_arena_adopt(&log->arena, &from->arena);
    rs_log_free(from);
}

void rs_log_free(rs_log *log)
{
    RS_FREE(log->warnings);
    RS_FREE(log->notes);
    rs_arena_free(&log->arena);
}
