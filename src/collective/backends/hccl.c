/* hccl.c: the back end for Ascend NPUs. It makes its calls in the order that HCCL Test does. */
#include "collective/backends/device.h"
#include "collective/backends/hccl_communicator.h"
#include "collective/backends/hccl_library.h"
#include "collective/backends/hccl_profiler.h"
#include "collective/backends/presence.h"
#include "collective/backends/products.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

typedef struct {
    const rs_product *product; /* NULL when it is unknown */
    bool is_initialised, has_device;
    void *stream;
    RS_VEC(void *) marks;
    void *gate, *gate_stream; /* for -t: `stream` waits for this event, which the other stream records */
    bool has_passed_hold_limit;
    rs_hccl_profiler profiler;
    rs_hccl_communicator comm;
    rs_hccl_memory memory;
} hccl_state;

static bool count_devices(int *count, rs_error *err)
{
    uint32_t found = 0;
    if (!rs_cann_load(RS_CANN_RUNTIME, err) || !RS_CANN(aclrtGetDeviceCount(&found), err))
        return false;
    *count = (int)found;
    return found > 0 || rs_fail(err, RS_ERR_INPUT, "ACL counts no device");
}

static bool is_present(void)
{
    static const rs_card_signs npu = {"davinci[0-9]*", .pci_vendor = 0x19e5, .pci_class = 0x12};
    int count;
    rs_error ignored;
    return rs_card_is_present(&npu) || count_devices(&count, &ignored);
}

static bool load(rs_backend *backend, rs_error *err)
{
    backend->state = rs_alloc(1, sizeof(hccl_state));
    if (!count_devices(&backend->device_count, err) || !rs_cann_load(RS_CANN_COMMUNICATOR, err))
        return rs_device_unusable(
            "Ascend NPU", "Check the driver with npu-smi, source CANN's set_env.sh for every rank", err);
    const char *soc = rs_cann.aclrtGetSocName();
    snprintf(backend->hardware, sizeof backend->hardware, "%s", soc ? soc : "");
    snprintf(backend->library, sizeof backend->library, "HCCL in %s", rs_cann_hccl_path());
    return true;
}

static bool admit_product(rs_backend *backend, rs_error *err)
{
    hccl_state *state = backend->state;
    const char *named = backend->settings->product;
    state->product = rs_product_find(named ? named : backend->hardware);
    if (state->product)
        return rs_product_admit(state->product, backend, err);
    rs_world_warn(backend->world, "the SoC '%s' is unknown, so HCCL alone decides what it supports",
                  backend->hardware);
    return true;
}

static void load_options(const rs_backend *backend)
{
    rs_settings *settings = backend->settings;
    rs_error why;
    if (settings->mode > RS_MODE_DEFAULT && !rs_cann_load(RS_CANN_CONFIG, &why))
        rs_device_ignore_mode(backend, why.message);
    if (settings->zero_copy &&
        !(rs_cann_load(RS_CANN_ZERO_COPY, &why) && rs_cann_load(RS_CANN_MAPPING, &why)))
        rs_backend_ignore(backend, &settings->zero_copy, "-z 1", why.message);
    if (settings->symmetric_memory &&
        !(rs_cann_load(RS_CANN_WINDOWS, &why) && rs_cann_load(RS_CANN_CONFIG, &why) &&
          rs_cann_load(RS_CANN_MAPPING, &why)))
        rs_backend_ignore(backend, &settings->symmetric_memory, "-m 1", why.message);
    /* The capability is the number of settings that the library knows. */
    if (settings->nslb && !(rs_cann_load(RS_CANN_CONFIG, &why) &&
                            rs_cann.HcclGetCommConfigCapability() > HCCL_COMM_CONFIG_JOBID))
        rs_backend_ignore(backend, &settings->nslb, "-s 1", "this HCCL is too old to take a job ID");
}

static bool admit(rs_backend *backend, rs_error *err)
{
    hccl_state *state = backend->state;
    const rs_settings *settings = backend->settings;
    bool ok = admit_product(backend, err) &&
              (settings->collective ? rs_cann_load_collective(settings->collective->id, err)
                                    : rs_cann_load(RS_CANN_TRANSFERS, err)) &&
              (!settings->profiling || rs_cann_load(RS_CANN_PROFILER, err) ||
               rs_wrap(err, "HCCL_TEST_PROFILING=1"));
    if (rs_on_any_rank(backend->world, !ok))
        return ok;
    rs_product_settle_options(state->product, backend);
    load_options(backend);
    rs_device_align_options(backend);
    return true;
}

