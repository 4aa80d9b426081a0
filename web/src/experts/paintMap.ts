/** Draws the part of a map that is in sight, its axes, and a bar for each layer's imbalance. */
import { cellIndex, type OneMap } from "../data/experts";
import { type Shade, shadeAt } from "../strategy/scale";
import { hatching } from "../ui/hatching";
import { styleValue, type Theme } from "../ui/theme";
import { SHADES } from "./shading";
import type { Axis, Size } from "./window";
import { shortLoad } from "./words";

export const MARGIN = { left: 40, top: 36, right: 84 } as const;
const BAR_GAP = 8;
const BAR_WIDTH = 40;

/** What stays the same from frame to frame. */
export interface Paints {
  readonly shades: readonly Shade[];
  /** The same as pixels, of which the first is transparent. */
  readonly pixels: Uint32Array;
  readonly hatch: CanvasPattern | string;
  readonly surface: string;
  readonly text: string;
  readonly bar: string;
  readonly tile: HTMLCanvasElement;
}

export function paintsOf(pen: CanvasRenderingContext2D, theme: Theme): Paints {
  const shades = Array.from({ length: SHADES + 1 }, (_, i) =>
    shadeAt(theme, Math.max(i - 1, 0) / (SHADES - 1)),
  );
  const bytes = shades.flatMap(({ fill }, i) => [...(fill.match(/\d+/g) ?? []).map(Number), i ? 255 : 0]);
  return {
    shades,
    pixels: new Uint32Array(Uint8Array.from(bytes).buffer),
    hatch: hatching(pen),
    surface: styleValue("--surface"),
    text: styleValue("--text-soft"),
    bar: styleValue("--communication"),
    tile: document.createElement("canvas"),
  };
}

export interface Picture {
  readonly one: OneMap;
  readonly shades: Uint8Array;
  readonly plot: Size;
  readonly x: Axis;
  readonly y: Axis;
  /** The imbalance that fills a bar. */
  readonly worst: number;
  readonly titles: Readonly<Record<"x" | "y" | "bars", string>>;
}

/** Cells that share a pixel show the hottest of them, which would otherwise come and go with the zoom. */
function paintCells(pen: CanvasRenderingContext2D, { one, shades, x, y }: Picture, { pixels, tile }: Paints) {
  const [columns, rows, stride] = [x.end - x.first, y.end - y.first, one.map.column_count];
  const fitting = (count: number, { pitch }: Axis) =>
    Math.max(Math.min(count, Math.floor(count * pitch * devicePixelRatio)), 1);
  const [width, height] = [fitting(columns, x), fitting(rows, y)];
  const hottest = new Uint8Array(width * height);
  for (let row = 0; row < rows; row++) {
    const [from, to] = [
      (y.first + row) * stride + x.first,
      Math.floor(((row + 0.5) * height) / rows) * width,
    ];
    for (let column = 0; column < columns; column++) {
      const pixel = to + Math.floor(((column + 0.5) * width) / columns);
      hottest[pixel] = Math.max(hottest[pixel] ?? 0, shades[from + column] ?? 0);
    }
  }
  const image = new ImageData(width, height);
  const colours = new Uint32Array(image.data.buffer);
  for (let pixel = 0; pixel < colours.length; pixel++) colours[pixel] = pixels[hottest[pixel] ?? 0] ?? 0;
  [tile.width, tile.height] = [width, height];
  tile.getContext("2d")?.putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(tile, x.placeOf(x.first), y.placeOf(y.first), columns * x.pitch, rows * y.pitch);
}

/** Thin lines part the cells once they are large, and stronger ones part the devices. */
function paintLines(pen: CanvasRenderingContext2D, { one, plot, x, y }: Picture, paints: Paints) {
  const { ranks } = one.cells;
  const partsDevices = (x.pitch * ranks.length) / Math.max(one.map.rank_count ?? 0, 1) >= 12;
  pen.fillStyle = paints.surface;
  for (let column = x.first + 1; column < x.end; column++) {
    const width = Number(x.pitch >= 16) + Number(partsDevices && ranks[column] !== ranks[column - 1]);
    if (width) pen.fillRect(Math.round(x.placeOf(column)) - width + 1, 0, width, plot.height);
  }
  for (let row = y.first + 1; y.pitch >= 14 && row < y.end; row++)
    pen.fillRect(0, Math.round(y.placeOf(row)), plot.width, 1);
}

