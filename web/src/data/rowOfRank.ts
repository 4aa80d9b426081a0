import type { Figures } from "./answers";

const maps = new WeakMap<Figures, ReadonlyMap<number, number>>();

/** A rank's index in the columns; -1 when it was not captured. The map is built once for each answer. */
export function rowOfRank(figures: Figures | undefined, rank: number): number {
  if (!figures) return -1;
  if (!maps.has(figures)) maps.set(figures, new Map(figures.ranks.map((each, row) => [each, row])));
  return maps.get(figures)?.get(rank) ?? -1;
}
