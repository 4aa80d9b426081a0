#include "view/evidence.h"

#include "view/findings/wording.h"

enum { LONGEST_NAME = 72 };

static const char *kernel_text(const rs_question *q, const rs_evidence *evidence)
{
    const char *kernel =
        rs_text_shortened(q->arena, evidence->subject ? evidence->subject : "?", LONGEST_NAME);
    if (evidence->detail)
        kernel = rs_arena_format(q->arena, "%s [%s]", kernel, evidence->detail);
    if (!(evidence->reference > 0))
        return RS_PHRASE(q, "%s: %s, and the others do not run it", kernel,
                         rs_time_words(q, evidence->measured));
    return RS_PHRASE(q, "%s: %s against %s", kernel, rs_time_words(q, evidence->measured),
                     rs_time_words(q, evidence->reference));
}

static const char *gap_text(const rs_question *q, const rs_evidence *evidence)
{
    const char *place = RS_WORDS(q, "at the end of the step");
    if (evidence->subject)
        place = RS_PHRASE(q, "before operation %d of the step (%s%s%s)", evidence->number,
                          evidence->detail ? evidence->detail : "", evidence->detail ? " " : "",
                          evidence->subject);
    return RS_PHRASE(q, "Idle %s: %s against %s", place, rs_time_words(q, evidence->measured),
                     rs_time_words(q, evidence->reference));
}

const char *rs_evidence_text(const rs_question *q, const rs_evidence *evidence)
{
    const char *ranks = rs_ranks_words(q, &evidence->ranks), *own = rs_time_words(q, evidence->measured);
    const char *usual = rs_time_words(q, evidence->reference),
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
                     !evidence->follows_victims ? "It holds up %s by %s a step (%s groups)"
                                                : "Through them it holds up %s by %s a step (%s groups)",
                     ranks, own, role);
}

void rs_put_evidence(const rs_question *question, const rs_evidence *evidence, rs_json_writer *out)
{
    /* Each kind's name, then what it calls its subject, detail and number. */
    static const char *const keys[][4] = {
        [RS_SHOWN_BY_SPEED] = {"speed"},
        [RS_SHOWN_BY_WORK] = {"work"},
        [RS_SHOWN_BY_OWN_TIME] = {"own_time"},
        [RS_SHOWN_BY_STAGE] = {"stage", NULL, NULL, "pipeline_stage"},
        [RS_SHOWN_BY_KERNEL] = {"kernel", "name", "input_shapes"},
        [RS_SHOWN_BY_IDLE] = {"idle"},
        [RS_SHOWN_BY_GAP] = {"gap", "before", "group", "operation"},
        [RS_SHOWN_BY_LINK] = {"link", "transport", NULL, "dst"},
        [RS_SHOWN_BY_TRANSFER] = {"transfer", "group"},
        [RS_SHOWN_BY_WAIT] = {"wait", "group", NULL, "awaited"},
        [RS_SHOWN_BY_OVERLOAD] = {"overload", "group", "switch"},
        [RS_SHOWN_BY_DELAY] = {"delay"},
        [RS_SHOWN_BY_EXPERTS] = {"experts", "group"},
        [RS_SHOWN_BY_ROUND] = {"expert_round", NULL, NULL, "operation"},
        [RS_SHOWN_BY_TOKENS] = {"tokens"},
        [RS_SHOWN_BY_SPREAD] = {"victims", "group", NULL, "hops"},
    };
    const char *const *key = keys[evidence->kind];
    rs_put_object(out, NULL);
    rs_put_string(out, "kind", key[0]);
    rs_put_string(out, "message", rs_evidence_text(question, evidence));
    if (evidence->kind == RS_SHOWN_BY_LINK) {
        rs_put_real(out, "measured_gb_per_s", evidence->measured);
        rs_put_real(out, "reference_gb_per_s", evidence->reference);
    } else if (evidence->kind == RS_SHOWN_BY_OVERLOAD) {
        rs_put_string(out, "case",
                      !evidence->detail             ? "npu_incast"
                      : evidence->of_several_groups ? "switch_multi_group"
                                                    : "switch_one_group");
        rs_put_real(out, "load", evidence->measured);
        rs_put_index(out, "dst", evidence->number);
    } else if (evidence->kind == RS_SHOWN_BY_TOKENS) {
        rs_put_real(out, "ratio", evidence->measured / evidence->reference);
    } else {
        rs_put_time(out, "measured_us", evidence->measured);
        rs_put_time(out, "reference_us", evidence->reference);
    }
    if (evidence->ranks.count)
        rs_put_ranks(out, "ranks", &evidence->ranks);
    if (key[1])
        rs_put_string(out, key[1], evidence->subject);
    if (key[2])
        rs_put_string(out, key[2], evidence->detail);
    if (key[3])
        rs_put_int(out, key[3], evidence->number);
    rs_put_object_end(out);
}
