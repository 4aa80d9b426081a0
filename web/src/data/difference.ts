/** The answers of a comparison, as docs/server.md describes them, and joining them to the plain ones. */
import type { Figure, FigureKey, Figures, Grid, Logged, OnlyIn } from "./answers";
import type { Durations, Group, Groups, Links, Member, WaitingDifference } from "./communication";

export interface InfoDifference {
  readonly rank_count: number;
  readonly laid_out_as: "shown" | "baseline";
  readonly same_places: boolean | null;
}

interface Both {
  readonly baseline_us: Figure;
  readonly new_us: Figure;
  readonly difference_us: Figure;
}

export interface Causes extends Logged {
  readonly step: Both & { readonly change: Figure; readonly beyond_noise: boolean | null };
  readonly headline: string;
  readonly noise_text: string | null;
  readonly parts: readonly (Both & {
    readonly part: "computing" | "waiting" | "transfer" | "idle" | "communication";
    readonly caused_us: Figure;
  })[];
  readonly causes: readonly {
    readonly title: string;
    readonly detail: string | null;
    readonly change_us: Figure;
    readonly ranks: readonly number[] | null;
  }[];
  readonly findings: readonly { readonly status: "appeared" | "went" | "stayed"; readonly title: string }[];
}

interface FiguresDifference extends Required<Pick<Figures, "ranks" | "only_in" | "differences">> {
  readonly stages: NonNullable<Figures["stage_differences"]>;
}

/** The columns then run over the ranks of both sides. */
export function joinFigures(shown: Figures, { stages, ...difference }: FiguresDifference): Figures {
  const rowOf = new Map(shown.ranks.map((rank, row) => [rank, row]));
  const spread = <T>(column: readonly T[]) =>
    difference.ranks.map((rank) => column[rowOf.get(rank) ?? -1] ?? null);
  const figures = Object.entries(shown.figures).map(([key, column]) => [key, spread(column)]);
  return {
    ...difference,
    stage_differences: stages,
    devices: spread(shown.devices),
    hosts: spread(shown.hosts),
    pipeline_stages: spread(shown.pipeline_stages),
    figures: Object.fromEntries(figures) as Record<FigureKey, Figure[]>,
  };
}

export function joinGrid(
  shown: Grid,
  { differences }: { readonly differences: Readonly<Record<string, readonly Figure[]>> },
): Grid {
  return {
    ...shown,
    metrics: shown.metrics.map((metric) => ({ ...metric, differences: differences[metric.key] })),
  };
}

const MISSING = {
  operations: null,
  wait_us: null,
  transfer_us: null,
  overhead_us: null,
  unmatched_us: null,
  last_count: null,
  late_us: null,
};

function missingBut(side: OnlyIn): WaitingDifference {
  return { only_in: side, wait_us: null, transfer_us: null };
}

interface GroupsDifference {
  readonly groups: readonly (WaitingDifference & { readonly id: Figure })[];
  readonly only_in_baseline: readonly Pick<Group, "kind" | "name" | "ranks">[];
  readonly baseline_scale: number;
}

export function joinGroups(shown: Groups, difference: GroupsDifference): Groups {
  const byId = new Map(difference.groups.map((row) => [row.id, row]));
  const absent = {
    ...MISSING,
    id: null,
    cross_host: null,
    last_rank: null,
    difference: missingBut("baseline"),
  };
  return {
    ...shown,
    groups: shown.groups.map((group) => ({ ...group, difference: byId.get(group.id) })),
    only_in_baseline: difference.only_in_baseline.map((group) => ({ ...group, ...absent })),
    baseline_scale: difference.baseline_scale,
  };
}

export function joinDurations(
  shown: Durations,
  { ranks }: { readonly ranks: readonly (WaitingDifference & { readonly rank: number })[] },
): Durations {
  const rows = new Map<number, Member>(
    shown.ranks.map((row) => [row.rank, { ...row, difference: missingBut(null) }]),
  );
  for (const { rank, ...difference } of ranks)
    rows.set(rank, { ...(rows.get(rank) ?? { ...MISSING, rank, captured: false }), difference });
  return { ...shown, ranks: [...rows.values()] };
}

interface LinksDifference extends Required<Pick<Links, "differences">> {
  readonly only_in_baseline: readonly (readonly [src: number, dst: number])[];
}

/** The baseline's own links follow the shown ones, with no figures. */
export function joinLinks(shown: Links, { differences, only_in_baseline: gone }: LinksDifference): Links {
  const { links } = shown;
  return {
    ...shown,
    differences,
    links: {
      ...links,
      src: [...links.src, ...gone.map(([src]) => src)],
      dst: [...links.dst, ...gone.map(([, dst]) => dst)],
    },
    ranks: [...new Set([...shown.ranks, ...gone.flat()])].sort((a, b) => a - b),
  };
}
