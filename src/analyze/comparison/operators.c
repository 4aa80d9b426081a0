/* operators.c: the time of the kernels, by name and shapes. */
#include "analyze/comparison/runs.h"

#include "base/names.h"
#include "base/sort.h"

typedef struct {
    rs_names texts, keys, signatures;
    rs_indexes row_of_signature;
    bool by_shapes;
} catalogue;

static bool has_shapes(const rs_signature *signature)
{
    return signature->shapes && *signature->shapes;
}

static bool records_shapes(const rs_compared *run)
{
    RS_EACH (const rs_rank, rank, run->cluster->ranks)
        RS_EACH (const rs_kernel_total, total, rank->kernels.totals)
            if (has_shapes(total->signature))
                return true;
    return false;
}

static rs_operator_change *row_for(catalogue *known, const rs_signature *signature, rs_run_changes *changes)
{
    uint32_t seen = rs_names_add(&known->signatures, RS_KEY(signature->key));
    if (seen == known->row_of_signature.count) {
        const char *name = signature->name ? signature->name : "",
                   *shapes = known->by_shapes && has_shapes(signature) ? signature->shapes : NULL;
        uint32_t key[] = {rs_names_add(&known->texts, rs_str_of(name)),
                          shapes ? rs_names_add(&known->texts, rs_str_of(shapes)) : RS_NO_NAME};
        RS_PUSH(known->row_of_signature, rs_names_add(&known->keys, RS_KEY(key)));
        if (*RS_LAST(known->row_of_signature) == changes->operators.count)
            RS_PUSH(changes->operators, (rs_operator_change){.name = name, .shapes = shapes});
    }
    return &changes->operators.at[known->row_of_signature.at[seen]];
}

static void add_run(const rs_compared *run, rs_side side, catalogue *known, rs_run_changes *changes)
{
    double legs = 0;
    RS_EACH (const rs_rank, rank, run->cluster->ranks) {
        if (!rs_counts_in_mean(run, rank))
            continue;
        RS_EACH (const rs_step_work, work, rank->kernels.steps)
            legs += rs_counts_step(run, rs_step_index(run->cluster, work->step));
        RS_EACH (const rs_kernel_total, total, rank->kernels.totals) {
            if (!rs_counts_step(run, rs_step_index(run->cluster, total->step)) || !rs_known(total->time_ns))
                continue;
            rs_operator_change *row = row_for(known, total->signature, changes);
            row->time.ns[side] += (double)total->time_ns;
            row->calls[side] += total->count;
        }
    }
    RS_EACH (rs_operator_change, row, changes->operators) {
        row->time.ns[side] /= legs;
        row->calls[side] /= legs;
    }
}

/* Whether most of one side's kernel time goes by names that the other has too. */
static bool share_names(const rs_run_changes *changes, catalogue *known)
{
    rs_both *by_name = rs_alloc(known->texts.texts.count, sizeof *by_name), all = {0}, shared = {0};
    RS_EACH (const rs_operator_change, row, changes->operators)
        for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
            if (row->calls[side] > 0)
                by_name[rs_names_find(&known->texts, rs_str_of(row->name))].ns[side] += row->time.ns[side];
    for (const rs_both *name = by_name; name < by_name + known->texts.texts.count; name++) {
        for (rs_side side = 0; side < RS_SIDE_COUNT; side++) {
            all.ns[side] += name->ns[side];
            shared.ns[side] += name->ns[!side] > 0 ? name->ns[side] : 0;
        }
    }
    free(by_name);
    return shared.ns[RS_BASELINE] > all.ns[RS_BASELINE] / 2 || shared.ns[RS_NEW] > all.ns[RS_NEW] / 2;
}

static int by_difference(const void *a, const void *b, const void *context)
{
    (void)context;
    const rs_operator_change *first = a, *second = b;
    return RS_ORDER(fabs(rs_gross_difference(second->time)), fabs(rs_gross_difference(first->time)));
}

void rs_compare_operators(const rs_compared *runs, rs_run_changes *changes)
{
    rs_arena scratch = {0};
    catalogue known = {.texts = {.arena = &scratch},
                       .keys = {.arena = &scratch},
                       .signatures = {.arena = &scratch},
                       .by_shapes = records_shapes(&runs[RS_BASELINE]) && records_shapes(&runs[RS_NEW])};
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        add_run(&runs[side], side, &known, changes);
    RS_EACH (rs_operator_change, row, changes->operators)
        for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
            if (!(row->calls[side] > 0))
                row->time.ns[side] = row->calls[side] = NAN;
    changes->same_operators = share_names(changes, &known);
    RS_SORT(changes->operators, by_difference, NULL);
    rs_names_free(&known.texts);
    rs_names_free(&known.keys);
    rs_names_free(&known.signatures);
    RS_FREE(known.row_of_signature);
    rs_arena_free(&scratch);
}

const char *rs_shapes_to_blame(const rs_run_changes *changes, const char *name)
{
    const double most = 0.8;
    const rs_operator_change *largest = NULL;
    double all_ns = 0;
    RS_EACH (const rs_operator_change, row, changes->operators) {
        if (strcmp(row->name, name) == 0) {
            largest = largest ? largest : row;
            all_ns += fabs(rs_gross_difference(row->time));
        }
    }
    return largest && fabs(rs_gross_difference(largest->time)) >= most * all_ns ? largest->shapes : NULL;
}
