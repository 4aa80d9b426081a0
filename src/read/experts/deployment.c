#include "read/experts/deployment.h"

#include "base/json_scan.h"
#include "base/sort.h"
#include "read/experts/counts.h"

/* A layer with its run of devices, or a device with its run of slots. */
typedef struct {
    int64_t id;
    size_t first, count;
} run;

typedef RS_VEC(run) runs;

typedef struct {
    rs_json json;
    runs layers, devices;
    RS_VEC(int32_t) slots;
    int64_t stated_layers;
} reader;

static bool expect(reader *in, bool found, const char *fault)
{
    if (!found)
        rs_json_damage(&in->json, fault);
    return found;
}

static int64_t read_number(reader *in, int64_t least, int64_t end, const char *fault)
{
    int64_t thousandths = rs_json_decimal(&in->json, 3), value = thousandths / 1000;
    return expect(in, thousandths % 1000 == 0 && value >= least && value < end, fault) ? value : 0;
}

static void read_slots(reader *in)
{
    expect(in, rs_json_array(&in->json), "device_expert must be a list");
    while (rs_json_item(&in->json) &&
           expect(in, in->slots.count < RS_MOST_EXPERT_CELLS, "it has more than the limit of 4194304 cells"))
        RS_PUSH(in->slots, (int32_t)read_number(in, RS_NO_EXPERT, RS_MOST_EXPERTS,
                                                "an expert's id must be a whole number below 65536"));
}

static void read_device(reader *in, size_t place)
{
    run device = {(int64_t)place, in->slots.count, 0};
    expect(in, rs_json_object(&in->json), "a device must be an object");
    for (rs_str key; rs_json_key(&in->json, &key);) {
        if (rs_str_is(key, "device_id"))
            device.id = read_number(in, 0, RS_MOST_RANKS, "device_id must be a whole number below 1048576");
        else if (rs_str_is(key, "device_expert"))
            read_slots(in);
        else
            rs_json_skip(&in->json);
    }
    device.count = in->slots.count - device.first;
    if (expect(in, device.count, "a device has no device_expert"))
        RS_PUSH(in->devices, device);
}

static void read_layer(reader *in)
{
    run layer = {(int64_t)in->layers.count, in->devices.count, 0};
    int64_t stated = RS_UNKNOWN;
    expect(in, in->layers.count < RS_MOST_LAYERS, "it has more than the limit of 1024 layers");
    expect(in, rs_json_object(&in->json), "a layer must be an object");
    for (rs_str key; rs_json_key(&in->json, &key);) {
        if (rs_str_is(key, "layer_id"))
            layer.id = read_number(in, 0, RS_MOST_LAYERS, "layer_id must be a whole number below 1024");
        else if (rs_str_is(key, "device_count"))
            stated = rs_json_decimal(&in->json, 0);
        else if (!rs_str_is(key, "device_list"))
            rs_json_skip(&in->json);
        else if (expect(in, rs_json_array(&in->json), "device_list must be a list"))
            while (rs_json_item(&in->json))
                read_device(in, in->devices.count - layer.first);
    }
    layer.count = in->devices.count - layer.first;
    if (expect(in, layer.count, "a layer has no device_list") &&
        expect(in, !rs_known(stated) || stated == (int64_t)layer.count,
               "the device_count of the layer that ends here is not the length of its device_list")) {
        rs_sort_by_key(in->devices.at + layer.first, layer.count, sizeof(run));
        RS_PUSH(in->layers, layer);
    }
}

static void read_table(reader *in)
{
    expect(in, rs_json_object(&in->json), "expected an object");
    for (rs_str key; rs_json_key(&in->json, &key);) {
        if (rs_str_is(key, "moe_layer_count"))
            in->stated_layers = rs_json_decimal(&in->json, 0);
        else if (!rs_str_is(key, "layer_list"))
            rs_json_skip(&in->json);
        else if (expect(in, rs_json_array(&in->json), "layer_list must be a list"))
            while (rs_json_item(&in->json))
                read_layer(in);
    }
    RS_SORT_BY_KEY(in->layers);
}

