#include "read/experts/load.h"

#include "read/experts/counts.h"
#include "read/experts/inventory.h"
#include "read/experts/mindie.h"

static rs_dump_item *first_counts(const rs_dump_inventory *all, rs_pass_kind pass)
{
    RS_EACH (rs_dump_item, item, all->items)
        if (item->content != RS_HOLDS_PLACEMENT && item->file.pass == pass)
            return item;
    return NULL;
}

static bool has_counts(const rs_dump_inventory *all, rs_pass_kind pass)
{
    return first_counts(all, pass) || rs_rank_file_of(all, pass);
}

/* How strong a table's claim is to be that of a pass; 0 for none. */
static int claim(const rs_dump_inventory *all, const rs_dump_item *table, rs_pass_kind pass)
{
    enum { SPARE = 1, OF_ANY_STAGE, OF_THIS_STAGE, IN_FORCE = 4, NAMED = 8 };
    const rs_dump_file *file = &table->file;
    if (table->content != RS_HOLDS_PLACEMENT)
        return 0;
    if (!has_counts(all, pass))
        return file->pass == pass && !table->is_used && (pass != RS_UNTOLD_PASS || !rs_has_any_counts(all));
    bool is_in_force = table->in_force >> pass & 1,
         is_spare = (file->is_named || pass == RS_UNTOLD_PASS) && !has_counts(all, file->pass);
    int fit = file->pass == pass             ? OF_THIS_STAGE
              : file->pass == RS_UNTOLD_PASS ? OF_ANY_STAGE
                                             : is_spare * SPARE;
    return fit + is_in_force * IN_FORCE + (fit && file->is_named) * NAMED;
}

static bool choose_table(rs_dump_inventory *all, rs_pass_kind pass, const rs_expert_map **table,
                         rs_error *err)
{
    rs_dump_item *best = NULL;
    int strongest = 0;
    RS_EACH (rs_dump_item, item, all->items) {
        int own = claim(all, item, pass);
        best = own > strongest ? item : best;
        strongest = own > strongest ? own : strongest;
    }
    RS_EACH (rs_dump_item, item, all->items) {
        if (!best || claim(all, item, pass) != strongest)
            continue;
        if (!rs_have_same_placement(&best->map, &item->map))
            return rs_fail(err, RS_ERR_INPUT,
                           "%s and %s are different tables; name the one that was in force, or give the dump "
                           "after balancing with --balanced",
                           best->file.path, item->file.path);
        item->is_used = true;
    }
    *table = best ? &best->map : NULL;
    return true;
}

static bool add_up_files(rs_dump_inventory *all, rs_dump_item *first, rs_log *log, rs_error *err)
{
    RS_EACH (const rs_dump_item, item, all->items) {
        if (item == first || item->content == RS_HOLDS_PLACEMENT || item->file.pass != first->file.pass)
            continue;
        if (item->file.is_loose)
            return rs_fail(err, RS_ERR_INPUT,
                           "both %s and %s hold counts; name one, or several to add them up",
                           first->file.path, item->file.path);
        if (!rs_add_counts(&first->map, &item->map, err))
            return false;
    }
    if (first->map.paths.count > 1)
        rs_note(log, "summed_dumps", first->file.path, "its counts are added to those of %zu more file%s",
                first->map.paths.count - 1, rs_plural(first->map.paths.count - 1));
    return true;
}

static bool join_counts(rs_dump_inventory *all, rs_dump_item *first, const rs_expert_map *table,
                        rs_expert_map *map, rs_log *log, rs_error *err)
{
    if (!add_up_files(all, first, log, err))
        return false;
    *map = first->map;
    first->map = (rs_expert_map){0};
    /* SGLang's own table has rows for dense layers, and a deployment table has none. */
    bool has_dense_rows = first->content == RS_HOLDS_ALL_LAYERS,
         drops_first = has_dense_rows && table && table->row_count != map->row_count;
    if (drops_first)
        rs_drop_dense_rows(map);
    if (table && !rs_place_counts(map, table, log, err))
        return false;
    if (has_dense_rows && !drops_first)
        rs_drop_dense_rows(map);
    return true;
}

/* Leaves `map` without rows when there is nothing of this pass. */
static bool make_map(rs_dump_inventory *all, rs_pass_kind pass, rs_expert_map *map, rs_log *log,
                     rs_error *err)
{
    const rs_expert_map *table;
    const rs_dump_file *rank_file = rs_rank_file_of(all, pass);
    rs_dump_item *counts = first_counts(all, pass);
    if (!choose_table(all, pass, &table, err))
        return false;
    if (rank_file && counts)
        return rs_fail(err, RS_ERR_INPUT,
                       "both %s and %s hold %s counts, of different kinds; give one of them", rank_file->path,
                       counts->file.path, rs_pass_names[pass]);
    if (rank_file)
        return rs_read_mindie_dump(&all->files, pass, &all->configs[pass], table, map, log, err);
    if (counts)
        return join_counts(all, counts, table, map, log, err);
    if (table) {
        *map = rs_expert_map_placement(table);
        RS_PUSH(map->paths, table->paths.at[0]);
    }
    return true;
}

/* Counts come first, so that a table gets a map of its own only when none of them took it. */
static bool make_maps(rs_dump_inventory *all, rs_load_version version, rs_expert_maps *maps, rs_log *log,
                      rs_error *err)
{
    static const rs_pass_kind passes[] = {RS_DECODE, RS_PREFILL, RS_UNTOLD_PASS};
    for (size_t i = 0; i < 2 * RS_COUNT(passes); i++) {
        rs_pass_kind pass = passes[i % RS_COUNT(passes)];
        rs_expert_map map = {0};
        if (has_counts(all, pass) != (i < RS_COUNT(passes)))
            continue;
        if (!make_map(all, pass, &map, log, err)) {
            rs_expert_map_free(&map);
            return false;
        }
        map.pass = pass;
        map.version = version;
        if (map.row_count)
            RS_PUSH(*maps, map);
    }
    RS_EACH (const rs_dump_item, item, all->items)
        if (item->content == RS_HOLDS_PLACEMENT && !item->is_used)
            rs_note(log, "unused_table", item->file.path, "another table is used in place of this one");
    return true;
}

bool rs_load_expert_maps(const rs_strings *paths, const rs_real_paths *bounds, rs_load_version version,
                         rs_arena *arena, rs_expert_maps *maps, rs_log *log, rs_error *err)
{
    rs_dump_inventory all;
    rs_log own = {0};
    size_t count = maps->count;
    bool ok =
        rs_take_inventory(paths, bounds, arena, &all, &own, err) && make_maps(&all, version, maps, &own, err);
    bool is_absent = ok && maps->count == count;
    if (is_absent && all.doubts_named_file)
        ok = rs_fail(err, RS_ERR_ABSENT, "%s", all.doubt.message);
    else if (is_absent)
        ok = rs_fail(err, RS_ERR_ABSENT,
                     "no expert load in %s%s. Looked for MindIE's prefill_N.csv and decode_N.csv, deployment "
                     "tables, .pt files and a CSV of layers by experts%s%s",
                     paths->count ? paths->at[0] : "no path", paths->count > 1 ? " or the other paths" : "",
                     all.doubt.message[0] ? ". " : "", all.doubt.message);
    else
        rs_log_adopt(log, &own);
    rs_log_free(&own);
    rs_dump_inventory_free(&all);
    return ok;
}
