#include "cli/command.h"
#include "cli/grid.h"
#include "view/groups.h"
#include "view/strategy.h"

enum { MOST_ROWS = 48 };

static const char *show_members(const rs_terminal *term, const rs_group *group)
{
    const char *ranks = rs_rank_list_text(term->arena, &group->members, term->width);
    if (group->source == RS_MEMBERS_INFERRED)
        return RS_SAY(term, "%s (inferred)", ranks);
    return group->complete ? ranks : RS_SAY(term, "%s (seen)", ranks);
}

static const char *show_role(const rs_terminal *term, const rs_group *group)
{
    return group->kind_is_inferred ? RS_SAY(term, "%s (inferred)", group->kind) : group->kind;
}

static bool is_like(const rs_group *group, const rs_group *other)
{
    return (other->kind ? rs_group_is(group, other->kind) : !group->kind) &&
           group->members.count == other->members.count;
}

static void print_groups(const rs_terminal *term, const rs_group_rows *rows, size_t count)
{
    static const char *const answers[] = {[RS_NO] = "no", [RS_YES] = "yes", [RS_UNCERTAIN] = "-"};
    rs_grid grid = {.term = term, .key_count = 2};
    rs_grid_add_column(&grid, RS_NAME, "Role");
    rs_grid_add_column(&grid, RS_NAME, "Name");
    rs_grid_add_column(&grid, RS_NUMBER, "Size");
    rs_grid_add_column(&grid, RS_NAME, "Ranks");
    rs_grid_add_column(&grid, RS_WORD, "Crosses\nhosts");
    rs_grid_add_column(&grid, RS_NUMBER, "Collectives");
    rs_grid_add_column(&grid, RS_NUMBER, "Sends and\nreceives");
    for (size_t i = 0; i < count; i++) {
        const rs_group *group = rows->at[i].group;
        rs_grid_add(&grid, group->kind ? show_role(term, group) : group->label);
        rs_grid_add(&grid, rows->at[i].title);
        rs_grid_add(&grid,
                    rs_arena_format(term->arena, "%d%s", group->least_size, group->complete ? "" : "+"));
        rs_grid_add(&grid, show_members(term, group));
        rs_grid_add(&grid, RS_LABEL(term, answers[group->cross_host]));
        rs_grid_add(&grid, rs_show_int(term, rows->at[i].collectives));
        rs_grid_add(&grid, rs_show_int(term, rows->at[i].point_to_point));
    }
    rs_grid_finish(&grid);
    rs_print_top_hint(term, count, rows->count);
}

/* Groups of one kind and size lie side by side. */
static void print_kinds(const rs_terminal *term, const rs_group_rows *rows)
{
    rs_grid grid = {.term = term, .key_count = 1};
    rs_grid_add_column(&grid, RS_WORD, "Role");
    rs_grid_add_column(&grid, RS_NUMBER, "Size");
    rs_grid_add_column(&grid, RS_NUMBER, "Groups");
    rs_grid_add_column(&grid, RS_NUMBER, "Cross\nhosts");
    rs_grid_add_column(&grid, RS_NUMBER, "On one\nhost");
    rs_grid_add_column(&grid, RS_NUMBER, "Hosts\nunknown");
    rs_grid_add_column(&grid, RS_NAME, "First group");
    for (size_t first = 0, last = 0; first < rows->count; first = last) {
        const rs_group *group = rows->at[first].group;
        int64_t crossing[RS_UNCERTAIN + 1] = {0};
        for (; last < rows->count && is_like(rows->at[last].group, group); last++)
            crossing[rows->at[last].group->cross_host]++;
        const int64_t numbers[] = {group->members.count, (int64_t)(last - first), crossing[RS_YES],
                                   crossing[RS_NO], crossing[RS_UNCERTAIN]};
        rs_grid_add(&grid, show_role(term, group));
        for (size_t i = 0; i < RS_COUNT(numbers); i++)
            rs_grid_add(&grid, rs_show_int(term, numbers[i]));
        rs_grid_add(&grid, show_members(term, group));
    }
    rs_grid_finish(&grid);
    rs_print_hint(term, RS_LABEL(term, "For the groups themselves: --ranks 0, --group dp, or --top all."));
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    rs_group_rows rows = {0};
    if (!rs_question_check_step(question, err) || !rs_view_groups(question, options->group, &rows, err))
        return false;
    if (options->json) {
        rs_groups_json(question, &rows, term->file);
    } else {
        rs_print_paragraph(term, RS_PLAIN, "", RS_BOLD,
                           RS_SAY(term, "Communication groups: %zu", rows.count));
        if (question->cluster->strategy.candidates.count)
            rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN,
                               RS_SAY(term, "Parallel: %s", rs_strategy_line(question)));
        if (rows.count > MOST_ROWS && question->top == RS_TOP_UNSET && !options->group &&
            !question->selection.ranks.count)
            print_kinds(term, &rows);
        else if (rows.count)
            print_groups(term, &rows, rs_question_limit(question, rows.count));
    }
    RS_FREE(rows);
    return true;
}

static bool run_alone(const rs_options *options, const rs_question *question, const rs_terminal *term,
                      rs_error *err)
{
    rs_strategy given;
    if (!rs_strategy_parse(options->strategy, options->strategy_order, &given, err))
        return false;
    if (!rs_strategy_has_sizes(&given))
        return rs_fail(
            err, RS_ERR_USAGE,
            "give a profile's folder or files, or sizes as in `ringside groups --strategy tp=2,pp=2,dp=4`");
    if (question->selection.one_step)
        return rs_fail(err, RS_ERR_USAGE, "--step needs a profile");
    rs_cluster cluster;
    rs_question implied = *question;
    implied.cluster = &cluster;
    bool ok = rs_imply_groups(&given, &cluster, err) && run(options, &implied, term, err);
    rs_cluster_free(&cluster);
    return ok;
}

const rs_command rs_groups_command = {
    .name = "groups",
    .synopsis = "[PATH...]",
    .purpose = "Each communication group with its ranks and role, and whether it crosses hosts. Without a "
               "path, the groups that --strategy and --order imply.",
    .bit = RS_FOR_GROUPS,
    .parts = RS_GROUPS_PARTS,
    .examples = {"groups ./profiles", "groups ./profiles --ranks 12 --json",
                 "groups --strategy tp=2,pp=2,dp=4 --order tp-pp-dp --group dp"},
    .run = run,
    .run_alone = run_alone,
};
