/** Stacked bars with optional ratio lines, drawn by ECharts. */

import type { EChartsCoreOption, EChartsType } from "echarts/core";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { ONLY_IN } from "../comparison/marks";
import type { Figure, FigureKey, OnlyIn } from "../data/answers";
import { FIGURE_COLOURS, FIGURE_NAMES } from "../ui/figures";
import { duration, figure, isRatio } from "../ui/format";
import { type Translate, useTranslate } from "../ui/language";
import { CurrentTheme, styleValue } from "../ui/theme";
import { labelStyle, tooltipStyle, useChart } from "../ui/useChart";
import { useWidth } from "../ui/useWidth";

export interface Series {
  readonly key: FigureKey;
  readonly values: readonly Figure[];
  readonly differences?: readonly Figure[];
}

export interface ChartData {
  /** What the numbers along the axis are. */
  readonly subject: "Rank {0}" | "Stage {0}";
  readonly categories: readonly number[];
  readonly series: readonly Series[];
  /** In a comparison: what stands above each bar, and the side that alone has its rank. */
  readonly total?: Series;
  readonly onlyIn?: readonly OnlyIn[];
}

interface ChartProps {
  readonly label: string;
  readonly data: ChartData;
  readonly marked?: number | null;
  readonly onPick?: (category: number) => void;
  /** With it, dragging selects the indexes to zoom to. */
  readonly onZoom?: (first: number, last: number) => void;
}

const MOST_WITH_SYMBOLS = 64;
const MOST_WITH_TOTALS = 16;

/** Only numbers and our own labels go into it, so it needs no escaping. */
function tooltipOf(
  { subject, categories, series, total, onlyIn }: ChartData,
  index: number,
  t: Translate,
): string {
  const side = onlyIn?.[index];
  const rows = [...series, ...(total ? [total] : [])].map(
    ({ key, values, differences }) =>
      `<tr><th><i class="swatch${isRatio(key) ? " line" : ""}" style="background:var(${FIGURE_COLOURS[key]})"></i>${t(FIGURE_NAMES[key])}</th><td>${figure(key, values[index], differences?.[index])}</td></tr>`,
  );
  return `<strong>${t(subject, categories[index] ?? "")}</strong>${side ? `<p class="problem">${t(ONLY_IN[side])}</p>` : ""}<table>${rows.join("")}</table>`;
}

function seriesOf({ key, values }: Series) {
  const common = { name: key, color: styleValue(FIGURE_COLOURS[key]), emphasis: { disabled: true } };
  // A step's first kernel can start before its mark does, and such a lead is no part of its total.
  if (!isRatio(key))
    return {
      ...common,
      type: "bar",
      stack: "time",
      barMaxWidth: 56,
      data: values.map((value) => value && Math.max(value, 0)),
    };
  const symbol = key === "computing_ratio" ? "circle" : "diamond";
  const itemStyle = { borderColor: styleValue("--surface"), borderWidth: 1 };
  return {
    ...common,
    type: "line",
    yAxisIndex: 1,
    data: values,
    symbol,
    symbolSize: 8,
    itemStyle,
    showSymbol: values.length <= MOST_WITH_SYMBOLS,
    lineStyle: { width: 1.5 },
  };
}

/** An empty bar on top of the stack carries the label. */
function totalSeries({ total }: ChartData) {
  if (!total || total.values.length > MOST_WITH_TOTALS) return [];
  const formatter = ({ dataIndex }: { dataIndex: number }) =>
    figure(total.key, total.values[dataIndex], total.differences?.[dataIndex]).replace(" (", "\n(");
  const label = {
    ...labelStyle(),
    fontSize: 10,
    show: true,
    position: "top",
    formatter,
    backgroundColor: styleValue("--surface"),
  };
  const data = total.values.map((value) => value && 0);
  return [{ type: "bar", stack: "time", barMaxWidth: 56, data, label, silent: true, z: 4 }];
}

