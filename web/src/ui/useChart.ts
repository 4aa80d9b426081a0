/** What every ECharts chart shares: its late start, and the theme's look. */
import type { EChartsType } from "echarts/core";
import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import { styleValue } from "./theme";

const START_DELAY_MS = 30;

/** Null until the chart has started in `holder`. `onStart` runs once, before that. */
export function useChart(
  holder: RefObject<HTMLElement | null>,
  onStart?: (chart: EChartsType) => void,
): EChartsType | null {
  const [chart, setChart] = useState<EChartsType | null>(null);
  useEffect(() => {
    let created: EChartsType | undefined;
    // The timer lets our own canvases reach the screen first.
    const timer = setTimeout(async () => {
      const { init } = await import("./echarts");
      if (!holder.current) return;
      created = init(holder.current);
      onStart?.(created);
      setChart(created);
    }, START_DELAY_MS);
    return () => {
      clearTimeout(timer);
      created?.dispose();
    };
  }, []);
  return chart;
}

export function labelStyle() {
  return { color: styleValue("--text-soft"), fontFamily: styleValue("--font"), fontSize: 11 };
}

export function tooltipStyle() {
  return {
    trigger: "axis",
    confine: true,
    className: "tip",
    backgroundColor: styleValue("--surface"),
    borderColor: styleValue("--line-strong"),
    textStyle: { ...labelStyle(), color: styleValue("--text"), fontSize: 12 },
  };
}