static bool check_layer(const reader *in, const run *layer, rs_error *err)
{
    const run *first = in->layers.at;
    if (layer > first && layer->id == layer[-1].id)
        return rs_fail(err, RS_ERR_INPUT, "two layers have the layer_id %lld", (long long)layer->id);
    if (layer->count != first->count)
        return rs_fail(err, RS_ERR_INPUT, "layer %lld has %zu devices, but layer %lld has %zu",
                       (long long)layer->id, layer->count, (long long)first->id, first->count);
    for (size_t i = 0; i < layer->count; i++) {
        const run *device = &in->devices.at[layer->first + i], *model = &in->devices.at[first->first + i];
        if (i && device->id == device[-1].id)
            return rs_fail(err, RS_ERR_INPUT, "layer %lld has device %lld twice", (long long)layer->id,
                           (long long)device->id);
        if (device->id != model->id || device->count != model->count)
            return rs_fail(
                err, RS_ERR_INPUT,
                "layer %lld has device %lld with %zu slots, where layer %lld has device %lld with %zu",
                (long long)layer->id, (long long)device->id, device->count, (long long)first->id,
                (long long)model->id, model->count);
    }
    return true;
}

static bool check_table(const reader *in, rs_error *err)
{
    if (!in->layers.count)
        return rs_fail(err, RS_ERR_INPUT, "it has no layer_list with a layer in it");
    if (rs_known(in->stated_layers) && in->stated_layers != (int64_t)in->layers.count)
        return rs_fail(err, RS_ERR_INPUT, "moe_layer_count is %lld, but layer_list has %zu",
                       (long long)in->stated_layers, in->layers.count);
    RS_EACH (const run, layer, in->layers)
        if (!check_layer(in, layer, err))
            return false;
    return rs_check_map_size((int64_t)in->layers.count, (int64_t)(in->slots.count / in->layers.count), err);
}

static rs_expert_map lay_out(const reader *in)
{
    rs_expert_map map =
        rs_expert_map_new((int32_t)in->layers.count, (int32_t)(in->slots.count / in->layers.count));
    size_t cell = 0;
    RS_EACH (const run, layer, in->layers) {
        for (size_t i = 0, column = 0; i < layer->count; i++) {
            const run *device = &in->devices.at[layer->first + i];
            for (size_t slot = 0; slot < device->count; slot++) {
                map.ranks[column++] = (int32_t)device->id;
                map.experts[cell++] = in->slots.at[device->first + slot];
            }
        }
    }
    return map;
}

/* How many rows have expert 0 in one of these columns. */
static int32_t rows_with_first_expert(const rs_expert_map *map, int32_t first, int32_t end)
{
    int32_t rows = 0;
    for (int32_t row = 0; row < map->row_count; row++) {
        int32_t column = first;
        while (column < end && map->experts[row * map->column_count + column] != 0)
            column++;
        rows += column < end;
    }
    return rows;
}

/* Leading devices whose list is [0] serve the shared expert, unless routed expert 0 has no other place. */
static int32_t count_shared_devices(const rs_expert_map *map)
{
    int32_t count = 0;
    while (count + 1 < map->column_count && map->ranks[count] != map->ranks[count + 1] &&
           rows_with_first_expert(map, count, count + 1) == map->row_count)
        count++;
    return count - (count && rows_with_first_expert(map, count, map->column_count) < map->row_count);
}

static void mark_shared_expert(const rs_dump_config *config, rs_expert_map *map)
{
    int32_t devices = count_shared_devices(map), highest = RS_NO_EXPERT;
    /* With one slot on every device, the next [0] may well be a copy of a routed expert. */
    if (config->shared_devices)
        devices = (int32_t)rs_min(devices, config->shared_devices);
    for (size_t cell = 0; cell < rs_cell_count(map); cell++) {
        if (cell % (size_t)map->column_count < (size_t)devices ||
            (config->experts && map->experts[cell] >= config->experts))
            map->experts[cell] = RS_NO_EXPERT;
        highest = (int32_t)rs_max(highest, map->experts[cell]);
    }
    map->expert_count = config->experts ? config->experts : highest + 1;
}

bool rs_read_deployment(const char *path, const rs_dump_config *config, rs_expert_map *table, rs_error *err)
{
    rs_stream *stream = rs_stream_open(path, NULL, err);
    if (!stream)
        return rs_wrap(err, "%s", path);
    reader in = {.stated_layers = RS_UNKNOWN};
    rs_json_open(&in.json, stream);
    read_table(&in);
    bool ok = rs_json_finish(&in.json, err) && check_table(&in, err);
    if (ok) {
        *table = lay_out(&in);
        RS_PUSH(table->paths, path);
        mark_shared_expert(config, table);
    }
    rs_json_close(&in.json);
    RS_FREE(in.layers);
    RS_FREE(in.devices);
    RS_FREE(in.slots);
    return ok || rs_wrap(err, "%s", path);
}
