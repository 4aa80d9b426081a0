#include "view/groups.h"

#include "base/sort.h"
#include "view/strategy.h"

#include <inttypes.h>

const bool *rs_choose_groups(const rs_question *question, const char *choice, rs_error *err)
{
    const rs_cluster *cluster = question->cluster;
    bool *chosen = rs_arena_alloc(question->arena, cluster->groups.count + 1, sizeof *chosen), any = false;
    uint64_t id = RS_NO_GROUP;
    rs_unsigned_parse(rs_str_of(choice), &id);
    for (size_t g = 0; g < cluster->groups.count; g++) {
        const rs_group *group = &cluster->groups.at[g];
        chosen[g] = (group->id == id && id != RS_NO_GROUP) || rs_group_is(group, choice) ||
                    (group->name && strcmp(group->name, choice) == 0) ||
                    (group->label && strcmp(group->label, choice) == 0);
        any |= chosen[g];
    }
    if (!any)
        rs_error_set(err, RS_ERR_USAGE,
                     "no group has the kind, name or id \"%s\"; `ringside groups` lists them", choice);
    return any ? chosen : NULL;
}

static void count_operations(const rs_question *question, const rs_rank *rank, rs_group_row *rows)
{
    size_t(*counts)[2] = rs_alloc(rank->groups.count, sizeof *counts);
    bool unnamed = !(rank->parts & RS_PART_COMM_OPS);
    RS_EACH (const rs_comm_op, op, rank->comm_ops) {
        const rs_membership *membership = rs_rank_group(rank, op->group_id);
        unnamed |= !membership;
        if (membership && rs_selects_step(&question->selection, op->step))
            counts[membership - rank->groups.at][rs_comm_is_point_to_point(op->kind)]++;
    }
    for (size_t m = 0; m < rank->groups.count; m++) {
        rs_group_row *row = &rows[rank->groups.at[m].group];
        /* Operations that name no group may have run in this one. */
        if (unnamed && !counts[m][0] && !counts[m][1])
            continue;
        row->collectives = rs_max(row->collectives, (int64_t)counts[m][0]);
        row->point_to_point = rs_max(row->point_to_point, (int64_t)counts[m][1]);
    }
    free(counts);
}

static bool holds_selected_rank(const rs_selection *selection, const rs_group *group)
{
    for (int32_t i = 0; i < group->members.count; i++)
        if (rs_selects_rank(selection, rs_rank_list_at(&group->members, i)))
            return true;
    return false;
}

static int by_kind_and_members(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_group_row *x = a, *y = b;
    const rs_rank_list *p = &x->group->members, *q = &y->group->members;
    int order = strcmp(x->group->kind ? x->group->kind : "~", y->group->kind ? y->group->kind : "~");
    if (order || p->count != q->count)
        return order ? order : RS_ORDER(q->count, p->count);
    return p->first != q->first ? RS_ORDER(p->first, q->first) : strverscmp(x->title, y->title);
}

static void add_notes(const rs_question *question, const rs_group_rows *rows)
{
    bool inferred = false, open = false, by_digits = false;
    RS_EACH (const rs_group_row, row, *rows) {
        inferred |= row->group->source == RS_MEMBERS_INFERRED;
        open |= row->group->source == RS_MEMBERS_OBSERVED && !row->group->complete;
        by_digits |= row->group->id < RS_SHORT_IDS;
    }
    if (!question->cluster->groups.count)
        rs_note(question->log, "no_groups", NULL,
                "the profile names no communication group; PyTorch records them from 2024 on, and Ascend's "
                "profiler with every operation");
    if (inferred)
        rs_note_inferred_members(question->log);
    if (open)
        rs_note(
            question->log, "observed_members", NULL,
            "some groups' members were not recorded, so only the captured ranks that used them are listed");
    if (by_digits)
        rs_note(question->log, "short_group_ids", NULL,
                "some groups are known by three digits only, which several groups may share; capture at "
                "Level1 to tell them apart");
}

void rs_note_inferred_members(rs_log *log)
{
    rs_note(log, "inferred_members", NULL,
            "some groups' members were not recorded; the uncaptured ones are inferred, taking the group to "
            "be evenly spaced");
}

bool rs_view_groups(const rs_question *question, const char *choice, rs_group_rows *rows, rs_error *err)
{
    const rs_cluster *cluster = question->cluster;
    const bool *chosen = choice ? rs_choose_groups(question, choice, err) : NULL;
    if (choice && !chosen)
        return false;
    rs_group_row *all = rs_arena_alloc(question->arena, cluster->groups.count, sizeof *all);
    for (size_t g = 0; g < cluster->groups.count; g++)
        all[g] =
            (rs_group_row){&cluster->groups.at[g], rs_group_title(&cluster->groups.at[g], question->arena),
                           RS_UNKNOWN, RS_UNKNOWN};
    RS_EACH (const rs_rank, rank, cluster->ranks)
        count_operations(question, rank, all);
    for (size_t g = 0; g < cluster->groups.count; g++)
        if ((!chosen || chosen[g]) && holds_selected_rank(&question->selection, all[g].group))
            RS_PUSH(*rows, all[g]);
    RS_SORT(*rows, by_kind_and_members, NULL);
    add_notes(question, rows);
    return true;
}

void rs_groups_json(const rs_question *question, const rs_group_rows *rows, FILE *file)
{
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    static const char *const sources[] = {[RS_MEMBERS_RECORDED] = "recorded",
                                          [RS_MEMBERS_INFERRED] = "inferred",
                                          [RS_MEMBERS_OBSERVED] = "observed",
                                          [RS_MEMBERS_IMPLIED] = "implied"};
    rs_put_strategy(out, &question->cluster->strategy, question->arena);
    rs_put_array(out, "groups");
    for (size_t i = 0; i < rs_question_limit(question, rows->count); i++) {
        const rs_group_row *row = &rows->at[i];
        const rs_group *group = row->group;
        rs_put_object(out, NULL);
        rs_put_string(out, "kind", group->kind);
        rs_put_bool(out, "kind_inferred", group->kind_is_inferred);
        rs_put_string(out, "name", row->title);
        rs_put_string(out, "id",
                      group->id == RS_NO_GROUP ? NULL
                                               : rs_arena_format(question->arena, "%03" PRIu64, group->id));
        rs_put_string(out, "label", group->label);
        rs_put_ranks(out, "ranks", &group->members);
        rs_put_string(out, "members", sources[group->source]);
        rs_put_bool(out, "complete", group->complete);
        rs_put_int(out, "min_size", group->least_size);
        rs_put_answer(out, "cross_host", group->cross_host);
        rs_put_int(out, "collectives", row->collectives);
        rs_put_int(out, "point_to_point", row->point_to_point);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    rs_document_end(out, question->log);
}
