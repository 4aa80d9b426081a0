#include "view/operator_table.h"

#include "base/csv_write.h"

rs_operator_query rs_default_operator_query(bool communication)
{
    return (rs_operator_query){communication, {0}, rs_operator_column_named("duration_us"), true};
}

bool rs_view_operator_table(const rs_question *question, int32_t rank, const rs_operator_query *query,
                            rs_operator_table *table, rs_error *err)
{
    *table = (rs_operator_table){.communication = query->communication};
    if (!rs_view_ops(question, rank, &(rs_ops_choice){.kinds = RS_TOTALS_ONLY}, &table->totals, err))
        return false;
    table->rows = rs_order_operators(table->totals.rank, &question->selection, query);
    return true;
}

void rs_operator_page_json(const rs_question *question, const rs_operator_table *table, size_t offset,
                           size_t limit, FILE *file)
{
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_ops_totals(out, &table->totals);
    rs_put_int(out, "total", (int64_t)table->rows.count);
    rs_put_array(out, rs_operator_kind_name(table->communication));
    for (size_t i = offset; i < table->rows.count && i - offset < limit; i++) {
        const rs_operator *found = table->rows.at[i];
        rs_operator_row row = {
            .shared = *found, .duration_ns = found->end_ns - found->start_ns, .wait_ns = found->wait_ns};
        rs_put_operator(out, &table->totals, &row);
    }
    rs_put_array_end(out);
    rs_document_end(out, question->log);
}

/* Without a row, the headings. */
static void put_line(rs_csv_writer *out, const rs_operator_table *table, const rs_operator *row)
{
    enum { NS_IN_US = 3 };
    for (const rs_operator_column *column = rs_operator_columns; column->name; column++) {
        if (column->of_kernels_only && table->communication)
            continue;
        if (!row || column->type == RS_TEXT_CELLS)
            rs_csv_put_text(out, row ? rs_operator_text(row, column) : column->name);
        else
            rs_csv_put_decimal(out, rs_operator_number(row, column, table->totals.origin_ns),
                               column->type == RS_COUNT_CELLS ? 0 : NS_IN_US);
    }
    rs_csv_end_row(out);
}

void rs_operator_table_csv(const rs_operator_table *table, FILE *file)
{
    rs_csv_writer out = rs_csv_begin(file);
    put_line(&out, table, NULL);
    RS_EACH (const rs_operator *const, row, table->rows)
        put_line(&out, table, *row);
}

void rs_operator_table_free(rs_operator_table *table)
{
    rs_ops_free(&table->totals);
    RS_FREE(table->rows);
}
