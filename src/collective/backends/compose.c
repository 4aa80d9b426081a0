#include "collective/backends/compose.h"

typedef struct {
    rs_backend *backend;
    const rs_call *call;
    const rs_primitives *primitives;
    uint64_t most_count;
    rs_error *err;
} composer;

typedef enum { ALL_REDUCE, REDUCE, BROADCAST, SEND, RECEIVE } primitive;

/* `send` and `recv` are offsets in elements. `peer` is the root, where there is one. */
static bool run_piece(const composer *c, primitive kind, uint64_t send, uint64_t recv, uint64_t count,
                      int peer)
{
    const rs_call *call = c->call;
    size_t width = call->type->width;
    char *from = call->send + send * width, *to = call->recv + recv * width;
    bool is_root = call->rank == peer;
    switch (kind) {
    case ALL_REDUCE:
        return c->primitives->all_reduce(c->backend, call, from, to, count, c->err);
    case REDUCE:
        return c->primitives->reduce(c->backend, call, from, is_root ? to : NULL, count, peer, c->err);
    case BROADCAST:
        return c->primitives->broadcast(c->backend, call, is_root ? from : NULL, to, count, peer, c->err);
    default:
        return c->primitives->transfer(c->backend, kind == SEND ? from : to, count * width, peer,
                                       kind == SEND, c->err);
    }
}

static bool run(const composer *c, primitive kind, uint64_t send, uint64_t recv, uint64_t count, int peer)
{
    bool is_root = c->call->rank == peer;
    bool reads = kind != RECEIVE && (kind != BROADCAST || is_root),
         writes = kind != SEND && (kind != REDUCE || is_root);
    for (uint64_t done = 0; done < count; done += c->most_count)
        if (!run_piece(c, kind, reads ? send + done : 0, writes ? recv + done : 0,
                       count - done < c->most_count ? count - done : c->most_count, peer))
            return false;
    return true;
}

bool rs_compose(rs_backend *backend, const rs_call *call, const rs_primitives *primitives,
                uint64_t most_bytes, rs_error *err)
{
    const rs_collective *kind = call->collective;
    const composer c = {backend, call, primitives, most_bytes / call->type->width, err};
    if (!rs_is_split(kind))
        return run(&c,
                   !kind->reduces      ? BROADCAST
                   : rs_has_root(kind) ? REDUCE
                                       : ALL_REDUCE,
                   0, 0, call->count, call->root);
    bool ok = true;
    for (int i = 0, ranks = call->rank_count; ok && i < ranks; i++) {
        /* Each rank starts at another peer, so that they do not all send to one. */
        int to = (call->rank + i) % ranks, from = (call->rank + ranks - i) % ranks;
        if (kind->reduces)
            ok = run(&c, REDUCE, call->send_offsets[i], 0, call->send_counts[i], i);
        else if (!kind->splits_input && kind->receivers == RS_EVERY_RANK)
            ok = run(&c, BROADCAST, 0, call->recv_offsets[i], call->recv_counts[i], i);
        else
            ok = run(&c, RECEIVE, 0, call->recv_offsets[from], call->recv_counts[from], from) &&
                 run(&c, SEND, call->send_offsets[to], 0, call->send_counts[to], to);
    }
    return ok;
}
