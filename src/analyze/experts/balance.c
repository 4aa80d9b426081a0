#include "analyze/experts/balance.h"

#include "base/sort.h"
#include "base/statistics.h"

/* Every layer has a router of its own, so no real expert number is hot in all of many layers. */
enum { FEWEST_PADDED_LAYERS = 8, FEWEST_PADDED_SLOTS = 3 };
static const double PADDED_SHARE = 0.6;

typedef struct {
    double visits, busiest_copy;
    int32_t copies, rank;
} expert_sum;

typedef struct {
    const rs_expert_map *map;
    rs_load_balance *balance;
    rs_ranks ranks;
    int32_t *device_of; /* each column's place in `ranks`, or -1 */
    rs_device_load *devices;
    double *loads; /* of the devices, in the current row */
    expert_sum *experts;
    int32_t expert_count;
    double device_peaks, device_means, expert_peaks, expert_means;
} tally;

static double plus(double sum, double value)
{
    return isnan(sum) ? value : isnan(value) ? sum : sum + value;
}

static double ratio(double peak, double mean)
{
    return mean > 0 ? peak / mean : NAN;
}

static int by_rank(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(*(const int32_t *)a, *(const int32_t *)b);
}

static void number_devices(tally *sums)
{
    const rs_expert_map *map = sums->map;
    for (int32_t column = 0; column < map->column_count; column++)
        if (map->ranks[column] != RS_NO_RANK)
            RS_PUSH(sums->ranks, map->ranks[column]);
    rs_ranks_make_set(&sums->ranks);
    sums->device_of = rs_alloc((size_t)map->column_count, sizeof *sums->device_of);
    sums->devices = rs_alloc(sums->ranks.count, sizeof *sums->devices);
    sums->loads = rs_alloc(sums->ranks.count, sizeof *sums->loads);
    for (size_t device = 0; device < sums->ranks.count; device++)
        sums->devices[device] = (rs_device_load){.rank = sums->ranks.at[device], .visits = NAN};
    for (int32_t column = 0; column < map->column_count; column++) {
        size_t place =
            rs_count_before(sums->ranks.at, sums->ranks.count, sizeof(int32_t), &map->ranks[column], by_rank);
        sums->device_of[column] = (int32_t)place - 1;
        if (place)
            sums->devices[place - 1].slots++;
    }
}

static void measure_devices(tally *sums, int32_t row, rs_layer_balance *layer)
{
    const rs_expert_map *map = sums->map;
    const int64_t *visits = map->visits + (size_t)row * (size_t)map->column_count;
    for (size_t device = 0; device < sums->ranks.count; device++)
        sums->loads[device] = NAN;
    for (int32_t column = 0; column < map->column_count; column++) {
        int32_t device = sums->device_of[column];
        sums->balance->visits = plus(sums->balance->visits, rs_real(visits[column]));
        if (device >= 0)
            sums->loads[device] = plus(sums->loads[device], rs_real(visits[column]));
    }
    size_t counted = 0, busiest = 0;
    double total = 0;
    for (size_t device = 0; device < sums->ranks.count; device++) {
        double load = sums->loads[device];
        if (isnan(load))
            continue;
        busiest = !counted++ || load > sums->loads[busiest] ? device : busiest;
        total += load;
        sums->devices[device].visits = plus(sums->devices[device].visits, load);
    }
    if (!counted)
        return;
    layer->max_load = sums->loads[busiest];
    layer->mean_load = total / (double)counted;
    if (counted < 2 || total <= 0)
        return;
    layer->imbalance = layer->max_load / layer->mean_load;
    layer->busiest_rank = sums->ranks.at[busiest];
    sums->devices[busiest].busiest_in++;
    sums->device_peaks += layer->max_load;
    sums->device_means += layer->mean_load;
}

/* An expert with a copy that was not counted has no known load: the NaN stays. */
static void add_up_copies(tally *sums, int32_t row)
{
    const rs_expert_map *map = sums->map;
    memset(sums->experts, 0, (size_t)sums->expert_count * sizeof *sums->experts);
    for (int32_t column = 0; column < map->column_count; column++) {
        size_t cell = (size_t)row * (size_t)map->column_count + (size_t)column;
        if (map->experts[cell] < 0)
            continue;
        expert_sum *expert = &sums->experts[map->experts[cell]];
        double visits = rs_real(map->visits[cell]);
        expert->visits += visits;
        if (!expert->copies++ || visits > expert->busiest_copy) {
            expert->busiest_copy = visits;
            expert->rank = map->ranks[column];
        }
        sums->balance->most_copies = (int32_t)rs_max(sums->balance->most_copies, expert->copies);
    }
}

static bool is_counted(const expert_sum *expert)
{
    return expert->copies && !isnan(expert->visits);
}

