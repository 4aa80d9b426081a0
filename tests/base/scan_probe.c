/* Shows the Python tests what the scanners make of standard input, as JSON.
 * It scans once for each size of read, which puts a buffer boundary at every byte, and prints every distinct
 * result on a line of its own. Strings are printed in hex, so that no other code of ours is involved. */
#include "base/csv_scan.h"
#include "base/json_record.h"
#include "base/names.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_MEMBERS = 64, LARGEST_INPUT = 1 << 20, MOST_READ_SIZES = 700 };

static void show_text(FILE *out, char tag, rs_str text)
{
    fprintf(out, "\"%c", tag);
    for (size_t i = 0; i < text.len; i++)
        fprintf(out, "%02x", (unsigned char)text.at[i]);
    fputc('"', out);
}

/* A key that starts with 's' has its value skipped; one with 'l' makes the scanner leave the object. */
static void show_value(FILE *out, rs_json *json)
{
    rs_str text;
    char c = rs_json_peek(json);
    if (c == '[' || c == '{') {
        fprintf(out, "[\"%c\"", c);
        if (c == '[' && rs_json_array(json))
            while (rs_json_item(json) && fputc(',', out))
                show_value(out, json);
        for (bool inside = c == '{' && rs_json_object(json); inside && rs_json_key(json, &text);) {
            bool leaves = rs_str_starts(text, "l"), skips = leaves || rs_str_starts(text, "s");
            fputc(',', out);
            show_text(out, 'k', text);
            if (skips)
                rs_json_skip(json);
            else if (fputc(',', out))
                show_value(out, json);
            if (leaves)
                rs_json_leave(json);
            inside = !leaves;
        }
        fputc(']', out);
    } else if (c == '"' && rs_json_string(json, &text)) {
        show_text(out, 't', text);
    } else {
        fprintf(out, "%" PRId64, rs_json_decimal(json, 3));
    }
}

static void show_json(FILE *out, rs_stream *stream)
{
    rs_json json;
    rs_error err;
    rs_json_open(&json, stream);
    fputc('[', out);
    show_value(out, &json);
    fprintf(out, ",%s]", rs_json_finish(&json, &err) ? "true" : "false");
    rs_json_close(&json);
}

typedef struct {
    FILE *out;
    rs_str texts[MOST_MEMBERS];
    size_t count;
} record;

static void parse_record(rs_json *json, void *context)
{
    record *r = context;
    r->count = 0;
    for (rs_str key; rs_json_key(json, &key);)
        if (rs_json_text(json, &r->texts[r->count]) && r->count + 1 < MOST_MEMBERS)
            r->count++;
}

static void take_record(void *context)
{
    record *r = context;
    fputs("[\"r\"", r->out);
    for (size_t i = 0; i < r->count && fputc(',', r->out); i++)
        show_text(r->out, 't', r->texts[i]);
    fputs("],", r->out);
}

static void show_records(FILE *out, rs_stream *stream)
{
    rs_json json;
    rs_error err;
    record r = {.out = out};
    rs_record_counts counts = {0};
    rs_json_open(&json, stream);
    fputc('[', out);
    if (rs_json_array(&json))
        rs_json_records_until(&json, INT64_MAX, &(rs_record_handler){parse_record, take_record, &r}, &counts);
    fprintf(out, "%zu,%zu,%s]", counts.mended, counts.lost, rs_json_finish(&json, &err) ? "true" : "false");
    rs_json_close(&json);
}

static void show_csv(FILE *out, rs_stream *stream)
{
    rs_csv csv;
    rs_csv_open(&csv, stream, ',');
    fputc('[', out);
    while (rs_csv_next(&csv)) {
        fputs("[\"r\"", out);
        for (size_t i = 0; i < csv.field_ends.count && fputc(',', out); i++)
            show_text(out, 't', rs_csv_field(&csv, i));
        fputs("],", out);
    }
    fputs("true]", out);
    rs_csv_close(&csv);
}

/* Each line is a scale and a number. */
static void show_decimals(rs_str input)
{
    for (rs_str line; rs_str_split(&input, '\n', &line);) {
        char text[RS_DECIMAL_TEXT_SIZE];
        int64_t value;
        int scale = line.at[0] - '0';
        if (rs_decimal_parse(rs_str_after(line, 1), scale, &value))
            printf("[%" PRId64 ",\"%.*s\"]\n", value, (int)rs_decimal_format(value, scale, text), text);
        else
            puts("null");
    }
}

int main(int argc, char **argv)
{
    static char bytes[LARGEST_INPUT];
    rs_str input = {bytes, fread(bytes, 1, sizeof bytes, stdin)}, mode = rs_str_of(argc > 1 ? argv[1] : "");
    if (rs_str_is(mode, "decimal")) {
        show_decimals(input);
        return 0;
    }
    rs_arena arena = {0};
    rs_names results = {.arena = &arena};
    /* Long inputs are for the growth of the buffer, and get only large reads. */
    size_t stride = input.len > MOST_READ_SIZES * 4 ? input.len / 7 : 1;
    for (size_t step = stride; step <= input.len + 1 && step <= MOST_READ_SIZES * stride; step += stride) {
        char *text = NULL;
        size_t len = 0;
        FILE *out = open_memstream(&text, &len);
        (rs_str_is(mode, "csv")       ? show_csv
         : rs_str_is(mode, "records") ? show_records
                                      : show_json)(out, rs_stream_of_text(input, step));
        fclose(out);
        rs_names_add(&results, (rs_str){text, len});
        free(text);
    }
    RS_EACH (const rs_str, result, results.texts)
        puts(result->at);
    rs_names_free(&results);
    rs_arena_free(&arena);
    return 0;
}
