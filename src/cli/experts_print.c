#include "cli/experts_print.h"

#include "base/sort.h"
#include "cli/grid.h"

enum { USUAL_ROWS = 5 };

typedef struct {
    const rs_terminal *term;
    const rs_question *question;
    const rs_expert_layout *layout;
    const rs_expert_layout *before; /* may be NULL */
} page;

static bool is_timed(const page *p)
{
    return p->layout->map.version == RS_FROM_PROFILE;
}

static const char *show_load(const page *p, double load)
{
    return is_timed(p) ? rs_show_duration(p->term, rs_whole(load)) : rs_show_int(p->term, rs_whole(load));
}

static size_t rows_to_show(const page *p, size_t count)
{
    size_t most = p->question->top == RS_TOP_UNSET ? USUAL_ROWS : p->question->top;
    return count < most ? count : most;
}

static rs_grid start_table(const page *p, const char *title, const char *const *headings)
{
    rs_grid grid = {.term = p->term, .key_count = 1};
    rs_print_heading(p->term, RS_LABEL(p->term, title));
    for (; *headings; headings++)
        rs_grid_add_column(&grid, RS_NUMBER, *headings);
    return grid;
}

static double unevenness(const rs_layer_balance *layer, const rs_load_balance *balance)
{
    return isnan(balance->imbalance) ? layer->expert_skew : layer->imbalance;
}

static int worst_first(const void *a, const void *b, const void *context)
{
    const rs_load_balance *balance = context;
    return RS_ORDER(unevenness(&balance->layers[*(const int32_t *)b], balance),
                    unevenness(&balance->layers[*(const int32_t *)a], balance));
}

static void add_layer(const page *p, rs_grid *grid, int32_t row)
{
    const rs_load_balance *balance = &p->layout->balance;
    const rs_layer_balance *layer = &balance->layers[row];
    rs_grid_add(grid, rs_show_int(p->term, p->layout->layer_of_row[row]));
    if (!isnan(balance->imbalance)) {
        rs_grid_add(grid, rs_show_real(p->term, layer->imbalance, 3));
        rs_grid_add(grid, rs_show_index(p->term, layer->busiest_rank));
        rs_grid_add(grid, show_load(p, layer->max_load));
        rs_grid_add(grid, show_load(p, layer->mean_load));
    }
    if (!isnan(balance->expert_skew)) {
        rs_grid_add(grid, rs_show_real(p->term, layer->expert_skew, 3));
        rs_grid_add(grid, rs_show_index(p->term, layer->hottest_expert));
    }
    if (p->before)
        rs_grid_add(grid, rs_show_real(p->term, p->before->balance.layers[row].imbalance, 3));
}

/* It returns how many rows it leaves out, as do the two below. */
static size_t print_layers(const page *p)
{
    static const char *const of_devices[] = {"Imbalance", "Busiest\nrank", "Its\nload", "Mean\nload"},
                             *const of_experts[] = {"Expert\nskew", "Hottest\nexpert"};
    const rs_load_balance *balance = &p->layout->balance;
    RS_VEC(int32_t) rows = {0};
    for (int32_t row = 0; row < p->layout->map.row_count; row++)
        if (!isnan(unevenness(&balance->layers[row], balance)))
            RS_PUSH(rows, row);
    if (!rows.count)
        return 0;
    RS_SORT(rows, worst_first, balance);
    bool of_stretches = rs_rows_are_stretches(&p->layout->map);
    rs_grid grid = start_table(p, of_stretches ? "Least even stretches" : "Least even layers",
                               (const char *const[]){of_stretches ? "Stretch" : "Layer", NULL});
    for (size_t i = 0; !isnan(balance->imbalance) && i < RS_COUNT(of_devices); i++)
        rs_grid_add_column(&grid, RS_NUMBER, of_devices[i]);
    for (size_t i = 0; !isnan(balance->expert_skew) && i < RS_COUNT(of_experts); i++)
        rs_grid_add_column(&grid, RS_NUMBER, of_experts[i]);
    if (p->before)
        rs_grid_add_column(&grid, RS_NUMBER, "Imbalance\nbefore");
    size_t shown = rows_to_show(p, rows.count), left_out = rows.count - shown;
    for (size_t i = 0; i < shown; i++)
        add_layer(p, &grid, rows.at[i]);
    rs_grid_finish(&grid);
    RS_FREE(rows);
    return left_out;
}

static size_t print_devices(const page *p)
{
    const char *const headings[] = {
        "Rank", "Load", "Times\nthe mean",
        rs_rows_are_stretches(&p->layout->map) ? "Stretches where\nbusiest" : "Layers where\nbusiest", NULL};
    const rs_load_balance *balance = &p->layout->balance;
    if (isnan(balance->imbalance))
        return 0;
    rs_grid grid = start_table(p, "Hottest devices, over all layers", headings);
    size_t shown = rows_to_show(p, balance->devices.count);
    for (const rs_device_load *device = balance->devices.at; device < balance->devices.at + shown; device++) {
        rs_grid_add(&grid, rs_show_index(p->term, device->rank));
        rs_grid_add(&grid, show_load(p, device->visits));
        rs_grid_add(&grid, rs_show_real(p->term, device->times_mean, 3));
        rs_grid_add(&grid, rs_show_int(p->term, device->busiest_in));
    }
    rs_grid_finish(&grid);
    return balance->devices.count - shown;
}

