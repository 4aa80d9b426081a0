/** Stretches of time in microseconds, and how they map to pixels. */
import type { Figure } from "../data/answers";
import { numberOf } from "../data/place";
import type { TimelineEvent } from "../data/timeline";

export interface Period {
  readonly from: number;
  readonly to: number;
}

/** A period as it is drawn. */
export interface Scale extends Period {
  readonly width: number;
}

export const NANOSECOND = 0.001;
const SHORTEST = 10 * NANOSECOND;
const TICK_SPACING = 110;

export const clamp = (value: number, low: number, high: number) => Math.max(Math.min(value, high), low);
export const lengthOf = ({ from, to }: Period) => to - from;
export const xOf = (scale: Scale, us: number) => ((us - scale.from) / lengthOf(scale)) * scale.width;
export const timeAt = (scale: Scale, x: number) => scale.from + (x / scale.width) * lengthOf(scale);

/** The left edge and the width of what is in view, since neither canvas nor CSS copes with 10^12 pixels. */
export function extentOf(scale: Scale, from: number, to: number): readonly [left: number, width: number] {
  const left = clamp(xOf(scale, from), -8, scale.width + 8);
  return [left, clamp(xOf(scale, to), -8, scale.width + 8) - left];
}

export function periodOf({ start_us, duration_us }: Pick<TimelineEvent, "start_us" | "duration_us">): Period {
  return { from: start_us, to: start_us + (duration_us ?? 0) };
}

/** The least period that holds all those that are known. */
export function spanning(parts: readonly { readonly from: Figure; readonly to: Figure }[]): Period | null {
  let all: Period | null = null;
  for (const { from, to } of parts)
    if (from !== null && to !== null)
      all = all ? { from: Math.min(all.from, from), to: Math.max(all.to, to) } : { from, to };
  return all;
}

/** With this share of its length added on either side. */
export function padded(period: Period, share: number): Period {
  const margin = Math.max(lengthOf(period) * share, SHORTEST / 2);
  return { from: period.from - margin, to: period.to + margin };
}

/** `pivot` is the share of the width that stays in place. */
export function zoomed(period: Period, factor: number, pivot: number): Period {
  const length = Math.max(lengthOf(period) * factor, SHORTEST);
  const from = period.from + (lengthOf(period) - length) * pivot;
  return { from, to: from + length };
}

export function panned(period: Period, share: number): Period {
  const shift = lengthOf(period) * share;
  return { from: period.from + shift, to: period.to + shift };
}

export function confined(period: Period, whole: Period): Period {
  const length = Math.min(lengthOf(period), lengthOf(whole));
  const from = clamp(period.from, whole.from, whole.to - length);
  return { from, to: from + length };
}

/** The view stays where it shows the target well enough; else it is centred on it, and zoomed if need be. */
export function revealing(view: Period, target: Period): Period {
  const share = lengthOf(target) / lengthOf(view);
  if (share > 0.9 || (share > 0 && share < 0.01)) return padded(target, 2);
  if (target.from >= view.from && target.to <= view.to) return view;
  return panned(view, (target.from + target.to - view.from - view.to) / 2 / lengthOf(view));
}

/** Fractions of a nanosecond count once a nanosecond is many pixels wide. */
export function periodText(period: Period): string {
  const decimals = lengthOf(period) < 100 ? 6 : 3;
  return [period.from, period.to].map((us) => Number(us.toFixed(decimals))).join();
}

export function parsePeriod(text: string): Period | null {
  const [from = null, to = null] = text.split(",", 2).map(numberOf);
  return from !== null && to !== null && from < to && to - from < 1e15 ? { from, to } : null;
}

/** Round times about `TICK_SPACING` pixels apart. */
export function ticksOf(scale: Scale): { readonly step: number; readonly times: readonly number[] } {
  const least = Math.max((lengthOf(scale) / Math.max(scale.width, 1)) * TICK_SPACING, NANOSECOND);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
  const first = Math.ceil(scale.from / step);
  const count = Math.floor(scale.to / step) - first + 1;
  return { step, times: Array.from({ length: count }, (_, i) => (first + i) * step) };
}
