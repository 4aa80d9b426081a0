#include "read/experts/mindie.h"

#include "base/sort.h"
#include "read/experts/counts.h"
#include "read/experts/rank_files.h"

static const rs_rank_totals *tallest(const rs_ranks_totals *ranks)
{
    const rs_rank_totals *found = ranks->at;
    RS_EACH (const rs_rank_totals, rank, *ranks)
        found = rank->counts.layers > found->counts.layers ? rank : found;
    return found;
}

/* A rank without a file is as wide as the next that has one. */
static rs_ranks ranks_of_columns(const rs_ranks_totals *ranks, const rs_dump_config *config)
{
    rs_ranks columns = {0};
    int32_t id = 0;
    RS_EACH (const rs_rank_totals, next, *ranks) {
        for (; id <= next->rank && columns.count <= RS_MOST_EXPERTS; id++) {
            int32_t slots = id < next->rank && id < config->shared_devices ? 1 : next->counts.slots;
            while (slots--)
                RS_PUSH(columns, id);
        }
    }
    return columns;
}

static bool deal_in_order(const rs_ranks_totals *ranks, const rs_dump_config *config, rs_expert_map *map,
                          rs_log *log, rs_error *err)
{
    rs_ranks columns = ranks_of_columns(ranks, config);
    int32_t layers = tallest(ranks)->counts.layers, routed = 0;
    bool ok = rs_check_map_size(layers, (int64_t)columns.count, err) ||
              rs_wrap(err, "the dump that ends with %s", RS_LAST(*ranks)->path);
    if (ok)
        *map = rs_expert_map_new(layers, (int32_t)columns.count);
    for (size_t column = 0; ok && column < columns.count; column++) {
        map->ranks[column] = columns.at[column];
        int32_t expert = columns.at[column] < config->shared_devices ? RS_NO_EXPERT : routed++;
        for (size_t row = 0; row < (size_t)layers; row++)
            map->experts[row * columns.count + column] = expert;
    }
    map->expert_count = config->experts;
    if (config->experts && routed > config->experts)
        rs_warn(log, config->path,
                "it has %d experts, but the dump has %d slots, so some hold copies. The devices' figures are "
                "right, but the experts are only numbered by slot; add the deployment table of the run",
                config->experts, routed);
    RS_FREE(columns);
    return ok;
}

static int by_rank(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(*(const int32_t *)a, *(const int32_t *)b);
}

static size_t columns_up_to(const rs_expert_map *map, int32_t rank)
{
    return rs_count_before(map->ranks, (size_t)map->column_count, sizeof *map->ranks, &rank, by_rank);
}

static size_t device_count(const rs_expert_map *map)
{
    size_t count = 1;
    for (int32_t column = 1; column < map->column_count; column++)
        count += map->ranks[column] != map->ranks[column - 1];
    return count;
}

static bool check_against_table(const rs_ranks_totals *ranks, const rs_expert_map *table, rs_log *log,
                                rs_error *err)
{
    static const char advice[] = "give the table that was in force during the run";
    const char *path = table->paths.at[0];
    size_t devices = device_count(table), counted = 0;
    int32_t layers = tallest(ranks)->counts.layers;
    if (table->ranks[0] == RS_NO_RANK)
        return rs_fail(err, RS_ERR_INPUT, "%s names no devices, so it is not the table of %s; %s", path,
                       ranks->at[0].path, advice);
    RS_EACH (const rs_rank_totals, rank, *ranks) {
        size_t slots =
            columns_up_to(table, (int32_t)rank->rank) - columns_up_to(table, (int32_t)rank->rank - 1);
        counted += !rank->run;
        if (!slots)
            return rs_fail(
                err, RS_ERR_INPUT,
                "%s is of rank %d, so the run had %d devices or more, but %s has %zu, and not that one; %s",
                rank->path, (int)rank->rank, (int)RS_LAST(*ranks)->rank + 1, path, devices, advice);
        if (slots != (size_t)rank->counts.slots || layers != table->row_count)
            return rs_fail(err, RS_ERR_INPUT,
                           "%s is %d x %d (layers x slots), but %s is %d x %zu for device %d; %s", rank->path,
                           layers, rank->counts.slots, path, table->row_count, slots, (int)rank->rank,
                           advice);
    }
    if (counted < devices)
        rs_warn(log, path,
                "it has %zu devices, but the dump with %s has %zu; add the other ranks' files, or %s",
                devices, ranks->at[0].path, counted, advice);
    return true;
}

static bool fill_in(const rs_ranks_totals *ranks, rs_expert_map *map, rs_log *log, rs_error *err)
{
    const rs_rank_totals *model = tallest(ranks);
    RS_EACH (const rs_rank_totals, rank, *ranks) {
        const rs_block_totals *counts = &rank->counts;
        bool repeats = rank > ranks->at && rank[-1].rank == rank->rank;
        if (repeats && counts->slots != rank[-1].counts.slots)
            return rs_fail(err, RS_ERR_INPUT,
                           "%s has %d slots, but %s has %d; give the dumps of one deployment", rank[-1].path,
                           rank[-1].counts.slots, rank->path, counts->slots);
        if (counts->layers < map->row_count)
            rs_warn(log, rank->path, "it has %d layers, but %s has %d; the rest are unknown. Copy it again",
                    counts->layers, model->path, map->row_count);
        int64_t *visits = map->visits + columns_up_to(map, (int32_t)rank->rank - 1);
        for (int32_t row = 0; row < map->row_count; row++, visits += map->column_count)
            for (int32_t slot = 0; slot < counts->slots; slot++)
                visits[slot] = row < counts->layers ? rs_add(repeats ? visits[slot] : 0,
                                                             counts->totals[row * counts->slots + slot])
                                                    : RS_UNKNOWN;
        RS_PUSH(map->paths, rank->path);
    }
    return true;
}

bool rs_read_mindie_dump(const rs_dump_files *files, rs_pass_kind pass, const rs_dump_config *config,
                         const rs_expert_map *table, rs_expert_map *map, rs_log *log, rs_error *err)
{
    rs_ranks_totals ranks = {0};
    int32_t layers = config->layers ? config->layers : table ? table->row_count : 0;
    bool ok =
        rs_read_rank_files(files, pass, layers, &ranks, log, err) &&
        (table ? check_against_table(&ranks, table, log, err) : deal_in_order(&ranks, config, map, log, err));
    if (ok && table)
        *map = rs_expert_map_placement(table);
    ok = ok && fill_in(&ranks, map, log, err);
    if (ok && !layers)
        rs_warn(log, ranks.at[0].path,
                "nothing tells its number of layers, so each row is taken for one, which is wrong if it has "
                "several blocks. Add the dump's " RS_DUMP_CONFIG_NAME);
    if (ok && table)
        RS_PUSH(map->paths, table->paths.at[0]);
    if (ok && config->path)
        RS_PUSH(map->paths, config->path);
    rs_ranks_totals_free(&ranks);
    return ok;
}
