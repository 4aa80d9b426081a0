/** The grid's views, from the most collapsed to one card for each rank, and the cards of one. */
import type { Axis, Grid, Layout, Metric } from "../data/answers";

export interface View {
  readonly name: string;
  readonly axes: readonly Axis[];
}

export const FULL_VIEW = "dp-pp-cp-tp";

export function viewsOf(layout: Layout): View[] {
  const names = layout.coordinates.dp ? ["dp", "dp-pp", "dp-pp-cp", FULL_VIEW] : [FULL_VIEW];
  const hasCp = layout.groups.cp !== undefined;
  return names
    .filter((name) => hasCp || name !== "dp-pp-cp")
    .map((name) => ({ name, axes: (name.split("-") as Axis[]).filter((axis) => hasCp || axis !== "cp") }));
}

/** The kinds that a view can frame. Experts cut across the other axes, so they need single ranks. */
export function framableIn(view: View, layout: Layout): Axis[] {
  const axes: Axis[] = view.name === FULL_VIEW ? [...view.axes, "ep", "moe_tp"] : [...view.axes];
  return axes.filter((axis) => layout.groups[axis]);
}

/** The same figure, as near as the view has it. */
export function metricIn(grid: Grid, key: string): Metric | undefined {
  const [figure] = key.split(".");
  const alike = grid.metrics.find((metric) => metric.figure === figure);
  const usual = grid.metrics.find((metric) => metric.figure === "computing_us");
  return key === "none" ? undefined : (grid.metrics.find((metric) => metric.key === key) ?? alike ?? usual);
}

const memberCache = new WeakMap<Grid, number[][]>();

export function membersOfCards(grid: Grid): number[][] {
  const known = memberCache.get(grid);
  if (known) return known;
  const members = grid.cells.row.map((): number[] => []);
  grid.cell_of_rank.forEach((card, rank) => {
    members[card]?.push(rank);
  });
  memberCache.set(grid, members);
  return members;
}

/** Such as "dp1-pp0-tp3", from any of its ranks. */
export function cardName(view: View, layout: Layout, rank: number): string {
  const axes = view.axes.filter((axis) => layout.groups[axis]);
  return axes.map((axis) => `${axis}${layout.coordinates[axis]?.[rank]}`).join("-");
}
