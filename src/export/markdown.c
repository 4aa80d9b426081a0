#include "export/markdown.h"

#include "base/text.h"
#include "view/compare_text.h"

/* Hosts limit a comment's length, and one C++ kernel's name can take thousands of characters. */
enum { LONGEST_CELL = 80, LONGEST_LINE = 400, MOST_WARNINGS = 5 };

typedef struct {
    const rs_run_comparison *comparison;
    const rs_question *question;
    FILE *file;
} writer;

static void put_text(const writer *w, const char *text, size_t most_columns)
{
    rs_str whole = rs_str_of(rs_text_printable(w->question->arena, rs_str_of(text))),
           shown = rs_text_prefix(whole, most_columns);
    for (const char *c = shown.at; c < shown.at + shown.len; c++) {
        bool is_arrow = *c == '>' && c > shown.at && c[-1] == '-';
        if (strchr("\\`*_[]<>|&~$", *c) && !is_arrow)
            fputc('\\', w->file);
        fputc(*c, w->file);
        /* Mentions, references and bare addresses are found after unescaping; a word joiner breaks them. */
        if (*c == '@' || *c == '#' || (*c == ':' && c[1] == '/') || (*c == 'w' && c[1] == '.'))
            fputs("&#8288;", w->file);
    }
    if (shown.len < whole.len)
        fputs("...", w->file);
}

static void put_line(const writer *w, const char *before, const char *text, const char *after)
{
    fputs(before, w->file);
    put_text(w, text, LONGEST_LINE);
    fprintf(w->file, "%s\n", after);
}

static void put_count(const writer *w, size_t shown, size_t all)
{
    if (shown < all)
        put_line(w, "\n", RS_PHRASE(w->question, "%zu of %zu shown.", shown, all), "");
}

static void put_row(const writer *w, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fputs("| ", w->file);
        put_text(w, cells[i], LONGEST_CELL);
        fputc(' ', w->file);
    }
    fputs("|\n", w->file);
}

static const char *heading_in_one_line(const rs_question *question, const char *english)
{
    rs_str lower = rs_str_of(RS_WORDS(question, english)), upper;
    if (!rs_str_contains(lower, "\n") || !rs_str_split(&lower, '\n', &upper))
        return lower.at;
    return rs_arena_format(question->arena, "%.*s %s", (int)upper.len, upper.at, lower.at);
}

static void put_table(const writer *w, rs_compare_table table)
{
    if (!table.row_count)
        return;
    const char *headings[RS_MOST_COLUMNS] = {0};
    for (size_t column = 0; column < table.column_count; column++)
        headings[column] = heading_in_one_line(w->question, table.headings[column]);
    put_line(w, "\n**", table.title, "**\n");
    put_row(w, headings, table.column_count);
    for (size_t column = 0; column < table.column_count; column++)
        fputs(column < table.text_columns ? "|---" : "|--:", w->file);
    fputs("|\n", w->file);
    for (size_t row = 0; row < table.row_count; row++)
        put_row(w, table.cells + row * table.column_count, table.column_count);
    if (table.remark)
        put_line(w, "\n", table.remark, "");
    put_count(w, table.row_count, table.all_rows);
}

static void put_verdict(const writer *w)
{
    const rs_run_comparison *comparison = w->comparison;
    const char *noise = rs_compare_noise_text(comparison), *gate = rs_compare_gate_text(comparison);
    size_t count = rs_causes_to_show(comparison);
    put_line(w, "### ", rs_compare_headline(comparison), "");
    if (gate)
        put_line(w, "\n**", gate, "**");
    if (noise)
        put_line(w, "\n", noise, "");
    if (count)
        put_line(w, "\n**", rs_causes_heading(comparison), "**\n");
    for (size_t i = 0; i < count; i++) {
        const rs_cause *cause = &comparison->changes.causes.at[i];
        fprintf(w->file, "%zu. ", i + 1);
        put_line(w, "", rs_cause_title(comparison, cause), "<br>");
        put_line(w, "   ", rs_cause_detail(comparison, cause), "");
    }
    put_count(w, count, comparison->changes.causes.count);
    if (comparison->findings.count)
        put_line(w, "\n**", RS_WORDS(w->question, "Findings"), "**\n");
    RS_EACH (const rs_finding_change, change, comparison->findings)
        put_line(w, "- ", rs_finding_change_text(comparison, change), "");
}

/* Whoever reads the comment does not see stderr. */
static void put_warnings(const writer *w)
{
    const rs_log *log = w->question->log;
    size_t count = log->warnings.count < MOST_WARNINGS ? log->warnings.count : MOST_WARNINGS;
    if (count)
        put_line(w, "\n**", RS_WORDS(w->question, "Warnings"), "**\n");
    for (const rs_log_entry *entry = log->warnings.at; count && entry < log->warnings.at + count; entry++)
        put_line(w, "- ",
                 entry->path ? rs_arena_format(w->question->arena, "%s: %s", entry->path, entry->message)
                             : entry->message,
                 "");
    put_count(w, count, log->warnings.count);
}

void rs_write_markdown(const rs_run_comparison *comparison, FILE *file)
{
    writer w = {comparison, &comparison->sides[RS_NEW], file};
    put_verdict(&w);
    put_table(&w, rs_compare_table_of(comparison, RS_TABLE_OF_PARTS));
    put_warnings(&w);
    put_line(&w, "\n<details><summary>", RS_WORDS(w.question, "Details"), "</summary>\n");
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        put_line(&w, "- ",
                 RS_PHRASE(w.question, "%s: %s", rs_side_label(comparison, side),
                           rs_compare_side_text(comparison, side)),
                 "");
    for (size_t i = 0; i < comparison->note_count; i++)
        put_line(&w, "- ", w.question->log->notes.at[comparison->first_note + i].message, "");
    for (rs_compare_subject subject = RS_TABLE_OF_PARTS + 1; subject < RS_COMPARE_TABLE_COUNT; subject++)
        put_table(&w, rs_compare_table_of(comparison, subject));
    fputs("\n</details>\n", file);
}
