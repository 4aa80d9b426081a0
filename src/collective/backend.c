#include "collective/backend.h"

#include "collective/option_values.h"

/* In rising preference. */
static const rs_backend_ops *const backends[] = {&rs_mpi_backend, &rs_nccl_backend, &rs_hccl_backend};
enum { BACKEND_COUNT = RS_COUNT(backends) };

static bool own_choice(const char *name, int *index, rs_error *err)
{
    const char *names[BACKEND_COUNT];
    *index = 0;
    for (int i = 0; i < BACKEND_COUNT; i++) {
        names[i] = backends[i]->name;
        if (!name && backends[i]->is_present && backends[i]->is_present())
            *index = i;
    }
    rs_error cause;
    return !name || rs_parse_name(name, names, BACKEND_COUNT, index, &cause) ||
           rs_fail(err, RS_ERR_USAGE, "[--backend] %.200s, not \"%.100s\"", cause.message, name);
}

bool rs_backend_choose(rs_backend *backend, rs_error *err)
{
    int index;
    bool ok = own_choice(backend->settings->backend, &index, err);
    /* A node that has lost its cards must fail, and not take the job to host memory. */
    double best = ok ? index : 0;
    rs_world_maximum(backend->world, &best, 1);
    backend->ops = backends[(int)best];
    return ok;
}

void rs_backend_ignore(const rs_backend *backend, bool *option, const char *flag, const char *reason)
{
    if (*option)
        rs_world_warn(backend->world, "%s has no effect: %s", flag, reason);
    *option = false;
}
