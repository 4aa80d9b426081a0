#include "collective/backends/product_table.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const rs_product *rs_product_find(const char *name)
{
    for (const rs_product *product = rs_products; product->name; product++) {
        if (strcasecmp(name, product->name) == 0)
            return product;
        for (const char *const *soc = product->socs; *soc; soc++)
            if (fnmatch(*soc, name, 0) == 0)
                return product;
    }
    return NULL;
}

rs_product_traits rs_product_traits_of(const rs_product *product)
{
    return product ? product->traits : (rs_product_traits){0};
}

typedef struct {
    char text[256];
} name_list;

static void append(name_list *list, const char *name)
{
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? ", " : "", name);
}

const char *rs_product_names(void)
{
    static name_list names;
    if (!*names.text)
        for (const rs_product *product = rs_products; product->name; product++)
            append(&names, product->name);
    return names.text;
}

static const char *program_name(int id)
{
    return rs_collectives[id].name;
}

static const char *type_name(int id)
{
    return rs_datatypes[id].name;
}

static const char *operation_name(int id)
{
    return rs_reduction_names[id];
}

static const char *mode_name(int id)
{
    return rs_mode_names[id];
}

/* Refuses `wanted` unless it is `allowed`: "<product> does not support <flag><wanted><context>". */
static bool require(const rs_product *product, uint32_t allowed, int wanted, const char *(*name_of)(int),
                    const char *flag, const char *context, rs_error *err)
{
    if (allowed & RS_BIT(wanted))
        return true;
    name_list names = {0};
    for (int id = 0; allowed >> id; id++)
        if (allowed & RS_BIT(id))
            append(&names, name_of(id));
    return rs_fail(err, RS_ERR_USAGE, "%s does not support %s%s%s; it allows %s", product->title, flag,
                   name_of(wanted), context, names.text);
}

static bool supports_call(const rs_product *product, const rs_settings *settings, rs_error *err)
{
    const rs_collective *collective = settings->collective;
    int type = (int)settings->type->id;
    char context[96];
    snprintf(context, sizeof context, " in %s", collective->name);
    if (!require(product, product->programs, (int)collective->id, program_name, "", "", err))
        return false;
    if (!collective->reduces)
        return require(product, product->moved_types, type, type_name, "-d ", context, err);

    const rs_reducible *reducible =
        collective->id == RS_REDUCE_SCATTERV ? product->reduced_by_scatterv : product->reduced;
    uint32_t types = 0, operations = 0;
    for (int op = 0; op < RS_REDUCTION_COUNT; op++) {
        types |= reducible->types[op];
        operations |= reducible->types[op] & RS_BIT(type) ? RS_BIT(op) : 0;
    }
    if (!require(product, types, type, type_name, "-d ", context, err))
        return false;
    snprintf(context, sizeof context, " for %s in %s", settings->type->name, collective->name);
    return require(product, operations, (int)settings->op, operation_name, "-o ", context, err);
}

/* Only a warning, because HCCL itself says so at once when it cannot lay out the ranks. */
static void warn_of_scale(const rs_product *product, const rs_backend *backend)
{
    const rs_world *world = backend->world;
    const rs_collective *collective = backend->settings->collective;
    bool is_narrower = collective && product->narrower_programs & RS_BIT(collective->id);
    int most_per_node =
        is_narrower && product->narrower_per_node ? product->narrower_per_node : product->most_per_node;
    int most_ranks = is_narrower && product->narrower_ranks ? product->narrower_ranks : product->most_ranks;

    int per_node = backend->settings->devices_per_node;
    if (!per_node)
        for (int rank = 0; rank < world->size; rank++)
            per_node = (int)rs_max(per_node, world->members[rank].slot + 1);
    if (per_node > most_per_node)
        rs_world_warn(world, "%s supports at most %d devices on a node in %s, not %d", product->title,
                      most_per_node, backend->settings->program, per_node);
    else if (product->takes_powers_of_two && per_node & (per_node - 1))
        rs_world_warn(world, "%s supports only a power of two of devices on a node, not %d", product->title,
                      per_node);
    if (most_ranks && world->size > most_ranks)
        rs_world_warn(world, "%s supports at most %d ranks in %s, not %d", product->title, most_ranks,
                      backend->settings->program, world->size);
}

bool rs_product_admit(const rs_product *product, const rs_backend *backend, rs_error *err)
{
    const rs_settings *settings = backend->settings;
    bool has_mode = product->flag_modes && settings->mode != RS_MODE_UNSET;
    rs_error refusal;
    if ((settings->collective && !supports_call(product, settings, &refusal)) ||
        (has_mode &&
         !require(product, product->flag_modes, settings->mode, mode_name, "-a ", "", &refusal))) {
        if (!settings->ignores_matrix)
            return rs_fail(err, RS_ERR_USAGE, "%.1024s. --no-support-check tries it anyway", refusal.message);
        rs_world_warn(backend->world, "%s", refusal.message);
    }
    warn_of_scale(product, backend);
    return true;
}
