/* page.h: the page as one HTML document that asks nobody else for anything. */
#pragma once
#include "base/log.h"

#include <stdio.h>

#define RS_PAGE_START "<!doctype html>"

/* Warns when the program was built without the page. */
void rs_check_page(rs_log *log);
/* Only the script that carries `nonce` may run. `answers` is empty for a served page, and for a report it is
 * JSON without any '<'. */
void rs_write_page(FILE *file, uint64_t nonce, rs_str answers);
/* An upper bound on what rs_write_page adds to the answers. */
size_t rs_page_bytes(void);
