#include "read/experts/blocks.h"

#include "read/experts/counts.h"
#include "read/experts/sheet.h"

typedef RS_VEC(int64_t) block;

typedef struct {
    rs_sheet sheet;
    block current, previous;
    size_t fallen; /* counts of the current block that are below the previous one's */
    rs_block_totals *out;
} reader;

static void choose_separator(rs_sheet *sheet)
{
    for (const char *separator = RS_SHEET_SEPARATORS; *separator; separator++) {
        rs_sheet_resplit(sheet, *separator);
        if (sheet->csv.field_ends.count > 1)
            return;
    }
    rs_sheet_resplit(sheet, ',');
}

/* A row that the end of the file has cut is left out. */
static bool read_row(reader *in, bool *is_cut)
{
    rs_sheet *sheet = &in->sheet;
    size_t slots = (size_t)in->out->slots;
    *is_cut = sheet->csv.unterminated && sheet->width < slots;
    if (*is_cut)
        return true;
    if (sheet->width != slots)
        return rs_sheet_fail(sheet, "%zu counts where the first row has %zu", sheet->width, slots);
    bool falls = false;
    for (size_t slot = 0; slot < slots; slot++) {
        double count;
        if (!rs_sheet_count(sheet, slot, &count))
            return false;
        if (count != floor(count))
            return rs_sheet_fail(sheet, "field %zu is not a whole number", slot + 1);
        falls = in->previous.count && (int64_t)count < in->previous.at[in->current.count];
        in->fallen += falls;
        RS_PUSH(in->current, (int64_t)count);
    }
    /* A last number that falls alone has lost digits. */
    *is_cut = sheet->csv.unterminated && falls && in->fallen == 1;
    in->fallen -= *is_cut;
    return true;
}

static void add_to_totals(rs_block_totals *out, const block *counts)
{
    if (!out->totals)
        out->totals = rs_alloc(counts->count, sizeof *out->totals);
    out->layers = (int32_t)(counts->count / (size_t)out->slots);
    for (size_t cell = 0; cell < counts->count; cell++)
        out->totals[cell] = rs_add(out->totals[cell], counts->at[cell]);
}

static void finish_block(reader *in)
{
    if (in->fallen) {
        add_to_totals(in->out, &in->previous);
        in->out->restarts++;
    }
    block spare = in->previous;
    in->previous = in->current;
    in->current = spare;
    in->current.count = in->fallen = 0;
    in->out->blocks++;
    in->out->cut_line = 0;
}

static bool read_rows(reader *in, int32_t layers, int64_t most_blocks)
{
    rs_sheet *sheet = &in->sheet;
    rs_block_totals *out = in->out;
    if (!rs_sheet_next(sheet))
        return rs_sheet_check_end(sheet) && rs_fail(sheet->err, RS_ERR_INPUT, "it is empty");
    choose_separator(sheet);
    if (!rs_check_map_size(rs_max(layers, 1), (int64_t)sheet->width, sheet->err))
        return false;
    out->slots = (int32_t)sheet->width;
    bool is_cut = false;
    do {
        int64_t rows = (int64_t)in->current.count / out->slots;
        if (!rows)
            out->cut_line = sheet->csv.line;
        if ((!layers && !rs_check_map_size(rows + 1, out->slots, sheet->err)) || !read_row(in, &is_cut))
            return false;
        if (!is_cut && rows + 1 == layers)
            finish_block(in);
    } while (out->blocks < most_blocks && rs_sheet_next(sheet));
    out->falls_in_cut = in->fallen;
    if (!out->blocks)
        out->cut_line = is_cut ? sheet->csv.line : 0;
    add_to_totals(out, out->blocks ? &in->previous : &in->current);
    return rs_sheet_check_end(sheet);
}

bool rs_read_blocks(const char *path, int32_t layers, int64_t most_blocks, rs_block_totals *out,
                    rs_error *err)
{
    *out = (rs_block_totals){0};
    reader in = {.out = out};
    if (!rs_sheet_open(&in.sheet, path, err))
        return false;
    bool ok = read_rows(&in, layers, most_blocks);
    rs_sheet_close(&in.sheet);
    RS_FREE(in.current);
    RS_FREE(in.previous);
    return ok;
}
