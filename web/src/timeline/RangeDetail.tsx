import { useState } from "preact/hooks";
import { keyOf } from "../data/source";
import type { RangeTotals } from "../data/timeline";
import { useAnswer } from "../data/useAnswer";
import { Await } from "../ui/controls";
import { whole } from "../ui/format";
import { LongTable } from "../ui/LongTable";
import { useTranslate } from "../ui/language";
import type { Area } from "./choices";
import { NANOSECOND } from "./period";
import { fineDuration } from "./words";

const FIGURES = [
  ["count", "Count", whole],
  ["total_us", "Total Time", fineDuration],
  ["mean_us", "Mean Time", fineDuration],
  ["max_us", "Max", fineDuration],
] as const;

function Totals({ totals }: { readonly totals: RangeTotals }) {
  const t = useTranslate();
  const [order, setOrder] = useState<(typeof FIGURES)[number][0]>("total_us");
  const names = [...totals.names].sort((a, b) => b[order] - a[order]);
  if (!names.length) return <p class="state">{t("No event is there.")}</p>;
  const headings = (
    <>
      <th class="wide">
        {t("Name")} · {t("Events: {0}", whole(totals.count))}
        {totals.name_count > names.length &&
          ` · ${t("the {0} longest of {1} names", names.length, whole(totals.name_count))}`}
      </th>
      {FIGURES.map(([key, title]) => (
        <th key={key} class="numeric" aria-sort={key === order ? "descending" : undefined}>
          <button type="button" class="sorter" onClick={() => setOrder(key)}>
            {t(title)}
          </button>
        </th>
      ))}
    </>
  );
  return (
    <LongTable label={t("Events by name")} kind="operators" count={names.length} headings={headings}>
      {(indexes) =>
        indexes
          .flatMap((index) => names[index] ?? [])
          .map((row) => (
            <tr key={row.name}>
              <td title={row.name}>{row.name}</td>
              {FIGURES.map(([key, , format]) => (
                <td key={key} class="numeric">
                  {format(row[key])}
                </td>
              ))}
            </tr>
          ))
      }
    </LongTable>
  );
}

/** The statistics of a selected range. */
export function RangeDetail({ area, align }: { readonly area: Area; readonly align: string }) {
  const [from_us, to_us] = [area.from, Math.max(area.to, area.from + NANOSECOND)].map((us) => us.toFixed(3));
  const answer = useAnswer<RangeTotals>(
    keyOf("timeline/range", { lanes: area.lanes.join(), from_us, to_us, align }),
  );
  return <Await answer={answer}>{(totals) => <Totals totals={totals} />}</Await>;
}
