/* A scan's verdict and matrix on stdout, and its JSON. */
#include "base/log.h"
#include "base/statistics.h"
#include "collective/results.h"
#include "collective/scan/survey.h"

enum { WIDEST_MATRIX = 16, CELL_WIDTH = 8 };

/* The ranks while they fit, else the nodes: those of the findings first, where not all fit. Gives each rank's
 * row, or -1, and a rank for each row. */
static int choose_rows(const rs_survey *survey, bool by_node, int *row_of, int heads[WIDEST_MATRIX])
{
    const rs_world *world = &survey->run->world;
    bool *is_shown = rs_alloc((size_t)world->size, sizeof *is_shown);
    int shown = 0, count = 0;
    RS_EACH (const rs_scan_finding, finding, survey->findings)
        RS_EACH (const int, rank, finding->ranks)
            if (by_node && shown < WIDEST_MATRIX * 3 / 4 && !is_shown[world->members[*rank].node]) {
                is_shown[world->members[*rank].node] = true;
                shown++;
            }
    for (int party = 0; shown < WIDEST_MATRIX && party < (by_node ? world->node_count : world->size);
         party++) {
        shown += !is_shown[party];
        is_shown[party] = true;
    }
    for (int rank = 0; rank < world->size; rank++) {
        const rs_member *member = &world->members[rank];
        if (!is_shown[by_node ? member->node : rank])
            row_of[rank] = -1;
        else if (by_node && member->slot)
            row_of[rank] = row_of[survey->schedule->node_ranks[survey->schedule->node_starts[member->node]]];
        else
            heads[row_of[rank] = count++] = rank;
    }
    free(is_shown);
    return count;
}

static int gravity(const rs_survey *survey, const rs_pair *pair)
{
    return pair->has_wrong_data ? 2 : rs_is_slow(survey, pair);
}

static void print_cell(const rs_survey *survey, const rs_pair *pair)
{
    if (!pair)
        printf("%*s ", CELL_WIDTH, "-");
    else
        printf("%*.*f%c", CELL_WIDTH,
               pair->gb_per_s >= 100 ? 1
               : pair->gb_per_s >= 1 ? 2
                                     : 4,
               pair->gb_per_s, " *!"[gravity(survey, pair)]);
}

static void print_matrix(const rs_survey *survey)
{
    const rs_world *world = &survey->run->world;
    bool by_node = world->size > WIDEST_MATRIX && world->node_count > 1;
    int *row_of = rs_alloc((size_t)world->size, sizeof *row_of), heads[WIDEST_MATRIX];
    int count = choose_rows(survey, by_node, row_of, heads), host_width = 0;
    const rs_pair *cells[WIDEST_MATRIX][WIDEST_MATRIX] = {0};
    RS_EACH (const rs_pair, pair, survey->pairs) {
        if (row_of[pair->src] < 0 || row_of[pair->dst] < 0)
            continue;
        const rs_pair **cell = &cells[row_of[pair->src]][row_of[pair->dst]];
        int graver = *cell ? gravity(survey, pair) - gravity(survey, *cell) : 1;
        if (graver > 0 || (graver == 0 && pair->gb_per_s < (*cell)->gb_per_s))
            *cell = pair;
    }
    for (int row = 0; row < count; row++)
        host_width = (int)rs_max(host_width, (int64_t)strlen(world->members[heads[row]].host));
    printf("\nGB/s from each row to each column%s; * slow, ! wrong data, - not measured\n",
           by_node ? ", of the worst pair of cards" : "");
    printf("%5s %-*s", by_node ? "node" : "rank", host_width, "");
    for (int column = 0; column < count; column++)
        printf("%*d ", CELL_WIDTH, by_node ? world->members[heads[column]].node : heads[column]);
    for (int row = 0; row < count; row++) {
        const rs_member *head = &world->members[heads[row]];
        printf("\n%5d %-*s", by_node ? head->node : heads[row], host_width, head->host);
        for (int column = 0; column < count; column++)
            print_cell(survey, cells[row][column]);
    }
    printf("\n");
    if (count < (by_node ? world->node_count : world->size))
        printf("These are %d of %d. For all, save --json FILE and open it with ringside serve FILE.\n", count,
               by_node ? world->node_count : world->size);
    free(row_of);
}

