#include "simulate/program.h"

#include <math.h>

/* So small a vocabulary keeps the last stage as light as the others, which a healthy job needs. */
enum { HIDDEN = RS_SIM_HIDDEN, VOCABULARY = 1024, FEED_FORWARD = 11008, EXPERT_FEED_FORWARD = 5504 };

typedef struct {
    const rs_sim_job *job;
    int32_t stage;
    rs_sim_program program;
    int32_t layer;
    bool in_experts;
} builder;

/* One tensor-parallel rank's part of a width. */
static int64_t shard(const builder *b, int64_t width)
{
    return (width + b->job->tp - 1) / b->job->tp;
}

static void add(builder *b, rs_sim_instruction instruction)
{
    instruction.place = (int32_t)b->program.count;
    instruction.layer = b->layer;
    instruction.in_experts = b->in_experts;
    RS_PUSH(b->program, instruction);
}

static void compute(builder *b, rs_sim_kernel_type type, int64_t width)
{
    add(b, (rs_sim_instruction){.kernel = {type, width, 0}});
}

/* Backward there are two products: the gradients of the input and of the weights. */
static void multiply(builder *b, rs_sim_kernel_type type, int64_t width, int64_t out_width, bool backward)
{
    if (backward && type != RS_SIM_EXTRA_MATMUL)
        add(b, (rs_sim_instruction){.kernel = {type, out_width, width}});
    else if (backward)
        add(b, (rs_sim_instruction){.kernel = {type, width, out_width}});
    add(b, (rs_sim_instruction){.kernel = {type, width, out_width}});
}

static void communicate(builder *b, rs_sim_op op)
{
    rs_sim_group group = rs_sim_group_of(b->job, op.role, 0);
    if (rs_sim_group_size(&group) > 1)
        add(b, (rs_sim_instruction){.communicates = true, .op = op});
}

static void exchange_activations(builder *b, rs_sim_op_kind kind, rs_sim_role role, int64_t width)
{
    communicate(b, (rs_sim_op){.kind = kind, .role = role, .elements_per_token = width});
}

static void end_block(builder *b, bool backward)
{
    exchange_activations(b, RS_SIM_ALL_REDUCE, RS_SIM_TP, HIDDEN);
    if (backward)
        compute(b, RS_SIM_NORM_GRAD, HIDDEN);
    compute(b, RS_SIM_ADD, HIDDEN);
}

static void attention(builder *b, bool backward)
{
    int64_t heads = shard(b, HIDDEN), keys_and_values = 2 * heads * b->job->cp;
    if (backward) {
        multiply(b, RS_SIM_MATMUL, heads, HIDDEN, true);
        compute(b, RS_SIM_ATTENTION_GRAD, heads);
        exchange_activations(b, RS_SIM_REDUCE_SCATTER, RS_SIM_CP, keys_and_values);
        multiply(b, RS_SIM_MATMUL, HIDDEN, 3 * heads, true);
    } else {
        compute(b, RS_SIM_NORM, HIDDEN);
        multiply(b, RS_SIM_MATMUL, HIDDEN, 3 * heads, false);
        exchange_activations(b, RS_SIM_ALL_GATHER, RS_SIM_CP, keys_and_values);
        compute(b, RS_SIM_ATTENTION, heads);
        multiply(b, RS_SIM_MATMUL, heads, HIDDEN, false);
    }
    end_block(b, backward);
}

static int64_t feed_forward_width(const builder *b)
{
    return shard(b, b->job->ep > 1 ? EXPERT_FEED_FORWARD : FEED_FORWARD);
}

static void feed_forward(builder *b, bool backward)
{
    bool has_experts = b->job->ep > 1;
    rs_sim_kernel_type product = has_experts ? RS_SIM_GROUPED_MATMUL : RS_SIM_MATMUL;
    int64_t width = feed_forward_width(b), routed = RS_SIM_EXPERTS_PER_TOKEN * HIDDEN;
    if (!backward)
        compute(b, RS_SIM_NORM, HIDDEN);
    if (has_experts)
        compute(b, RS_SIM_PERMUTE, HIDDEN);
    exchange_activations(b, RS_SIM_ALL_TO_ALL, RS_SIM_EP, routed);
    b->in_experts = has_experts;
    multiply(b, product, backward ? width : HIDDEN, backward ? HIDDEN : 2 * width, backward);
    compute(b, backward ? RS_SIM_SWIGLU_GRAD : RS_SIM_SWIGLU, 2 * width);
    multiply(b, product, backward ? HIDDEN : width, backward ? 2 * width : HIDDEN, backward);
    b->in_experts = false;
    exchange_activations(b, RS_SIM_ALL_TO_ALL, RS_SIM_EP, routed);
    if (has_experts)
        compute(b, RS_SIM_UNPERMUTE, HIDDEN);
    end_block(b, backward);
}

