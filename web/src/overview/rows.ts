/** Picks and orders the ranks of a chart. */
import type { FigureKey, Figures } from "../data/answers";
import type { ChartData } from "./Chart";

/** Indexes into the columns of `figures`; `ranks` null means all. */
export function rowsOf(figures: Figures, ranks: readonly number[] | null): number[] {
  const wanted = ranks && new Set(ranks);
  return figures.ranks.flatMap((rank, row) => (!wanted || wanted.has(rank) ? [row] : []));
}

/** Largest first, and unknown last. */
export function descending(figures: Figures, rows: readonly number[], key: FigureKey): number[] {
  const values = figures.figures[key];
  return [...rows].sort(
    (a, b) => (values[b] ?? -Number.MAX_SAFE_INTEGER) - (values[a] ?? -Number.MAX_SAFE_INTEGER),
  );
}

export function chartOf(figures: Figures, rows: readonly number[], keys: readonly FigureKey[]): ChartData {
  const { only_in, differences } = figures;
  const seriesOf = (key: FigureKey) => ({
    key,
    values: rows.map((row) => figures.figures[key][row] ?? null),
    differences: differences && rows.map((row) => differences[key][row] ?? null),
  });
  return {
    subject: "Rank {0}",
    categories: rows.map((row) => figures.ranks[row] ?? 0),
    series: keys.map(seriesOf),
    total: differences && keys.includes("free_us") ? seriesOf("total_us") : undefined,
    onlyIn: only_in && rows.map((row) => only_in[row] ?? null),
  };
}
