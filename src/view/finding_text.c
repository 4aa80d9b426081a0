#include "view/finding_text.h"

#include "base/text.h"

enum { LONGEST_LIST = 40, LONGEST_NAME = 72 };

const char *rs_fault_name(rs_fault fault)
{
    static const char *const names[] = {"slow_device",    "slow_host", "slow_link", "stage_imbalance",
                                        "load_imbalance", "late_rank", "incast",    "expert_imbalance"};
    return names[fault];
}

const char *rs_confidence_name(rs_confidence confidence)
{
    static const char *const names[] = {"low", "medium", "high"};
    return names[confidence];
}

static const char *ranks_text(const rs_question *q, const rs_rank_list *ranks)
{
    if (!ranks->count)
        return RS_WORDS(q, "the slowest ranks of each step");
    return RS_PHRASE(q, ranks->count == 1 ? "rank %s" : "ranks %s",
                     rs_rank_list_text(q->arena, ranks, LONGEST_LIST));
}

static const char *time_text(const rs_question *q, double ns)
{
    return rs_time_text(q->arena, ns);
}

static const char *subject_text(const rs_question *q, const rs_finding *finding)
{
    const char *ranks = ranks_text(q, &finding->ranks);
    switch (finding->fault) {
    case RS_SLOW_DEVICE:
        return RS_PHRASE(
            q, finding->form == RS_CAUSE_UNCLEAR ? "Slow device, or more work, on %s" : "Slow device on %s",
            ranks);
    case RS_SLOW_HOST:
        return finding->form == RS_ROTATING ? RS_WORDS(q, "Host pauses on changing ranks")
                                            : RS_PHRASE(q, "Slow host on %s", ranks);
    case RS_SLOW_LINK:
        return RS_PHRASE(q, finding->form == RS_PLACE_UNCLEAR ? "Slow link among %s" : "Slow link at %s",
                         ranks);
    case RS_STAGE_IMBALANCE:
        return RS_PHRASE(q, "Pipeline stage imbalance: too much work on %s", ranks);
    case RS_LOAD_IMBALANCE:
        return finding->form == RS_ROTATING ? RS_WORDS(q, "Load imbalance on changing ranks")
                                            : RS_PHRASE(q, "Load imbalance: more work on %s", ranks);
    case RS_EXPERT_IMBALANCE:
        return finding->form == RS_ROTATING ? RS_WORDS(q, "Expert imbalance on changing ranks")
                                            : RS_PHRASE(q, "Expert imbalance: busier experts on %s", ranks);
    case RS_INCAST:
        return finding->evidence.at->detail ? RS_PHRASE(q, "Many-to-one traffic through switch %s, from %s",
                                                        finding->evidence.at->detail, ranks)
                                            : RS_PHRASE(q, "Many-to-one traffic to rank %d, from %s",
                                                        finding->evidence.at->number, ranks);
    case RS_LATE_RANK:
        break;
    }
    if (finding->form == RS_PLACE_UNCLEAR)
        return RS_PHRASE(q, "A late rank, or a slow link, among uncaptured %s", ranks);
    return RS_PHRASE(
        q, finding->form == RS_USUAL_FORM ? "Late arrival of uncaptured %s" : "Late arrival of %s", ranks);
}

const char *rs_finding_title(const rs_question *q, const rs_finding *finding)
{
    const char *subject = subject_text(q, finding);
    if (!finding->steps.count)
        return subject;
    return RS_PHRASE(q, finding->steps.count == 1 ? "%s, in step %s" : "%s, in steps %s", subject,
                     rs_step_ids_text(finding->steps.at, finding->steps.count, q->arena));
}

const char *rs_finding_gain_text(const rs_question *q, const rs_verdict *verdict, const rs_finding *finding)
{
    const double clearly_more = 1.25;
    if (isnan(finding->gain_ns))
        return RS_PHRASE(q, "not predicted; at most %s per step", time_text(q, finding->ceiling_ns));
    const char *text = RS_PHRASE(
        q, verdict->gains_are_rough ? "roughly %s per step (%.1f%%)" : "%s per step (%.1f%%)",
        time_text(q, finding->gain_ns), finding->gain_ns / verdict->diagnosis.replay.measured_ns * 100);
    if (finding->uncertainty_ns > 0.005 * finding->gain_ns)
        text = RS_PHRASE(q, "%s, give or take %s", text, time_text(q, finding->uncertainty_ns));
    if (finding->steps.count)
        text =
            RS_PHRASE(q, "%s; %s in each step that it hits", text, time_text(q, finding->gain_in_steps_ns));
    if (finding->gain_after_others_ns > clearly_more * finding->gain_ns)
        text = RS_PHRASE(q, "%s; %s once the others are fixed", text,
                         time_text(q, finding->gain_after_others_ns));
    if (finding->fault == RS_INCAST)
        text = RS_PHRASE(q, "%s; a ceiling, as the same bytes must still get through", text);
    return text;
}

