#include "serve/experts_routes.h"

#include "analyze/experts/hot_spots.h"
#include "export/experts_answers.h"

bool rs_route_experts(rs_exchange *x, rs_error *err)
{
    (void)err;
    rs_served_experts *experts = &x->first->experts;
    rs_json_writer document, *out = &document;
    rs_document_begin(out, x->body);
    rs_put_bool(out, "may_have_hot_spots",
                x->profile->has_cluster && rs_may_have_hot_spots(&x->profile->cluster));
    rs_put_object(out, "limits");
    rs_put_int(out, "files", RS_MOST_UPLOAD_FILES);
    rs_put_int(out, "bytes", (int64_t)RS_MOST_UPLOAD_MIB << 20);
    rs_put_int(out, "piece_bytes", RS_LONGEST_PIECE);
    rs_put_object_end(out);
    rs_put_array(out, "maps");
    rs_log log = {0};
    pthread_mutex_lock(&experts->swapping);
    for (rs_load_version version = RS_UNBALANCED; version <= RS_BALANCED; version++) {
        rs_put_map_choices(out, &experts->sources[version].maps, false);
        rs_log_include(&log, &experts->sources[version].log);
    }
    rs_put_array_end(out);
    rs_document_end(out, &log);
    pthread_mutex_unlock(&experts->swapping);
    rs_log_free(&log);
    return true;
}

static const rs_expert_source *hot_spots_of(rs_profile *profile)
{
    return rs_served_hot_spots(&profile->experts, profile->has_cluster ? &profile->request : NULL);
}

bool rs_route_hot_spots(rs_exchange *x, rs_error *err)
{
    (void)err;
    const rs_expert_source *source = hot_spots_of(x->profile);
    rs_json_writer out;
    rs_document_begin(&out, x->body);
    rs_put_array(&out, "maps");
    rs_put_map_choices(&out, &source->maps, true);
    rs_put_array_end(&out);
    rs_document_end(&out, &source->log);
    return true;
}

static bool read_count(const rs_parameters *parameters, const char *name, int32_t most, int32_t *count,
                       rs_error *err)
{
    const char *text = rs_parameter(parameters, name);
    int64_t number = 0;
    if (text && (!rs_number_parameter(parameters, name, most, &number, err) || !number))
        return rs_fail(err, RS_ERR_USAGE, "%s: \"%.60s\" is not a count from 1 to %d", name, text, most);
    *count = (int32_t)number;
    return true;
}

static bool read_settings(const rs_parameters *parameters, rs_expert_settings *settings, rs_error *err)
{
    const char *dense = rs_parameter(parameters, "dense");
    settings->has_dense_layers = dense;
    if (dense && strcmp(dense, "none") != 0 &&
        !rs_parse_list(rs_str_of(dense), "layers", &settings->dense_layers, err))
        return rs_wrap(err, "dense");
    return read_count(parameters, "layers", RS_MOST_LAYERS, &settings->layer_count, err) &&
           read_count(parameters, "experts", RS_MOST_EXPERTS, &settings->expert_count, err) &&
           read_count(parameters, "devices", RS_MOST_EXPERTS, &settings->device_count, err);
}

/* Without a pass it is the version's first map. */
static bool write_map(rs_exchange *x, const rs_expert_source *source, rs_load_version version,
                      rs_pass_kind pass, const rs_expert_settings *settings, rs_error *err)
{
    const rs_expert_maps *earlier = &x->first->experts.sources[RS_UNBALANCED].maps;
    RS_EACH (const rs_expert_map, map, source->maps)
        if (pass == RS_UNTOLD_PASS || map->pass == pass)
            return rs_expert_map_json(map, earlier, settings, x->body, err);
    return rs_fail(err, RS_ERR_INPUT, "there is no %s map%s%s", rs_load_version_names[version],
                   pass ? " of the stage " : "", pass ? rs_pass_names[pass] : "");
}

