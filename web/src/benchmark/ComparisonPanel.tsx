import type { Comparison, SizeChange } from "../data/benchmark";
import { Panel } from "../ui/controls";
import { bandwidth, duration, messageSize, percent } from "../ui/format";
import { useTranslate, type Words } from "../ui/language";

const COLUMNS: readonly (readonly [Words, (size: SizeChange) => string])[] = [
  ["Size", (size) => messageSize(size.size_bytes)],
  ["Baseline Time", (size) => duration(size.baseline_time_us)],
  ["Time", (size) => duration(size.time_us)],
  ["Baseline Bandwidth", (size) => bandwidth(size.baseline_alg_gb_per_s)],
  ["Algorithm Bandwidth", (size) => bandwidth(size.alg_gb_per_s)],
  ["Change", (size) => `${size.change > 0 ? "+" : ""}${percent(size.change)}`],
];

interface ComparisonPanelProps {
  readonly comparison: Comparison;
  readonly isOpen: boolean;
}

export function ComparisonPanel({ comparison, isOpen }: ComparisonPanelProps) {
  const t = useTranslate();
  const { run, baseline, differs_in, message, sizes } = comparison;
  return (
    <Panel title={t("Run {0} against Run {1}", run, baseline)}>
      <p>{message}</p>
      {differs_in.length > 0 && (
        <p class="problem">{t("The two are not alike in: {0}.", differs_in.join(", "))}</p>
      )}
      {sizes.length > 0 && (
        <details open={isOpen}>
          <summary>{t("Size by size")}</summary>
          <div class="scroller runs">
            <table class="data">
              <thead>
                <tr>
                  {COLUMNS.map(([name]) => (
                    <th key={name} class="numeric">
                      {t(name)}
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {sizes.map((size) => (
                  <tr key={size.size_bytes} class={size.slower ? "problem" : ""}>
                    {COLUMNS.map(([name, text]) => (
                      <td key={name} class="numeric">
                        {text(size)}
                      </td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        </details>
      )}
    </Panel>
  );
}
