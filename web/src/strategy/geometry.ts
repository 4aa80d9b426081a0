/** Where the cards lie. A row is a pipeline stage; rows too wide for the page go on in bands below. */
import type { Axis, Grid, Layout } from "../data/answers";
import { framesOf } from "../data/scope";

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Geometry {
  readonly cardWidth: number;
  readonly cardHeight: number;
  /** Between a card and each next wider frame around it. */
  readonly air: number;
  readonly rowPitch: number;
  readonly height: number;
  /** Of each column's card in the first row. */
  readonly xs: Float32Array;
  readonly ys: Float32Array;
  /** Each place's card, row after row. */
  readonly cardAt: Int32Array;
}

export const MARGIN = { left: 52, top: 14 };
/** From this width on, a card has room for its figure and the difference. */
export const CAPTIONED_WIDTH = 64;
const CAPTIONED_SIZES = [76, CAPTIONED_WIDTH];
const SIZES = [56, 44, 34, 28, 22, 16, 12, 9, 7, 5, 4, 3, 2];

/** How deep a boundary lies before each column: 3 between replicas, 2 between context slices, else 1. */
function boundariesOf(grid: Grid, layout: Layout, hasTp: boolean): Uint8Array {
  const rankAt = new Int32Array(grid.columns);
  grid.cell_of_rank.forEach((card, rank) => {
    rankAt[grid.cells.column[card] ?? 0] = rank;
  });
  const { dp, cp } = layout.coordinates;
  return Uint8Array.from(rankAt, (rank, column) => {
    const before = rankAt[column - 1] ?? rank;
    return dp?.[rank] !== dp?.[before] ? 3 : hasTp && cp?.[rank] !== cp?.[before] ? 2 : 1;
  });
}

function arrange(
  grid: Grid,
  boundaries: Uint8Array,
  width: number,
  size: number,
  cardAt: Int32Array,
): Geometry {
  const air = size >= 28 ? 3 : size >= 12 ? 2 : size >= 7 ? 1 : 0.5;
  const tight = size >= 12 ? 2 : size >= 4 ? 1 : 0;
  const gaps = [0, tight, Math.ceil(3 * air), Math.ceil(7 * air)];
  const cardHeight = size >= 28 ? Math.round(size * 0.7) : size;
  const rowPitch = cardHeight + (size >= 7 ? Math.ceil(5.5 * air) : tight);
  const bandPitch = grid.rows * rowPitch + Math.ceil(5 * air);
  const replica = boundaries.indexOf(3) < 0 ? grid.columns : boundaries.indexOf(3);
  const right = width - MARGIN.top;
  const replicaWidth = boundaries
    .subarray(1, replica)
    .reduce((sum, depth) => sum + size + (gaps[depth] ?? 0), size);
  const xs = new Float32Array(grid.columns);
  const ys = new Float32Array(grid.columns);
  let [x, y] = [MARGIN.left, MARGIN.top];
  boundaries.forEach((depth, column) => {
    x += column ? size + (gaps[depth] ?? 0) : 0;
    // A replica is kept in one band whenever it fits into one.
    const needed = depth === 3 && replicaWidth <= right - MARGIN.left ? replicaWidth : size;
    if (column && x + needed > right) [x, y] = [MARGIN.left, y + bandPitch];
    [xs[column], ys[column]] = [x, y];
  });
  const height = y + (grid.rows - 1) * rowPitch + cardHeight + MARGIN.top;
  return { cardWidth: size, cardHeight, air, rowPitch, height, xs, ys, cardAt };
}

