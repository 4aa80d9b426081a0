/** The part of the links that the matrix shows, and their colours. */
import type { Figure } from "../data/answers";
import type { Links } from "../data/communication";
import { listOf, numberOf, type Place } from "../data/place";
import { type Shade, shadeAt } from "../strategy/scale";
import type { Cell } from "../ui/CellMap";
import { styleValue, type Theme } from "../ui/theme";

/** `unit` is that of the filter range and of the figures in the cells, and is `scale` of the answer's. */
export const MEASURES = [
  { key: "gb_per_s", title: "Bandwidth", unit: "GB/s", scale: 1 },
  { key: "bytes", title: "Size", unit: "MB", scale: 1e6 },
  { key: "time_us", title: "Time", unit: "ms", scale: 1e3 },
  { key: "transport", title: "Link Type", unit: "", scale: 1 },
] as const;
export type Measure = (typeof MEASURES)[number];

/** The side of the block that a click opens. */
export const BLOCK = 32;
const SHADES = 48;
/** Below this, a link's bandwidth is only its latency. */
const LEAST_TELLING_BYTES = 1e6;
const KIND_COLOURS = ["--computing", "--communication", "--overlapped", "--preparing", "--stage"];
const USUAL_TRANSPORTS = ["HCCS", "RDMA", "PCIE", "SIO"];

export interface MatrixPicture {
  readonly rows: readonly number[];
  readonly columns: readonly number[];
  readonly unrecorded: ReadonlySet<number>;
  /** Of the links that are shown: their places in the answer, their cells, and their places among the shades or -1. */
  readonly indexes: readonly number[];
  readonly cells: readonly Cell[];
  readonly levels: readonly number[];
  readonly hasSmall: boolean;
  /** From the faintest, which gives way where links share a pixel. The first is the grey of small links. */
  readonly shades: readonly Shade[];
  readonly range: readonly [least: number, most: number];
  readonly textOf: (index: number) => string;
}

/** A transport has the same colour in every profile. */
export function transportColour(transport: string | null): string {
  return KIND_COLOURS.at(USUAL_TRANSPORTS.indexOf(transport ?? "")) ?? "";
}

/** `block` has the first ranks of the rows and of the columns. */
function axesOf(ranks: readonly number[], block: string): (readonly number[])[] {
  const firsts = listOf(block).map((rank) => ranks.indexOf(Number(rank)));
  if (firsts.length !== 2 || firsts.includes(-1)) return [ranks, ranks];
  return firsts.map((first) =>
    ranks.slice(Math.max(Math.min(first, ranks.length - BLOCK), 0)).slice(0, BLOCK),
  );
}

function placesOf(axis: readonly number[]): Int32Array {
  const places = new Int32Array((axis.at(-1) ?? 0) + 1).fill(-1);
  axis.forEach((rank, place) => {
    places[rank] = place;
  });
  return places;
}

export function pictureOf(
  answer: Links,
  measure: Measure,
  place: Pick<Place, "block" | "transport" | "least" | "most">,
  theme: Theme,
): MatrixPicture {
  const { links, transports } = answer;
  const [rows = [], columns = []] = axesOf(answer.ranks, place.block);
  const [rowOf, columnOf] = [placesOf(rows), placesOf(columns)];
  const isOfKinds = measure.key === "transport";
  const [least, most] = isOfKinds ? [null, null] : [numberOf(place.least), numberOf(place.most)];
  const transport = transports.findIndex((each) => each.transport === place.transport);
  const figures = links[measure.key];
  const figureOf = (index: number): Figure =>
    figures[index] == null ? null : figures[index] / measure.scale;
  const [indexes, cells]: [number[], Cell[]] = [[], []];
  let largest = 0;
  links.src.forEach((src, index) => {
    const value = figureOf(index);
    if (transport >= 0 && links.transport[index] !== transport) return;
    largest = Math.max(largest, value ?? 0);
    if (
      value === null ? least !== null || most !== null : value < (least ?? value) || value > (most ?? value)
    )
      return;
    const cell = [rowOf[src] ?? -1, columnOf[links.dst[index] ?? 0] ?? -1] as const;
    if (cell[0] < 0 || cell[1] < 0) return;
    indexes.push(index);
    cells.push(cell);
  });
  const range = [least ?? 0, most ?? largest] as const;
  const levelOf = (index: number) => {
    const value = figureOf(index);
    if (value === null) return -1;
    if (isOfKinds) return 1 + value;
    if (measure.key === "gb_per_s" && (links.bytes[index] ?? 0) < LEAST_TELLING_BYTES) return 0;
    const share = (value - range[0]) / (range[1] - range[0] || 1);
    return 1 + Math.round((measure.key === "gb_per_s" ? 1 - share : share) * (SHADES - 1));
  };
  const levels = indexes.map(levelOf);
  // The faintest shades would be lost in a cell of a few pixels.
  const shades = isOfKinds
    ? transports.map((each) => ({ fill: styleValue(transportColour(each.transport)), ink: "#14202e" }))
    : Array.from({ length: SHADES }, (_, shade) => shadeAt(theme, 0.2 + (0.8 * shade) / (SHADES - 1)));
  return {
    rows,
    columns,
    unrecorded: new Set(answer.unrecorded_ranks),
    indexes,
    cells,
    levels,
    hasSmall: levels.includes(0),
    shades: [{ fill: styleValue("--card"), ink: styleValue("--text-soft") }, ...shades],
    range,
    textOf: (index) =>
      isOfKinds
        ? (transports[figures[index] ?? 0]?.transport ?? "?")
        : `${Number(figureOf(index)?.toPrecision(3))}`,
  };
}
