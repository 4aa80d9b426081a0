#include "model/port_counters.h"

void rs_counters_free(rs_counters *counters)
{
    RS_EACH (rs_port_series, series, *counters)
        RS_FREE(series->samples);
    RS_FREE(*counters);
}
