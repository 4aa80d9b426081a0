/* db_port.h: the samples of a card's network port in the profiler's database. */
#pragma once
#include "base/database.h"
#include "read/reader.h"

/* Call it once the devices that worked have their facts: the table may hold those of other ranks too. */
void rs_read_db_port(rs_reading *reading, rs_db *db);
