/* checksum.h: the CRC-32 of gzip and PNG. */
#pragma once
#include "base/str.h"

#include <stdint.h>

/* Continues `checksum`, which starts at 0, over more bytes. */
uint32_t rs_checksum(uint32_t checksum, rs_str bytes);
