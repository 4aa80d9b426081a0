import type { Figure, FigureKey } from "../data/answers";

export const UNKNOWN = "–";

function inUnits(amount: number, units: readonly string[]): string {
  let scaled = amount;
  let unit = 0;
  for (; Math.abs(scaled) >= 999.95 && unit + 1 < units.length; unit++) scaled /= 1000;
  return `${scaled.toFixed(scaled === 0 ? 0 : Math.abs(scaled) < 10 ? 2 : 1)} ${units[unit]}`;
}

export function duration(us: Figure | undefined): string {
  return us == null ? UNKNOWN : inUnits(us, ["µs", "ms", "s"]);
}

export function bytes(count: number): string {
  return count < 1000 ? `${count} B` : inUnits(count, ["B", "kB", "MB", "GB", "TB"]);
}

export function percent(fraction: Figure | undefined): string {
  return fraction == null ? UNKNOWN : `${(fraction * 100).toFixed(1)}%`;
}

export function whole(count: number): string {
  return count.toLocaleString("en");
}

export function isRatio(key: FigureKey): boolean {
  return key.endsWith("_ratio");
}

export function figure(key: FigureKey, value: Figure | undefined, difference?: Figure): string {
  return withDifference(formatOf(key), value, difference);
}

type Format = (value: Figure | undefined) => string;

/** A difference that rounds to nothing has no sign. */
export function signed(format: Format, difference: Figure | undefined): string {
  if (difference == null) return UNKNOWN;
  const text = format(Math.abs(difference));
  return /[1-9]/.test(text) ? `${difference < 0 ? "−" : "+"}${text}` : text;
}

/** Such as "231.3 ms (+12.0 ms)". An undefined difference means that nothing is compared. */
export function withDifference(
  format: Format,
  value: Figure | undefined,
  difference: Figure | undefined,
): string {
  return difference === undefined || value == null
    ? format(value)
    : `${format(value)} (${signed(format, difference)})`;
}

export function formatOf(key: FigureKey): Format {
  return isRatio(key) ? percent : duration;
}

/** Such as "0-3, 8" or, when that is too long, "0, 8, …, 120". */
export function rankList(
  ranks: readonly number[],
  longest = Number.POSITIVE_INFINITY,
  separator = ", ",
): string {
  const runs: string[] = [];
  for (let first = 0, last = 0; first < ranks.length; first = ++last) {
    while (ranks[last + 1] === (ranks[last] ?? 0) + 1) last++;
    runs.push(last > first ? `${ranks[first]}-${ranks[last]}` : `${ranks[first]}`);
  }
  const text = runs.join(separator);
  return text.length <= longest || runs.length < 4
    ? text
    : [runs[0], runs[1], "…", runs.at(-1)].join(separator);
}

/** In powers of 1024, as the benchmarks' options count. */
export function messageSize(count: Figure | undefined): string {
  if (count == null) return UNKNOWN;
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const unit = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), units.length - 1);
  return `${Number((count / 1024 ** unit).toPrecision(4))} ${units[unit]}`;
}

export function bandwidth(gbPerS: Figure | undefined): string {
  return gbPerS == null ? UNKNOWN : `${gbPerS >= 1 ? gbPerS.toFixed(2) : gbPerS.toPrecision(3)} GB/s`;
}
