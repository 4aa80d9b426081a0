#include "read/experts/inventory.h"

#include "read/experts/deployment.h"
#include "read/experts/plain.h"

typedef struct {
    rs_dump_inventory *all;
    const rs_real_paths *bounds;
    rs_arena *arena;
    rs_log *log;
    rs_error *err;
} taker;

const rs_dump_file *rs_rank_file_of(const rs_dump_inventory *inventory, rs_pass_kind pass)
{
    RS_EACH (const rs_dump_file, file, inventory->files)
        if (file->kind == RS_RANK_FILE && file->pass == pass)
            return file;
    return NULL;
}

static const char *beside(const taker *t, const char *path, const char *name)
{
    rs_str folder = rs_path_parent(rs_str_of(path));
    return rs_arena_format(t->arena, "%.*s/%s", (int)folder.len, folder.at, name);
}

/* The one that was named, else the one beside the counts or above their stage's folder, else any. */
static const char *find_config(const taker *t, const rs_dump_file *counts)
{
    const char *any = NULL;
    RS_EACH (const rs_dump_file, file, t->all->files) {
        if (file->kind == RS_CONFIG_FILE && file->is_named)
            return file->path;
        any = !any && file->kind == RS_CONFIG_FILE ? file->path : any;
    }
    if (!counts)
        return any;
    const char *near = beside(t, counts->path, RS_DUMP_CONFIG_NAME);
    rs_str folder = rs_path_parent(rs_str_of(counts->path));
    if (!rs_is_within_reach(near, t->bounds) &&
        rs_str_like(rs_path_name(folder), rs_pass_names[counts->pass]))
        near = beside(t, rs_arena_copy(t->arena, folder), RS_DUMP_CONFIG_NAME);
    return rs_is_within_reach(near, t->bounds) ? near : any;
}

static bool read_item(const taker *t, rs_dump_item *item, rs_log *log, rs_error *err)
{
    const rs_dump_file *file = &item->file;
    item->content = file->kind == RS_DEPLOYMENT_FILE ? RS_HOLDS_PLACEMENT : RS_HOLDS_MOE_LAYERS;
    if (file->kind == RS_DEPLOYMENT_FILE)
        return rs_read_deployment(file->path, &t->all->configs[file->pass], &item->map, err);
    if (file->kind == RS_CSV_FILE)
        return rs_read_plain_counts(file->path, &item->map, log, err);
    return rs_read_tensor_dump(file->path, file->kind == RS_JSON_TENSOR_FILE, &item->map, &item->content, log,
                               err);
}

/* A file that may be anything else is passed over. */
static bool add_item(const taker *t, const rs_dump_file *file)
{
    rs_dump_item item = {.file = *file};
    rs_log own = {0};
    bool ok = read_item(t, &item, &own, t->err);
    if (ok) {
        RS_PUSH(t->all->items, item);
        rs_log_adopt(t->log, &own);
    } else {
        rs_expert_map_free(&item.map);
    }
    rs_log_free(&own);
    if (ok || (t->err->kind != RS_ERR_ABSENT && !(file->is_loose && file->kind == RS_PT_FILE)))
        return ok;
    if (file->is_named)
        rs_warn(t->log, NULL, "%s. It is left out", t->err->message);
    if (file->is_named || !t->all->doubt.message[0])
        t->all->doubt = *t->err;
    t->all->doubts_named_file |= file->is_named;
    return true;
}

bool rs_has_any_counts(const rs_dump_inventory *all)
{
    RS_EACH (const rs_dump_item, item, all->items)
        if (item->content != RS_HOLDS_PLACEMENT)
            return true;
    return rs_rank_file_of(all, RS_PREFILL) || rs_rank_file_of(all, RS_DECODE);
}

static bool add_items(const taker *t, bool are_loose)
{
    RS_EACH (const rs_dump_file, file, t->all->files)
        if (file->kind != RS_RANK_FILE && file->kind != RS_CONFIG_FILE && file->is_loose == are_loose &&
            !add_item(t, file))
            return false;
    return true;
}

/* A dump is mostly copied from another machine, so a table of the same name will do. */
static bool add_table_in_force(const taker *t, rs_pass_kind pass)
{
    const rs_dump_config *config = &t->all->configs[pass];
    if (!config->table || !rs_rank_file_of(t->all, pass))
        return true;
    const char *name = rs_path_name(rs_str_of(config->table)).at;
    bool is_found = false, has_tables = false;
    RS_EACH (rs_dump_item, item, t->all->items) {
        has_tables |= item->content == RS_HOLDS_PLACEMENT;
        if (item->content == RS_HOLDS_PLACEMENT &&
            rs_str_is(rs_path_name(rs_str_of(item->file.path)), name)) {
            item->in_force |= 1u << pass;
            is_found = true;
        }
    }
    const char *path = config->table[0] == '/' ? config->table : beside(t, config->path, config->table);
    if (!is_found && rs_is_within_reach(path, t->bounds)) {
        if (!add_item(t, &(rs_dump_file){.path = path, .kind = RS_DEPLOYMENT_FILE, .pass = pass}))
            return rs_wrap(t->err, "the table that %s names", config->path);
        RS_LAST(t->all->items)->in_force = 1u << pass;
    } else if (!has_tables) {
        rs_warn(
            t->log, config->path,
            "the table in force was %s, which is not here, so the %s experts are only numbered by slot; give "
            "that table too",
            config->table, rs_pass_names[pass]);
    }
    return true;
}

bool rs_take_inventory(const rs_strings *paths, const rs_real_paths *bounds, rs_arena *arena,
                       rs_dump_inventory *inventory, rs_log *log, rs_error *err)
{
    *inventory = (rs_dump_inventory){0};
    taker t = {inventory, bounds, arena, log, err};
    if (!rs_find_dump_files(paths, bounds, arena, &inventory->files, log, err))
        return false;
    const rs_dump_file *prefill = rs_rank_file_of(inventory, RS_PREFILL),
                       *first = prefill ? prefill : rs_rank_file_of(inventory, RS_DECODE);
    for (rs_pass_kind pass = RS_UNTOLD_PASS; pass <= RS_DECODE; pass++) {
        const rs_dump_file *own = rs_rank_file_of(inventory, pass);
        const char *config = find_config(&t, own ? own : first);
        if (config && !rs_read_dump_config(config, arena, &inventory->configs[pass], err))
            return false;
    }
    return add_items(&t, false) && (rs_has_any_counts(inventory) || add_items(&t, true)) &&
           add_table_in_force(&t, RS_PREFILL) && add_table_in_force(&t, RS_DECODE);
}

void rs_dump_inventory_free(rs_dump_inventory *inventory)
{
    RS_EACH (rs_dump_item, item, inventory->items)
        rs_expert_map_free(&item->map);
    RS_FREE(inventory->items);
    RS_FREE(inventory->files);
}
