import type { Run } from "../data/benchmark";
import { type Go, toggled } from "../data/place";
import { Panel } from "../ui/controls";
import { bandwidth, duration, messageSize, UNKNOWN } from "../ui/format";
import { useTranslate, type Words } from "../ui/language";
import type { ShownRun } from "./shown";

const MOST_DIPS = 5;
const FIGURES: readonly (readonly [Words, (run: Run) => string | number])[] = [
  ["Rank Count", (run) => run.rank_count ?? UNKNOWN],
  ["Latency", (run) => duration(run.latency_us)],
  ["At Size", (run) => messageSize(run.latency_size_bytes)],
  ["Peak Algorithm", (run) => bandwidth(run.peak_alg_gb_per_s)],
  ["Peak Bus (Derived)", (run) => bandwidth(run.peak_bus_gb_per_s)],
  ["Peak at Size", (run) => messageSize(run.peak_size_bytes)],
  ["Half Peak at Size", (run) => messageSize(run.half_peak_size_bytes)],
  ["Dips", (run) => (run.peak_size_bytes === null ? UNKNOWN : run.dips.length)],
];

function Troubles({ runs }: { readonly runs: readonly Run[] }) {
  const t = useTranslate();
  const entries = runs.flatMap(({ id, failed_message, failure, dips }) => {
    const deepest = [...dips].sort((a, b) => b.loss - a.loss).slice(0, MOST_DIPS);
    const more = dips.length > MOST_DIPS ? t("{0} more", dips.length - MOST_DIPS) : null;
    return [failed_message, failure, ...deepest.map(({ message }) => message), more].flatMap((text, index) =>
      text ? [{ id, text, isFailure: index < 2 }] : [],
    );
  });
  if (!entries.length) return null;
  return (
    <ul class="messages troubles">
      {entries.map(({ id, text, isFailure }) => (
        <li key={`${id} ${text}`} class={isFailure ? "warning" : "dip"}>
          <strong>{t("Run {0}", id)}</strong> {text}
        </li>
      ))}
    </ul>
  );
}

interface RunTableProps {
  readonly runs: readonly Run[];
  readonly shown: readonly ShownRun[];
  readonly go: Go;
}

export function RunTable({ runs, shown, go }: RunTableProps) {
  const t = useTranslate();
  const colours = new Map(shown.map(({ run, colour }) => [run.id, colour]));
  const toggle = (id: number) => go({ runs: toggled([...colours.keys()].join(), `${id}`) || "none" });
  return (
    <Panel title={t("Runs")}>
      <div class="scroller runs">
        <table class="data">
          <thead>
            <tr>
              <th>{t("Run")}</th>
              <th>{t("File")}</th>
              {FIGURES.map(([name]) => (
                <th key={name} class="numeric">
                  {t(name)}
                </th>
              ))}
              <th>{t("Result")}</th>
            </tr>
          </thead>
          <tbody>
            {runs.map((run) => (
              <tr key={run.id}>
                <th scope="row">
                  <label class="check" style={{ "--kind": `var(${colours.get(run.id) ?? "--line"})` }}>
                    <input
                      type="checkbox"
                      aria-label={t("Run {0}", run.id)}
                      checked={colours.has(run.id)}
                      onChange={() => toggle(run.id)}
                    />
                    <i class={run.is_baseline ? "swatch line dashed" : "swatch line"} />
                    <strong>{run.id}</strong>
                    {run.title}
                  </label>
                </th>
                <td class="file" title={run.line ? `${run.path}:${run.line}` : run.path}>
                  {run.path.split("/").at(-1)}
                </td>
                {FIGURES.map(([name, text]) => (
                  <td key={name} class="numeric">
                    {text(run)}
                  </td>
                ))}
                <td class={run.outcome && run.outcome !== "passed" ? "problem" : ""}>{run.result}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Troubles runs={runs} />
    </Panel>
  );
}
