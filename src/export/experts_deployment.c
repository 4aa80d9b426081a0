#include "export/experts_deployment.h"

#include "base/json_write.h"
#include "base/new_file.h"
#include "base/stream.h"

#include <sys/stat.h>

/* Other planners do not put a layer on one line, and a key of our own might upset a loader. */
#define OUR_LAYOUT ",\n  \"layer_list\": [\n    {\"layer_id\": 0, \"device_count\": "

bool rs_check_deployment_path(const char *path, rs_error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && !status.st_size))
        return true;
    char head[2 * sizeof OUR_LAYOUT];
    rs_stream *stream = S_ISREG(status.st_mode) ? rs_stream_open(path, NULL, err) : NULL;
    size_t size = stream ? rs_stream_read_all(stream, head, sizeof head) : 0;
    rs_stream_close(stream);
    return (size && rs_str_contains((rs_str){head, size}, OUR_LAYOUT)) ||
           rs_fail(err, RS_ERR_USAGE,
                   "%s is there already and is not an earlier plan, so it is not replaced; name a new file",
                   path);
}

/* MindIE writes [0] for a device of the shared expert alone, and the id after the routed ones elsewhere. */
static void put_device(rs_json_writer *out, const rs_planned_experts *plan, int32_t row, int32_t device)
{
    int32_t size = plan->sizes.slots / plan->sizes.devices, routed = device - plan->shared.devices;
    rs_put_object(out, NULL);
    rs_put_int(out, "device_id", device);
    rs_put_array(out, "device_expert");
    for (int32_t slot = 0; routed >= 0 && slot < size; slot++)
        rs_put_int(out, NULL, plan->experts[row * plan->sizes.slots + routed * size + slot]);
    if (routed < 0 || plan->shared.has_last_slots)
        rs_put_int(out, NULL, routed < 0 ? 0 : plan->sizes.experts);
    rs_put_array_end(out);
    rs_put_object_end(out);
}

bool rs_write_deployment(const rs_planned_experts *plan, const char *path, rs_error *err)
{
    rs_new_file file;
    if (!rs_check_deployment_path(path, err) || !rs_new_file_open_unnamed(&file, path, err))
        return false;
    rs_json_writer out = {.file = file.stream};
    int32_t devices = plan->shared.devices + plan->sizes.devices;
    rs_put_object(&out, NULL);
    rs_put_int(&out, "moe_layer_count", plan->row_count);
    rs_put_array(&out, "layer_list");
    for (int32_t row = 0; row < plan->row_count; row++) {
        rs_put_object(&out, NULL);
        rs_put_int(&out, "layer_id", row);
        rs_put_int(&out, "device_count", devices);
        rs_put_array(&out, "device_list");
        for (int32_t device = 0; device < devices; device++)
            put_device(&out, plan, row, device);
        rs_put_array_end(&out);
        rs_put_object_end(&out);
    }
    rs_put_array_end(&out);
    rs_put_object_end(&out);
    return rs_new_file_commit(&file, err);
}