function paintFigures(pen: CanvasRenderingContext2D, { one, shades, x, y }: Picture, paints: Paints) {
  if (x.pitch < 48 || y.pitch < 26) return;
  pen.textAlign = "center";
  for (let row = y.first; row < y.end; row++)
    for (let column = x.first; column < x.end; column++) {
      const [cell, shade = 0] = [cellIndex(one, row, column), shades[row * one.map.column_count + column]];
      const [expert = null, visits = null] = [one.cells.experts[cell], one.cells.visits[cell]];
      const lines = [expert !== null && `#${expert}`, visits !== null && shortLoad(visits, one.map.unit)];
      pen.fillStyle = (visits !== null && paints.shades[shade]?.ink) || paints.text;
      lines
        .filter((line) => line !== false)
        .forEach((line, i, { length }) => {
          pen.fillText(line, x.placeOf(column + 0.5), y.placeOf(row + 0.5) + 12 * (i - (length - 1) / 2) + 1);
        });
    }
}

/** Calls `write` for round indexes that lie at least `room` pixels apart. */
function eachTick(axis: Axis, pixels: number, room: number, write: (index: number, place: number) => void) {
  const step = 2 ** Math.max(Math.ceil(Math.log2(room / axis.pitch)), 0);
  for (let index = Math.ceil(axis.first / step) * step; index < axis.end; index += step) {
    const place = axis.placeOf(index + 0.5);
    if (place >= 0 && place <= pixels) write(index, place);
  }
}

function paintAxes(pen: CanvasRenderingContext2D, { plot, x, y, titles }: Picture, paints: Paints) {
  pen.fillStyle = paints.text;
  pen.textAlign = "center";
  pen.fillText(titles.x, plot.width / 2, 8 - MARGIN.top);
  eachTick(x, plot.width, 36, (column, place) => {
    pen.fillText(`${column}`, place, -11);
    pen.fillRect(Math.floor(place), -4, 1, 3);
  });
  pen.textAlign = "right";
  eachTick(y, plot.height, 15, (row, place) => pen.fillText(`${row}`, -8, place));
  pen.textAlign = "left";
  pen.fillText(titles.y, -MARGIN.left, 8 - MARGIN.top);
  pen.fillText(titles.bars, plot.width + BAR_GAP, 8 - MARGIN.top);
}

/** A bar starts at 1, which is perfect balance. */
function paintBars(pen: CanvasRenderingContext2D, { one, plot, y, worst }: Picture, paints: Paints) {
  const left = plot.width + BAR_GAP;
  pen.textAlign = "left";
  for (let row = y.first; row < y.end; row++) {
    const imbalance = one.map.layers[row]?.imbalance ?? null;
    if (imbalance === null) continue;
    const width = 1 + (worst > 1 ? (BAR_WIDTH * (imbalance - 1)) / (worst - 1) : 0);
    pen.fillStyle = paints.bar;
    pen.fillRect(left, y.placeOf(row + 0.15), width, y.pitch * 0.7);
    pen.fillStyle = paints.text;
    if (y.pitch >= 12) pen.fillText(imbalance.toFixed(2), left + width + 4, y.placeOf(row + 0.5));
  }
}

export function paintMap(pen: CanvasRenderingContext2D, picture: Picture, paints: Paints): void {
  const { width, height } = picture.plot;
  const clipped = (right: number, ...painters: readonly (typeof paintBars)[]) => {
    pen.save();
    pen.beginPath();
    pen.rect(0, 0, right, height);
    pen.clip();
    for (const paint of painters) paint(pen, picture, paints);
    pen.restore();
  };
  pen.save();
  pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
  pen.translate(MARGIN.left, MARGIN.top);
  pen.fillStyle = paints.hatch;
  pen.fillRect(0, 0, width, height);
  clipped(width, paintCells, paintLines, paintFigures);
  clipped(width + MARGIN.right, paintBars);
  paintAxes(pen, picture, paints);
  pen.restore();
}
