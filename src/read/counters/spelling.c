#include "read/counters/spelling.h"

#include "base/decimal.h"

/* '#' stands for a priority. Pauses of the whole link (IEEE 802.3x) are not PFC, and are left out. */
static const struct {
    const char *pattern;
    rs_port_counter counter;
} spellings[] = {
    /* hccn_tool */
    {"mac_rx_pfc_pkt_num", RS_PAUSES_RECEIVED},
    {"mac_tx_pfc_pkt_num", RS_PAUSES_SENT},
    {"mac_rx_pfc_pri#_pkt_num", RS_PAUSES_RECEIVED},
    {"mac_tx_pfc_pri#_pkt_num", RS_PAUSES_SENT},
    {"roce_rx_cnp_pkt_num", RS_CNPS_RECEIVED},
    {"roce_tx_cnp_pkt_num", RS_CNPS_SENT},
    {"roce_new_pkt_rty_num", RS_RETRANSMISSIONS},
    /* NVIDIA's mlx5, and its hw_counters */
    {"rx_prio#_pause", RS_PAUSES_RECEIVED},
    {"tx_prio#_pause", RS_PAUSES_SENT},
    {"rx_prio#_pause_duration", RS_PAUSED_NS},
    {"rp_cnp_handled", RS_CNPS_RECEIVED},
    {"np_cnp_sent", RS_CNPS_SENT},
    {"packet_seq_err", RS_RETRANSMISSIONS},
    /* Broadcom's bnxt */
    {"rx_pfc_frames", RS_PAUSES_RECEIVED},
    {"tx_pfc_frames", RS_PAUSES_SENT},
    {"rx_pfc_ena_frames_pri#", RS_PAUSES_RECEIVED},
    {"tx_pfc_ena_frames_pri#", RS_PAUSES_SENT},
    {"rx_cnp_pkts", RS_CNPS_RECEIVED},
    {"tx_cnp_pkts", RS_CNPS_SENT},
    /* Intel's ice and i40e */
    {"rx_priority_#_xoff.nic", RS_PAUSES_RECEIVED},
    {"tx_priority_#_xoff.nic", RS_PAUSES_SENT},
    {"port.rx_priority_#_xoff", RS_PAUSES_RECEIVED},
    {"port.tx_priority_#_xoff", RS_PAUSES_SENT},
    {"port.rx_priority_#_xoff_rx", RS_PAUSES_RECEIVED},
    {"port.tx_priority_#_xoff_tx", RS_PAUSES_SENT},
};

static bool matches(rs_str text, const char *pattern, int *slot)
{
    *slot = RS_PRIORITIES;
    size_t i = 0;
    for (; i < text.len && pattern[i]; i++) {
        if (pattern[i] == '#' && text.at[i] >= '0' && text.at[i] < '0' + RS_PRIORITIES)
            *slot = text.at[i] - '0';
        else if (rs_lower(text.at[i]) != pattern[i])
            return false;
    }
    return i == text.len && !pattern[i];
}

bool rs_find_counter_name(rs_str text, rs_counter_name *name)
{
    for (size_t i = 0; i < RS_COUNT(spellings); i++) {
        if (matches(text, spellings[i].pattern, &name->slot)) {
            name->counter = spellings[i].counter;
            name->scale = name->counter == RS_PAUSED_NS ? 3 : 0;
            return true;
        }
    }
    return false;
}

void rs_tally_set(rs_tally *tally, rs_counter_name name, int64_t value)
{
    tally->values[name.counter][name.slot] = value;
    tally->has[name.counter][name.slot] = true;
}

rs_port_sample rs_tally_sample(const rs_tally *tally, int64_t time_ns)
{
    rs_port_sample sample = rs_port_sample_at(time_ns);
    for (size_t c = 0; c < RS_PORT_COUNTERS; c++) {
        bool has_parts = false;
        int64_t sum = 0;
        for (size_t p = 0; p < RS_PRIORITIES; p++) {
            has_parts |= tally->has[c][p];
            sum = rs_add(sum, tally->values[c][p]);
        }
        sample.totals[c] = tally->has[c][RS_PRIORITIES] ? tally->values[c][RS_PRIORITIES]
                           : has_parts                  ? sum
                                                        : RS_UNKNOWN;
    }
    return sample;
}