static const char *kernel_text(const rs_question *q, const rs_evidence *evidence)
{
    rs_str whole = rs_str_of(evidence->subject ? evidence->subject : "?"),
           name = rs_text_prefix(whole, LONGEST_NAME);
    const char *kernel = rs_arena_format(
        q->arena, "%.*s%s%s%s%s", (int)name.len, name.at, name.len < whole.len ? "..." : "",
        evidence->detail ? " [" : "", evidence->detail ? evidence->detail : "", evidence->detail ? "]" : "");
    if (!(evidence->reference > 0))
        return RS_PHRASE(q, "%s: %s, and the others do not run it", kernel, time_text(q, evidence->measured));
    return RS_PHRASE(q, "%s: %s against %s", kernel, time_text(q, evidence->measured),
                     time_text(q, evidence->reference));
}

static const char *gap_text(const rs_question *q, const rs_evidence *evidence)
{
    const char *place = RS_WORDS(q, "at the end of the step");
    if (evidence->subject)
        place = RS_PHRASE(q, "before operation %d of the step (%s%s%s)", evidence->number,
                          evidence->detail ? evidence->detail : "", evidence->detail ? " " : "",
                          evidence->subject);
    return RS_PHRASE(q, "Idle %s: %s against %s", place, time_text(q, evidence->measured),
                     time_text(q, evidence->reference));
}

const char *rs_evidence_text(const rs_question *q, const rs_evidence *evidence)
{
    const char *ranks = ranks_text(q, &evidence->ranks), *own = time_text(q, evidence->measured);
    const char *usual = time_text(q, evidence->reference),
               *role = evidence->subject ? evidence->subject : RS_WORDS(q, "unlabelled");
    double ratio = evidence->measured / evidence->reference;
    switch (evidence->kind) {
    case RS_SHOWN_BY_SPEED:
        return RS_PHRASE(q, "On %s the same kernels take %.2f x as long as elsewhere: %s a step against %s",
                         ranks, ratio, own, usual);
    case RS_SHOWN_BY_WORK:
        return RS_PHRASE(q, "Computing on %s is %.2f x that of the peers: %s a step against %s", ranks, ratio,
                         own, usual);
    case RS_SHOWN_BY_OWN_TIME:
        return RS_PHRASE(q, "Time between operations on %s is %.2f x that of the peers: %s a step against %s",
                         ranks, ratio, own, usual);
    case RS_SHOWN_BY_STAGE:
        return RS_PHRASE(
            q,
            "Stage %d computes %.2f x as long as the other stages in its micro-batches: %s a step against %s",
            evidence->number, ratio, own, usual);
    case RS_SHOWN_BY_KERNEL:
        return kernel_text(q, evidence);
    case RS_SHOWN_BY_IDLE:
        return RS_PHRASE(q, "Outside communication, idle time on %s is %s a step, against %s on the peers",
                         ranks, own, usual);
    case RS_SHOWN_BY_GAP:
        return gap_text(q, evidence);
    case RS_SHOWN_BY_LINK:
        return RS_PHRASE(q, "%s from %s to rank %d: %.2f GB/s, against %.2f on like links", role, ranks,
                         evidence->number, evidence->measured, evidence->reference);
    case RS_SHOWN_BY_TRANSFER:
        return RS_PHRASE(q,
                         "Transfers in the %s group of %s take %.2f x as long as is usual for such "
                         "transfers: %s a step against %s",
                         role, ranks, ratio, own, usual);
    case RS_SHOWN_BY_WAIT:
        return RS_PHRASE(q, "Rank %d keeps %s waiting for %s a step, in their %s group", evidence->number,
                         ranks, own, role);
    case RS_SHOWN_BY_OVERLOAD:
        return evidence->detail
                   ? RS_PHRASE(
                         q,
                         "A link of switch %s is offered up to %.2f x what it can carry, by %s (%s groups)",
                         evidence->detail, evidence->measured, ranks, role)
                   : RS_PHRASE(
                         q,
                         "The port of rank %d is offered up to %.2f x what it can carry, by %s (%s groups)",
                         evidence->number, evidence->measured, ranks, role);
    case RS_SHOWN_BY_DELAY:
        return RS_PHRASE(q, "On %s the transfers that queue take %s a step, against %s unhindered", ranks,
                         own, usual);
    case RS_SHOWN_BY_EXPERTS:
        return RS_PHRASE(q,
                         "Between dispatch and combine, a group's busiest rank computes %.2f x as long as "
                         "its mean: %s a step against %s (%s groups)",
                         ratio, own, usual, role);
    case RS_SHOWN_BY_ROUND:
        return RS_PHRASE(q, "Worst on %s before operation %d of the step, a combine: %s against a mean of %s",
                         ranks, evidence->number, own, usual);
    case RS_SHOWN_BY_TOKENS:
        return RS_PHRASE(
            q, "By their shapes, the grouped products of %s get %.2f x their groups' mean of tokens", ranks,
            ratio);
    case RS_SHOWN_BY_SPREAD:
        break;
    }
    return RS_PHRASE(q,
                     evidence->number == 1 ? "It holds up %s by %s a step (%s groups)"
                                           : "Through them it holds up %s by %s a step (%s groups)",
                     ranks, own, role);
}

