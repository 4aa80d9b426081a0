/**
 * A scope is a set of ranks with a short name for the URL: "tp:8" is the tensor group whose lowest rank is 8,
 * "in-pp:4" the pipeline frame whose lowest rank is 4, "finding:0" the first finding's culprits, "rank:5" one rank.
 */
import { rankList } from "../ui/format";
import type { Translate, Words } from "../ui/language";
import { AXES, type Axis, type Finding, type Layout } from "./answers";

export const AXIS_NAMES: Readonly<Record<Axis, string>> = {
  pp: "PP",
  tp: "TP",
  cp: "CP",
  dp: "DP",
  ep: "EP",
  moe_tp: "MOE-TP",
};

/** A frame holds the ranks that agree on these coordinates. */
const FRAME_COORDINATES: Readonly<Record<Axis, readonly Axis[]>> = {
  pp: ["pp"],
  dp: ["dp"],
  cp: ["dp", "pp"],
  tp: ["dp", "pp", "cp"],
  ep: ["pp", "ep"],
  moe_tp: [],
};

const frameCache = new WeakMap<Layout, Map<Axis, readonly number[]>>();

/** For each rank, the lowest rank of its frame. */
export function framesOf(layout: Layout, axis: Axis): readonly number[] {
  const known = frameCache.get(layout) ?? new Map<Axis, readonly number[]>();
  frameCache.set(layout, known);
  if (!known.has(axis)) {
    const columns = FRAME_COORDINATES[axis].map((name) => layout.coordinates[name] ?? []);
    const lowest = new Map<number, number>();
    const frameOf = (rank: number) => {
      const key = columns.reduce((sum, column) => sum * layout.world_size + (column[rank] ?? 0), 0);
      if (!lowest.has(key)) lowest.set(key, rank);
      return lowest.get(key) ?? rank;
    };
    const ranks = Array.from({ length: layout.world_size }, (_, rank) => rank);
    known.set(axis, columns.length ? ranks.map(frameOf) : (layout.groups[axis] ?? []));
  }
  return known.get(axis) ?? [];
}

export interface Scope {
  readonly name: string;
  readonly label: string;
  readonly ranks: readonly number[];
}

const FRAME_LABELS: Partial<Record<Axis, Words>> = { pp: "Stage {0}", dp: "Replica {0}", ep: "Experts {0}" };

function labelOf(
  layout: Layout,
  axis: Axis,
  isFrame: boolean,
  ranks: readonly number[],
  t: Translate,
): string {
  const words = isFrame ? FRAME_LABELS[axis] : undefined;
  const title = words ? t(words, layout.coordinates[axis]?.[ranks[0] ?? 0] ?? 0) : AXIS_NAMES[axis];
  return `${title} [${rankList(ranks, 28)}]`;
}

/** All groups, or all frames, of one kind. */
export function scopesOf(layout: Layout, axis: Axis, isFrame: boolean, t: Translate): Scope[] {
  const members = new Map<number, number[]>();
  (isFrame ? framesOf(layout, axis) : (layout.groups[axis] ?? [])).forEach((lowest, rank) => {
    if (!members.has(lowest)) members.set(lowest, []);
    members.get(lowest)?.push(rank);
  });
  return [...members].map(([lowest, ranks]) => ({
    name: `${isFrame ? "in-" : ""}${axis}:${lowest}`,
    label: labelOf(layout, axis, isFrame, ranks, t),
    ranks,
  }));
}

/** Null for a name that fits nothing, as in a link made under another strategy. */
export function scopeNamed(
  name: string,
  layout: Layout,
  findings: readonly Finding[],
  t: Translate,
): Scope | null {
  const [kind = "", index = ""] = name.split(":");
  const number = Number(index);
  if (kind === "rank")
    return Number.isInteger(number) ? { name, label: t("Rank {0}", number), ranks: [number] } : null;
  if (kind === "finding") {
    const finding = findings[number];
    return finding?.ranks.length ? { name, label: finding.title, ranks: finding.ranks } : null;
  }
  const isFrame = kind.startsWith("in-");
  const axis = AXES.find((each) => each === kind.replace("in-", ""));
  if (!axis || !layout.groups[axis]) return null;
  const column = isFrame ? framesOf(layout, axis) : layout.groups[axis];
  const ranks = column.flatMap((lowest, rank) => (lowest === number ? [rank] : []));
  return ranks.length ? { name, label: labelOf(layout, axis, isFrame, ranks, t), ranks } : null;
}

/** Ascending; null when nothing is chosen, which means all. */
export function ranksIn(scopes: readonly Scope[]): number[] | null {
  return scopes.length ? [...new Set(scopes.flatMap(({ ranks }) => ranks))].sort((a, b) => a - b) : null;
}