/** A hatched bar of full height stands where no time is known, which an empty place would show as zero. */
function unknownSeries({ categories, series }: ChartData) {
  const times = series.filter(({ key }) => !isRatio(key));
  const data = categories.map((_, i) =>
    times.length && times.every(({ values }) => values[i] === null) ? 1 : null,
  );
  const decal = {
    symbol: "rect",
    color: styleValue("--line-strong"),
    dashArrayX: [1, 0],
    dashArrayY: [1, 5],
    rotation: -Math.PI / 4,
  };
  const style = { itemStyle: { color: "transparent", decal }, silent: true };
  return data.includes(1)
    ? [{ type: "bar", yAxisIndex: 1, barGap: "-100%", barMaxWidth: 56, data, ...style }]
    : [];
}

function optionOf(data: ChartData, marked: number | null | undefined, t: Translate): EChartsCoreOption {
  const [line, accent] = [styleValue("--line"), styleValue("--accent")];
  const labels = labelStyle();
  const markedLabel = {
    ...labels,
    color: styleValue("--on-accent"),
    backgroundColor: accent,
    padding: [2, 4],
    borderRadius: 3,
  };
  const hasRatios = data.series.some(({ key }) => isRatio(key));
  return {
    animation: false,
    grid: { left: 64, right: hasRatios ? 48 : 8, top: totalSeries(data).length ? 44 : 28, bottom: 28 },
    brush: {
      xAxisIndex: 0,
      toolbox: [],
      outOfBrush: {},
      brushStyle: { color: `${accent}22`, borderColor: accent },
    },
    tooltip: {
      ...tooltipStyle(),
      axisPointer: { type: "shadow" },
      formatter: ([first]: readonly { dataIndex: number }[]) => tooltipOf(data, first?.dataIndex ?? 0, t),
    },
    xAxis: {
      type: "category",
      data: data.categories.map((value) => ({ value, textStyle: value === marked ? markedLabel : labels })),
      axisLabel: labels,
      axisLine: { lineStyle: { color: styleValue("--line-strong") } },
    },
    yAxis: [
      {
        name: t("Time"),
        nameTextStyle: { ...labels, align: "right" },
        axisLabel: { ...labels, formatter: (us: number) => (us ? duration(us).replace(/\.0+ /, " ") : "0") },
        splitLine: { lineStyle: { color: line } },
      },
      {
        show: hasRatios,
        name: t("Ratio"),
        nameTextStyle: { ...labels, align: "left" },
        min: 0,
        max: 1,
        axisLabel: { ...labels, formatter: (ratio: number) => `${Math.round(ratio * 100)}%` },
        splitLine: { show: false },
      },
    ],
    series: [...data.series.map(seriesOf), ...totalSeries(data), ...unknownSeries(data)],
  };
}

function listenTo(chart: EChartsType, props: { readonly current: ChartProps }): void {
  chart.getZr().on("click", ({ offsetX, offsetY }) => {
    if (!chart.containPixel("grid", [offsetX, offsetY])) return;
    const category = props.current.data.categories[chart.convertFromPixel({ xAxisIndex: 0 }, offsetX)];
    if (category !== undefined) props.current.onPick?.(category);
  });
  chart.on("brushEnd", (event) => {
    const [first, last] = (event as { areas: { coordRange: number[] }[] }).areas[0]?.coordRange ?? [];
    chart.dispatchAction({ type: "brush", areas: [] });
    if (first !== undefined && last !== undefined) props.current.onZoom?.(first, last);
  });
}

export function Chart(props: ChartProps) {
  const { label, data, marked, onZoom } = props;
  const t = useTranslate();
  const theme = useContext(CurrentTheme);
  const holder = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  latest.current = props;
  const chart = useChart(holder, (started) => listenTo(started, latest));
  const width = useWidth(holder);
  const zooms = onZoom !== undefined;

  // The option reads the theme's colours from the style sheet.
  useLayoutEffect(() => {
    chart?.resize();
    chart?.setOption(optionOf(data, marked, t), { notMerge: true });
    chart?.dispatchAction({
      type: "takeGlobalCursor",
      key: "brush",
      brushOption: { brushType: zooms && "lineX" },
    });
  }, [chart, data, marked, t, theme, width, zooms]);

  return <div ref={holder} class="chart" role="img" aria-label={label} aria-busy={!chart} />;
}
