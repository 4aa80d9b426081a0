/* acl.c: libacl_rt.so. STUB_SOC names the SoC; when it is empty, there is none. */
#include "cann.h"

#include <stdlib.h>
#include <string.h>

enum { MINIMUM_UNIT = 1 << 16, RECOMMENDED_UNIT = 1 << 18, OUT_OF_MEMORY = 207001 };

cann_state cann;

const char *aclrtGetSocName(void)
{
    const char *name = getenv("STUB_SOC");
    return !name ? "Ascend910B3" : *name ? name : NULL;
}

bool cann_soc_starts(const char *prefix)
{
    const char *name = aclrtGetSocName();
    return name && strncmp(name, prefix, strlen(prefix)) == 0;
}

const char *aclGetRecentErrMsg(void)
{
    return "EI0002: made up | on\r\n\ttwo lines\n";
}

int aclInit(const char *config_path)
{
    ENTER();
    REQUIRE(!config_path && !cann.is_initialised);
    cann.is_initialised = true;
    return 0;
}

int aclFinalize(void)
{
    ENTER();
    REQUIRE(cann.is_initialised && sim_device < 0 && !cann.is_profiling);
    cann.is_initialised = false;
    return 0;
}

int aclrtGetDeviceCount(uint32_t *count)
{
    ENTER();
    *count = (uint32_t)sim_setting("STUB_DEVICES", 8);
    return 0;
}

int aclrtSetDevice(int32_t device)
{
    ENTER();
    REQUIRE(cann.is_initialised && sim_device < 0 && device >= 0 && device < sim_setting("STUB_DEVICES", 8));
    sim_note("device=%d", device);
    sim_device = device;
    return 0;
}

int aclrtResetDevice(int32_t device)
{
    ENTER();
    REQUIRE(device == sim_device && sim_resources == 0);
    sim_device = -1;
    return 0;
}

int aclrtSetDeviceSatMode(int mode)
{
    ENTER();
    REQUIRE(sim_device >= 0 && mode == 1 && sim_resources == 0);
    return 0;
}

int aclrtCreateStream(sim_stream **stream)
{
    ENTER();
    *stream = sim_stream_new();
    return 0;
}

int aclrtSetStreamFailureMode(sim_stream *stream, uint64_t mode)
{
    ENTER();
    REQUIRE(mode == 1);
    cann.checked_stream = stream;
    return 0;
}

int aclrtSynchronizeStream(sim_stream *stream)
{
    ENTER();
    while (!sim_stream_is_done(stream) && !sim_stream_failure(stream))
        sim_stream_pause(stream);
    return sim_stream_failure(stream);
}

int aclrtDestroyStream(sim_stream *stream)
{
    ENTER();
    sim_stream_free(stream);
    return 0;
}

int aclrtDestroyStreamForce(sim_stream *stream)
{
    ENTER();
    sim_stream_abandon(stream);
    sim_stream_free(stream);
    return 0;
}

int aclrtCreateEventWithFlag(sim_event **event, uint32_t flag)
{
    ENTER();
    *event = sim_event_new(flag & 8, flag & 1);
    return 0;
}

int aclrtDestroyEvent(sim_event *event)
{
    ENTER();
    sim_event_free(event);
    return 0;
}

int aclrtRecordEvent(sim_event *event, sim_stream *stream)
{
    ENTER();
    sim_event_record(event, stream);
    return 0;
}

int aclrtResetEvent(sim_event *event, sim_stream *stream)
{
    ENTER();
    sim_event_reset(event, stream);
    return 0;
}

int aclrtStreamWaitEvent(sim_stream *stream, sim_event *event)
{
    ENTER();
    sim_event_await(event, stream);
    return 0;
}

int aclrtEventElapsedTime(float *ms, sim_event *start, sim_event *end)
{
    ENTER();
    *ms = sim_event_elapsed_ms(start, end);
    return 0;
}