/* A device has as few as 1,023 plain events, and then waits for one. Those that only tell time have no limit.
 */
static bool have_marks(hccl_state *state, size_t count, rs_error *err)
{
    while (state->marks.count < count) {
        void *event = NULL;
        if (!RS_CANN(aclrtCreateEventWithFlag(&event, ACL_EVENT_TIME_LINE), err))
            return false;
        RS_PUSH(state->marks, event);
    }
    return true;
}

static bool open_device(rs_backend *backend, rs_error *err)
{
    hccl_state *state = backend->state;
    const rs_settings *settings = backend->settings;
    /* A retry would hide a bad link, and distort the time. */
    setenv("HCCL_OP_RETRY_ENABLE", "L0:0, L1:0, L2:0", /* overwrite */ 0);

    state->is_initialised = RS_CANN(aclInit(NULL), err);
    state->has_device = state->is_initialised && RS_CANN(aclrtSetDevice(backend->device), err);
    bool ok = state->has_device &&
              (!rs_product_traits_of(state->product).needs_inf_nan_mode ||
               RS_CANN(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_INFNAN), err)) &&
              have_marks(state, rs_device_marks_ahead(backend->settings), err) &&
              RS_CANN(aclrtCreateStream(&state->stream), err) &&
              RS_CANN(aclrtSetStreamFailureMode(state->stream, ACL_STOP_ON_FAILURE), err);
    if (ok && settings->device_time_only)
        ok = RS_CANN(aclrtCreateStream(&state->gate_stream), err) &&
             RS_CANN(aclrtCreateEventWithFlag(&state->gate, ACL_EVENT_SYNC), err);
    if (ok && settings->profiling)
        ok = rs_hccl_profiler_start(&state->profiler, settings->profiling_path, backend->device, err);
    return ok || rs_wrap(err, "device %d", backend->device);
}

static bool measure_memory(rs_backend *backend, uint64_t *free_bytes, uint64_t *library_bytes, rs_error *err)
{
    hccl_state *state = backend->state;
    int kind = rs_product_traits_of(state->product).has_ddr ? ACL_DDR_MEM_HUGE : ACL_HBM_MEM_HUGE;
    size_t available = 0, total = 0;
    if (!RS_CANN(aclrtGetMemInfo(kind, &available, &total), err))
        return false;
    /* A product that is unknown, or named wrongly, may have the other kind. */
    if (total == 0 && !RS_CANN(aclrtGetMemInfo(kind == ACL_HBM_MEM_HUGE ? ACL_DDR_MEM_HUGE : ACL_HBM_MEM_HUGE,
                                               &available, &total),
                               err))
        return false;
    *free_bytes = available;
    *library_bytes = 2 * backend->settings->library_buffer_mb << 20; /* one for input, one for output */
    return true;
}

static bool connect_ranks(rs_backend *backend, rs_error *err)
{
    hccl_state *state = backend->state;
    return rs_hccl_connect(&state->comm, backend, &state->memory, err);
}

static bool allocate(rs_backend *backend, rs_error *err)
{
    hccl_state *state = backend->state;
    bool maps_window = !rs_product_traits_of(state->product).has_plain_windows;
    return rs_hccl_memory_allocate(&state->memory, backend, state->comm.handle, maps_window, err);
}

static bool upload(rs_backend *backend, char *to, const void *from, size_t bytes, rs_error *err)
{
    (void)backend;
    return bytes == 0 || RS_CANN(aclrtMemcpy(to, bytes, from, bytes, ACL_MEMCPY_HOST_TO_DEVICE), err);
}

static bool download(rs_backend *backend, void *to, const char *from, size_t bytes, rs_error *err)
{
    (void)backend;
    return bytes == 0 || RS_CANN(aclrtMemcpy(to, bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_HOST), err);
}

static bool prepare(rs_backend *backend, const rs_call *call, bool *device_time_only, rs_error *err)
{
    (void)err;
    hccl_state *state = backend->state;
    rs_hccl_prepare(&state->comm, call);
    uint64_t limit = rs_product_hold_limit(state->product, backend->settings);
    if (*device_time_only && call->moved_bytes >= limit) {
        *device_time_only = false;
        if (!state->has_passed_hold_limit)
            rs_world_warn(backend->world, "-t 1 has no effect from %" PRIu64 " MiB: ccu_sched can hang there",
                          limit >> 20);
        state->has_passed_hold_limit = true;
    }
    return true;
}

