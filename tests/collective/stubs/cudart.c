/* cudart.c: libcudart.so.12. */
#include "sim.h"

#include <stdio.h>
#include <string.h>

enum { OUT_OF_MEMORY = 2, NO_DEVICE = 100, NOT_READY = 600, PROPERTIES_BYTES = 1032 };

/* CUDA has no last call, so the test reads this. */
__attribute__((destructor)) static void note_leaks(void)
{
    if (sim_device >= 0)
        sim_note("leaked=%d", sim_resources);
}

const char *cudaGetErrorString(int code)
{
    return code == 35 ? "the driver is too old" : code == NO_DEVICE ? "no device" : "some CUDA error";
}

int cudaGetDeviceCount(int *count)
{
    ENTER();
    *count = (int)sim_setting("STUB_DEVICES", 8);
    return *count ? 0 : NO_DEVICE;
}

int cudaGetDeviceProperties(char *properties, int device)
{
    ENTER();
    REQUIRE(device >= 0 && device < sim_setting("STUB_DEVICES", 8));
    memset(properties, 0xff, PROPERTIES_BYTES);
    snprintf(properties, 256, "Stub GPU");
    return 0;
}

int cudaSetDevice(int device)
{
    ENTER();
    REQUIRE(device >= 0 && device < sim_setting("STUB_DEVICES", 8));
    sim_note("device=%d", device);
    sim_device = device;
    return 0;
}

int cudaDeviceSynchronize(void)
{
    ENTER();
    REQUIRE(sim_is_quiet()); /* else it could wait for ever on a failed network */
    return 0;
}

int cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    ENTER();
    REQUIRE(sim_device >= 0);
    *free_bytes = sim_free_bytes();
    *total_bytes = 2 * *free_bytes;
    return 0;
}

int cudaMalloc(void **address, size_t bytes)
{
    ENTER();
    *address = sim_allocate(bytes, SIM_PLAIN);
    return *address ? 0 : OUT_OF_MEMORY;
}

int cudaFree(void *address)
{
    ENTER();
    sim_free(address, SIM_PLAIN);
    return 0;
}

int cudaMemcpy(void *to, const void *from, size_t bytes, int direction)
{
    ENTER();
    sim_copy(to, from, bytes, direction);
    return 0;
}

int cudaMemset(void *address, int value, size_t bytes)
{
    ENTER();
    memset(sim_view(address, bytes), value, bytes);
    return 0;
}

int cudaStreamCreate(sim_stream **stream)
{
    ENTER();
    *stream = sim_stream_new();
    return 0;
}

int cudaStreamDestroy(sim_stream *stream)
{
    ENTER();
    sim_stream_free(stream);
    return 0;
}

/* It is polled, so it is not noted. */
int cudaStreamQuery(sim_stream *stream)
{
    int fault = sim_fault(__func__);
    if (fault || sim_stream_is_done(stream))
        return fault;
    sim_stream_pause(stream);
    return NOT_READY;
}

int cudaLaunchHostFunc(sim_stream *stream, void (*function)(void *), void *argument)
{
    ENTER();
    sim_stream_host_function(stream, function, argument);
    return 0;
}

int cudaEventCreate(sim_event **event)
{
    ENTER();
    *event = sim_event_new(true, true);
    return 0;
}

int cudaEventDestroy(sim_event *event)
{
    ENTER();
    sim_event_free(event);
    return 0;
}

int cudaEventRecord(sim_event *event, sim_stream *stream)
{
    ENTER();
    sim_event_record(event, stream);
    return 0;
}

int cudaEventElapsedTime(float *ms, sim_event *start, sim_event *end)
{
    ENTER();
    *ms = sim_event_elapsed_ms(start, end);
    return 0;
}
