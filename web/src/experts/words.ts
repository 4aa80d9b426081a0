import type { Listed, MapFigures, Unit, Version } from "../data/experts";
import { duration, UNKNOWN, whole } from "../ui/format";

export const VERSION_NAMES = {
  profiling: "Profiling",
  unbalanced: "Dump before balancing",
  balanced: "Dump after balancing",
} as const satisfies Record<Version, string>;

export const LOAD_NAMES = { tokens: "Visits", us: "Time" } as const satisfies Record<Unit, string>;

export function load(value: number | null | undefined, unit: Unit): string {
  return value == null ? UNKNOWN : unit === "us" ? duration(value) : whole(Math.round(value));
}

/** Short enough for a cell. */
export function shortLoad(value: number, unit: Unit): string {
  if (unit === "us") return duration(value);
  const power = Math.min(Math.floor(Math.log10(Math.max(value, 1)) / 3), 4);
  return value < 1e4 ? `${value}` : `${Number((value / 1000 ** power).toPrecision(3))}${" kMGT"[power]}`;
}

export function ratio(value: number | null | undefined): string {
  return value == null ? UNKNOWN : value.toFixed(2);
}

/** A profile that marks no layers has a row for each stretch from a dispatch to its combine. */
export function rowName({ version, stage }: Listed | MapFigures): "Layer" | "Stretch" {
  return version === "profiling" && stage === null ? "Stretch" : "Layer";
}
