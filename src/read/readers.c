#include "read/reader.h"

#define ADDRESS_OF(reader) &(reader),

const rs_reader *const rs_readers[] = {RS_READERS(ADDRESS_OF)};
const size_t rs_reader_count = RS_COUNT(rs_readers);
