#include "base/csv_write.h"

#include "base/text.h"

rs_csv_writer rs_csv_begin(FILE *file)
{
    /* Without the byte-order mark, Excel reads the file in the system's legacy encoding. */
    fputs("\xef\xbb\xbf", file);
    return (rs_csv_writer){.file = file};
}

static void begin_cell(rs_csv_writer *out)
{
    if (out->has_cells)
        putc_unlocked(',', out->file);
    out->has_cells = true;
}

static bool starts_formula(const char *text)
{
    text += strspn(text, " \"");
    return *text && strchr("=+-@\t\r\n", *text);
}

void rs_csv_put_text(rs_csv_writer *out, const char *text)
{
    begin_cell(out);
    if (!text)
        return;
    putc_unlocked('"', out->file);
    bool may_start_cell = true;
    for (rs_str rest = rs_str_of(text); rest.len;) {
        if (may_start_cell && starts_formula(rest.at))
            putc_unlocked('\'', out->file);
        char bytes[4];
        uint32_t code = rs_utf8_take(&rest);
        if (code == '"')
            putc_unlocked('"', out->file);
        for (size_t i = 0, count = rs_utf8_encode(code, bytes); i < count; i++)
            putc_unlocked(bytes[i], out->file);
        /* A spreadsheet set to another separator splits there, whatever the quotes say. */
        may_start_cell = code == ';' || code == '\t' || code == '\n' || code == '\r';
    }
    putc_unlocked('"', out->file);
}

void rs_csv_put_decimal(rs_csv_writer *out, int64_t value, int scale)
{
    char text[RS_DECIMAL_TEXT_SIZE];
    begin_cell(out);
    if (rs_known(value))
        fwrite_unlocked(text, 1, rs_decimal_format(value, scale, text), out->file);
}

void rs_csv_end_row(rs_csv_writer *out)
{
    fputs_unlocked("\r\n", out->file);
    out->has_cells = false;
}