static void measure_experts(tally *sums, int32_t row, rs_layer_balance *layer)
{
    rs_load_balance *balance = sums->balance;
    add_up_copies(sums, row);
    int32_t counted = 0, hottest = 0;
    double total = 0;
    for (int32_t id = 0; id < sums->expert_count; id++) {
        if (!is_counted(&sums->experts[id]))
            continue;
        hottest = !counted++ || sums->experts[id].visits > sums->experts[hottest].visits ? id : hottest;
        total += sums->experts[id].visits;
    }
    balance->counted_experts = (int32_t)rs_max(balance->counted_experts, counted);
    if (counted < 2 || total <= 0)
        return;
    double mean = total / counted;
    layer->expert_skew = sums->experts[hottest].visits / mean;
    layer->hottest_expert = hottest;
    sums->expert_peaks += sums->experts[hottest].visits;
    sums->expert_means += mean;
    for (int32_t id = 0; id < sums->expert_count; id++) {
        const expert_sum *expert = &sums->experts[id];
        rs_expert_loads *list = expert->visits > 0 ? &balance->hottest : &balance->idle;
        if (is_counted(expert))
            RS_PUSH(*list, (rs_expert_load){row, id, expert->copies, expert->rank, expert->visits,
                                            expert->visits / mean});
    }
}

static int hotter_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(((const rs_expert_load *)b)->times_mean, ((const rs_expert_load *)a)->times_mean);
}

static int busier_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(((const rs_device_load *)b)->visits, ((const rs_device_load *)a)->visits);
}

static void list_devices(const tally *sums)
{
    rs_load_balance *balance = sums->balance;
    double total = 0;
    for (size_t device = 0; device < sums->ranks.count; device++) {
        if (isnan(sums->devices[device].visits)) {
            RS_PUSH(balance->missing_ranks, sums->ranks.at[device]);
        } else {
            RS_PUSH(balance->devices, sums->devices[device]);
            total += sums->devices[device].visits;
        }
    }
    RS_EACH (rs_device_load, device, balance->devices)
        device->times_mean = ratio(device->visits, total / (double)balance->devices.count);
    RS_SORT(balance->devices, busier_first, NULL);
}

/* Padding tokens are routed to the first expert, so only the first routed slot is a suspect. */
static void find_padding(const rs_expert_map *map, rs_load_balance *balance)
{
    int32_t first = 0, end = 0;
    if (map->row_count < FEWEST_PADDED_LAYERS)
        return;
    while (first < map->column_count && map->experts[first] != 0)
        first++;
    for (end = first; end < map->column_count && map->ranks[end] == map->ranks[first];)
        end++;
    if (end - first < FEWEST_PADDED_SLOTS)
        return;
    double own = 0, total = 0;
    for (int32_t row = 0; row < map->row_count; row++) {
        const int64_t *visits = map->visits + (size_t)row * (size_t)map->column_count;
        double load = 0;
        for (int32_t column = first; column < end; column++)
            load += rs_real(visits[column]);
        if (!(rs_real(visits[first]) > PADDED_SHARE * load))
            return;
        own += rs_real(visits[first]);
        total += load;
    }
    balance->padded_column = first;
    balance->padded_share = own / total;
}

rs_load_balance rs_measure_balance(const rs_expert_map *map)
{
    rs_load_balance balance = {.visits = NAN, .padded_column = -1, .padded_share = NAN};
    tally sums = {.map = map, .balance = &balance};
    number_devices(&sums);
    for (size_t cell = 0; cell < rs_cell_count(map); cell++)
        sums.expert_count = (int32_t)rs_max(sums.expert_count, map->experts[cell] + 1);
    sums.experts = rs_alloc((size_t)sums.expert_count, sizeof *sums.experts);
    balance.layers = rs_alloc((size_t)map->row_count, sizeof *balance.layers);
    for (int32_t row = 0; row < map->row_count; row++) {
        balance.layers[row] = (rs_layer_balance){NAN, NAN, NAN, NAN, RS_NO_RANK, RS_NO_EXPERT};
        measure_devices(&sums, row, &balance.layers[row]);
        measure_experts(&sums, row, &balance.layers[row]);
    }
    balance.rank_count = (int32_t)sums.ranks.count;
    balance.imbalance = ratio(sums.device_peaks, sums.device_means);
    balance.expert_skew = ratio(sums.expert_peaks, sums.expert_means);
    RS_SORT(balance.hottest, hotter_first, NULL);
    list_devices(&sums);
    find_padding(map, &balance);
    RS_FREE(sums.ranks);
    free(sums.device_of);
    free(sums.devices);
    free(sums.loads);
    free(sums.experts);
    return balance;
}

void rs_load_balance_free(rs_load_balance *balance)
{
    RS_FREE(balance->missing_ranks);
    free(balance->layers);
    RS_FREE(balance->hottest);
    RS_FREE(balance->idle);
    RS_FREE(balance->devices);
}
