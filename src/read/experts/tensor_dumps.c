#include "read/experts/tensor_dumps.h"

#include "read/experts/counts.h"
#include "read/experts/json_tensors.h"

/* Counts of layers by columns, summed over the passes. */
typedef struct {
    int64_t layers, columns;
    double *counts;
} sum;

static const rs_tensor *find_tensor(const rs_tensors *tensors, const char *name)
{
    RS_EACH (const rs_tensor, tensor, *tensors)
        if (strcmp(tensor->name, name) == 0)
            return tensor;
    return NULL;
}

static bool check_shape(const rs_tensor *tensor, size_t most_dimensions, rs_error *err)
{
    size_t count = tensor->dimension_count;
    if (count < 2 || count > most_dimensions)
        return rs_fail(err, RS_ERR_INPUT, "the tensor%s%s has %zu dimension%s; save it as [layers, experts]",
                       *tensor->name ? " " : "", tensor->name, count, rs_plural(count));
    return rs_check_map_size(tensor->shape[count - 2], tensor->shape[count - 1], err);
}

static bool add_passes(sum *total, const rs_tensor *tensor, rs_error *err)
{
    if (!check_shape(tensor, 3, err))
        return false;
    const int64_t *shape = tensor->shape + tensor->dimension_count - 2;
    if (!total->counts)
        *total = (sum){shape[0], shape[1], rs_alloc((size_t)(shape[0] * shape[1]), sizeof(double))};
    if (shape[0] != total->layers || shape[1] != total->columns)
        return rs_fail(err, RS_ERR_INPUT, "%s is %lld x %lld, but the records before it are %lld x %lld",
                       tensor->name, (long long)shape[0], (long long)shape[1], (long long)total->layers,
                       (long long)total->columns);
    const double *value = tensor->values;
    for (int64_t pass = shape > tensor->shape ? tensor->shape[0] : 1; pass > 0; pass--) {
        for (int64_t cell = 0; cell < shape[0] * shape[1]; cell++, value++) {
            if (*value < 0)
                return rs_fail(err, RS_ERR_INPUT,
                               "layer %lld, column %lld has the count %g; a counter may have overflowed, so "
                               "record for less long",
                               (long long)(cell / shape[1]), (long long)(cell % shape[1]), *value);
            total->counts[cell] += *value;
        }
    }
    return true;
}

static bool take_experts(const rs_tensor *placement, rs_expert_map *map, rs_error *err)
{
    if (placement->shape[0] != map->row_count || placement->shape[1] != map->column_count)
        return rs_fail(err, RS_ERR_INPUT, "its counts are %d x %d, but %s is %lld x %lld", map->row_count,
                       map->column_count, placement->name, (long long)placement->shape[0],
                       (long long)placement->shape[1]);
    map->expert_count = 0;
    for (size_t cell = 0; cell < rs_cell_count(map); cell++) {
        double id = placement->values[cell];
        if (!(id >= RS_NO_EXPERT && id < RS_MOST_EXPERTS) || id != floor(id))
            return rs_fail(err, RS_ERR_INPUT, "%s holds %g, which is no expert's id below %d",
                           placement->name, id, RS_MOST_EXPERTS);
        map->experts[cell] = (int32_t)id;
        map->expert_count = (int32_t)rs_max(map->expert_count, map->experts[cell] + 1);
    }
    return true;
}

static bool add_records(sum *total, const rs_tensors *tensors, rs_error *err)
{
    RS_EACH (const rs_tensor, tensor, *tensors)
        if (rs_str_ends(rs_str_of(tensor->name), "/global_physical_count") && !add_passes(total, tensor, err))
            return false;
    return total->counts ||
           rs_fail(
               err, RS_ERR_INPUT,
               "its records have no global_physical_count; record some passes in the mode stat or per_pass");
}

static const rs_tensor *only_matrix(const rs_tensors *tensors, rs_error *err)
{
    const rs_tensor *found = NULL;
    size_t count = 0;
    RS_EACH (const rs_tensor, tensor, *tensors) {
        if (tensor->dimension_count >= 2) {
            found = tensor;
            count++;
        }
    }
    if (count != 1)
        rs_error_set(err, RS_ERR_ABSENT,
                     "it has no logical_count, and %zu tensors that could be [layers, experts]; save one",
                     count);
    return count == 1 ? found : NULL;
}

static bool interpret(const rs_tensors *tensors, const char *path, rs_expert_map *map,
                      rs_dump_content *content, rs_log *log, rs_error *err)
{
    const rs_tensor *counts = find_tensor(tensors, "logical_count"),
                    *placement = find_tensor(tensors, "physical_to_logical_map"),
                    *recorded = counts ? NULL : find_tensor(tensors, "last_physical_to_logical_map");
    *content = counts || recorded ? RS_HOLDS_ALL_LAYERS
               : placement        ? RS_HOLDS_PLACEMENT
                                  : RS_HOLDS_MOE_LAYERS;
    if (*content == RS_HOLDS_PLACEMENT) {
        if (!check_shape(placement, 2, err))
            return false;
        *map = rs_expert_map_new((int32_t)placement->shape[0], (int32_t)placement->shape[1]);
        RS_PUSH(map->paths, path);
        return take_experts(placement, map, err);
    }
    if (*content == RS_HOLDS_MOE_LAYERS && !(counts = only_matrix(tensors, err)))
        return false;
    sum total = {0};
    bool ok = (counts ? add_passes(&total, counts, err) : add_records(&total, tensors, err)) &&
              rs_map_of_counts(total.counts, total.layers, total.columns, path, map, log, err) &&
              (!recorded || (check_shape(recorded, 2, err) && take_experts(recorded, map, err)));
    free(total.counts);
    return ok;
}

bool rs_read_tensor_dump(const char *path, bool is_json, rs_expert_map *map, rs_dump_content *content,
                         rs_log *log, rs_error *err)
{
    rs_arena scratch = {0};
    rs_tensors tensors = {0};
    bool ok = (is_json ? rs_read_json_tensors : rs_read_pt)(path, &scratch, &tensors, err) &&
              (interpret(&tensors, path, map, content, log, err) || rs_wrap(err, "%s", path));
    RS_FREE(tensors);
    rs_arena_free(&scratch);
    return ok;
}
