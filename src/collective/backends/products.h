/* products.h: what each Ascend product supports, as data. */
#pragma once
#include "collective/backend.h"

typedef struct rs_product rs_product;

/* By the name that --product takes, or by a SoC's. NULL when it is unknown. */
const rs_product *rs_product_find(const char *name);
/* The names that --product takes, for a message. */
const char *rs_product_names(void);
/* Refuses a program, type, operation or mode that the product lacks, and names what it allows. With
 * --no-support-check it only warns. */
bool rs_product_admit(const rs_product *product, const rs_backend *backend, rs_error *err);

/* The rest is for the HCCL back end. `product` may be NULL, for one that is unknown. */

typedef struct {
    bool needs_inf_nan_mode; /* else an overflow saturates */
    bool has_ddr;            /* in place of HBM */
    bool has_plain_windows;  /* a symmetric window takes memory that is not mapped by hand */
} rs_product_traits;

rs_product_traits rs_product_traits_of(const rs_product *product);
/* Turns off, with a warning, those of -z, -m, -a, -s and -t that would have no effect, and picks the mode
 * when nothing else does. With --no-support-check they stay on. */
void rs_product_settle_options(const rs_product *product, const rs_backend *backend);
/* The size from which -t can hang with these settled options; UINT64_MAX when there is none. */
uint64_t rs_product_hold_limit(const rs_product *product, const rs_settings *settings);
