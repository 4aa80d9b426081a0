#include "model/port_counters.h"

#include "base/decimal.h"

rs_port_sample rs_port_sample_at(int64_t time_ns)
{
    rs_port_sample sample = {.time_ns = time_ns};
    for (size_t c = 0; c < RS_PORT_COUNTERS; c++)
        sample.totals[c] = RS_UNKNOWN;
    return sample;
}

void rs_counters_free(rs_counters *counters)
{
    RS_EACH (rs_port_series, series, *counters)
        RS_FREE(series->samples);
    RS_FREE(*counters);
}
