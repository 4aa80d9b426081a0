#include "read/ascend/db_counters.h"

#include <stdio.h>

enum { TIME, DEVICE, UNIT, WORD, FIRST_FIGURE, MOST_FIGURES = 6 };

/* A lane is named by the title, the number of the unit, the word, and the figure. */
static const struct {
    const char *table, *title;
    const char *columns; /* as in the enum; NULL stands for one that the table has no use for */
    const char *figures[MOST_FIGURES];
} tables[] = {
    {"AICORE_FREQ", "AI Core", "?timestampNs, ?deviceId, NULL, NULL, ?freq", {"frequency (MHz)"}},
    {"HBM", "HBM", "?timestampNs, ?deviceId, ?hbmId, ?type, ?bandwidth", {"(bytes/s)"}},
    {"LLC",
     "LLC",
     "?timestampNs, ?deviceId, ?llcId, ?mode, ?hitRate, ?throughput",
     {"hit rate (%)", "throughput (bytes/s)"}},
    {"NPU_MEM",
     "NPU memory",
     "?timestampNs, ?deviceId, NULL, ?type, ?hbm, ?ddr",
     {"HBM (bytes)", "DDR (bytes)"}},
    {"MEMORY_RECORD",
     "Memory",
     "?timestamp, ?deviceId, NULL, ?component, ?totalAllocated, ?totalReserved",
     {"allocated (bytes)", "reserved (bytes)"}},
    {"SOC_BANDWIDTH_LEVEL",
     "SoC",
     "?timestampNs, ?deviceId, NULL, NULL, ?l2BufferBwLevel, ?mataBwLevel",
     {"L2 buffer bandwidth level", "Mata bandwidth level"}},
    {"ACC_PMU",
     "Acc PMU",
     "?timestampNs, ?deviceId, NULL, NULL, ?readBwLevel, ?writeBwLevel, ?readOstLevel, ?writeOstLevel",
     {"read bandwidth level", "write bandwidth level", "read outstanding level", "write outstanding level"}},
    {"NIC",
     "NIC",
     "?timestampNs, ?deviceId, ?funcId, NULL, ?rxByteRate, ?txByteRate",
     {"received (bytes/s)", "sent (bytes/s)"}},
    {"ROCE",
     "RoCE",
     "?timestampNs, ?deviceId, ?funcId, NULL, ?rxByteRate, ?txByteRate",
     {"received (bytes/s)", "sent (bytes/s)"}},
    {"NETDEV_STATS",
     "Port",
     "?timestampNs, ?deviceId, NULL, NULL, ?macRxBandwidth, ?macTxBandwidth, ?macRxPfcPkt, ?macTxPfcPkt, "
     "?roceRxCnpPkt, ?roceNewPktRty",
     {"received (bytes/s)", "sent (bytes/s)", "PFC frames received", "PFC frames sent", "CNPs received",
      "retransmissions"}},
};

static bool read_figure(rs_query *row, int column, double *value)
{
    int64_t thousandths = rs_query_number(row, column, 3), whole = rs_query_number(row, column, 0);
    *value = rs_known(thousandths) ? (double)thousandths / 1e3 : (double)whole;
    return rs_known(whole);
}

void rs_read_db_counters(rs_db *db, rs_dictionary *strings, int32_t device, rs_draft *draft)
{
    for (size_t t = 0; t < RS_COUNT(tables); t++) {
        for (rs_query row = rs_db_select(db, tables[t].table, tables[t].columns, NULL);
             rs_query_next(&row);) {
            int64_t time_ns = rs_query_number(&row, TIME, 0), of_device = rs_query_number(&row, DEVICE, 0);
            if (!rs_known(time_ns) || (device != RS_NO_RANK && of_device >= 0 && of_device != device))
                continue;
            rs_str word = rs_look_up(strings, &row, WORD), unit = rs_query_text(&row, UNIT);
            for (int i = 0; i < MOST_FIGURES && tables[t].figures[i]; i++) {
                char name[256];
                double value;
                if (!read_figure(&row, FIRST_FIGURE + i, &value))
                    continue;
                snprintf(name, sizeof name, "%s%s%.*s%s%.*s %s", tables[t].title, unit.len ? " " : "",
                         RS_SHOW(unit), word.len ? " " : "", RS_SHOW(word), tables[t].figures[i]);
                rs_draft_lane *lane = rs_draft_counter(draft, 0, name);
                RS_PUSH(lane->samples, (rs_counter_sample){time_ns, value});
            }
        }
    }
}
