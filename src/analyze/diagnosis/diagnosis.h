/* diagnosis.h: what slows the step, who is to blame, and what a fix would gain. docs/findings.md has each
 * test. Times are nanoseconds per step, with NaN for unknown; ranks are global ids. */
#pragma once
#include "analyze/diagnosis/faults.h"
#include "analyze/replay/replay.h"
#include "analyze/selection.h"
#include "base/log.h"
#include "model/fabric_inputs.h"

/* All are fractions. */
typedef struct {
    double outlier;      /* how much slower than its peers a rank must be */
    double few_peers;    /* the same where there are too few of them to measure the noise */
    double link, stage;  /* the same for links and pipeline stages */
    double late;         /* of a step, spent waiting for a rank that was not captured */
    double gain;         /* of a step, that a fix must gain */
    double idle;         /* of a step, that all ranks of a host-bound job idle */
    double replay_error; /* beyond which no gain is given */
} rs_thresholds;

extern const rs_thresholds rs_default_thresholds;

/* What sets a finding apart from others of its fault. */
typedef enum {
    RS_USUAL_FORM,
    RS_ROTATING,      /* other ranks in each step, so that none is named */
    RS_WHOLE_HOST,    /* most ranks of one host */
    RS_STALL,         /* idle time that lies in one gap */
    RS_CAUSE_UNCLEAR, /* a slow device or more work; for a late rank, one without any figures */
    RS_PLACE_UNCLEAR  /* a link somewhere among the ranks */
} rs_form;

typedef enum { RS_LOW_CONFIDENCE, RS_MEDIUM_CONFIDENCE, RS_HIGH_CONFIDENCE } rs_confidence;

typedef enum {
    RS_SHOWN_BY_SPEED,    /* the time of the kernels that peers run too */
    RS_SHOWN_BY_WORK,     /* computing */
    RS_SHOWN_BY_OWN_TIME, /* outside communication */
    RS_SHOWN_BY_STAGE,    /* computing in the micro-batches of stage `number` */
    RS_SHOWN_BY_KERNEL,   /* `subject` with the input shapes in `detail` */
    RS_SHOWN_BY_IDLE,
    RS_SHOWN_BY_GAP,  /* before call `number`, a `subject` in group `detail`; with no subject, the step's end
                       */
    RS_SHOWN_BY_LINK, /* GB/s over transport `subject` from the first of `ranks` to `number` */
    RS_SHOWN_BY_TRANSFER, /* in the group of `ranks`, whose role is `subject` */
    RS_SHOWN_BY_WAIT,     /* of `ranks` for the uncaptured rank `number`, in the group of role `subject` */
    RS_SHOWN_BY_OVERLOAD, /* the load that `ranks`, in groups of role `subject`, offer to rank `number` or to
                             a port of switch `detail` */
    RS_SHOWN_BY_DELAY, /* the transfers of `ranks` that overloads hold up, against their unhindered length */
    RS_SHOWN_BY_EXPERTS, /* the longest turn at the experts against the mean, in groups of role `subject` */
    RS_SHOWN_BY_ROUND,   /* the same for `ranks` before call `number` of their step */
    RS_SHOWN_BY_TOKENS,  /* the elements that go into the grouped products of `ranks`, against their peers' */
    RS_SHOWN_BY_SPREAD   /* `ranks` lose time in groups of role `subject`, `number` hops from the culprit */
} rs_evidence_kind;

typedef struct {
    rs_evidence_kind kind;
    double measured, reference; /* the reference is NaN where there is none */
    const char *subject, *detail;
    rs_rank_list ranks;
    int32_t number;
    bool of_several_groups; /* of an overload in a switch */
    bool follows_victims;   /* of a spread: nearer victims are named before it */
} rs_evidence;

typedef struct {
    rs_fault fault;
    rs_form form;
    rs_confidence confidence;
    rs_rank_list ranks, victims;
    RS_VEC(int64_t) steps; /* empty when it holds in all */
    double gain_ns;        /* the mean over all steps, from fixing it alone */
    double gain_in_steps_ns, gain_after_others_ns;
    double uncertainty_ns;
    double ceiling_ns; /* its own excess, which no gain can pass */
    RS_VEC(rs_evidence) evidence;
} rs_finding;

typedef RS_VEC(rs_finding) rs_findings;

typedef struct {
    double measured_ns, replayed_ns; /* NaN when nothing could be replayed */
    double error, end_error;         /* fractions of a step: of its length, and of the calls' ends */
    bool predicts;
    bool ties_ranks; /* enough is matched, and surely enough, to follow a change from rank to rank */
} rs_fidelity;

typedef struct {
    rs_findings findings; /* the largest gain first */
    rs_findings latent;   /* outliers whose repair gains too little */
    double joint_gain_ns;
    rs_fidelity replay;
    size_t step_count;
    double step_ns;        /* as the replay measures it, or else the longest rank's span */
    size_t compared_ranks; /* that have at least one peer */
    bool compares_stages, compares_links;
    bool suspects_uplinks; /* several senders are slowed, by no overload, and no switch is known */
    double least_idle_share, idle_bound_ns; /* the bound is known only for a host-bound job */
    double unexplained_wait_ns;             /* for absent ranks, with nothing to say which */
    int32_t late_starter;                   /* began its capture late; RS_NO_RANK for none */
    double late_start_ns;
    int64_t long_step; /* far longer than usual, with no finding to explain it; none while its length is 0 */
    double long_step_ns, usual_step_ns;
} rs_diagnosis;

/* Of the selection, only the step counts. `fabric` may be NULL; what is wrong with it goes to `log`. Lists
 * and strings last as long as the arena, the cluster and the fabric. */
void rs_diagnose(const rs_chain *chain, const rs_fabric_inputs *fabric, const rs_selection *selection,
                 const rs_thresholds *thresholds, rs_arena *arena, rs_log *log, rs_diagnosis *diagnosis);
void rs_diagnosis_free(rs_diagnosis *diagnosis);
