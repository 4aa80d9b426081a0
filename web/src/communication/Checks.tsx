/** The known causes of slow transfers, and the bandwidth beside a benchmark's. */
import type { Achieved, Check } from "../data/communication";
import type { Go } from "../data/place";
import { Panel } from "../ui/controls";
import { bandwidth, bytes, duration, percent, UNKNOWN } from "../ui/format";
import { useTranslate } from "../ui/language";
import { Headings, Numbers } from "./parts";

function Stake({ check: { state, stake_us, step_share } }: { readonly check: Check }) {
  const t = useTranslate();
  if (stake_us === null) return <span>{t(state === "clear" ? "Not found" : "Cannot tell")}</span>;
  const stake = t("{0} per step ({1})", duration(stake_us), percent(step_share));
  return <span>{state === "minor" ? t("Minor: {0}", stake) : stake}</span>;
}

export function CheckList({ checks, go }: { readonly checks: readonly Check[]; readonly go: Go }) {
  const t = useTranslate();
  return (
    <ol class="messages checks">
      {checks.map((check) => (
        <li key={check.kind} class={check.state === "raised" ? "warning" : undefined}>
          <div class="row apart">
            <strong>{check.title}</strong>
            <Stake check={check} />
          </div>
          <p class="hint">{check.message}</p>
          {check.advice && (
            <p>
              {check.advice}{" "}
              <button type="button" class="link" onClick={() => go({ op: `${check.worst_operation ?? ""}` })}>
                {t("Show the worst")}
              </button>
            </p>
          )}
        </li>
      ))}
    </ol>
  );
}

export function AgainstBenchmark({ rows }: { readonly rows: readonly Achieved[] }) {
  const t = useTranslate();
  const title = t("Algorithm Bandwidth against the Benchmark");
  return (
    <Panel title={title}>
      {rows.length === 0 ? (
        <p class="state">{t("No collective has a known size and transfer.")}</p>
      ) : (
        <div class="scroller short">
          <table class="data" aria-label={title}>
            <thead>
              <tr>
                <th>{t("Operator")}</th>
                <th>{t("Rank Group")}</th>
                <Headings titles={["Rank Count", "Count", "Size", "Achieved", "Benchmark", "Ratio"]} />
                <th>{t("File")}</th>
              </tr>
            </thead>
            <tbody>
              {rows.map((row, index) => (
                <tr key={index}>
                  <td>{row.kind}</td>
                  <td>{row.group_kind ?? UNKNOWN}</td>
                  <Numbers
                    texts={[
                      row.rank_count,
                      row.operations,
                      bytes(row.bytes),
                      bandwidth(row.gb_per_s),
                      bandwidth(row.benchmark_gb_per_s),
                      percent(row.of_benchmark),
                    ]}
                  />
                  <td class="file" title={row.path ?? undefined}>
                    {row.message ?? row.path?.split("/").at(-1)}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Panel>
  );
}