static bool queue_call(rs_backend *backend, const rs_call *call, rs_error *err)
{
    hccl_state *state = backend->state;
    return rs_hccl_call(&state->comm, call, state->stream, err);
}

static bool transfer(rs_backend *backend, char *buffer, uint64_t bytes, int peer, bool sends, rs_error *err)
{
    hccl_state *state = backend->state;
    return rs_hccl_transfer(&state->comm, buffer, bytes, peer, sends, state->stream, err);
}

static bool mark(rs_backend *backend, size_t index, rs_error *err)
{
    hccl_state *state = backend->state;
    return have_marks(state, index + 1, err) &&
           RS_CANN(aclrtRecordEvent(state->marks.at[index], state->stream), err);
}

static bool wait_for_stream(rs_backend *backend, rs_error *err)
{
    hccl_state *state = backend->state;
    return RS_CANN(aclrtSynchronizeStream(state->stream), err);
}

static bool elapsed(rs_backend *backend, size_t from, size_t to, double *us, rs_error *err)
{
    hccl_state *state = backend->state;
    float ms = 0;
    bool ok = RS_CANN(aclrtEventElapsedTime(&ms, state->marks.at[from], state->marks.at[to]), err);
    *us = ms * 1000.0;
    return ok;
}

static bool hold(rs_backend *backend, rs_error *err)
{
    hccl_state *state = backend->state;
    return RS_CANN(aclrtStreamWaitEvent(state->stream, state->gate), err) &&
           RS_CANN(aclrtResetEvent(state->gate, state->stream), err);
}

static bool release(rs_backend *backend, int queued_calls, rs_error *err)
{
    hccl_state *state = backend->state;
    /* The runtime hands queued calls to the device in the background, and nothing tells when it is done. */
    long ms = 50 + 2L * queued_calls;
    nanosleep(&(struct timespec){.tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000}, NULL);
    return RS_CANN(aclrtRecordEvent(state->gate, state->gate_stream), err);
}

static void destroy_events(hccl_state *state, rs_closing *closing)
{
    if (state->gate)
        RS_CANN_UNDO(aclrtDestroyEvent(state->gate), closing);
    RS_EACH (void *, event, state->marks)
        RS_CANN_UNDO(aclrtDestroyEvent(*event), closing);
    RS_FREE(state->marks);
}

static bool close_device(rs_backend *backend, bool is_sound, rs_error *err)
{
    hccl_state *state = backend->state;
    if (!state)
        return true;
    rs_closing closing = {.first = err};
    if (is_sound)
        rs_hccl_memory_withdraw(&state->memory, backend, state->comm.handle, &closing);
    else if (state->stream) /* it may be held, or wait for a rank that has failed */
        RS_CANN_UNDO(aclrtDestroyStreamForce(state->stream), &closing);
    rs_hccl_disconnect(&state->comm, &closing);
    rs_hccl_memory_free(&state->memory, &closing);

    if (is_sound && state->stream)
        RS_CANN_UNDO(aclrtDestroyStream(state->stream), &closing);
    if (state->gate_stream)
        RS_CANN_UNDO(aclrtDestroyStream(state->gate_stream), &closing);
    destroy_events(state, &closing);
    if (state->has_device)
        RS_CANN_UNDO(aclrtResetDevice(backend->device), &closing);
    rs_hccl_profiler_stop(&state->profiler, &closing);
    if (state->is_initialised)
        RS_CANN_UNDO(aclFinalize(), &closing);
    free(state);
    backend->state = NULL;
    return !closing.has_failed;
}

const rs_backend_ops rs_hccl_backend = {
    .name = "hccl",
    .is_present = is_present,
    .load = load,
    .admit = admit,
    .open = open_device,
    .measure_memory = measure_memory,
    .connect = connect_ranks,
    .allocate = allocate,
    .upload = upload,
    .download = download,
    .prepare = prepare,
    .call = queue_call,
    .transfer = transfer,
    .mark = mark,
    .wait = wait_for_stream,
    .elapsed = elapsed,
    .hold = hold,
    .release = release,
    .close = close_device,
};
