#include "view/compare_text.h"

#include "base/sort.h"

enum { USUAL_STAGES = 16 };

typedef struct {
    const rs_question *question;
    const rs_run_changes *changes;
    rs_compare_table table;
    size_t cell_count;
    double least_ns; /* a smaller difference gets no row unless the user asks for more */
} builder;

static void begin(builder *b, rs_compare_table table, size_t usual_rows)
{
    const rs_question *q = b->question;
    b->table = table;
    b->table.title = RS_WORDS(q, table.title);
    b->table.row_count = rs_rows_to_show(q, table.all_rows, usual_rows);
    while (b->table.column_count < RS_MOST_COLUMNS && table.headings[b->table.column_count])
        b->table.column_count++;
    b->table.cells = rs_arena_alloc(q->arena, table.all_rows * b->table.column_count, sizeof(const char *));
}

static void add(builder *b, const char *cell)
{
    b->table.cells[b->cell_count++] = cell ? cell : "-";
}

static void add_difference(builder *b, double ns)
{
    add(b, rs_time_difference_text(b->question->arena, ns));
}

static void add_both(builder *b, rs_both both)
{
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        add(b, both.ns[side] < 0 ? rs_time_difference_text(b->question->arena, both.ns[side])
                                 : rs_time_text(b->question->arena, both.ns[side]));
    add_difference(b, rs_difference(both));
}

/* The parts that add up to the step, ending in RS_SPENT_COUNT. */
static const rs_spent *parts_of(const rs_run_changes *changes)
{
    static const rs_spent split[] = {RS_SPENT_COMPUTING, RS_SPENT_WAITING, RS_SPENT_TRANSFER, RS_SPENT_IDLE,
                                     RS_SPENT_COUNT},
                          whole[] = {RS_SPENT_COMPUTING, RS_SPENT_COMMUNICATION, RS_SPENT_IDLE,
                                     RS_SPENT_COUNT};
    return rs_tells_waiting(changes) ? split : whole;
}

static bool stands_out(const builder *b, rs_both both)
{
    return fabs(rs_gross_difference(both)) > b->least_ns;
}

static size_t at_most_usual(size_t count)
{
    return count < RS_USUAL_ROWS ? count : RS_USUAL_ROWS;
}

static bool differs(rs_both both)
{
    return isnan(both.ns[RS_BASELINE]) != isnan(both.ns[RS_NEW]) || fabs(rs_difference(both)) >= 1;
}

static void fill_parts(builder *b)
{
    const rs_run_changes *changes = b->changes;
    if (isnan(rs_difference(changes->step)))
        return;
    begin(b,
          (rs_compare_table){"Where the change lies",
                             {"", "Mean rank:\nbaseline", "Mean rank:\nnew", "Difference",
                              changes->replayed ? "By cause" : NULL},
                             .text_columns = 1,
                             .all_rows = RS_SPENT_COUNT},
          RS_SPENT_COUNT);
    for (const rs_spent *part = parts_of(changes); *part != RS_SPENT_COUNT; part++) {
        add(b, rs_spent_label(b->question, *part));
        add_both(b, changes->mean_rank.spent[*part]);
        if (changes->replayed)
            add_difference(b, changes->caused_ns[*part]);
    }
    add(b, RS_WORDS(b->question, "Whole step"));
    add_both(b, changes->step);
    if (changes->replayed)
        add_difference(b, rs_difference(changes->step));
    if (changes->replayed && changes->causes.count)
        b->table.remark =
            RS_WORDS(b->question,
                     "\"By cause\" counts each delay where it arose, not where other ranks waited for it.");
    b->table.row_count = b->table.all_rows = b->cell_count / b->table.column_count;
}

/* Waiting is the echo of others, so a rank is judged by the rest. Those on one side only come last. */
static double own_change(const rs_time_row *row)
{
    double most_ns = row->present[RS_BASELINE] && row->present[RS_NEW] ? 0 : -1;
    for (rs_spent part = 0; part < RS_SPENT_COMMUNICATION; part++)
        if (part != RS_SPENT_WAITING)
            most_ns = rs_greater(fabs(rs_difference(row->spent[part])), most_ns);
    return most_ns;
}

static int by_own_change(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(own_change(b), own_change(a));
}

