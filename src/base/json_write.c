#include "base/json_write.h"

#include "base/text.h"

#include <math.h>

/* Members of the document and items of its arrays get their own line; deeper values share it. */
enum { DEEPEST_LINE = 2 };

static void put(rs_json_writer *out, rs_str text)
{
    fwrite_unlocked(text.at, 1, text.len, out->file);
}

static void new_line(rs_json_writer *out)
{
    put(out, (rs_str){"\n    ", 1 + 2 * (size_t)out->depth});
}

static void begin_value(rs_json_writer *out, const char *key)
{
    if (out->has_items)
        put(out, out->depth > DEEPEST_LINE ? RS_STR(", ") : RS_STR(","));
    if (out->depth && out->depth <= DEEPEST_LINE)
        new_line(out);
    if (key) {
        put(out, RS_STR("\""));
        put(out, rs_str_of(key));
        put(out, RS_STR("\": "));
    }
    out->has_items = true;
}

static void put_quoted(rs_json_writer *out, const char *text)
{
    put(out, RS_STR("\""));
    for (rs_str rest = rs_str_of(text); rest.len;) {
        char bytes[4];
        uint32_t code = rs_utf8_take(&rest);
        if (code == '"' || code == '\\')
            put(out, RS_STR("\\"));
        if (code < 0x20 || (code >= 0x7f && code < 0xa0))
            fprintf(out->file, "\\u%04x", code);
        else
            put(out, (rs_str){bytes, rs_utf8_encode(code, bytes)});
    }
    put(out, RS_STR("\""));
}

static void open_bracket(rs_json_writer *out, rs_str bracket)
{
    put(out, bracket);
    out->depth++;
    out->has_items = false;
}

static void close_bracket(rs_json_writer *out, rs_str bracket)
{
    if (--out->depth < DEEPEST_LINE && out->has_items)
        new_line(out);
    put(out, bracket);
    out->has_items = true;
    if (!out->depth)
        put(out, RS_STR("\n"));
}

void rs_put_object(rs_json_writer *out, const char *key)
{
    begin_value(out, key);
    open_bracket(out, RS_STR("{"));
}

void rs_put_named_object(rs_json_writer *out, const char *name)
{
    begin_value(out, NULL);
    put_quoted(out, name);
    open_bracket(out, RS_STR(": {"));
}

void rs_put_object_end(rs_json_writer *out)
{
    close_bracket(out, RS_STR("}"));
}

void rs_put_array(rs_json_writer *out, const char *key)
{
    begin_value(out, key);
    open_bracket(out, RS_STR("["));
}

void rs_put_array_end(rs_json_writer *out)
{
    close_bracket(out, RS_STR("]"));
}

void rs_put_null(rs_json_writer *out, const char *key)
{
    begin_value(out, key);
    put(out, RS_STR("null"));
}

void rs_put_bool(rs_json_writer *out, const char *key, bool value)
{
    begin_value(out, key);
    put(out, value ? RS_STR("true") : RS_STR("false"));
}

void rs_put_string(rs_json_writer *out, const char *key, const char *text)
{
    if (!text) {
        rs_put_null(out, key);
        return;
    }
    begin_value(out, key);
    put_quoted(out, text);
}

void rs_put_decimal(rs_json_writer *out, const char *key, int64_t value, int scale)
{
    char text[RS_DECIMAL_TEXT_SIZE];
    begin_value(out, key);
    put(out, rs_known(value) ? (rs_str){text, rs_decimal_format(value, scale, text)} : RS_STR("null"));
}

void rs_put_real(rs_json_writer *out, const char *key, double value)
{
    rs_put_decimal(out, key, fabs(value) < 1e12 ? llround(value * 1e6) : RS_UNKNOWN, 6);
}
