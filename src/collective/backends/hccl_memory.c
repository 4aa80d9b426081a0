#include "collective/backends/hccl_memory.h"

#include "collective/backends/device.h"
#include "collective/backends/hccl_library.h"

enum { HUGE_PAGE_BYTES = 2 << 20, BUFFER_ALIGNMENT = 512, RESERVE_HUGE_PAGES = 1, WINDOW_IS_SYMMETRIC = 1 };

static rs_acl_memory_kind kind_of(const rs_backend *backend)
{
    return (rs_acl_memory_kind){.handle_type = ACL_MEM_HANDLE_TYPE_NONE,
                                .allocation_type = ACL_MEM_ALLOCATION_TYPE_PINNED,
                                .attribute = ACL_HBM_MEM_HUGE,
                                .device = (uint32_t)backend->device,
                                .location = ACL_MEM_LOCATION_TYPE_DEVICE};
}

static size_t granularity(const rs_backend *backend, int option)
{
    rs_acl_memory_kind kind = kind_of(backend);
    size_t bytes = 0;
    bool is_known = rs_cann.aclrtMemGetAllocationGranularity(&kind, option, &bytes) == 0 && bytes > 0;
    return is_known ? bytes : HUGE_PAGE_BYTES;
}

static bool reserve(rs_hccl_memory *memory, rs_error *err)
{
    return RS_CANN(aclrtReserveMemAddress(&memory->range, memory->range_bytes, 0, NULL, RESERVE_HUGE_PAGES),
                   err);
}

static bool map(rs_hccl_memory *memory, const rs_backend *backend, rs_error *err)
{
    rs_acl_memory_kind kind = kind_of(backend);
    memory->is_mapped = RS_CANN(aclrtMallocPhysical(&memory->pages, memory->range_bytes, &kind, 0), err) &&
                        RS_CANN(aclrtMapMem(memory->range, memory->range_bytes, 0, memory->pages, 0), err);
    return memory->is_mapped;
}

static bool zero(void *address, size_t bytes, rs_error *err)
{
    return RS_CANN(aclrtMemset(address, bytes, 0, bytes), err);
}

static bool allocate_plain(void **address, size_t bytes, rs_error *err)
{
    return RS_CANN(aclrtMalloc(address, bytes, ACL_MEM_MALLOC_HUGE_ONLY), err) && zero(*address, bytes, err);
}

bool rs_hccl_memory_reserve(rs_hccl_memory *memory, const rs_backend *backend, rs_error *err)
{
    if (!backend->settings->zero_copy)
        return true;
    size_t unit = granularity(backend, ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM);
    memory->recv_offset = rs_round_up(backend->send_bytes, unit);
    memory->range_bytes = memory->recv_offset + rs_round_up(backend->recv_bytes, unit);
    return reserve(memory, err);
}

static bool allocate_zero_copy(rs_hccl_memory *memory, rs_backend *backend, void *comm, rs_error *err)
{
    size_t bytes = memory->range_bytes;
    memory->is_range_set = RS_CANN(HcclCommSetMemoryRange(comm, memory->range, bytes, 0, 0), err);
    if (!memory->is_range_set || !map(memory, backend, err))
        return false;
    memory->is_active =
        RS_CANN(HcclCommActivateCommMemory(comm, memory->range, bytes, 0, memory->pages, 0), err);
    backend->send = memory->range;
    backend->recv = backend->send + memory->recv_offset;
    return memory->is_active && zero(memory->range, bytes, err);
}

static size_t window_bytes(const rs_backend *backend)
{
    return rs_round_up(backend->send_bytes, BUFFER_ALIGNMENT) + backend->recv_bytes;
}

uint64_t rs_hccl_symmetric_gib(const rs_backend *backend)
{
    uint64_t gib = rs_round_up(window_bytes(backend), 1 << 30) >> 30;
    return gib > HCCL_DEFAULT_SYMMETRIC_MEMORY_STRIDE ? gib : HCCL_DEFAULT_SYMMETRIC_MEMORY_STRIDE;
}

static bool allocate_window(rs_hccl_memory *memory, rs_backend *backend, void *comm, bool is_mapped,
                            rs_error *err)
{
    size_t bytes = window_bytes(backend);
    if (is_mapped) {
        size_t unit = granularity(backend, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED);
        memory->range_bytes = rs_round_up(bytes, unit);
        if (!reserve(memory, err) || !map(memory, backend, err) || !zero(memory->range, bytes, err))
            return false;
    } else if (!allocate_plain(&memory->plain[0], bytes, err)) {
        return false;
    }
    backend->send = is_mapped ? memory->range : memory->plain[0];
    backend->recv = backend->send + (bytes - backend->recv_bytes);
    return RS_CANN(HcclCommSymWinRegister(comm, backend->send, bytes, &memory->window, WINDOW_IS_SYMMETRIC),
                   err);
}

bool rs_hccl_memory_allocate(rs_hccl_memory *memory, rs_backend *backend, void *comm, bool maps_window,
                             rs_error *err)
{
    if (backend->settings->zero_copy)
        return allocate_zero_copy(memory, backend, comm, err);
    if (backend->settings->symmetric_memory)
        return allocate_window(memory, backend, comm, maps_window, err);

    /* ACL refuses a size of 0, and HCCL a null pointer even for a buffer that it does not use. */
    bool ok = allocate_plain(&memory->plain[0], backend->send_bytes ? backend->send_bytes : 1, err) &&
              allocate_plain(&memory->plain[1], backend->recv_bytes ? backend->recv_bytes : 1, err);
    backend->send = memory->plain[0];
    backend->recv = memory->plain[1];
    return ok;
}

static void free_pages(rs_hccl_memory *memory, rs_closing *closing)
{
    if (memory->is_mapped)
        RS_CANN_UNDO(aclrtUnmapMem(memory->range), closing);
    if (memory->pages)
        RS_CANN_UNDO(aclrtFreePhysical(memory->pages), closing);
    for (size_t i = 0; i < RS_COUNT(memory->plain); i++)
        if (memory->plain[i])
            RS_CANN_UNDO(aclrtFree(memory->plain[i]), closing);
    *memory = (rs_hccl_memory){.range = memory->range, .is_range_set = memory->is_range_set};
}

void rs_hccl_memory_withdraw(rs_hccl_memory *memory, const rs_backend *backend, void *comm,
                             rs_closing *closing)
{
    if (memory->is_active)
        RS_CANN_UNDO(HcclCommDeactivateCommMemory(comm, memory->range), closing);
    if (memory->window) {
        RS_CANN_UNDO(HcclCommSymWinDeregister(memory->window), closing);
        /* The others have this rank's pages mapped until they have deregistered too. */
        rs_world_agree(backend->world, true, &closing->latest);
    }
    free_pages(memory, closing);
    if (memory->is_range_set)
        RS_CANN_UNDO(HcclCommUnsetMemoryRange(comm, memory->range), closing);
}

void rs_hccl_memory_free(rs_hccl_memory *memory, rs_closing *closing)
{
    free_pages(memory, closing);
    if (memory->range)
        RS_CANN_UNDO(aclrtReleaseMemAddress(memory->range), closing);
}
