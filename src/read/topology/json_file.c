#include "read/topology/json_file.h"

bool rs_is_json_with(const rs_topology_source *source, const char *quoted_key)
{
    /* After a comment it is still meant as JSON, and the error should say what is wrong with that. */
    rs_str text = rs_str_trim(source->text);
    return text.len && strchr("{/#`", text.at[0]) && rs_str_contains(text, "{") &&
           rs_str_contains(text, quoted_key);
}

void rs_json_file_open(rs_json_file *file, rs_topology_source *source)
{
    *file = (rs_json_file){.source = source};
    rs_json_open(&file->json, rs_stream_of_text(source->text, SIZE_MAX));
}

static void count_lines(rs_json_file *file, int64_t up_to)
{
    rs_str text = file->source->text;
    for (; file->counted < (size_t)up_to && file->counted < text.len; file->counted++) {
        rs_str rest = rs_str_after(text, file->counted);
        file->source->line += rest.at[0] == '\n' || (rest.at[0] == '\r' && !rs_str_starts(rest, "\r\n"));
    }
}

void rs_json_file_locate(rs_json_file *file)
{
    if (rs_json_peek(&file->json))
        count_lines(file, rs_window_offset(&file->json.in, file->json.in.at));
}

bool rs_json_file_close(rs_json_file *file)
{
    rs_error by_byte;
    bool ok = !file->failed && rs_json_finish(&file->json, &by_byte);
    if (!ok && !file->failed) {
        count_lines(file, file->json.fault_offset);
        ok = rs_fail_at(file->source, "this is not valid JSON: %s", file->json.fault);
    }
    rs_json_close(&file->json);
    return ok;
}

void rs_json_file_require(rs_json_file *file, bool ok)
{
    if (ok)
        return;
    file->failed = true;
    rs_json_refuse(&file->json, "");
}

/* Consumes a null. */
static bool is_present(rs_json_file *file)
{
    rs_json_file_locate(file);
    if (rs_json_peek(&file->json) != 'n')
        return true;
    rs_json_skip(&file->json);
    return false;
}

static bool expect(rs_json_file *file, bool found, const char *what, const char *kind)
{
    if (!found)
        rs_json_file_fail(file, "%s must be %s", what, kind);
    return found;
}

bool rs_expect_object(rs_json_file *file, const char *what)
{
    return is_present(file) && expect(file, rs_json_object(&file->json), what, "an object, in { }");
}

bool rs_expect_array(rs_json_file *file, const char *what)
{
    return is_present(file) && expect(file, rs_json_array(&file->json), what, "a list, in [ ]");
}

const char *rs_expect_text(rs_json_file *file, const char *what)
{
    rs_str text;
    return is_present(file) && expect(file, rs_json_text(&file->json, &text), what, "a string")
               ? rs_keep_name(file->source, text)
               : NULL;
}

int64_t rs_expect_number(rs_json_file *file, const char *what, int scale)
{
    rs_str text;
    int64_t value;
    if (!is_present(file) || !expect(file, rs_json_text(&file->json, &text), what, "a number") ||
        !(text = rs_str_trim(text)).len)
        return RS_UNKNOWN;
    if (rs_decimal_parse(text, scale, &value))
        return value;
    rs_json_file_fail(file, "%s is \"%.*s\", which is not a number", what, RS_SHOW(text));
    return RS_UNKNOWN;
}