static void print_summary(const rs_survey *survey, bool inner)
{
    rs_samples reached = {0};
    double least = INFINITY, most = 0;
    RS_EACH (const rs_pair, pair, survey->pairs) {
        if (rs_is_inner(survey, pair) != inner)
            continue;
        rs_sample(&reached, pair->gb_per_s);
        least = fmin(least, pair->gb_per_s);
        most = fmax(most, pair->gb_per_s);
    }
    if (reached.count)
        printf("%s nodes: %zu directions, median %.4g GB/s, from %.4g to %.4g\n",
               inner ? "Within" : "Between", reached.count, rs_median(&reached), least, most);
    RS_FREE(reached);
}

void rs_survey_print(const rs_survey *survey)
{
    enum { MOST_PRINTED = 50 };
    size_t count = survey->findings.count;
    if (count)
        printf("Verdict: %zu fault%s.\n", count, rs_plural(count));
    else
        printf("Verdict: no card, node or link stands out.\n");
    for (size_t i = 0; i < count && i < MOST_PRINTED; i++)
        printf("  %zu. %s\n", i + 1, survey->findings.at[i].message);
    if (count > MOST_PRINTED)
        printf("  --json FILE saves the other %zu.\n", count - MOST_PRINTED);
    RS_EACH (const char *const, note, survey->notes)
        printf("Note: %s\n", *note);
    printf("\n");
    print_summary(survey, true);
    print_summary(survey, false);
    print_matrix(survey);
}

static void put_pair(rs_json_writer *out, const rs_survey *survey, const rs_pair *pair)
{
    rs_put_object(out, NULL);
    rs_put_int(out, "src", pair->src);
    rs_put_int(out, "dst", pair->dst);
    rs_put_string(out, "scope", rs_is_inner(survey, pair) ? "within" : "between");
    rs_put_real(out, "gb_per_s", pair->gb_per_s);
    rs_put_real(out, "reference_gb_per_s", pair->reference_gb_per_s);
    rs_put_int(out, "measurements", pair->measurements);
    rs_put_bool(out, "slow", rs_is_slow(survey, pair));
    rs_put_bool(out, "wrong_data", pair->has_wrong_data);
    rs_put_object_end(out);
}

static void put_finding(rs_json_writer *out, const rs_survey *survey, const rs_scan_finding *finding)
{
    static const char *const kinds[] = {[RS_WRONG_DATA] = "wrong_data",
                                        [RS_SLOW_NODE] = "slow_node",
                                        [RS_SLOW_CARD] = "slow_card",
                                        [RS_SLOW_LINK] = "slow_link"};
    bool *is_listed = rs_alloc((size_t)survey->run->world.node_count, sizeof *is_listed);
    rs_put_object(out, NULL);
    rs_put_string(out, "kind", kinds[finding->kind]);
    rs_put_array(out, "ranks");
    RS_EACH (const int, rank, finding->ranks)
        rs_put_int(out, NULL, *rank);
    rs_put_array_end(out);
    rs_put_array(out, "hosts");
    RS_EACH (const int, rank, finding->ranks) {
        const rs_member *member = rs_member_of(survey, *rank);
        if (!is_listed[member->node])
            rs_put_string(out, NULL, member->host);
        is_listed[member->node] = true;
    }
    rs_put_array_end(out);
    rs_put_real(out, "gb_per_s", finding->gb_per_s);
    rs_put_real(out, "reference_gb_per_s", finding->reference_gb_per_s);
    rs_put_string(out, "message", finding->message);
    rs_put_object_end(out);
    free(is_listed);
}

void rs_survey_write_json(const rs_survey *survey, rs_exit_code code, FILE *file)
{
    const rs_settings *s = &survey->run->settings;
    rs_json_writer out = {.file = file};
    rs_results_put_head(&out, "ringside-link-scan", survey->run);
    rs_put_int(&out, "size_bytes", (int64_t)s->min_bytes);
    rs_put_real(&out, "slow_below", s->slow_below);
    rs_results_put_floor(&out, s);
    rs_put_array(&out, "pairs");
    RS_EACH (const rs_pair, pair, survey->pairs)
        put_pair(&out, survey, pair);
    rs_put_array_end(&out);
    rs_put_array(&out, "findings");
    RS_EACH (const rs_scan_finding, finding, survey->findings)
        put_finding(&out, survey, finding);
    rs_put_array_end(&out);
    rs_put_array(&out, "notes");
    RS_EACH (const char *const, note, survey->notes)
        rs_put_string(&out, NULL, *note);
    rs_put_array_end(&out);
    rs_put_string(&out, "outcome", rs_outcome_name(code));
    rs_put_object_end(&out);
}
