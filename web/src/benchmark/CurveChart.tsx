/** One measure of some runs against the size or, for soak runs, against the row. */
import type { EChartsCoreOption } from "echarts/core";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { Point, Run } from "../data/benchmark";
import { bandwidth, duration, messageSize } from "../ui/format";
import { type Translate, useTranslate } from "../ui/language";
import { CurrentTheme, styleValue } from "../ui/theme";
import { labelStyle, tooltipStyle, useChart } from "../ui/useChart";
import { useWidth } from "../ui/useWidth";
import type { ShownRun } from "./shown";

const NAMES = {
  alg_gb_per_s: "Algorithm Bandwidth",
  bus_gb_per_s: "Bus Bandwidth (Derived)",
  time_us: "Time",
} as const;
const MOST_WITH_SYMBOLS = 64;
const MOST_TICKS = 8;

interface CurveChartProps {
  readonly runs: readonly ShownRun[];
  readonly measure: keyof typeof NAMES;
  readonly isSoak: boolean;
  readonly isLog: boolean;
}

function pointsOf(run: Run): readonly Point[] {
  return run.is_soak ? run.repeats : run.points;
}

/** ECharts' own log axis puts its ticks ten doublings apart, so sizes go on a plain one as exponents. */
function xOf(point: Point): number {
  return point.row ?? Math.log2(point.size_bytes);
}

function isInDip({ dips }: Run, { row, size_bytes }: Point): boolean {
  return dips.some((dip) =>
    row === undefined
      ? dip.first_size_bytes <= size_bytes && size_bytes <= dip.last_size_bytes
      : (dip.first_row ?? 0) <= row && row <= (dip.last_row ?? 0),
  );
}

function marksOf(runs: readonly ShownRun[]) {
  const where = (test: (run: Run, point: Point) => boolean) =>
    runs.flatMap(({ run }) => pointsOf(run).filter((point) => test(run, point)));
  return { dips: where(isInDip), failed: where((_, point) => point.failed_rows > 0) };
}

function seriesOf({ runs, measure, isLog }: CurveChartProps) {
  const common = { type: "line", emphasis: { disabled: true } };
  const dataOf = (points: readonly Point[]) =>
    points.map((point) => [xOf(point), isLog ? point[measure] || null : point[measure]]);
  const { dips, failed } = marksOf(runs);
  const mark = { ...common, lineStyle: { width: 0 }, tooltip: { show: false }, z: 3 };
  const alarm = styleValue("--alarm");
  return [
    ...runs.map(({ run, colour }) => ({
      ...common,
      color: styleValue(colour),
      data: dataOf(pointsOf(run)),
      symbol: "circle",
      symbolSize: 4,
      showSymbol: pointsOf(run).length <= MOST_WITH_SYMBOLS,
      lineStyle: { width: 1.5, type: run.is_baseline ? "dashed" : "solid" },
    })),
    {
      ...mark,
      data: dataOf(dips),
      symbol: "circle",
      symbolSize: 13,
      itemStyle: { color: "transparent", borderColor: alarm, borderWidth: 2 },
    },
    { ...mark, data: dataOf(failed), symbol: "diamond", symbolSize: 13, color: alarm },
  ];
}

interface Pointed {
  readonly seriesIndex: number;
  readonly dataIndex: number;
}

/** Only numbers and our own labels go into it, so it needs no escaping. */
function tooltipOf({ runs, measure }: CurveChartProps, pointed: readonly Pointed[], t: Translate): string {
  const found = pointed.flatMap(({ seriesIndex, dataIndex }) => {
    const shown = runs[seriesIndex];
    const point = shown && pointsOf(shown.run)[dataIndex];
    return point ? [{ ...shown, point }] : [];
  });
  const rows = found.map(({ run, colour, point }) => {
    const figure = measure === "time_us" ? duration(point.time_us) : bandwidth(point[measure]);
    const remark = point.failed_rows ? t("Failed check") : isInDip(run, point) ? t("Dip") : "";
    return `<tr><th><i class="swatch line" style="background:var(${colour})"></i>${t("Run {0}", run.id)}</th><td>${figure}</td><td class="problem">${remark}</td></tr>`;
  });
  const first = found[0]?.point;
  const heading = first?.row ? t("Row {0}", first.row) : messageSize(first?.size_bytes);
  return `<strong>${heading}</strong><table>${rows.join("")}</table>`;
}

function sizeAxis(runs: readonly ShownRun[]) {
  const ends = runs
    .flatMap(({ run }) => run.points.filter((_, i) => i === 0 || i === run.points.length - 1))
    .map(xOf);
  const [least, most] = [Math.floor(Math.min(...ends)), Math.ceil(Math.max(...ends))];
  const interval = Math.max(Math.ceil((most - least) / MOST_TICKS), 1);
  const min = least === most ? least - 1 : least;
  return { min, max: least + Math.max(Math.ceil((most - least) / interval), 1) * interval, interval };
}

function optionOf(props: CurveChartProps, t: Translate): EChartsCoreOption {
  const { runs, measure, isSoak, isLog } = props;
  const labels = labelStyle();
  const lines = { splitLine: { lineStyle: { color: styleValue("--line") } }, axisTick: { show: false } };
  const tickOf = (value: number) =>
    measure === "time_us" && value >= 1
      ? duration(value).replace(/\.0+ /, " ")
      : `${Number(value.toPrecision(4))}${measure === "time_us" && value ? " µs" : ""}`;
  return {
    animation: false,
    grid: { left: 64, right: 24, top: 32, bottom: 44 },
    tooltip: { ...tooltipStyle(), formatter: (pointed: readonly Pointed[]) => tooltipOf(props, pointed, t) },
    xAxis: {
      ...lines,
      ...(isSoak ? { minInterval: 1 } : sizeAxis(runs)),
      name: t(isSoak ? "Row of the Soak Run" : "Size"),
      nameLocation: "middle",
      nameGap: 28,
      nameTextStyle: labels,
      axisLine: { onZero: false, lineStyle: { color: styleValue("--line-strong") } },
      axisLabel: { ...labels, formatter: (x: number) => (isSoak ? `${x}` : messageSize(2 ** x)) },
    },
    yAxis: {
      ...lines,
      type: isLog ? "log" : "value",
      name: measure === "time_us" ? t("Time") : `${t(NAMES[measure])} · GB/s`,
      nameTextStyle: { ...labels, align: "left" },
      axisLine: { show: false, onZero: false },
      axisLabel: { ...labels, formatter: tickOf },
    },
    series: seriesOf(props),
  };
}

export function CurveChart(props: CurveChartProps) {
  const t = useTranslate();
  const holder = useRef<HTMLDivElement>(null);
  const chart = useChart(holder);
  const [theme, width] = [useContext(CurrentTheme), useWidth(holder)];
  useLayoutEffect(() => {
    chart?.resize();
    chart?.setOption(optionOf(props, t), { notMerge: true });
  }, [chart, props, t, theme, width]);
  const { dips, failed } = marksOf(props.runs);
  const label = t(
    "{0}. Points in dips: {1}. Failed checks: {2}.",
    t(NAMES[props.measure]),
    dips.length,
    failed.length,
  );
  return <div ref={holder} class="chart" role="img" aria-label={label} aria-busy={!chart} />;
}