static size_t print_hottest(const page *p)
{
    static const char *const headings[] = {"Layer",  "Expert", "Tokens", "Times\nthe mean",
                                           "Copies", "Rank",   NULL};
    const rs_load_balance *balance = &p->layout->balance;
    if (!balance->hottest.count)
        return 0;
    rs_grid grid = start_table(p, "Hottest experts", headings);
    size_t shown = rows_to_show(p, balance->hottest.count);
    for (const rs_expert_load *expert = balance->hottest.at; expert < balance->hottest.at + shown; expert++) {
        rs_grid_add(&grid, rs_show_int(p->term, p->layout->layer_of_row[expert->row]));
        rs_grid_add(&grid, rs_show_int(p->term, expert->expert));
        rs_grid_add(&grid, show_load(p, expert->visits));
        rs_grid_add(&grid, rs_show_real(p->term, expert->times_mean, 3));
        rs_grid_add(&grid, rs_show_int(p->term, expert->copies));
        rs_grid_add(&grid, rs_show_index(p->term, expert->rank));
    }
    rs_grid_finish(&grid);
    if (balance->idle.count)
        rs_print_paragraph(
            p->term, RS_PLAIN, "", RS_PLAIN,
            RS_SAY(p->term, "Experts without a token, over all layers: %zu.", balance->idle.count));
    return balance->hottest.count - shown;
}

static const char *title_of(const page *p, bool has_both_versions)
{
    const rs_terminal *term = p->term;
    const rs_expert_map *map = &p->layout->map;
    const char *title = is_timed(p)                   ? "Time of grouped matrix products"
                        : map->version == RS_BALANCED ? "Expert load after balancing"
                        : has_both_versions           ? "Expert load before balancing"
                                                      : "Expert load";
    title = RS_LABEL(term, title);
    return map->pass ? rs_arena_format(term->arena, "%s (%s)", title, rs_pass_names[map->pass]) : title;
}

static const char *size_of(const page *p)
{
    const rs_expert_layout *layout = p->layout;
    const char *text =
        rs_rows_are_stretches(&layout->map)
            ? RS_SAY(p->term, "Stretches: %d", layout->map.row_count)
            : RS_SAY(p->term, "MoE layers: %d of %d", layout->map.row_count, layout->layer_count);
    if (layout->expert_count && !is_timed(p))
        text = RS_SAY(p->term, "%s, experts: %d", text, layout->expert_count);
    if (layout->balance.rank_count)
        text = RS_SAY(p->term, "%s, devices: %d", text, layout->balance.rank_count);
    if (layout->balance.rank_count && !is_timed(p))
        text = RS_SAY(p->term, "%s, slots: %d", text, layout->map.column_count);
    if (!isnan(layout->balance.visits))
        text = RS_SAY(p->term, is_timed(p) ? "%s, time: %s" : "%s, tokens: %s", text,
                      show_load(p, layout->balance.visits));
    return text;
}

static size_t print_map(const page *p, bool has_both_versions)
{
    const rs_terminal *term = p->term;
    rs_print_paragraph(term, RS_PLAIN, "", RS_BOLD, title_of(p, has_both_versions));
    rs_print_paragraph(term, RS_PLAIN, "", RS_DIM, size_of(p));
    rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN, rs_expert_headline(p->question, p->layout));
    for (const char *const *caveat = rs_expert_caveats(p->question, p->layout); *caveat; caveat++)
        rs_print_paragraph(term, RS_YELLOW, "! ", RS_PLAIN, *caveat);
    if (!p->layout->balance.rank_count)
        rs_print_hint(term, RS_LABEL(term, "--devices N deals the columns out to N devices, in order."));
    size_t left_out = print_layers(p);
    left_out += print_devices(p);
    return left_out + print_hottest(p);
}

static bool print_balancing(const rs_terminal *term, const rs_question *question,
                            const rs_expert_layouts *layouts)
{
    bool has_any = false;
    RS_EACH (const rs_expert_layout, after, *layouts) {
        const rs_expert_layout *before = rs_layout_before(layouts, after);
        if (!before)
            continue;
        const char *stage = rs_pass_names[after->map.pass ? after->map.pass : before->map.pass];
        rs_print_paragraph(term, RS_PLAIN, stage ? rs_arena_format(term->arena, "%s: ", stage) : "", RS_BOLD,
                           rs_balancing_headline(question, before, after));
        has_any = true;
    }
    return has_any;
}

void rs_print_experts(const rs_terminal *term, const rs_question *question, const rs_expert_layouts *layouts)
{
    bool has_both_versions = print_balancing(term, question, layouts);
    size_t left_out = 0;
    RS_EACH (const rs_expert_layout, layout, *layouts) {
        page p = {term, question, layout, rs_layout_before(layouts, layout)};
        if (p.before &&
            (p.before->map.row_count != layout->map.row_count || isnan(p.before->balance.imbalance)))
            p.before = NULL;
        if (has_both_versions || layout > layouts->at)
            fputc('\n', term->file);
        left_out += print_map(&p, has_both_versions);
    }
    if (left_out)
        rs_print_hint(
            term, RS_LABEL(term, "--top N or --top all shows more rows; `ringside serve` draws the maps."));
}
