#include "cli/terminal.h"

#include "base/decimal.h"
#include "base/text.h"
#include "view/document.h"

#include <inttypes.h>
#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { PIPE_WIDTH = 120, LEAST_WIDTH = 40 };

rs_terminal rs_terminal_of(FILE *file, bool wide, rs_language language, rs_arena *arena)
{
    const char *columns = getenv("COLUMNS"), *no_colour = getenv("NO_COLOR"), *kind = getenv("TERM");
    bool is_terminal = isatty(fileno(file));
    struct winsize window;
    int64_t width = 0;
    if (columns)
        rs_decimal_parse(rs_str_of(columns), 0, &width);
    if (width <= 0)
        width = is_terminal && ioctl(fileno(file), TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col
                                                                                              : PIPE_WIDTH;
    bool colour = is_terminal && !(no_colour && *no_colour) && !(kind && strcmp(kind, "dumb") == 0);
    return (rs_terminal){file, wide ? INT32_MAX : (size_t)rs_max(width, LEAST_WIDTH), colour, language,
                         arena};
}

static void put_styled(const rs_terminal *term, rs_style style, rs_str printable)
{
    static const char *const codes[] = {
        [RS_BOLD] = "1", [RS_DIM] = "2", [RS_YELLOW] = "1;33", [RS_RED] = "1;31"};
    bool styled = term->colour && style != RS_PLAIN && printable.len;
    if (styled)
        fprintf(term->file, "\033[%sm", codes[style]);
    fwrite(printable.at, 1, printable.len, term->file);
    if (styled)
        fputs("\033[0m", term->file);
}

void rs_print(const rs_terminal *term, rs_style style, const char *text)
{
    rs_arena scratch = {0};
    put_styled(term, style, rs_str_of(rs_text_printable(&scratch, rs_str_of(text))));
    rs_arena_free(&scratch);
}

/* As much as fits, ending at a space unless that would waste most of the line, as it does in Chinese. */
static rs_str next_line(rs_str text, size_t room)
{
    rs_str line = rs_text_prefix(text, room);
    const char *space = line.len < text.len ? memrchr(text.at, ' ', line.len + 1) : NULL;
    return space && (size_t)(space - text.at) > line.len / 2 ? (rs_str){text.at, (size_t)(space - text.at)}
                                                             : line;
}

void rs_print_paragraph(const rs_terminal *term, rs_style lead_style, const char *lead, rs_style style,
                        const char *text)
{
    size_t indent = rs_text_width(rs_str_of(lead));
    rs_str rest = rs_str_of(rs_text_printable(term->arena, rs_str_of(text)));
    rs_print(term, lead_style, lead);
    do {
        rs_str line = next_line(rest, (size_t)rs_max((int64_t)term->width - (int64_t)indent, 8));
        put_styled(term, style, line);
        rest = rs_str_trim(rs_str_after(rest, line.len));
        fprintf(term->file, "\n%*s", rest.len ? (int)indent : 0, "");
    } while (rest.len);
}

void rs_print_heading(const rs_terminal *term, const char *title)
{
    fputc('\n', term->file);
    rs_print_paragraph(term, RS_PLAIN, "", RS_BOLD, title);
}

void rs_print_hint(const rs_terminal *term, const char *text)
{
    rs_print_paragraph(term, RS_PLAIN, "", RS_DIM, text);
}

void rs_print_top_hint(const rs_terminal *term, size_t shown, size_t total)
{
    if (shown < total)
        rs_print_hint(term, RS_SAY(term, "%zu of %zu shown; --top N or --top all shows more.", shown, total));
}

const char *rs_show_int(const rs_terminal *term, int64_t value)
{
    return rs_known(value) ? rs_arena_format(term->arena, "%" PRId64, value) : "-";
}

const char *rs_show_index(const rs_terminal *term, int32_t index)
{
    return rs_show_int(term, index < 0 ? RS_UNKNOWN : index);
}

const char *rs_show_real(const rs_terminal *term, double value, int decimals)
{
    return isnan(value) ? "-" : rs_arena_format(term->arena, "%.*f", decimals, value);
}

const char *rs_show_scaled(const rs_terminal *term, int64_t value, double unit, int decimals)
{
    return rs_show_real(term, rs_known(value) ? (double)value / unit : NAN, decimals);
}

const char *rs_show_percent(const rs_terminal *term, double fraction)
{
    return isnan(fraction) ? "-" : rs_arena_format(term->arena, "%.1f%%", fraction * 100);
}

const char *rs_show_bytes(const rs_terminal *term, int64_t bytes)
{
    return rs_bytes_text(term->arena, rs_real(bytes));
}

const char *rs_show_duration(const rs_terminal *term, int64_t ns)
{
    return rs_time_text(term->arena, rs_real(ns));
}
