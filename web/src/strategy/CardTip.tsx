import { ONLY_IN } from "../comparison/marks";
import type { Figures, Grid, Metric } from "../data/answers";
import { onlyIn, rowOfRank } from "../data/rowOfRank";
import { Swatch } from "../ui/controls";
import { FIGURE_NAMES } from "../ui/figures";
import { figure, rankList } from "../ui/format";
import { type Translate, useTranslate } from "../ui/language";

const REDUCTIONS = { max: "Max", min: "Min", range: "Range", sum_of_max: "Sum of Max" } as const;

export function metricName(metric: Metric, t: Translate): string {
  const name = t(FIGURE_NAMES[metric.figure]);
  return metric.reduction === "own" ? name : `${name} · ${t(REDUCTIONS[metric.reduction])}`;
}

interface CardTipProps {
  readonly grid: Grid;
  readonly card: number;
  readonly name: string;
  readonly members: readonly number[];
  readonly figures: Figures | undefined;
}

/** A card's times: a row for each figure, and a column for each way that the view reduces them. */
export function CardTip({ grid, card, name, members, figures }: CardTipProps) {
  const t = useTranslate();
  const reductions = [...new Set(grid.metrics.map((metric) => metric.reduction))];
  const keys = [...new Set(grid.metrics.map((metric) => metric.figure))];
  const index = members.length === 1 ? rowOfRank(figures, members[0] ?? -1) : -1;
  const device = figures?.devices[index];
  const captured = members.filter((rank) => rowOfRank(figures, rank) >= 0).length;
  const isPartial = captured > 0 && captured < members.length;
  const place = [
    name,
    figures?.hosts[index],
    device != null && t("Device {0}", device),
    isPartial && t("{0} of {1} captured", captured, members.length),
  ];
  const cell = (key: Metric["figure"], reduction: Metric["reduction"]) => {
    const metric = grid.metrics.find((each) => each.figure === key && each.reduction === reduction);
    return metric ? figure(key, metric.values[card], metric.differences?.[card]) : "";
  };
  return (
    <>
      <strong>{t(members.length === 1 ? "Rank {0}" : "Ranks {0}", rankList(members, 40))}</strong>
      <small>{place.filter(Boolean).join(" · ")}</small>
      {(["shown", "baseline"] as const).map((side) => {
        const ranks = members.filter((rank) => onlyIn(figures, rank) === side);
        const names = t(ranks.length === 1 ? "Rank {0}" : "Ranks {0}", rankList(ranks, 40));
        return ranks.length > 0 && <p key={side} class="problem">{`${names}: ${t(ONLY_IN[side])}`}</p>;
      })}
      {grid.metrics.every((metric) => metric.values[card] === null) ? (
        <p>{t("No figures: it was not captured in this step.")}</p>
      ) : (
        <table>
          {!reductions.includes("own") && (
            <thead>
              <tr>
                <td />
                {reductions.map(
                  (reduction) => reduction !== "own" && <th key={reduction}>{t(REDUCTIONS[reduction])}</th>,
                )}
              </tr>
            </thead>
          )}
          <tbody>
            {keys.map((key) => (
              <tr key={key}>
                <th scope="row">
                  <Swatch figure={key} />
                  {t(FIGURE_NAMES[key])}
                </th>
                {reductions.map((reduction) => (
                  <td key={reduction}>{cell(key, reduction)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}
