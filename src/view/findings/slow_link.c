#include "view/findings/wording.h"

static const char *title(const rs_question *q, const rs_finding *finding, const char *ranks)
{
    return RS_PHRASE(q, finding->form == RS_PLACE_UNCLEAR ? "Slow link among %s" : "Slow link at %s", ranks);
}

static const char *advice(const rs_question *q, const rs_finding *finding, const char *place)
{
    const double timeout_ns = 3.5e9;
    const rs_evidence *first = finding->evidence.at;
    if (finding->steps.count && finding->gain_in_steps_ns > timeout_ns)
        return RS_PHRASE(q,
                         "A stall of seconds is usually a retransmission after a timeout. Look for lost "
                         "packets and link flaps at %s, and at their switch ports.",
                         place);
    bool on_gpu = q->cluster->format == RS_FORMAT_KINETO;
    bool inside_host = first->kind == RS_SHOWN_BY_LINK && strcmp(first->subject, "RDMA") != 0;
    const char *tool = on_gpu        ? "nvidia-smi nvlink -e, ibstat"
                       : inside_host ? "npu-smi info -t hccs"
                                     : "hccn_tool -link -g, -stat -g";
    if (finding->form == RS_PLACE_UNCLEAR)
        return RS_PHRASE(q,
                         "The data does not show which end is at fault. Check the ports of %s with %s, and "
                         "the path between them, and benchmark these ranks in pairs.",
                         place, tool);
    return RS_PHRASE(q,
                     inside_host ? "Check the lane count and error counters of the links inside the host of "
                                   "%s with %s; reseat or replace the card."
                                 : "Check the port of %s with %s: its negotiated speed, errors and "
                                   "retransmissions, then its cable, optics and switch port.",
                     place, tool);
}

const rs_wording rs_slow_link_wording = {title, advice};
