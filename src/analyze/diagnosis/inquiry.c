#include "analyze/diagnosis/inquiry.h"

#include "base/names.h"

/* Of the calls in its first selected step that has any. */
static uint64_t hash_of_calls(const rs_inquiry *inquiry, size_t rank)
{
    uint64_t hash = 0;
    for (size_t step = 0; !hash && step < inquiry->chain->step_count; step++) {
        const rs_leg *leg = rs_leg_at(inquiry->chain, rank, step);
        for (uint32_t i = 0; inquiry->selected[step] && i < leg->call_count; i++)
            hash = hash * 1099511628211u + inquiry->chain->matching->calls.at[leg->first_call + i].kind + 1;
    }
    return hash;
}

void rs_find_peers(rs_inquiry *inquiry)
{
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch}, hosts = {.arena = &scratch};
    RS_EACH (const rs_rank, rank, inquiry->cluster->ranks)
        inquiry->pipelined |= rank->stage > 0;
    RS_EACH (const rs_call, call, inquiry->chain->matching->calls)
        inquiry->pipelined |= rs_comm_is_point_to_point(call->kind) &&
                              inquiry->cluster->ranks.at[call->rank].stage == RS_NO_RANK;
    inquiry->peer_set = rs_arena_alloc(inquiry->arena, inquiry->chain->rank_count, sizeof *inquiry->peer_set);
    inquiry->host = rs_arena_alloc(inquiry->arena, inquiry->chain->rank_count, sizeof *inquiry->host);
    for (uint32_t rank = 0; rank < inquiry->chain->rank_count; rank++) {
        int32_t host = rs_likely_host(&inquiry->cluster->ranks.at[rank]);
        inquiry->host[rank] = rs_names_add(&hosts, RS_KEY(host));
        int32_t stage = inquiry->pipelined ? inquiry->cluster->ranks.at[rank].stage : 0;
        uint64_t key[] = {(uint64_t)stage, stage == RS_NO_RANK ? hash_of_calls(inquiry, rank) : 0};
        uint32_t set = inquiry->peer_set[rank] = rs_names_add(&keys, RS_KEY(key));
        if (set >= inquiry->peer_sets.count)
            RS_PUSH(inquiry->peer_sets, (rs_indexes){0});
        RS_PUSH(inquiry->peer_sets.at[set], rank);
    }
    rs_names_free(&keys);
    rs_names_free(&hosts);
    rs_arena_free(&scratch);
}

bool rs_is_comparable(const rs_inquiry *inquiry, size_t leg)
{
    /* Kernels that were lost would pass for idle time. */
    const rs_leg *own = &inquiry->chain->legs[leg];
    return inquiry->selected[leg % inquiry->chain->step_count] && (own->mark_count || own->busy_ns > 0) &&
           !(rs_rank_of_leg(inquiry, leg)->damaged & (RS_PART_STEPS | RS_PART_KERNELS));
}

rs_suspect *rs_add_suspect(rs_inquiry *inquiry, rs_fault fault, rs_repair_fn *repair)
{
    RS_PUSH(inquiry->suspects,
            (rs_suspect){.finding = {.fault = fault, .confidence = RS_HIGH_CONFIDENCE},
                         .in_step = rs_arena_alloc(inquiry->arena, inquiry->chain->step_count, sizeof(bool)),
                         .repair = repair});
    return RS_LAST(inquiry->suspects);
}

void rs_join_suspects(const rs_inquiry *inquiry, rs_suspect *into, rs_suspect *from)
{
    enum { MOST_EVIDENCE = 8 };
    rs_finding *finding = &into->finding;
    RS_EACH (const int32_t, rank, from->culprits)
        RS_PUSH(into->culprits, *rank);
    RS_EACH (const rs_excess, excess, from->excesses)
        RS_PUSH(into->excesses, *excess);
    for (size_t step = 0; step < inquiry->chain->step_count; step++)
        into->in_step[step] |= from->in_step[step];
    /* The first piece is each one's main figure. */
    if (from->finding.evidence.count && finding->evidence.count < MOST_EVIDENCE)
        RS_PUSH(finding->evidence, from->finding.evidence.at[0]);
    finding->ceiling_ns = fmax(finding->ceiling_ns, from->finding.ceiling_ns);
    finding->confidence =
        from->finding.confidence < finding->confidence ? from->finding.confidence : finding->confidence;
    if (finding->form != from->finding.form &&
        (finding->form == RS_WHOLE_HOST || from->finding.form >= RS_CAUSE_UNCLEAR))
        finding->form = from->finding.form;
    rs_suspect_free(from);
}

void rs_suspect_free(rs_suspect *suspect)
{
    RS_FREE(suspect->finding.evidence);
    RS_FREE(suspect->finding.steps);
    RS_FREE(suspect->culprits);
    RS_FREE(suspect->excesses);
}

const char *rs_group_role(const rs_inquiry *inquiry, uint32_t index)
{
    const rs_group *group = rs_group_at(inquiry->chain->matching, index);
    if (!group)
        return NULL;
    return group->kind ? group->kind : group->label;
}

const char *rs_add_role(rs_arena *arena, const char *roles, const char *role)
{
    enum { LONGEST = 24 };
    if (!role || !roles)
        return role ? role : roles;
    rs_str listed = rs_str_of(roles);
    for (rs_str each; rs_str_split(&listed, ',', &each);)
        if (rs_str_is(rs_str_trim(each), role))
            return roles;
    return strlen(roles) > LONGEST ? roles : rs_arena_format(arena, "%s, %s", roles, role);
}

double rs_mean_step(const rs_inquiry *inquiry, const double *steps_ns, const bool *only)
{
    double total_ns = 0, count = 0;
    for (size_t step = 0; step < inquiry->chain->step_count; step++) {
        if (inquiry->selected[step] && (!only || only[step]) && !isnan(steps_ns[step])) {
            total_ns += steps_ns[step];
            count++;
        }
    }
    return count > 0 ? total_ns / count : NAN;
}