static void layer(builder *b, int32_t number, bool backward)
{
    b->layer = number;
    (backward ? feed_forward : attention)(b, backward);
    for (int32_t i = 0; i < b->job->extra_kernels; i++)
        compute(b, RS_SIM_CAST, HIDDEN >> i % 4);
    (backward ? attention : feed_forward)(b, backward);
}

static int64_t attention_parameters(const builder *b)
{
    return 4 * HIDDEN * shard(b, HIDDEN);
}

static int64_t feed_forward_parameters(const builder *b)
{
    return 3 * HIDDEN * feed_forward_width(b) * (b->job->ep > 1 ? RS_SIM_LOCAL_EXPERTS : 1);
}

static int64_t layer_parameters(const builder *b)
{
    return attention_parameters(b) + feed_forward_parameters(b);
}

static void reduce_gradients(builder *b, int64_t layers)
{
    bool has_experts = b->job->ep > 1;
    rs_sim_op op = {.kind = RS_SIM_ALL_REDUCE, .role = RS_SIM_DP_CP, .on_side_stream = b->job->overlap};
    op.elements = layers * (has_experts ? attention_parameters(b) : layer_parameters(b));
    communicate(b, op);
    op.role = RS_SIM_EXPERT_DP_CP;
    op.elements = layers * feed_forward_parameters(b);
    if (has_experts)
        communicate(b, op);
}

static void forward(builder *b)
{
    if (b->stage == 0)
        compute(b, RS_SIM_LOOKUP, HIDDEN);
    for (int32_t i = 0; i < b->job->layers; i++)
        layer(b, i, false);
    multiply(b, RS_SIM_EXTRA_MATMUL, HIDDEN, 0, false);
    if (b->stage == b->job->pp - 1) {
        multiply(b, RS_SIM_MATMUL, HIDDEN, shard(b, VOCABULARY), false);
        compute(b, RS_SIM_LOSS, shard(b, VOCABULARY));
    }
}

static void backward(builder *b, int32_t micro_batch)
{
    if (b->stage == b->job->pp - 1)
        multiply(b, RS_SIM_MATMUL, HIDDEN, shard(b, VOCABULARY), true);
    multiply(b, RS_SIM_EXTRA_MATMUL, HIDDEN, 0, true);
    for (int32_t i = 0; i < b->job->layers; i++) {
        layer(b, b->job->layers - 1 - i, true);
        if (b->job->overlap && micro_batch == b->job->micro_batches - 1)
            reduce_gradients(b, 1);
    }
    if (b->stage == 0)
        compute(b, RS_SIM_LOOKUP_GRAD, HIDDEN);
}

enum { BEFORE = -1, AFTER = 1, SENDS = 1, RECEIVES = 2 };

static void add_transfer(builder *b, rs_sim_op_kind kind, int32_t neighbour, int directions)
{
    if (!directions)
        return;
    rs_sim_op op = {.kind = kind,
                    .role = RS_SIM_PP,
                    .elements_per_token = HIDDEN,
                    .neighbour = neighbour,
                    .sends = directions & SENDS,
                    .receives = directions & RECEIVES};
    /* Megatron synchronises the device after each batch. */
    add(b, (rs_sim_instruction){.communicates = true, .op = op, .blocks_host = kind == RS_SIM_BATCH});
}

static void hand_over(builder *b, int32_t neighbour, int directions)
{
    if (b->stage + neighbour < 0 || b->stage + neighbour >= b->job->pp)
        return;
    if (!b->job->plain_send) {
        add_transfer(b, RS_SIM_BATCH, neighbour, directions);
        return;
    }
    /* Both ends take the forward transfer first, or they would block each other. */
    add_transfer(b, RS_SIM_RECEIVE, neighbour, neighbour == BEFORE ? directions & RECEIVES : 0);
    add_transfer(b, RS_SIM_SEND, neighbour, directions & SENDS);
    add_transfer(b, RS_SIM_RECEIVE, neighbour, neighbour == AFTER ? directions & RECEIVES : 0);
}

