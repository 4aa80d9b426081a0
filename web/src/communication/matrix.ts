/** The part of the links that the matrix shows, and their colours. */
import { tintsByDifference } from "../comparison/marks";
import type { Figure } from "../data/answers";
import type { Links } from "../data/communication";
import { listOf, numberOf, type Place } from "../data/place";
import { divergingShadeAt, type Shade, shadeAt } from "../strategy/scale";
import type { Cell } from "../ui/CellMap";
import { signed } from "../ui/format";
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
/** Of the largest figure. A smaller change never gets the strongest colour, so that noise stays faint. */
const LEAST_STRONG_CHANGE = 0.25;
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
  /** The shades in the order of the legend. */
  readonly ramp: readonly Shade[];
  readonly isOfDifferences: boolean;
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

export function threeDigits(value: Figure | undefined): string {
  return `${Number(value?.toPrecision(3))}`;
}

/** Falls and rises of one size are neighbours, so that the larger change wins where links share a pixel. */
function divergingShades(theme: Theme): Shade[] {
  return Array.from({ length: SHADES }, (_, shade) =>
    divergingShadeAt(theme, ((shade % 2 ? 1 : -1) * Math.floor(shade / 2)) / (SHADES / 2 - 1)),
  );
}

/** Undefined where no link has one, as when the baseline records no links: the picture would be all hatching. */
export function differencesOf(answer: Links, { key }: Measure): readonly Figure[] | undefined {
  const differences = key === "transport" ? undefined : answer.differences?.[key];
  return differences?.some((difference) => difference !== null) ? differences : undefined;
}

export function pictureOf(
  answer: Links,
  measure: Measure,
  place: Pick<Place, "block" | "transport" | "least" | "most" | "tint">,
  theme: Theme,
): MatrixPicture {
  const { links, transports } = answer;
  const [rows = [], columns = []] = axesOf(answer.ranks, place.block);
  const [rowOf, columnOf] = [placesOf(rows), placesOf(columns)];
  const isOfKinds = measure.key === "transport";
  const [least, most] = isOfKinds ? [null, null] : [numberOf(place.least), numberOf(place.most)];
  const transport = transports.findIndex((each) => each.transport === place.transport);
  const differences = tintsByDifference(place) ? differencesOf(answer, measure) : undefined;
  const figures = differences ?? links[measure.key];
  const figureOf = (index: number): Figure =>
    figures[index] == null ? null : figures[index] / measure.scale;
  const isSmall = (index: number) =>
    measure.key === "gb_per_s" && (links.bytes[index] ?? 0) < LEAST_TELLING_BYTES;
  const [indexes, cells]: [number[], Cell[]] = [[], []];
  let [largest, largestValue] = [0, 0];
  links.src.forEach((src, index) => {
    const value = figureOf(index);
    if (transport >= 0 && links.transport[index] !== transport) return;
    if (differences && !isSmall(index)) {
      largest = Math.max(largest, Math.abs(value ?? 0));
      largestValue = Math.max(largestValue, (links[measure.key][index] ?? 0) / measure.scale);
    } else if (!differences) largest = Math.max(largest, value ?? 0);
    if (
      value === null ? least !== null || most !== null : value < (least ?? value) || value > (most ?? value)
    )
      return;
    const cell = [rowOf[src] ?? -1, columnOf[links.dst[index] ?? 0] ?? -1] as const;
    if (cell[0] < 0 || cell[1] < 0) return;
    indexes.push(index);
    cells.push(cell);
  });
  const reach = Math.max(largest, LEAST_STRONG_CHANGE * largestValue);
  const range = differences ? ([-reach, reach] as const) : ([least ?? 0, most ?? largest] as const);
  // Orange is for the worse everywhere, and less bandwidth is worse.
  const worse = measure.key === "gb_per_s" ? -1 : 1;
  // Digits that are nothing beside the largest change would only overflow their cells.
  const grain = 10 ** (Math.floor(Math.log10(reach || 1)) - 2);
  const levelOf = (index: number) => {
    const value = figureOf(index);
    if (value === null) return -1;
    if (isOfKinds) return 1 + value;
    if (isSmall(index)) return 0;
    if (differences)
      return (
        1 + 2 * Math.round((Math.abs(value) / (reach || 1)) * (SHADES / 2 - 1)) + Number(value * worse > 0)
      );
    const share = (value - range[0]) / (range[1] - range[0] || 1);
    return 1 + Math.round((measure.key === "gb_per_s" ? 1 - share : share) * (SHADES - 1));
  };
  const levels = indexes.map(levelOf);
  // The faintest shades would be lost in a cell of a few pixels.
  const shades = isOfKinds
    ? transports.map((each) => ({ fill: styleValue(transportColour(each.transport)), ink: "#14202e" }))
    : differences
      ? divergingShades(theme)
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
    ramp: differences ? [-1, -0.5, 0, 0.5, 1].map((at) => divergingShadeAt(theme, at * worse)) : shades,
    isOfDifferences: differences !== undefined,
    range,
    textOf: (index) =>
      isOfKinds
        ? (transports[figures[index] ?? 0]?.transport ?? "?")
        : differences
          ? signed((size) => threeDigits(Math.round((size ?? 0) / grain) * grain), figureOf(index))
          : threeDigits(figureOf(index)),
  };
}
