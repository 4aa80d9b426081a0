/* nccl.c: the back end for NVIDIA GPUs. */
#include "collective/backends/device.h"
#include "collective/backends/nccl_communicator.h"
#include "collective/backends/nccl_library.h"
#include "collective/backends/presence.h"

#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* NCCL cannot be asked what it will take, which depends on the topology; this is an allowance. */
enum { LIBRARY_BYTES = 512 << 20, LONGEST_HOLD_S = 10 };

typedef struct {
    rs_nccl_communicator comm;
    int version;
    RS_VEC(void *) marks;
    void *block; /* both buffers */
    bool is_nccl_memory;
    void *registration, *window;
} nccl_state;

_Static_assert(offsetof(nccl_state, comm) == 0, "nccl_communicator.c finds it there");

/* For -t. It outlives the state, because after a failure CUDA's thread may still come to it. */
static struct {
    sem_t opening;
    bool is_held;
    atomic_bool has_timed_out;
} gate;

static bool count_devices(int *count, rs_error *err)
{
    return rs_cuda_load(err) && RS_CUDA(cudaGetDeviceCount(count), err) &&
           (*count > 0 || rs_fail(err, RS_ERR_INPUT, "CUDA counts no device"));
}

static bool is_present(void)
{
    static const rs_card_signs gpu = {"nvidia[0-9]*", .pci_vendor = 0x10de, .pci_class = 0x03};
    int count;
    rs_error ignored;
    return rs_card_is_present(&gpu) || count_devices(&count, &ignored);
}

static bool load(rs_backend *backend, rs_error *err)
{
    nccl_state *state = backend->state = rs_alloc(1, sizeof *state);
    rs_cuda_properties properties = {0};
    if (!count_devices(&backend->device_count, err) ||
        !RS_CUDA(cudaGetDeviceProperties(&properties, 0), err) || !rs_nccl_load(err) ||
        !RS_NCCL(ncclGetVersion(&state->version), err))
        return rs_device_unusable("NVIDIA GPU",
                                  "Check the driver with nvidia-smi, put the CUDA runtime and NCCL on every "
                                  "rank's LD_LIBRARY_PATH",
                                  err);
    snprintf(backend->hardware, sizeof backend->hardware, "%.63s", properties.name);
    int major_unit = state->version < 10000 ? 1000 : 10000; /* 2.8.4 is 2804, and 2.9.6 is 20906 */
    snprintf(backend->library, sizeof backend->library, "NCCL %d.%d.%d", state->version / major_unit,
             state->version % major_unit / 100, state->version % 100);
    return true;
}

static bool admit(rs_backend *backend, rs_error *err)
{
    const nccl_state *state = backend->state;
    rs_settings *settings = backend->settings;
    bool ok = rs_nccl_admit_type(settings, state->version, err);
    if (rs_on_any_rank(backend->world, !ok))
        return ok;

    rs_device_ignore_mode(backend, "NCCL has no such modes");
    rs_backend_ignore(backend, &settings->nslb, "-s 1", "NCCL has no NSLB");
    rs_backend_ignore(backend, &settings->profiling, "HCCL_TEST_PROFILING=1",
                      "NCCL has no profiler to start; run the program under nsys");
    rs_error why;
    if (settings->zero_copy && !rs_nccl_load_registration(&why))
        rs_backend_ignore(backend, &settings->zero_copy, "-z 1", why.message);
    if (settings->symmetric_memory && !rs_nccl_load_windows(&why))
        rs_backend_ignore(backend, &settings->symmetric_memory, "-m 1", why.message);
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    if (blocking && strcmp(blocking, "1") == 0)
        rs_backend_ignore(backend, &settings->device_time_only, "-t 1",
                          "with CUDA_LAUNCH_BLOCKING=1 no call can be queued");
    rs_device_align_options(backend);
    return true;
}

static bool have_marks(nccl_state *state, size_t count, rs_error *err)
{
    while (state->marks.count < count) {
        void *event = NULL;
        if (!RS_CUDA(cudaEventCreate(&event), err))
            return false;
        RS_PUSH(state->marks, event);
    }
    return true;
}

static bool open_device(rs_backend *backend, rs_error *err)
{
    nccl_state *state = backend->state;
    sem_init(&gate.opening, 0, 0);
    return (RS_CUDA(cudaSetDevice(backend->device), err) &&
            have_marks(state, rs_device_marks_ahead(backend->settings), err) &&
            RS_CUDA(cudaStreamCreate(&state->comm.stream), err)) ||
           rs_wrap(err, "device %d", backend->device);
}

static bool measure_memory(rs_backend *backend, uint64_t *free_bytes, uint64_t *library_bytes, rs_error *err)
{
    (void)backend;
    size_t available = 0, total = 0;
    bool ok = RS_CUDA(cudaMemGetInfo(&available, &total), err);
    *free_bytes = available;
    *library_bytes = LIBRARY_BYTES;
    return ok;
}