static void one_forward_one_backward(builder *b)
{
    int32_t count = b->job->micro_batches, warm_up = (int32_t)rs_min(b->job->pp - b->stage - 1, count),
            steady = count - warm_up;
    for (int32_t i = 0; i < warm_up; i++) {
        hand_over(b, BEFORE, RECEIVES);
        forward(b);
        hand_over(b, AFTER, SENDS);
    }
    if (steady)
        hand_over(b, BEFORE, RECEIVES);
    for (int32_t i = 0; i < steady; i++) {
        forward(b);
        hand_over(b, AFTER, SENDS | RECEIVES);
        backward(b, i);
        hand_over(b, BEFORE, i + 1 < steady ? SENDS | RECEIVES : SENDS);
    }
    for (int32_t i = steady; i < count; i++) {
        hand_over(b, AFTER, RECEIVES);
        backward(b, i);
        hand_over(b, BEFORE, SENDS);
    }
}

/* A send and its receive for each sender, each on a stream of its own, and then a barrier. As the norm's
 * all-reduce comes just before, no other traffic runs beside them. */
static void plant_sends(builder *b, const rs_sim_incast *incast)
{
    for (size_t i = 0; i < 2 * incast->senders.count; i++) {
        bool sends = i % 2 == 0, in_pairs = incast->kind != RS_SIM_ONE_GROUP;
        int32_t from = incast->senders.at[i / 2], to = incast->receivers.at[i / 2],
                distance = sends ? to - from : from - to;
        communicate(b, (rs_sim_op){.kind = sends ? RS_SIM_SEND : RS_SIM_RECEIVE,
                                   .role = in_pairs ? (rs_sim_role)(RS_SIM_FIRST_PAIR + i / 2) : RS_SIM_WORLD,
                                   .neighbour = in_pairs ? distance / abs(distance) : distance,
                                   .sends = sends,
                                   .receives = !sends,
                                   .planted = true,
                                   .from = from,
                                   .to = to});
    }
    communicate(b, (rs_sim_op){.kind = RS_SIM_ALL_REDUCE, .role = RS_SIM_WORLD, .elements = 2});
    RS_LAST(b->program)->awaits_side_stream = true;
}

static void build_step(builder *b)
{
    const rs_sim_job *job = b->job;
    int64_t parameters = job->layers * layer_parameters(b);
    compute(b, RS_SIM_ZERO_GRADS, parameters);
    one_forward_one_backward(b);
    if (!job->overlap)
        reduce_gradients(b, job->layers);

    size_t first_after_reduction = b->program.count;
    if (rs_sim_has_group(job, RS_SIM_EMBEDDING, b->stage * rs_sim_stage_size(job)))
        communicate(b, (rs_sim_op){.kind = RS_SIM_ALL_REDUCE,
                                   .role = RS_SIM_EMBEDDING,
                                   .elements = HIDDEN * shard(b, VOCABULARY)});
    compute(b, RS_SIM_GRAD_NORM, parameters);
    b->program.at[first_after_reduction].awaits_side_stream = true;
    communicate(b, (rs_sim_op){.kind = RS_SIM_ALL_REDUCE, .role = RS_SIM_WORLD, .elements = 2});
    RS_LAST(b->program)->blocks_host = true; /* it reads the norm, to clip by it */
    if (rs_sim_incast_of(job))
        plant_sends(b, rs_sim_incast_of(job));
    for (int32_t i = 0; i < job->layers; i++)
        compute(b, RS_SIM_ADAM, layer_parameters(b));
}

rs_sim_program *rs_sim_programs_new(const rs_sim_job *job, rs_error *err)
{
    enum { MOST_EVENTS = 100000000, ABOUT_PER_LAYER = 32 };
    double events = (double)rs_sim_world_size(job) * (job->steps + 1) * job->micro_batches * job->layers *
                    (ABOUT_PER_LAYER + 2.0 * job->extra_kernels);
    if (events > MOST_EVENTS) {
        rs_error_set(
            err, RS_ERR_USAGE,
            "this job has about %.0f million kernels and operations, and the limit is %d million; take "
            "fewer ranks, steps, layers or micro-batches",
            events / 1e6, MOST_EVENTS / 1000000);
        return NULL;
    }
    rs_sim_program *programs = rs_alloc((size_t)job->pp, sizeof *programs);
    for (int32_t stage = 0; stage < job->pp; stage++) {
        builder b = {.job = job, .stage = stage};
        build_step(&b);
        programs[stage] = b.program;
    }
    return programs;
}

void rs_sim_programs_free(const rs_sim_job *job, rs_sim_program *programs)
{
    for (int32_t stage = 0; programs && stage < job->pp; stage++)
        RS_FREE(programs[stage]);
    free(programs);
}

int64_t rs_sim_op_elements(const rs_sim_op *op, const rs_sim_load *load)
{
    return op->planted ? load->incast_elements
                       : op->elements + op->elements_per_token * llround(load->tokens);
}
