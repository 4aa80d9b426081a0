/** Which operations the view is about, and what its panels share. */
import type { Figure, Layout } from "../data/answers";
import type { Group } from "../data/communication";
import type { Go, Place } from "../data/place";
import { scopeNamed } from "../data/scope";
import type { Query } from "../data/source";
import { bytes, rankList, UNKNOWN } from "../ui/format";
import type { Translate } from "../ui/language";

export interface PanelProps {
  readonly groups: readonly Group[];
  /** Undefined for all groups. */
  readonly group: Group | undefined;
  /** The parameters for the step and group; then also for the kind; then for the one operation, if one is chosen. */
  readonly ofGroup: Query;
  readonly ofKind: Query;
  readonly ofOperation: Query;
  readonly hasTimeline: boolean;
  readonly place: Place;
  readonly go: Go;
}

/** What no longer fits once the step or the group is another. */
export const NARROWING = { kind: "", op: "", period: "", block: "", transport: "" } as const;

export function groupKey(id: Figure): string {
  return `${id ?? "none"}`;
}

export function groupLabel(group: Group | undefined, t: Translate): string {
  if (!group?.ranks) return t("No group recorded");
  return `${group.kind ?? t("group")} [${rankList(group.ranks, 28)}]`;
}

export function size(count: Figure | undefined): string {
  return count == null ? UNKNOWN : bytes(count);
}

/**
 * The group that a line of the Summary, such as "dp:8", stands for. The line's traffic may run in a wider group, as
 * in dp_cp, or in pairs of its ranks, as in a pipeline.
 */
export function groupOfLine(
  line: string,
  layout: Layout,
  groups: readonly Group[],
  t: Translate,
): Group | undefined {
  const wanted = new Set(scopeNamed(line, layout, [], t)?.ranks);
  const axis = line.split(":")[0] ?? "";
  const fitOf = ({ kind, ranks }: Group): number => {
    const shared = ranks?.filter((rank) => wanted.has(rank)).length ?? 0;
    const [isWithin, holdsAll] = [shared === ranks?.length, shared === wanted.size];
    const isKin = kind === axis || kind?.startsWith(`${axis}_`);
    if (shared < 2) return 0;
    if (isWithin && holdsAll) return kind === axis ? 4 : isKin ? 3 : 2;
    return isKin && (isWithin || holdsAll) ? 1 : 0;
  };
  const fits = groups.map(fitOf);
  const best = fits.reduce((most: number, fit) => Math.max(most, fit), 0);
  return best ? groups[fits.indexOf(best)] : undefined;
}
