/** How times, groups and lanes are written. */
import type { Figure } from "../data/answers";
import type { Group, Lane, LaneKind, Segment } from "../data/timeline";
import { duration, rankList } from "../ui/format";
import type { Words } from "../ui/language";

const MOST_SPELLED_OUT = 4;
const SIX_DECIMALS = new Intl.NumberFormat("en", { minimumFractionDigits: 6 });

export const LANE_KINDS: Readonly<Record<LaneKind, Words>> = {
  host: "Host thread",
  runtime: "Runtime calls",
  stream: "Device stream",
  overlap: "Overlap analysis",
  group: "Communication operations",
  plane: "Communication tasks",
  counter: "Counter",
};

export const SEGMENT_KINDS: Readonly<Record<Segment["kind"], Words>> = {
  work: "Work",
  transfer: "Transferring",
  absent: "Waiting for a rank that was not captured",
};

export function fineDuration(us: Figure | undefined): string {
  return us && Math.abs(us) < 1 ? `${Math.round(us * 1000)} ns` : duration(us);
}

/** To the nanosecond. */
export function instant(us: number): string {
  return `${SIX_DECIMALS.format(us / 1000)} ms`;
}

/** A multiple of `step`, in the largest unit that needs at most one decimal for it. */
export function tickText(us: number, step: number): string {
  const [unit, size] =
    step >= 1e5 ? ["s", 1e6] : step >= 100 ? ["ms", 1e3] : step >= 0.1 ? ["µs", 1] : ["ns", 1e-3];
  return `${(Number((us / size).toFixed(1)) || 0).toLocaleString("en")} ${unit}`;
}

export function counterText(value: number): string {
  return value.toLocaleString("en");
}

/** Such as "dp [0, 8, 16, 24]". */
export function groupTitle({ kind, name, members }: Group): string {
  const ranks = members.length <= MOST_SPELLED_OUT ? members.join(", ") : rankList(members, 20);
  const role = kind ?? (name && name.length > 12 ? `…${name.slice(-8)}` : name);
  return `${role ?? ""} [${ranks}]`.trim();
}

export function laneTitle(lane: Lane, group: Group | undefined): string {
  return lane.kind === "group" && group ? groupTitle(group) : lane.name;
}
