/* Times the benchmark's checker on one rank of eight. For each collective, type and operation it prints the
 * GB/s of filling the input, poisoning the output and comparing it, counting the message once. */
#include "base/clock.h"
#include "base/statistics.h"
#include "collective/check.h"

#include <stdio.h>

enum { MESSAGE_BYTES = 64 << 20, RANKS = 8, RUNS = 5 };

/* What a sound collective would leave, since finding every element wrong takes longer. */
static void mend_output(const rs_call *call)
{
    uint64_t own_bytes =
        rs_works_in_place(call->collective) && call->rank == call->root ? call->recv_bytes : 0;
    for (uint64_t at = own_bytes; at < call->recv_bytes; at += sizeof(uint64_t))
        *(uint64_t *)(call->recv + at) ^= UINT64_MAX;
}

static double measure(rs_checker *checker, rs_call *call)
{
    rs_samples rates = {0};
    rs_call_lay_out(call, MESSAGE_BYTES);
    for (uint64_t seed = 0; seed < RUNS; seed++) {
        rs_error err;
        rs_verdict verdict = {0};
        double start_s = rs_seconds_now();
        bool ok = rs_check_prepare(checker, call, seed, &err);
        double filling_s = rs_seconds_now() - start_s;
        mend_output(call);
        start_s = rs_seconds_now();
        if (!ok || !rs_check_output(checker, call, &verdict, &err) || verdict.wrong_count)
            exit(1);
        rs_sample(&rates, MESSAGE_BYTES / 1e9 / (filling_s + rs_seconds_now() - start_s));
    }
    double median = rs_median(&rates);
    RS_FREE(rates);
    return median;
}

int main(void)
{
    char *send = rs_alloc(MESSAGE_BYTES, 1), *recv = rs_alloc(MESSAGE_BYTES + 2 * RS_GUARD_BYTES, 1);
    rs_checker checker = {.backend = &(rs_backend){.ops = &rs_mpi_backend}};
    for (const rs_collective *c = rs_collectives; c < rs_collectives + RS_COLLECTIVE_COUNT; c++) {
        /* Only a reduction's data depends on the type, and all-reduce has the most of it. */
        for (int i = 0; i < (c->id == RS_ALL_REDUCE ? RS_DATATYPE_COUNT * RS_REDUCTION_COUNT : 1); i++) {
            rs_call call = {c, &rs_datatypes[i / RS_REDUCTION_COUNT], (rs_reduction)(i % RS_REDUCTION_COUNT),
                            .rank_count = RANKS, .recv = recv + RS_GUARD_BYTES};
            call.send = rs_works_in_place(c) ? call.recv : send;
            printf("%s %s %s %.2f\n", c->name, call.type->name, rs_reduction_names[call.op],
                   measure(&checker, &call));
            rs_call_free(&call);
        }
    }
    rs_checker_free(&checker);
    free(send);
    free(recv);
    return 0;
}
