/** The Benchmark view: the runs and their curves, then the link scan. */
import { useMemo } from "preact/hooks";
import type { Benchmark } from "../data/benchmark";
import type { Go, Place } from "../data/place";
import { keyOf } from "../data/source";
import { useAnswer } from "../data/useAnswer";
import { Messages } from "../findings/Messages";
import { Await, Panel } from "../ui/controls";
import { type Language, useTranslate } from "../ui/language";
import { ComparisonPanel } from "./ComparisonPanel";
import { Curves } from "./Curves";
import { RunTable } from "./RunTable";
import { ScanPanel } from "./ScanPanel";
import { shownRuns } from "./shown";

interface ResultsProps {
  readonly benchmark: Benchmark;
  readonly place: Place;
  readonly go: Go;
}

function Results({ benchmark, place, go }: ResultsProps) {
  const t = useTranslate();
  const { runs, comparisons, scans, warnings, notes } = benchmark;
  const shown = useMemo(() => shownRuns(benchmark, place.runs), [benchmark, place.runs]);
  const compared = comparisons.filter(({ run }) => shown.some((each) => each.run.id === run));
  return (
    <>
      {runs.length > 0 && <RunTable runs={runs} shown={shown} go={go} />}
      {runs.some(({ points }) => points.length) && <Curves shown={shown} place={place} go={go} />}
      {compared.map((comparison) => (
        <ComparisonPanel key={comparison.run} comparison={comparison} isOpen={compared.length === 1} />
      ))}
      {scans.length > 0 && <ScanPanel scans={scans} place={place} go={go} />}
      {warnings.length + notes.length > 0 && (
        <Panel title={t("Warnings and Notes")}>
          <Messages entries={warnings} areWarnings={true} />
          <Messages entries={notes} areWarnings={false} />
        </Panel>
      )}
    </>
  );
}

export function BenchmarkView({
  language,
  ...rest
}: Omit<ResultsProps, "benchmark"> & { readonly language: Language }) {
  const answer = useAnswer<Benchmark>(keyOf("benchmark", { lang: language }));
  return <Await answer={answer}>{(benchmark) => <Results benchmark={benchmark} {...rest} />}</Await>;
}