/* Such as "device 3 of node-7", for a single culprit. */
static const char *place_text(const rs_question *q, const rs_finding *finding)
{
    const rs_rank *rank = rs_cluster_rank(q->cluster, finding->ranks.first);
    const char *ranks = ranks_text(q, &finding->ranks);
    if (!rank || !finding->ranks.count || (finding->ranks.count > 1 && finding->form != RS_WHOLE_HOST))
        return ranks;
    const char *device = finding->ranks.count == 1 && rank->device != RS_NO_RANK
                             ? RS_PHRASE(q, "device %d", rank->device)
                             : NULL;
    const char *host = rank->host_name ? RS_PHRASE(q, "host %s", rank->host_name) : NULL;
    if (!device && !host)
        return ranks;
    return rs_arena_format(q->arena, "%s (%s%s%s)", ranks, device ? device : "", device && host ? ", " : "",
                           host ? host : "");
}

static const char *host_advice(const rs_question *q, const rs_finding *finding, const char *place)
{
    if (finding->form == RS_ROTATING)
        return RS_WORDS(q, "Pauses that move from rank to rank are usually Python's garbage collection or "
                           "data loading. Turn automatic collection off and collect on all ranks in the same "
                           "step; give the data loader more workers.");
    if (finding->form == RS_STALL)
        return RS_PHRASE(
            q,
            "Most of the time is lost in one gap. See what the process of %s does there: loading data, "
            "logging, saving a checkpoint or a blocking call. Move it off the step, or prefetch.",
            place);
    return RS_PHRASE(
        q,
        "Kernels are launched late throughout the step on %s. Look for other load on its CPUs, a low clock "
        "or power-saving governor, and a process that is not bound to the cores beside its device.",
        place);
}