static bool write_chosen_map(rs_exchange *x, const rs_expert_settings *settings, rs_error *err)
{
    rs_served_experts *experts = &x->first->experts;
    size_t version = RS_UNBALANCED, stage = SIZE_MAX;
    if (!rs_choice_parameter(x->parameters, "version", rs_load_version_names, RS_COUNT(rs_load_version_names),
                             &version, err) ||
        !rs_choice_parameter(x->parameters, "stage", rs_pass_names + RS_PREFILL,
                             RS_COUNT(rs_pass_names) - RS_PREFILL, &stage, err))
        return false;
    rs_pass_kind pass = stage == SIZE_MAX ? RS_UNTOLD_PASS : (rs_pass_kind)(RS_PREFILL + stage);
    if (version == RS_FROM_PROFILE)
        return write_map(x, hot_spots_of(x->profile), RS_FROM_PROFILE, pass, settings, err);
    pthread_mutex_lock(&experts->swapping);
    bool ok = write_map(x, &experts->sources[version], (rs_load_version)version, pass, settings, err);
    pthread_mutex_unlock(&experts->swapping);
    return ok;
}

bool rs_route_expert_map(rs_exchange *x, rs_error *err)
{
    rs_expert_settings settings = {0};
    bool ok = read_settings(x->parameters, &settings, err) && write_chosen_map(x, &settings, err);
    RS_FREE(settings.dense_layers);
    return ok;
}

/* The caller holds `uploading`. */
static bool check_upload(const rs_served_experts *experts, int64_t id, rs_error *err)
{
    return (id == experts->upload_id && experts->upload.files.count) ||
           rs_fail(err, RS_ERR_USAGE,
                   "upload: it is not under way; it has ended, or another has begun since. Import again");
}

bool rs_route_expert_upload(rs_exchange *x, rs_error *err)
{
    rs_served_experts *experts = &x->first->experts;
    int64_t id = RS_UNKNOWN, offset = 0;
    if (!rs_number_parameter(x->parameters, "upload", INT32_MAX, &id, err) ||
        !rs_number_parameter(x->parameters, "offset", INT32_MAX, &offset, err))
        return false;
    pthread_mutex_lock(&experts->uploading);
    bool is_current = !rs_known(id) || check_upload(experts, id, err);
    if (!rs_known(id)) {
        rs_upload_free(&experts->upload);
        id = ++experts->upload_id;
    }
    bool ok = is_current && rs_upload_add(&experts->upload, rs_parameter(x->parameters, "name"),
                                          (size_t)offset, x->sent, err);
    if (is_current && !ok)
        rs_upload_free(&experts->upload);
    pthread_mutex_unlock(&experts->uploading);
    if (ok) {
        rs_json_writer out;
        rs_document_begin(&out, x->body);
        rs_put_int(&out, "upload", id);
        rs_document_end(&out, &(rs_log){0});
    }
    return ok;
}

bool rs_route_expert_import(rs_exchange *x, rs_error *err)
{
    rs_served_experts *experts = &x->first->experts;
    int64_t id = RS_UNKNOWN;
    size_t version = 0;
    rs_upload upload = {0};
    if (!rs_number_parameter(x->parameters, "upload", INT32_MAX, &id, err) ||
        !rs_choice_parameter(x->parameters, "version", rs_load_version_names + RS_UNBALANCED,
                             RS_COUNT(rs_load_version_names) - RS_UNBALANCED, &version, err))
        return false;
    pthread_mutex_lock(&experts->uploading);
    bool is_current = check_upload(experts, id, err);
    if (is_current) {
        upload = experts->upload;
        experts->upload = (rs_upload){0};
    }
    pthread_mutex_unlock(&experts->uploading);
    return is_current &&
           rs_served_experts_import(experts, &upload, (rs_load_version)(RS_UNBALANCED + version), err) &&
           rs_route_experts(x, err);
}
