import type { Figures, OnlyIn } from "./answers";

const maps = new WeakMap<Figures, ReadonlyMap<number, number>>();

/** The map is built once for each answer. */
function indexOf(figures: Figures | undefined, rank: number): number {
  if (!figures) return -1;
  if (!maps.has(figures)) maps.set(figures, new Map(figures.ranks.map((each, row) => [each, row])));
  return maps.get(figures)?.get(rank) ?? -1;
}

export function onlyIn(figures: Figures | undefined, rank: number): OnlyIn {
  return figures?.only_in?.[indexOf(figures, rank)] ?? null;
}

/** A rank's index in the columns; -1 when the shown profile did not capture it. */
export function rowOfRank(figures: Figures | undefined, rank: number): number {
  return onlyIn(figures, rank) === "baseline" ? -1 : indexOf(figures, rank);
}