static const char *link_advice(const rs_question *q, const rs_finding *finding, const char *place,
                               bool on_gpu)
{
    const double timeout_ns = 3.5e9;
    const rs_evidence *first = finding->evidence.at;
    if (finding->steps.count && finding->gain_in_steps_ns > timeout_ns)
        return RS_PHRASE(q,
                         "A stall of seconds is usually a retransmission after a timeout. Look for lost "
                         "packets and link flaps at %s, and at their switch ports.",
                         place);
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

static const char *stage_advice(const rs_question *q, const rs_finding *finding)
{
    const rs_evidence *stage = finding->evidence.at;
    const char *ratio =
        RS_PHRASE(q, "Move about %.0f%% of the work of stage %d to the other stages.",
                  (1 - stage->reference / stage->measured) * (1 - 1 / fmax(q->cluster->stage_count, 2)) * 100,
                  stage->number);
    if (stage->number == q->cluster->stage_count - 1)
        return RS_PHRASE(q,
                         "%s The last stage also runs the output layer and the loss, so give it fewer layers "
                         "(--decoder-last-pipeline-num-layers in Megatron, --num-layer-list in MindSpeed).",
                         ratio);
    return RS_PHRASE(q,
                     "%s Give it fewer layers, or less recomputation (--pipeline-model-parallel-layout in "
                     "Megatron, --num-layer-list in MindSpeed).",
                     ratio);
}

static const char *incast_advice(const rs_question *q, const rs_evidence *overload)
{
    const char *remedy;
    if (!overload->detail)
        remedy = RS_PHRASE(q, "Let the senders take turns, or spread what rank %d receives over more cards.",
                           overload->number);
    else if (overload->of_several_groups)
        remedy = RS_PHRASE(
            q,
            "Keep these groups from sending at once, place each under one switch, or give %s more uplinks.",
            overload->detail);
    else
        remedy = RS_PHRASE(q, "Place the group's members under one switch, or give %s more uplinks.",
                           overload->detail);
    return RS_PHRASE(q,
                     "%s No link needs to be faulty for this. `ringside incast` lists the episodes, and "
                     "checks them against the ports' pause counters.",
                     remedy);
}

static const char *expert_advice(const rs_question *q, const rs_finding *finding, const char *place)
{
    if (finding->form == RS_ROTATING)
        return RS_WORDS(q,
                        "The hot experts change from step to step, so no fixed placement helps. Strengthen "
                        "the router's balancing loss or bias, cap the experts' capacity, or rebalance "
                        "while the job runs.");
    const char *remedy = RS_WORDS(
        q, "Record the experts' load, and let `ringside experts --plan` copy the hot experts and spread "
           "them. In training, strengthen the router's balancing loss or bias.");
    return RS_PHRASE(q,
                     finding->form == RS_CAUSE_UNCLEAR
                         ? "The shapes on %s show no more tokens: they are padded, or these kernels are slow "
                           "there. %s"
                         : "The router sends more tokens to the experts on %s. %s",
                     place, remedy);
}

const char *rs_finding_advice(const rs_question *q, const rs_finding *finding)
{
    bool on_gpu = q->cluster->format == RS_FORMAT_KINETO;
    const char *place = place_text(q, finding),
               *monitor = on_gpu ? "nvidia-smi -q -d CLOCK,TEMPERATURE,POWER,ECC" : "npu-smi info";
    switch (finding->fault) {
    case RS_SLOW_DEVICE:
        return RS_PHRASE(q,
                         finding->form == RS_CAUSE_UNCLEAR || finding->confidence == RS_LOW_CONFIDENCE
                             ? "Compare the inputs of %s with its peers'. If they are alike, check its "
                               "clock, temperature and power with %s."
                             : "Check the clock, temperature, power limit and memory errors of %s with %s, "
                               "and whether another process shares it. If it stays slow, swap it out.",
                         place, monitor);
    case RS_SLOW_HOST:
        return host_advice(q, finding, place);
    case RS_SLOW_LINK:
        return link_advice(q, finding, place, on_gpu);
    case RS_INCAST:
        return incast_advice(q, finding->evidence.at);
    case RS_EXPERT_IMBALANCE:
        return expert_advice(q, finding, place);
    case RS_STAGE_IMBALANCE:
        return stage_advice(q, finding);
    case RS_LOAD_IMBALANCE:
        if (finding->form == RS_ROTATING)
            return RS_WORDS(
                q, "No card is at fault: each step waits for whichever rank drew the most work. Pack or "
                   "bucket the samples so that every rank gets about the same number of tokens.");
        return RS_PHRASE(q,
                         "The hardware is sound. See why the data of %s is longer or its experts are busier, "
                         "and share the work out evenly: shuffle the shards, or pack samples by tokens.",
                         place);
    case RS_LATE_RANK:
        break;
    }
    return RS_PHRASE(
        q,
        finding->form != RS_CAUSE_UNCLEAR
            ? "Capture %s too, to see why it is late. Meanwhile check its device, its host's load and its "
              "link."
            : "Add the kernels or the step table of %s, to see whether it computes longer or idles.",
        place);
}

const char *rs_all_clear_text(const rs_question *q, const rs_verdict *verdict)
{
    const rs_diagnosis *diagnosis = &verdict->diagnosis;
    if (rs_is_benchmark_profile(q->cluster))
        return RS_WORDS(q, "No verdict: this is a benchmark's profile. `ringside comm` shows who waited, and "
                           "link_scan finds slow links.");
    if (!diagnosis->compared_ranks && !diagnosis->compares_stages && !diagnosis->compares_links)
        return RS_WORDS(q, "Cannot tell: the profile has no two like ranks, stages or links to compare.");
    if (verdict->report.whole_share < 0.5)
        return RS_PHRASE(q,
                         "Cannot tell: nothing stands out in what was captured, but %.0f%% of the "
                         "communication involves other ranks.",
                         100 - verdict->report.whole_share * 100);
    const char *compared =
        diagnosis->compared_ranks ? RS_PHRASE(q, "%zu ranks", diagnosis->compared_ranks) : NULL;
    const char *const more[] = {diagnosis->compares_stages ? RS_WORDS(q, "the pipeline stages") : NULL,
                                diagnosis->compares_links ? RS_WORDS(q, "the links") : NULL};
    for (size_t i = 0; i < RS_COUNT(more); i++)
        compared = !more[i]   ? compared
                   : compared ? rs_arena_format(q->arena, "%s, %s", compared, more[i])
                              : more[i];
    return RS_PHRASE(q, "No culprit: nothing stands out and costs step time. Compared: %s.", compared);
}

const char *rs_replay_text(const rs_question *q, const rs_verdict *verdict)
{
    const rs_fidelity *replay = &verdict->diagnosis.replay;
    if (isnan(replay->measured_ns))
        return NULL;
    return RS_PHRASE(q,
                     "The replay takes %s a step, against %s measured (%+.2f%%), with %.0f%% of the "
                     "communication matched.",
                     time_text(q, replay->replayed_ns), time_text(q, replay->measured_ns),
                     round(replay->error * 1e4) / 100 + 0.0,
                     floor(fmax(verdict->report.matched_share, 0) * 100 + 1e-6));
}
