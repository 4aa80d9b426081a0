/* inflate.h: gzip decompression, by ISA-L where the build found it and by zlib otherwise. */
#pragma once
#include "base/str.h"

typedef struct rs_inflater rs_inflater;
typedef enum { RS_INFLATE_MORE, RS_INFLATE_MEMBER_END, RS_INFLATE_DAMAGED } rs_inflate_status;

rs_inflater *rs_inflater_new(void);
/* Takes bytes off `input` and writes `*made` of at most `room` bytes. After the end of a member it is
 * ready for the next. Both sizes must fit 32 bits. */
rs_inflate_status rs_inflate(rs_inflater *inflater, rs_str *input, char *output, size_t room, size_t *made);
void rs_inflater_free(rs_inflater *inflater);