/** With the largest cards that fit into `height`. */
export function geometryOf(
  grid: Grid,
  layout: Layout,
  hasTp: boolean,
  width: number,
  height: number,
  hasCaptions: boolean,
): Geometry {
  const boundaries = boundariesOf(grid, layout, hasTp);
  const cardAt = new Int32Array(grid.rows * grid.columns).fill(-1);
  grid.cells.row.forEach((row, card) => {
    cardAt[row * grid.columns + (grid.cells.column[card] ?? 0)] = card;
  });
  for (const size of hasCaptions ? [...CAPTIONED_SIZES, ...SIZES] : SIZES) {
    const geometry = arrange(grid, boundaries, width, size, cardAt);
    if (geometry.height <= height) return geometry;
  }
  return arrange(grid, boundaries, width, 1, cardAt);
}

function boxAt(geometry: Geometry, row: number, column: number): Box {
  const y = (geometry.ys[column] ?? 0) + row * geometry.rowPitch;
  return { x: geometry.xs[column] ?? 0, y, width: geometry.cardWidth, height: geometry.cardHeight };
}

export function boxOf(grid: Grid, geometry: Geometry, card: number): Box {
  return boxAt(geometry, grid.cells.row[card] ?? 0, grid.cells.column[card] ?? 0);
}

export function cardUnder(grid: Grid, geometry: Geometry, x: number, y: number): number | null {
  for (let column = 0; column < grid.columns; column++) {
    const [across, down] = [x - (geometry.xs[column] ?? 0), y - (geometry.ys[column] ?? 0)];
    const row = Math.floor(down / geometry.rowPitch);
    const inRow = row >= 0 && row < grid.rows && down - row * geometry.rowPitch <= geometry.cardHeight;
    if (inRow && across >= 0 && across <= geometry.cardWidth)
      return geometry.cardAt[row * grid.columns + column] ?? null;
  }
  return null;
}

export interface Frame extends Box {
  /** The lowest of the ranks that it holds. */
  readonly lowest: number;
}

/** Each kind keeps its own distance from the cards, in airs across and down, so that all can be clicked. */
const REACH: Readonly<Record<Axis, readonly [number, number]>> = {
  tp: [0.7, 0.7],
  moe_tp: [0.3, 0.3],
  cp: [1.7, 1.5],
  ep: [1.2, 1.1],
  pp: [4.2, 2.2],
  dp: [2.8, 3.3],
};

/** The boxes around neighbouring cards of one frame. */
export function framesIn(grid: Grid, geometry: Geometry, layout: Layout, axis: Axis): Frame[] {
  const frameOfCard = new Int32Array(grid.cells.row.length);
  framesOf(layout, axis).forEach((lowest, rank) => {
    frameOfCard[grid.cell_of_rank[rank] ?? 0] = lowest;
  });
  const frameAt = (row: number, column: number) =>
    frameOfCard[geometry.cardAt[row * grid.columns + column] ?? 0] ?? 0;
  const [across, down] = [REACH[axis][0] * geometry.air, REACH[axis][1] * geometry.air];
  const tall = axis === "dp" ? grid.rows : 1;
  const frames: Frame[] = [];
  for (let row = 0; row < grid.rows; row += tall) {
    for (let first = 0, last = 0; first < grid.columns; first = ++last) {
      const lowest = frameAt(row, first);
      while (geometry.ys[last + 1] === geometry.ys[first] && frameAt(row, last + 1) === lowest) last++;
      const [from, to] = [boxAt(geometry, row, first), boxAt(geometry, row + tall - 1, last)];
      const [width, height] = [to.x + to.width - from.x + 2 * across, to.y + to.height - from.y + 2 * down];
      frames.push({ x: from.x - across, y: from.y - down, width, height, lowest });
    }
  }
  return frames;
}

export function frameNearest(frames: readonly Frame[], x: number, y: number): Frame | undefined {
  const distance = (frame: Frame) => {
    const beyondX = Math.max(frame.x - x, x - frame.x - frame.width);
    return Math.abs(Math.max(beyondX, frame.y - y, y - frame.y - frame.height));
  };
  return frames.reduce<Frame | undefined>(
    (best, frame) => (best && distance(best) <= distance(frame) ? best : frame),
    undefined,
  );
}
