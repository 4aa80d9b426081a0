/* product_table.h: the rows behind products.h. Each set has a bit for each member of its enum. */
#pragma once
#include "collective/backends/products.h"

#define RS_BIT(member) (UINT32_C(1) << (member))

typedef struct {
    uint32_t types[RS_REDUCTION_COUNT]; /* that each operation takes */
} rs_reducible;

struct rs_product {
    const char *name, *title;
    const char *socs[7]; /* shell patterns */

    uint32_t programs, moved_types;
    const rs_reducible *reduced, *reduced_by_scatterv;

    /* Past these, the manual promises nothing. A limit of 0 is none. */
    int most_per_node, most_ranks;
    uint32_t narrower_programs; /* these have the next two limits, where they are not 0 */
    int narrower_per_node, narrower_ranks;

    uint32_t flag_modes;              /* that -a takes */
    uint32_t environment_modes;       /* that HCCL_OP_EXPANSION_MODE can choose */
    rs_accelerator_mode library_mode; /* what HCCL uses when nothing is chosen */
    uint32_t zero_copy_programs, window_programs;

    bool takes_powers_of_two;    /* of devices on a node */
    bool prefers_ccu_sched;      /* HCCL Test asks for it when nothing is chosen */
    bool windows_need_even_hccs; /* as many devices on each node, and HCCS between the nodes */
    bool lacks_nslb;
    rs_product_traits traits;
};

/* A SoC belongs to the first row that matches. The last has no name. */
extern const rs_product rs_products[];
