/** A chart with its legend, data table and zoom. These are real buttons, so that the keyboard reaches them. */

import { useMemo, useState } from "preact/hooks";
import { OnlyInTag } from "../comparison/marks";
import type { FigureKey } from "../data/answers";
import { Swatch } from "../ui/controls";
import { FIGURE_NAMES } from "../ui/figures";
import { figure } from "../ui/format";
import { LongTable } from "../ui/LongTable";
import { useTranslate } from "../ui/language";
import { Chart, type ChartData, type Series } from "./Chart";

interface ChartPanelProps {
  readonly label: string;
  readonly data: ChartData;
  readonly marked?: number | null;
  readonly onPick?: (category: number) => void;
}

function DataTable({ label, data, marked, onPick }: ChartPanelProps) {
  const t = useTranslate();
  const headings = (
    <>
      <th>{t(data.subject === "Rank {0}" ? "Rank ID" : "Stage")}</th>
      {data.series.map(({ key }) => (
        <th key={key} class="numeric">
          {t(FIGURE_NAMES[key])}
        </th>
      ))}
    </>
  );
  const rowAt = (index: number) => {
    const category = data.categories[index] ?? 0;
    return (
      <tr key={category} class={category === marked ? "selected" : ""}>
        <th scope="row">
          <button type="button" class="link" disabled={!onPick} onClick={() => onPick?.(category)}>
            {category}
          </button>
          <OnlyInTag side={data.onlyIn?.[index]} />
        </th>
        {data.series.map(({ key, values, differences }) => (
          <td key={key} class="numeric">
            {figure(key, values[index], differences?.[index])}
          </td>
        ))}
      </tr>
    );
  };
  return (
    <LongTable label={label} kind="chart" count={data.categories.length} headings={headings}>
      {(indexes) => indexes.map(rowAt)}
    </LongTable>
  );
}

function cut({ key, values, differences }: Series, first: number, end: number): Series {
  return { key, values: values.slice(first, end), differences: differences?.slice(first, end) };
}

interface Zoom {
  /** Zooming holds only for the categories that it was done on. */
  readonly categories: string;
  readonly steps: readonly (readonly [number, number])[];
}

export function ChartPanel({ label, data, marked, onPick }: ChartPanelProps) {
  const t = useTranslate();
  const [hidden, setHidden] = useState<readonly FigureKey[]>([]);
  const [asTable, setAsTable] = useState(false);
  const [locked, setLocked] = useState(false);
  const [zoom, setZoom] = useState<Zoom>({ categories: "", steps: [] });
  const categories = useMemo(() => data.categories.join(), [data]);
  const steps = zoom.categories === categories ? zoom.steps : [];
  const [first, end] = steps.at(-1) ?? [0, data.categories.length];
  const shown = useMemo(
    (): ChartData => ({
      subject: data.subject,
      categories: data.categories.slice(first, end),
      series: data.series.filter(({ key }) => !hidden.includes(key)).map((series) => cut(series, first, end)),
      total: data.total && !hidden.length ? cut(data.total, first, end) : undefined,
      onlyIn: data.onlyIn?.slice(first, end),
    }),
    [data, hidden, first, end],
  );
  const zoomTo = (from: number, to: number) => {
    const next = [first + Math.max(from, 0), Math.min(first + to + 1, end)] as const;
    if (next[0] < next[1] && next[1] - next[0] < end - first)
      setZoom({ categories, steps: [...steps, next] });
  };
  const zoomIn = () => {
    const half = Math.ceil((end - first) / 2);
    const centre = shown.categories.indexOf(marked ?? -1);
    const from = Math.min(Math.max(centre - Math.floor(half / 2), 0), end - first - half);
    zoomTo(from, from + half - 1);
  };
  return (
    <div class="stack">
      <div class="row apart">
        <div class="row close">
          {data.series.map(({ key }) => (
            <button
              key={key}
              type="button"
              class="series"
              aria-pressed={!hidden.includes(key)}
              onClick={() =>
                setHidden(hidden.includes(key) ? hidden.filter((other) => other !== key) : [...hidden, key])
              }
            >
              <Swatch figure={key} />
              {t(FIGURE_NAMES[key])}
            </button>
          ))}
        </div>
        <div class="tools">
          <button type="button" aria-pressed={asTable} onClick={() => setAsTable(!asTable)}>
            {t("Table")}
          </button>
          <button
            type="button"
            disabled={locked || end - first < 2}
            title={t("Or drag across the bars")}
            onClick={zoomIn}
          >
            {t("Zoom")}
          </button>
          <button
            type="button"
            aria-pressed={locked}
            title={t("Dragging no longer zooms")}
            onClick={() => setLocked(!locked)}
          >
            {t("Lock")}
          </button>
          <button
            type="button"
            disabled={!steps.length}
            onClick={() => setZoom({ categories, steps: steps.slice(0, -1) })}
          >
            {t("Undo")}
          </button>
          <button
            type="button"
            disabled={!steps.length && !hidden.length}
            onClick={() => {
              setZoom({ categories, steps: [] });
              setHidden([]);
            }}
          >
            {t("Reset")}
          </button>
        </div>
      </div>
      {asTable ? (
        <DataTable label={label} data={shown} marked={marked} onPick={onPick} />
      ) : (
        <Chart
          label={label}
          data={shown}
          marked={marked}
          onPick={onPick}
          onZoom={locked ? undefined : zoomTo}
        />
      )}
    </div>
  );
}
