/** The topology as switches, hosts and cards, and what of it is folded away. */
import type { FabricNode, Hop } from "../data/network";
import { GRADES } from "./words";

/** Up to this many cards, nothing is folded. */
const FEW_CARDS = 64;
const MOST_LOUD = 8;
const GRADE_ORDER = Object.keys(GRADES);
/** Above any grade, so that the chosen episode's ranks stay in sight. */
const INVOLVED = GRADE_ORDER.length + 1;

interface Part {
  readonly key: number;
  readonly cardCount: number;
  /** The worst grade of its links and those below it, counted from 1; 0 when it is quiet. */
  readonly heat: number;
  readonly isInvolved: boolean;
}

/** A host's cards that hang on one switch. */
export interface Host extends Part {
  readonly cards: readonly FabricNode[];
}

export interface Branch extends Part {
  readonly node: FabricNode;
  readonly branches: readonly Branch[];
  readonly hosts: readonly Host[];
}

export type Hops = ReadonlyMap<number, Hop>;

export const hopsOf = (node: FabricNode, hops: Hops) =>
  [hops.get(2 * node.id), hops.get(2 * node.id + 1)].flatMap((hop) => hop ?? []);

function gathered<K>(nodes: readonly FabricNode[], keyOf: (node: FabricNode) => K) {
  const lists = new Map<K, FabricNode[]>();
  for (const node of nodes) lists.get(keyOf(node))?.push(node) ?? lists.set(keyOf(node), [node]);
  return lists;
}

function joined(key: number, parts: readonly Part[]): Part {
  return {
    key,
    cardCount: parts.reduce((sum, { cardCount }) => sum + cardCount, 0),
    heat: parts.reduce((most, { heat }) => Math.max(most, heat), 0),
    isInvolved: parts.some(({ isInvolved }) => isInvolved),
  };
}

/** The switches without a parent. `involved` has the ids of nodes. */
export function treeOf(nodes: readonly FabricNode[], hops: Hops, involved: ReadonlySet<number>): Branch[] {
  const children = gathered(nodes, ({ parent }) => parent);
  const alone = (node: FabricNode): Part => ({
    key: node.id,
    cardCount: node.kind === "card" ? 1 : 0,
    heat: Math.max(0, ...hopsOf(node, hops).map(({ grade }) => GRADE_ORDER.indexOf(grade) + 1)),
    isInvolved: involved.has(node.id),
  });
  const below = (parent: number | null, kind: FabricNode["kind"]) =>
    children.get(parent)?.filter((node) => node.kind === kind) ?? [];
  const branchOf = (node: FabricNode): Branch => {
    const branches = below(node.id, "switch").map(branchOf);
    const hosts = [...gathered(below(node.id, "card"), ({ host }) => host ?? -1)].map(([host, cards]) => ({
      ...joined(host, cards.map(alone)),
      cards,
    }));
    return { ...joined(node.id, [alone(node), ...branches, ...hosts]), node, branches, hosts };
  };
  return below(null, "switch").map(branchOf);
}

/** Those of some siblings that are shown before any is unfolded, in their own order. */
export function inSight<T extends Part>(parts: readonly T[], allCards: number): readonly T[] {
  if (allCards <= FEW_CARDS) return parts;
  const weight = ({ heat, isInvolved }: Part) => heat + (isInvolved ? INVOLVED : 0);
  const loud = parts.filter(weight).sort((a, b) => weight(b) - weight(a));
  const kept = new Set(loud.slice(0, MOST_LOUD));
  return kept.size + 1 >= parts.length ? parts : parts.filter((part) => kept.has(part));
}
