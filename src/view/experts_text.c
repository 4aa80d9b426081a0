#include "view/experts.h"

enum { MOST_CAVEATS = 3, LONGEST_LIST = 60 };

static const char *imbalance_text(const rs_question *question, const rs_expert_layout *layout)
{
    const rs_load_balance *balance = &layout->balance;
    int32_t worst = 0;
    for (int32_t row = 0; row < layout->map.row_count; row++)
        if (isnan(balance->layers[worst].imbalance) ||
            balance->layers[row].imbalance > balance->layers[worst].imbalance)
            worst = row;
    return RS_PHRASE(question,
                     rs_rows_are_stretches(&layout->map)
                         ? "Imbalance %.2f: a stretch's busiest device has %.0f%% more load than the mean. "
                           "Stretch %d is the worst, at %.2f on rank %d."
                         : "Imbalance %.2f: a layer's busiest device has %.0f%% more load than the mean. "
                           "Layer %d is the worst, at %.2f on rank %d.",
                     balance->imbalance, 100 * (balance->imbalance - 1), layout->layer_of_row[worst],
                     balance->layers[worst].imbalance, balance->layers[worst].busiest_rank);
}

const char *rs_expert_headline(const rs_question *question, const rs_expert_layout *layout)
{
    const rs_load_balance *balance = &layout->balance;
    if (isnan(balance->visits))
        return RS_PHRASE(
            question,
            "A placement without counts: %d experts in %d slots, with at most %d of one. Add the "
            "dumps of a run to see its load.",
            layout->expert_count, layout->map.column_count, balance->most_copies);
    if (balance->visits <= 0)
        return RS_WORDS(question, "All counts are zero.");
    const char *devices =
        !isnan(balance->imbalance) ? imbalance_text(question, layout)
        : balance->devices.count
            ? RS_PHRASE(question, "The imbalance between devices cannot be told: only rank %d has a load.",
                        balance->devices.at[0].rank)
            : RS_WORDS(question, "The imbalance between devices cannot be told: the files name no devices. "
                                 "Give their number (--devices, or Devices on the page).");
    if (isnan(balance->expert_skew))
        return devices;
    return RS_PHRASE(question, "%s A layer's hottest expert gets %.2f times the tokens of the mean one.",
                     devices, balance->expert_skew);
}

const char *rs_balancing_headline(const rs_question *question, const rs_expert_layout *before,
                                  const rs_expert_layout *after)
{
    double was = before->balance.imbalance, is = after->balance.imbalance;
    if (isnan(was) || isnan(is))
        return RS_WORDS(question,
                        "Before and after cannot be compared: each needs the counts of two devices or more.");
    if (fabs(was - is) < 0.005)
        return RS_PHRASE(question, "Balancing left the imbalance at %.2f.", is);
    if (is < was)
        return RS_PHRASE(
            question,
            "Balancing lowered the imbalance from %.2f to %.2f: for the same tokens, the busiest "
            "devices have %.1f%% less load.",
            was, is, 100 * (1 - is / was));
    return RS_PHRASE(question,
                     "Balancing raised the imbalance from %.2f to %.2f: for the same tokens, the busiest "
                     "devices have %.1f%% more load.",
                     was, is, 100 * (is / was - 1));
}

const char *const *rs_expert_caveats(const rs_question *question, const rs_expert_layout *layout)
{
    const rs_load_balance *balance = &layout->balance;
    const char **caveats = (const char **)rs_arena_alloc(question->arena, MOST_CAVEATS + 1, sizeof *caveats);
    size_t count = 0;
    if (isnan(balance->visits))
        return caveats;
    if (balance->missing_ranks.count) {
        rs_rank_list missing = rs_rank_list_of(question->arena, &balance->missing_ranks);
        caveats[count++] = RS_PHRASE(question, "Ranks without counts, which the figures leave out: %s.",
                                     rs_rank_list_text(question->arena, &missing, LONGEST_LIST));
    }
    if (balance->counted_experts && balance->counted_experts < layout->expert_count)
        caveats[count++] =
            RS_PHRASE(question,
                      "The counts cover %d of the %d experts, and the figures are of those alone. "
                      "Add the files of the missing ranks.",
                      balance->counted_experts, layout->expert_count);
    if (balance->padded_column >= 0)
        caveats[count++] =
            RS_PHRASE(question,
                      "Slot %d holds most of its device's tokens in every layer, %.0f%% in all. "
                      "That looks like padding, not like a hot expert.",
                      balance->padded_column, 100 * balance->padded_share);
    return caveats;
}
