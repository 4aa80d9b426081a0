/** The part of a scan that the heat map shows: senders down, receivers across. */
import type { Matrices, Matrix, Scan, ScanFinding } from "../data/benchmark";

export interface LinkMap {
  readonly matrix: Matrix;
  readonly ofNodes: boolean;
  /** The ranks or nodes along both axes. */
  readonly members: readonly number[];
  /** Each rank's or node's place among the members, or -1. */
  readonly placeOf: Int32Array;
  readonly nodeOf: (member: number) => number;
}

/** With `nodes`, it has only their ranks. */
export function linkMapOf(
  scan: Scan,
  matrices: Matrices,
  ofNodes: boolean,
  nodes: readonly number[],
): LinkMap {
  const nodeOf = (member: number) => (ofNodes ? member : (scan.node_of_rank[member] ?? 0));
  const all = [...(ofNodes ? scan.hosts : scan.node_of_rank).keys()];
  const members = all.filter((member) => !nodes.length || nodes.includes(nodeOf(member)));
  const placeOf = new Int32Array(all.length).fill(-1);
  members.forEach((member, place) => {
    placeOf[member] = place;
  });
  return { matrix: ofNodes ? matrices.node_matrix : matrices.rank_matrix, ofNodes, members, placeOf, nodeOf };
}

/** The direction's place in the matrix's columns; -1 when it was not measured. */
export function directionAt({ src, dst }: Matrix, from: number, to: number): number {
  for (let index = src.indexOf(from); index >= 0; index = src.indexOf(from, index + 1))
    if (dst[index] === to) return index;
  return -1;
}

export type CellTest = (src: number, dst: number) => boolean;

/** A card or a node is blamed for all its links; other findings only for those among their ranks. */
export function blamedBy(finding: ScanFinding, scan: Scan, { ofNodes }: LinkMap): CellTest {
  const blamed = new Set(finding.ranks.map((rank) => (ofNodes ? scan.node_of_rank[rank] : rank)));
  if (finding.kind === "slow_card" || finding.kind === "slow_node" || finding.ranks.length === 1)
    return (src, dst) => blamed.has(src) || blamed.has(dst);
  return (src, dst) => blamed.has(src) && blamed.has(dst) && (src !== dst || blamed.size === 1);
}
