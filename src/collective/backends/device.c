#include "collective/backends/device.h"

size_t rs_device_marks_ahead(const rs_settings *settings)
{
    enum { MOST_AHEAD = 1024 };
    bool times_each_call = settings->json_path || settings->csv_path;
    return 2 + (times_each_call ? (size_t)rs_min(settings->iters, MOST_AHEAD) : 0);
}

bool rs_device_unusable(const char *accelerator, const char *remedy, rs_error *err)
{
    rs_error cause = *err;
    return rs_fail(err, RS_ERR_INPUT,
                   "the %s cannot be used: %.1500s. %s, or test host memory instead with --backend mpi",
                   accelerator, cause.message, remedy);
}

void rs_device_ignore_mode(const rs_backend *backend, const char *reason)
{
    bool is_given = backend->settings->mode != RS_MODE_UNSET;
    rs_backend_ignore(backend, &is_given, "-a", reason);
    backend->settings->mode = RS_MODE_UNSET;
}

bool rs_on_any_rank(const rs_world *world, bool is_so)
{
    double value = is_so;
    rs_world_maximum(world, &value, 1);
    return value > 0;
}

void rs_device_align_options(const rs_backend *backend)
{
    rs_settings *settings = backend->settings;
    static const char *const flags[] = {"-z 1", "-m 1", "-s 1", "-t 1"};
    bool *options[] = {&settings->zero_copy, &settings->symmetric_memory, &settings->nslb,
                       &settings->device_time_only};
    double is_off[RS_COUNT(options)];
    for (size_t i = 0; i < RS_COUNT(options); i++)
        is_off[i] = !*options[i];
    rs_world_maximum(backend->world, is_off, RS_COUNT(is_off));
    for (size_t i = 0; i < RS_COUNT(options); i++)
        if (is_off[i] > 0)
            rs_backend_ignore(backend, options[i], flags[i], "another rank cannot use it");
}
