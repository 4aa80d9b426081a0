/* product_options.c: when -z, -m, -a, -s and -t take effect on each product. */
#include "base/str.h"
#include "collective/backends/device.h"
#include "collective/backends/product_table.h"

#include <strings.h>

static const char *environment_mode(void)
{
    const char *name = getenv("HCCL_OP_EXPANSION_MODE");
    return name && *name ? name : NULL;
}

/* Where HCCL will expand the operators. The two modes of the AI CPU, and of the host, count as one each. */
static rs_accelerator_mode mode_in_force(const rs_product *product, const rs_settings *settings)
{
    static const struct {
        const char *prefix;
        rs_accelerator_mode mode;
    } spellings[] = {{"AI_CPU", RS_MODE_AICPU_TS}, {"AICPU", RS_MODE_AICPU_TS},
                     {"AIV", RS_MODE_AIV},         {"HOST", RS_MODE_HOST_TS},
                     {"CCU_MS", RS_MODE_CCU_MS},   {"CCU_SCHED", RS_MODE_CCU_SCHED}};

    if (settings->mode > RS_MODE_DEFAULT)
        return settings->mode == RS_MODE_AICPU ? RS_MODE_AICPU_TS : settings->mode;
    const char *name = environment_mode();
    for (size_t i = 0; name && i < RS_COUNT(spellings); i++)
        if (rs_str_starts_nocase(rs_str_of(name), spellings[i].prefix) &&
            product->environment_modes & RS_BIT(spellings[i].mode))
            return spellings[i].mode;
    return product->library_mode;
}

/* Each of the next three gives the reason why its option has no effect, or NULL. */

static const char *against_direct_memory(uint32_t programs, const rs_product *product,
                                         const rs_settings *settings)
{
    if (!programs)
        return "this product lacks it";
    if (!settings->collective || !(programs & RS_BIT(settings->collective->id)))
        return "this product lacks it in this program";
    if (mode_in_force(product, settings) != RS_MODE_AICPU_TS)
        return product->flag_modes ? "it needs the AI CPU mode, which -a aicpu_ts chooses"
                                   : "it needs HCCL_OP_EXPANSION_MODE=AI_CPU";
    return NULL;
}

static const char *against_window(const rs_product *product, const rs_backend *backend)
{
    const char *reason = against_direct_memory(product->window_programs, product, backend->settings);
    const rs_world *world = backend->world;
    if (reason || !product->windows_need_even_hccs || world->node_count == 1)
        return reason;
    const char *no_hccs = getenv("HCCL_INTER_HCCS_DISABLE");
    if (no_hccs && strcasecmp(no_hccs, "TRUE") == 0)
        return "it needs HCCS between the nodes, which HCCL_INTER_HCCS_DISABLE turns off";
    for (int rank = 0; rank < world->size; rank++)
        if (world->members[rank].slot >= world->size / world->node_count)
            return "it needs as many ranks on each node";
    return NULL;
}

static const char *against_hold(const rs_product *product, const rs_settings *settings)
{
    rs_accelerator_mode mode = mode_in_force(product, settings);
    if (mode != RS_MODE_AICPU_TS && mode != RS_MODE_HOST_TS)
        return NULL;
    if (product->flag_modes)
        return "it needs an AIV or CCU mode, which -a chooses";
    return product->environment_modes & RS_BIT(RS_MODE_AIV) ? "it needs HCCL_OP_EXPANSION_MODE=AIV"
                                                            : "this product has no AIV or CCU mode";
}

/* Whether the option stays on in spite of `reason`. */
static bool is_forced(const rs_backend *backend, const char *flag, const char *reason)
{
    if (backend->settings->ignores_matrix)
        rs_world_warn(backend->world, "%s stays on, but may have no effect: %s", flag, reason);
    return backend->settings->ignores_matrix;
}

static void settle(const rs_backend *backend, bool *option, const char *flag, const char *reason)
{
    if (*option && reason && !is_forced(backend, flag, reason))
        rs_backend_ignore(backend, option, flag, reason);
}

void rs_product_settle_options(const rs_product *product, const rs_backend *backend)
{
    if (!product)
        return;
    rs_settings *settings = backend->settings;
    const char *no_modes = "only Atlas 350 has it; others take HCCL_OP_EXPANSION_MODE";
    if (settings->mode != RS_MODE_UNSET && !product->flag_modes && !is_forced(backend, "-a", no_modes))
        rs_device_ignore_mode(backend, no_modes);
    if (settings->mode == RS_MODE_UNSET && product->prefers_ccu_sched && !environment_mode())
        settings->mode = RS_MODE_CCU_SCHED;

    settle(backend, &settings->zero_copy, "-z 1",
           against_direct_memory(product->zero_copy_programs, product, settings));
    settle(backend, &settings->symmetric_memory, "-m 1", against_window(product, backend));
    settle(backend, &settings->nslb, "-s 1", product->lacks_nslb ? "this product lacks it" : NULL);
    settle(backend, &settings->device_time_only, "-t 1", against_hold(product, settings));
}

uint64_t rs_product_hold_limit(const rs_product *product, const rs_settings *settings)
{
    if (!product || !settings->collective || mode_in_force(product, settings) != RS_MODE_CCU_SCHED)
        return UINT64_MAX;
    return settings->collective->id == RS_ALLTOALLVC ? 128 << 20 : 16 << 20;
}
