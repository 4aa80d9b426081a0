#include "base/checksum.h"

#ifdef RS_HAVE_ISAL
#include <isa-l/crc.h>

uint32_t rs_checksum(uint32_t checksum, rs_str bytes)
{
    return bytes.len ? crc32_gzip_refl(checksum, (const unsigned char *)bytes.at, bytes.len) : checksum;
}
#else
#include <zlib.h>

uint32_t rs_checksum(uint32_t checksum, rs_str bytes)
{
    return bytes.len ? (uint32_t)crc32_z(checksum, (const unsigned char *)bytes.at, bytes.len) : checksum;
}
#endif
