/** Bandwidth against the size of packets for each transport or, where none are recorded, of messages for each kind. */
import type { EChartsCoreOption } from "echarts/core";
import { useContext, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { SizeClass, Sizes } from "../data/communication";
import { keyOf } from "../data/source";
import { useAnswer } from "../data/useAnswer";
import { Await, Panel } from "../ui/controls";
import { bandwidth, bytes, duration, whole } from "../ui/format";
import { useTranslate } from "../ui/language";
import { CurrentTheme, styleValue } from "../ui/theme";
import { labelStyle, tooltipStyle, useChart } from "../ui/useChart";
import { useWidth } from "../ui/useWidth";
import type { PanelProps } from "./choice";
import { transportColour } from "./matrix";
import { Headings, Numbers } from "./parts";

const KIND_COLOURS = ["--pp", "--tp", "--cp", "--ep", "--moe_tp", "--dp"];

function nameOf({ transport, kind }: SizeClass): string {
  return transport ?? kind ?? "?";
}

function seriesOf(sizes: readonly SizeClass[]) {
  return [...new Set(sizes.map(nameOf))].map((name, index) => {
    const points = sizes.filter((point) => nameOf(point) === name);
    const colour = points[0]?.transport
      ? transportColour(name)
      : (KIND_COLOURS[index % KIND_COLOURS.length] ?? "");
    return { name, points, colour };
  });
}

type Series = ReturnType<typeof seriesOf>;

function optionOf(series: Series): EChartsCoreOption {
  const axis = {
    splitLine: { lineStyle: { color: styleValue("--line") } },
    axisTick: { show: false },
    axisLine: { show: false },
  };
  const longest = Math.max(...series.flatMap(({ points }) => points.map(({ time_us }) => time_us)));
  return {
    animation: false,
    grid: { left: 40, right: 28, top: 32, bottom: 24 },
    tooltip: {
      ...tooltipStyle(),
      trigger: "item",
      formatter: ({ value }: { readonly value: readonly number[] }) =>
        `${bytes(value[0] ?? 0)} · ${bandwidth(value[1])}`,
    },
    xAxis: {
      ...axis,
      type: "log",
      axisLabel: { ...labelStyle(), formatter: (count: number) => bytes(count).replace(/\.0+ /, " ") },
    },
    yAxis: { ...axis, name: "GB/s", nameTextStyle: labelStyle(), axisLabel: labelStyle() },
    series: series.map(({ points, colour }) => ({
      type: "line",
      color: styleValue(colour),
      symbol: "circle",
      showAllSymbol: true,
      lineStyle: { width: 1 },
      data: points.map((point) => ({
        value: [point.bytes, point.gb_per_s],
        symbolSize: 5 + 11 * Math.sqrt(point.time_us / longest),
      })),
    })),
  };
}

function SizeChart({ sizes }: Sizes) {
  const t = useTranslate();
  const holder = useRef<HTMLDivElement>(null);
  const series = useMemo(() => seriesOf(sizes), [sizes]);
  const [chart, theme, width] = [useChart(holder), useContext(CurrentTheme), useWidth(holder)];
  useLayoutEffect(() => {
    chart?.resize();
    chart?.setOption(optionOf(series), { notMerge: true });
  }, [chart, series, theme, width]);
  const title = t("Bandwidth against Size");
  return (
    <>
      <div ref={holder} class="chart" role="img" aria-label={title} aria-busy={!chart} />
      <p class="hint">
        {t(
          sizes.some(({ transport }) => transport)
            ? "Each packet on one link. Larger dots took more time in all."
            : "The profile records no packets or link types, so these are whole messages over their transfer time.",
        )}
      </p>
      <div class="scroller short">
        <table class="data" aria-label={title}>
          <thead>
            <tr>
              <th>{t("Type")}</th>
              <Headings titles={["Size", "Count", "Time", "Bandwidth"]} />
            </tr>
          </thead>
          <tbody>
            {series.flatMap(({ name, points, colour }) =>
              points.map((point) => (
                <tr key={`${name} ${point.bytes}`}>
                  <td>
                    <i class="swatch" style={{ background: `var(${colour})` }} />
                    {name}
                  </td>
                  <Numbers
                    texts={[
                      bytes(point.bytes),
                      whole(point.count),
                      duration(point.time_us),
                      bandwidth(point.gb_per_s),
                    ]}
                  />
                </tr>
              )),
            )}
          </tbody>
        </table>
      </div>
    </>
  );
}

export function SizePanel({ ofOperation }: PanelProps) {
  const t = useTranslate();
  const answer = useAnswer<Sizes>(keyOf("comm/sizes", ofOperation));
  return (
    <Panel title={t("Bandwidth against Size")}>
      <Await answer={answer}>
        {({ sizes }) =>
          sizes.length ? (
            <SizeChart sizes={sizes} />
          ) : (
            <p class="state">{t("No operation here has both a size and a known transfer.")}</p>
          )
        }
      </Await>
    </Panel>
  );
}
