/** Which runs are drawn, and how. */
import type { Benchmark, Run } from "../data/benchmark";
import { listOf } from "../data/place";

const COLOURS = [
  "--computing",
  "--overlapped",
  "--preparing",
  "--communication",
  "--free-strong",
  "--ep",
  "--cp",
  "--stage",
];

export interface ShownRun {
  readonly run: Run;
  /** A variable of the style sheet. A baseline has that of its run. */
  readonly colour: string;
}

function hasTrouble(run: Run): boolean {
  return run.dips.length > 0 || run.failed_message !== null;
}

/** In place mostly doubles the curve beside it, so it is drawn unasked only when it has something to show. */
function usualIds({ runs, comparisons }: Benchmark): number[] {
  const ids = runs
    .filter(
      (run) => !run.is_baseline && run.points.length && (run.placement !== "in_place" || hasTrouble(run)),
    )
    .sort((a, b) => Number(hasTrouble(b)) - Number(hasTrouble(a)))
    .slice(0, COLOURS.length)
    .map(({ id }) => id);
  return [...ids, ...comparisons.filter(({ run }) => ids.includes(run)).map(({ baseline }) => baseline)];
}

/** `chosen` lists ids, and is empty until the user has chosen. */
export function shownRuns(benchmark: Benchmark, chosen: string): ShownRun[] {
  const ids = new Set(chosen ? listOf(chosen).map(Number) : usualIds(benchmark));
  const runs = benchmark.runs.filter(({ id }) => ids.has(id));
  return runs.map((run) => {
    const partner = benchmark.comparisons.find((each) => each.baseline === run.id && ids.has(each.run));
    const position = runs.findIndex(({ id }) => id === (partner?.run ?? run.id));
    return { run, colour: COLOURS[position % COLOURS.length] ?? "--computing" };
  });
}
