#include "view/document.h"

#include "base/sort.h"

#include <inttypes.h>

enum { SCHEMA = 1, LONGEST_LIST = 60 };

const char *rs_ranks_text(const rs_cluster *cluster, rs_arena *arena)
{
    rs_rank_list ids = rs_cluster_rank_ids(cluster, arena);
    return rs_rank_list_text(arena, &ids, LONGEST_LIST);
}

static const char *in_units(rs_arena *arena, double amount, const char *const *units, size_t count)
{
    size_t unit = 0;
    if (isnan(amount))
        return "-";
    for (; amount >= 999.95 && unit + 1 < count; unit++)
        amount /= 1000;
    return rs_arena_format(arena, "%.*f %s", !unit ? 0 : amount < 10 ? 2 : 1, amount, units[unit]);
}

const char *rs_time_text(rs_arena *arena, double ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return in_units(arena, ns, units, RS_COUNT(units));
}

const char *rs_bytes_text(rs_arena *arena, double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    return in_units(arena, bytes, units, RS_COUNT(units));
}

const char *rs_steps_text(const rs_cluster *cluster, rs_arena *arena)
{
    return rs_step_ids_text(cluster->step_ids.at, cluster->step_ids.count, arena);
}

const char *rs_step_ids_text(const int64_t *ids, size_t count, rs_arena *arena)
{
    const char *text = "";
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first; ids[last] != RS_NO_STEP && last + 1 < count && ids[last + 1] == ids[last] + 1;)
            last++;
        if (strlen(text) > LONGEST_LIST)
            return rs_arena_format(arena, "%s, ...", text);
        if (ids[first] != RS_NO_STEP)
            text = rs_arena_format(arena, "%s%s%" PRId64, text, *text ? ", " : "", ids[first]);
        if (last > first)
            text = rs_arena_format(arena, "%s-%" PRId64, text, ids[last]);
    }
    return text;
}

bool rs_question_check_step(const rs_question *question, rs_error *err)
{
    const rs_cluster *cluster = question->cluster;
    const rs_selection *selection = &question->selection;
    if (selection->one_step && !RS_FIND_KEY(cluster->step_ids, selection->step)) {
        const char *steps = rs_steps_text(cluster, question->arena);
        return rs_fail(err, RS_ERR_USAGE, "there is no step %" PRId64 "; the profile %s%s", selection->step,
                       *steps ? "has steps " : "marks no steps, so leave out --step", steps);
    }
    return true;
}

bool rs_question_check_ranks(const rs_question *question, rs_error *err)
{
    const rs_cluster *cluster = question->cluster;
    RS_EACH (const rs_rank, rank, cluster->ranks)
        if (rs_selects_rank(&question->selection, rank->id))
            return true;
    return rs_fail(err, RS_ERR_USAGE, "none of the chosen ranks was captured; the profile has ranks %s",
                   rs_ranks_text(cluster, question->arena));
}

const char *rs_group_title(const rs_group *group, rs_arena *arena)
{
    return group->name ? group->name : rs_arena_format(arena, "%03" PRIu64, group->id);
}

void rs_document_begin(rs_json_writer *out, FILE *file)
{
    *out = (rs_json_writer){.file = file};
    rs_put_object(out, NULL);
    rs_put_int(out, "schema", SCHEMA);
}

static void put_entries(rs_json_writer *out, const char *key, const rs_log_entry *entries, size_t count)
{
    rs_put_array(out, key);
    for (size_t i = 0; i < count; i++) {
        rs_put_object(out, NULL);
        if (entries[i].kind)
            rs_put_string(out, "kind", entries[i].kind);
        rs_put_string(out, "path", entries[i].path);
        rs_put_string(out, "message", entries[i].message);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

void rs_document_end(rs_json_writer *out, const rs_log *log)
{
    put_entries(out, "notes", log->notes.at, log->notes.count);
    put_entries(out, "warnings", log->warnings.at, log->warnings.count);
    rs_put_object_end(out);
}

void rs_error_json(const char *message, FILE *file)
{
    rs_json_writer out;
    rs_document_begin(&out, file);
    rs_put_string(&out, "error", message);
    rs_put_object_end(&out);
}

void rs_put_index(rs_json_writer *out, const char *key, int32_t index)
{
    rs_put_int(out, key, index == RS_NO_RANK ? RS_UNKNOWN : index);
}

void rs_put_ranks(rs_json_writer *out, const char *key, const rs_rank_list *ranks)
{
    rs_put_array(out, key);
    for (int32_t i = 0; i < ranks->count; i++)
        rs_put_int(out, NULL, rs_rank_list_at(ranks, i));
    rs_put_array_end(out);
}