static bool allocate(rs_backend *backend, rs_error *err)
{
    nccl_state *state = backend->state;
    const rs_settings *settings = backend->settings;
    size_t recv_offset = rs_round_up(backend->send_bytes, NCCL_WIN_REQUIRED_ALIGNMENT);
    size_t bytes = recv_offset + rs_round_up(backend->recv_bytes, NCCL_WIN_REQUIRED_ALIGNMENT);
    state->is_nccl_memory = settings->zero_copy || settings->symmetric_memory;
    if (!(state->is_nccl_memory ? RS_NCCL(ncclMemAlloc(&state->block, bytes), err)
                                : RS_CUDA(cudaMalloc(&state->block, bytes), err)) ||
        !RS_CUDA(cudaMemset(state->block, 0, bytes), err) || !RS_CUDA(cudaDeviceSynchronize(), err))
        return false;
    backend->send = state->block;
    backend->recv = backend->send + recv_offset;

    void *comm = state->comm.handle;
    if (settings->zero_copy)
        return RS_NCCL(ncclCommRegister(comm, state->block, bytes, &state->registration), err);
    return !settings->symmetric_memory ||
           RS_NCCL(ncclCommWindowRegister(comm, state->block, bytes, &state->window, NCCL_WIN_COLL_SYMMETRIC),
                   err);
}

/* From pageable memory, cudaMemcpy may return before the bytes have reached the device. */
static bool upload(rs_backend *backend, char *to, const void *from, size_t bytes, rs_error *err)
{
    (void)backend;
    return RS_CUDA(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), err) &&
           RS_CUDA(cudaDeviceSynchronize(), err);
}

static bool download(rs_backend *backend, void *to, const char *from, size_t bytes, rs_error *err)
{
    (void)backend;
    return RS_CUDA(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), err);
}

static bool mark(rs_backend *backend, size_t index, rs_error *err)
{
    nccl_state *state = backend->state;
    return have_marks(state, index + 1, err) &&
           RS_CUDA(cudaEventRecord(state->marks.at[index], state->comm.stream), err);
}

static bool elapsed(rs_backend *backend, size_t from, size_t to, double *us, rs_error *err)
{
    nccl_state *state = backend->state;
    float ms = 0;
    bool ok = RS_CUDA(cudaEventElapsedTime(&ms, state->marks.at[from], state->marks.at[to]), err);
    *us = ms * 1000.0;
    return ok;
}

/* Runs on CUDA's thread, and stalls the stream. A call blocks when NCCL's or CUDA's queue is full, and then
 * `release` would never come, so this gives up in the end. */
static void wait_at_gate(void *unused)
{
    (void)unused;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LONGEST_HOLD_S;
    int result;
    do
        result = sem_timedwait(&gate.opening, &deadline);
    while (result != 0 && errno == EINTR);
    if (result != 0)
        gate.has_timed_out = true;
}

static bool hold(rs_backend *backend, rs_error *err)
{
    nccl_state *state = backend->state;
    gate.is_held = RS_CUDA(cudaLaunchHostFunc(state->comm.stream, wait_at_gate, NULL), err);
    return gate.is_held;
}

static void open_gate(void)
{
    if (gate.is_held)
        sem_post(&gate.opening);
    gate.is_held = false;
}

static bool release(rs_backend *backend, int queued_calls, rs_error *err)
{
    (void)backend;
    open_gate();
    return !gate.has_timed_out ||
           rs_fail(err, RS_ERR_INPUT, "-t 1: %d calls could not be queued within %d s; lower -n and -w",
                   queued_calls, LONGEST_HOLD_S);
}

static void disconnect(nccl_state *state, const rs_world *world, rs_closing *closing)
{
    void *comm = state->comm.handle;
    if (state->registration)
        RS_NCCL_UNDO(ncclCommDeregister(comm, state->registration), closing);
    if (state->window)
        RS_NCCL_UNDO(ncclCommWindowDeregister(comm, state->window), closing);
    RS_NCCL_UNDO(ncclCommDestroy(comm), closing);
    /* The others may have this rank's memory mapped until they have come as far. */
    if (state->is_nccl_memory)
        rs_world_agree(world, true, &closing->latest);
}

static bool close_device(rs_backend *backend, bool is_sound, rs_error *err)
{
    nccl_state *state = backend->state;
    if (!state)
        return true;
    rs_closing closing = {.first = err};
    open_gate();
    if (state->comm.handle && is_sound)
        disconnect(state, backend->world, &closing);
    else if (state->comm.handle) /* this ends the calls that wait for a rank that has failed */
        RS_NCCL_UNDO(ncclCommAbort(state->comm.handle), &closing);

    if (state->block && state->is_nccl_memory)
        RS_NCCL_UNDO(ncclMemFree(state->block), &closing);
    else if (state->block)
        RS_CUDA_UNDO(cudaFree(state->block), &closing);
    if (state->comm.stream)
        RS_CUDA_UNDO(cudaStreamDestroy(state->comm.stream), &closing);
    RS_EACH (void *, event, state->marks)
        RS_CUDA_UNDO(cudaEventDestroy(*event), &closing);
    RS_FREE(state->marks);
    free(state);
    backend->state = NULL;
    return !closing.has_failed;
}

const rs_backend_ops rs_nccl_backend = {
    .name = "nccl",
    .is_present = is_present,
    .load = load,
    .admit = admit,
    .open = open_device,
    .measure_memory = measure_memory,
    .connect = rs_nccl_connect,
    .allocate = allocate,
    .upload = upload,
    .download = download,
    .call = rs_nccl_call,
    .transfer = rs_nccl_transfer,
    .mark = mark,
    .wait = rs_nccl_wait,
    .elapsed = elapsed,
    .hold = hold,
    .release = release,
    .close = close_device,
};