static void fill_times(builder *b, const rs_time_row *all, size_t count, bool of_ranks)
{
    RS_VEC(rs_time_row) rows = {0};
    bool matters = false;
    for (size_t i = 0; i < count; i++) {
        bool any = false;
        for (rs_spent part = 0; part < RS_SPENT_COUNT; part++) {
            any |= differs(all[i].spent[part]);
            matters |= stands_out(b, all[i].spent[part]);
        }
        if (any)
            RS_PUSH(rows, all[i]);
    }
    if (of_ranks)
        RS_SORT(rows, by_own_change, NULL);
    rs_compare_table table = {of_ranks ? "Differences by rank" : "Differences by stage",
                              {of_ranks ? "Rank" : "Stage"},
                              .text_columns = 1,
                              .all_rows = rows.count};
    const rs_spent *parts = parts_of(b->changes);
    for (size_t i = 0; parts[i] != RS_SPENT_COUNT; i++)
        table.headings[i + 1] = rs_spent_label(&(rs_question){.language = RS_ENGLISH}, parts[i]);
    begin(b, table, !matters ? 0 : of_ranks ? RS_USUAL_ROWS : USUAL_STAGES);
    RS_EACH (const rs_time_row, row, rows) {
        add(b, RS_PHRASE(b->question,
                         !row->present[RS_NEW]        ? "%d (baseline only)"
                         : !row->present[RS_BASELINE] ? "%d (new only)"
                                                      : "%d",
                         row->id));
        for (const rs_spent *part = parts; *part != RS_SPENT_COUNT; part++)
            add_difference(b, rs_difference(row->spent[*part]));
    }
    RS_FREE(rows);
}

static void fill_groups(builder *b, const rs_group_row *rows, size_t count, const char *title)
{
    enum { LONGEST = 20 };
    rs_arena *arena = b->question->arena;
    size_t differing = 0, large = 0;
    for (size_t i = 0; i < count; i++) {
        differing += differs(rows[i].time);
        large += stands_out(b, rows[i].time);
    }
    begin(b,
          (rs_compare_table){title,
                             {"Group", "Baseline", "New", "Difference", "Of it\nwaiting", "Of it\ntransfer"},
                             .text_columns = 1,
                             .all_rows = differing},
          at_most_usual(large));
    for (const rs_group_row *row = rows; row < rows + count; row++) {
        if (!differs(row->time))
            continue;
        const char *ranks = row->ranks.count ? rs_rank_list_text(arena, &row->ranks, LONGEST) : NULL;
        add(b, row->kind && ranks ? rs_arena_format(arena, "%s %s", row->kind, ranks)
               : ranks            ? ranks
                                  : row->kind);
        add_both(b, row->time);
        add_difference(b, rs_difference(row->waiting));
        add_difference(b, rs_difference(row->transfer));
    }
}

static void fill_operators(builder *b)
{
    size_t differing = 0, large = 0;
    RS_EACH (const rs_operator_change, row, b->changes->operators) {
        differing += differs(row->time);
        large += stands_out(b, row->time);
    }
    begin(b,
          (rs_compare_table){"Operators, mean per rank",
                             {"Name", "Input shapes", "Baseline", "New", "Difference"},
                             .text_columns = 2,
                             .all_rows = differing},
          at_most_usual(large));
    RS_EACH (const rs_operator_change, row, b->changes->operators) {
        if (differs(row->time)) {
            add(b, row->name);
            add(b, row->shapes);
            add_both(b, row->time);
        }
    }
}

rs_compare_table rs_compare_table_of(const rs_run_comparison *comparison, rs_compare_subject subject)
{
    const double least_share = 0.001;
    const rs_run_changes *changes = &comparison->changes;
    builder b = {.question = &comparison->sides[RS_NEW], .changes = changes};
    bool is_quiet = rs_is_beyond_noise(comparison) == RS_NO && !changes->causes.count,
         has_no_pairs = (subject == RS_TABLE_OF_GROUPS && !changes->same_layout) ||
                        (subject == RS_TABLE_OF_OPERATORS && !changes->same_operators);
    bool repeats_kinds = subject == RS_TABLE_OF_GROUPS && changes->groups.count == changes->group_kinds.count;
    b.least_ns =
        is_quiet || has_no_pairs || repeats_kinds ? INFINITY : least_share * changes->step.ns[RS_BASELINE];
    if (subject == RS_TABLE_OF_PARTS)
        fill_parts(&b);
    else if (subject == RS_TABLE_OF_STAGES)
        fill_times(&b, changes->stages.at, changes->stages.count, false);
    else if (subject == RS_TABLE_OF_RANKS)
        fill_times(&b, changes->ranks.at, changes->ranks.count, true);
    else if (subject == RS_TABLE_OF_GROUP_KINDS)
        fill_groups(&b, changes->group_kinds.at, changes->group_kinds.count,
                    "Kinds of group, mean per member");
    else if (subject == RS_TABLE_OF_GROUPS)
        fill_groups(&b, changes->groups.at, changes->groups.count, "Single groups, mean per member");
    else
        fill_operators(&b);
    return b.table;
}