int aclrtGetMemInfo(int attribute, size_t *free_bytes, size_t *total_bytes)
{
    ENTER();
    REQUIRE(sim_device >= 0 && (attribute == 2 || attribute == 4));
    *free_bytes = *total_bytes = (attribute == 2) == cann_soc_starts("Ascend310") ? sim_free_bytes() : 0;
    return 0;
}

int aclrtMalloc(void **address, size_t bytes, int policy)
{
    ENTER();
    REQUIRE(policy == 0 || policy == 1);
    *address = sim_allocate(bytes, SIM_PLAIN);
    return *address ? 0 : OUT_OF_MEMORY;
}

int aclrtFree(void *address)
{
    ENTER();
    sim_free(address, SIM_PLAIN);
    return 0;
}

int aclrtMemcpy(void *to, size_t room, const void *from, size_t bytes, int direction)
{
    ENTER();
    REQUIRE(bytes > 0 && bytes <= room);
    sim_copy(to, from, bytes, direction);
    return 0;
}

int aclrtMemset(void *address, size_t room, int32_t value, size_t bytes)
{
    ENTER();
    REQUIRE(bytes > 0 && bytes <= room && sim_is_quiet());
    memset(sim_view(address, room), value, bytes);
    return 0;
}

static bool is_device_hbm(const void *properties)
{
    const int32_t expected[8] = {0, 0, 4, sim_device, 1};
    return memcmp(properties, expected, 20) == 0 &&
           memcmp((const char *)properties + 24, expected + 6, 8) == 0;
}

/* The two units differ, and are small so that the tests stay quick. */
int aclrtMemGetAllocationGranularity(void *properties, int option, size_t *bytes)
{
    ENTER();
    REQUIRE(is_device_hbm(properties) && (option == 0 || option == 1));
    *bytes = option ? RECOMMENDED_UNIT : MINIMUM_UNIT;
    return 0;
}

int aclrtReserveMemAddress(void **address, size_t bytes, size_t alignment, void *hint, uint64_t flags)
{
    ENTER();
    REQUIRE(bytes % MINIMUM_UNIT == 0 && alignment == 0 && !hint && flags == 1);
    sim_note("reserved=%zu", bytes);
    *address = sim_allocate(bytes, SIM_RESERVED);
    return 0;
}

int aclrtReleaseMemAddress(void *address)
{
    ENTER();
    sim_free(address, SIM_RESERVED);
    return 0;
}

/* The handle is the address of a plain block, which counts as shared while it is mapped. */
int aclrtMallocPhysical(void **pages, size_t bytes, const void *properties, uint64_t flags)
{
    ENTER();
    REQUIRE(bytes % MINIMUM_UNIT == 0 && is_device_hbm(properties) && flags == 0);
    *pages = sim_allocate(bytes, SIM_PLAIN);
    return *pages ? 0 : OUT_OF_MEMORY;
}

int aclrtFreePhysical(void *pages)
{
    ENTER();
    sim_free(pages, SIM_PLAIN);
    return 0;
}

int aclrtMapMem(void *address, size_t bytes, size_t offset, void *pages, uint64_t flags)
{
    ENTER();
    sim_block *range = sim_block_at(address, bytes), *physical = sim_block_at(pages, bytes);
    REQUIRE(range->origin == SIM_RESERVED && range->address == address && !range->pages);
    REQUIRE(range->bytes == bytes && physical->bytes == bytes && offset == 0 && flags == 0);
    range->pages = pages;
    range->contents = physical->contents;
    physical->is_shared = true;
    return 0;
}

int aclrtUnmapMem(void *address)
{
    ENTER();
    sim_block *range = sim_block_at(address, 1);
    REQUIRE(range->address == address && range->pages && !range->is_shared && sim_is_quiet());
    sim_block_at(range->pages, 1)->is_shared = false;
    range->pages = range->contents = NULL;
    return 0;
}
