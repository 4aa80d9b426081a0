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
