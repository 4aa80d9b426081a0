#include "read/experts/json_tensors.h"

#include "base/json_scan.h"
#include "base/statistics.h"

enum { MOST_DEPTH = 3, MOST_VALUES = 1 << 25, DECIMALS = 3 };

typedef struct {
    rs_json json;
    rs_tensor tensor;
    RS_VEC(double) values;
} reader;

static void read_value(reader *in, size_t depth)
{
    rs_tensor *tensor = &in->tensor;
    bool is_list = rs_json_peek(&in->json) == '[';
    if (!is_list && !in->values.count)
        tensor->dimension_count = depth;
    if (is_list ? depth == MOST_DEPTH || (in->values.count && depth == tensor->dimension_count)
                : depth != tensor->dimension_count) {
        rs_json_damage(&in->json, "expected lists of layers and experts, nested evenly");
    } else if (is_list) {
        int64_t length = 0;
        for (rs_json_array(&in->json); rs_json_item(&in->json); length++)
            read_value(in, depth + 1);
        if (!length || (tensor->shape[depth] && tensor->shape[depth] != length))
            rs_json_damage(&in->json, "the list that ends here is empty, or not as long as those before it");
        tensor->shape[depth] = length;
    } else {
        double value = rs_real(rs_json_decimal(&in->json, DECIMALS)) / 1000;
        if (isnan(value) || in->values.count == MOST_VALUES)
            rs_json_damage(&in->json, isnan(value) ? "expected a number"
                                                   : "it has more than the limit of 33554432 values");
        RS_PUSH(in->values, value);
    }
}

static void read_tensor(reader *in, const char *name, rs_arena *arena, rs_tensors *tensors)
{
    in->tensor = (rs_tensor){.name = name};
    in->values.count = 0;
    read_value(in, 0);
    if (!in->values.count)
        return;
    in->tensor.values = memcpy(rs_arena_alloc(arena, in->values.count, sizeof(double)), in->values.at,
                               in->values.count * sizeof(double));
    RS_PUSH(*tensors, in->tensor);
}

bool rs_read_json_tensors(const char *path, rs_arena *arena, rs_tensors *tensors, rs_error *err)
{
    rs_stream *stream = rs_stream_open(path, NULL, err);
    if (!stream)
        return rs_wrap(err, "%s", path);
    reader in = {0};
    rs_json_open(&in.json, stream);
    if (!rs_json_object(&in.json))
        rs_json_damage(&in.json, "expected an object");
    for (rs_str key; rs_json_key(&in.json, &key);) {
        if (rs_str_is(key, "logical_count") || rs_str_is(key, "physical_to_logical_map"))
            read_tensor(&in, rs_arena_copy(arena, key), arena, tensors);
        else
            rs_json_skip(&in.json);
    }
    bool ok = rs_json_finish(&in.json, err);
    rs_json_close(&in.json);
    RS_FREE(in.values);
    return ok || rs_wrap(err, "%s", path);
}
