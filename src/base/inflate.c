#include "base/inflate.h"

#include "base/memory.h"

#ifdef RS_HAVE_ISAL
#include <isa-l/igzip_lib.h>

struct rs_inflater {
    struct inflate_state state;
};

rs_inflater *rs_inflater_new(void)
{
    rs_inflater *inflater = rs_alloc(1, sizeof *inflater);
    isal_inflate_init(&inflater->state);
    inflater->state.crc_flag = ISAL_GZIP;
    return inflater;
}

static rs_inflate_status advance(rs_inflater *inflater)
{
    if (isal_inflate(&inflater->state) != ISAL_DECOMP_OK)
        return RS_INFLATE_DAMAGED;
    if (inflater->state.block_state != ISAL_BLOCK_FINISH)
        return RS_INFLATE_MORE;
    isal_inflate_reset(&inflater->state);
    inflater->state.crc_flag = ISAL_GZIP;
    return RS_INFLATE_MEMBER_END;
}

void rs_inflater_free(rs_inflater *inflater)
{
    free(inflater);
}
#else
#include <zlib.h>

struct rs_inflater {
    z_stream state;
};

static void *allocate(void *unused, unsigned count, unsigned size)
{
    (void)unused;
    return rs_resize(NULL, count, size);
}

rs_inflater *rs_inflater_new(void)
{
    rs_inflater *inflater = rs_alloc(1, sizeof *inflater);
    inflater->state.zalloc = allocate;
    inflateInit2(&inflater->state, 16 + MAX_WBITS); /* 16 asks for the gzip wrapper */
    return inflater;
}

static rs_inflate_status advance(rs_inflater *inflater)
{
    int code = inflate(&inflater->state, Z_NO_FLUSH);
    if (code != Z_STREAM_END)
        return code == Z_OK || code == Z_BUF_ERROR ? RS_INFLATE_MORE : RS_INFLATE_DAMAGED;
    inflateReset(&inflater->state);
    return RS_INFLATE_MEMBER_END;
}

void rs_inflater_free(rs_inflater *inflater)
{
    if (inflater)
        inflateEnd(&inflater->state);
    free(inflater);
}
#endif

rs_inflate_status rs_inflate(rs_inflater *inflater, rs_str *input, char *output, size_t room, size_t *made)
{
    inflater->state.next_in = (uint8_t *)input->at;
    inflater->state.avail_in = (uint32_t)input->len;
    inflater->state.next_out = (uint8_t *)output;
    inflater->state.avail_out = (uint32_t)room;
    rs_inflate_status status = advance(inflater);
    /* At damage, ISA-L hands back what it had read ahead, which can be more than this call gave it. */
    if (inflater->state.avail_in < input->len)
        *input = rs_str_after(*input, input->len - inflater->state.avail_in);
    *made = room - inflater->state.avail_out;
    return status;
}
