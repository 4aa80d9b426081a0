/** The part of a map that is in sight. It counts in fractions, so that maps of different sizes can share it. */

export interface Span {
  readonly start: number;
  readonly length: number;
}

export interface Window {
  readonly x: Span;
  readonly y: Span;
}

/** In CSS pixels. */
export interface Size {
  readonly width: number;
  readonly height: number;
}

const ALL: Span = { start: 0, length: 1 };
export const WHOLE: Window = { x: ALL, y: ALL };
/** Zooming tends to cells this much wider than tall, which suits their labels, and ends at this height. */
const ASPECT = 1.75;
const TALLEST_CELL = 48;
const SHORTEST_SPAN = 1e-5;

export function within(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

function spanOf(start: number, wanted: number): Span {
  const length = within(wanted, SHORTEST_SPAN, 1);
  return { start: within(start, 0, 1 - length), length };
}

export function isWhole({ x, y }: Window): boolean {
  return x.length === 1 && y.length === 1;
}

export function windowOf(text: string): Window {
  const [left = 0, top = 0, width = 0, height = 0] = text.split(",").map(Number);
  const isSound = Number.isFinite(left + top) && width > 0 && height > 0;
  return isSound ? { x: spanOf(left, width), y: spanOf(top, height) } : WHOLE;
}

export function windowText(shown: Window): string {
  const { x, y } = shown;
  return isWhole(shown) ? "" : [x.start, y.start, x.length, y.length].map((n) => +n.toFixed(6)).join(",");
}

/**
 * `cell` is a cell's size in the whole map, and `anchor` the place that stays, as fractions of what is in sight.
 * The cramped axis grows first, so that 1,024 columns become readable while most layers are still in sight.
 */
export function zoomed(from: Window, cell: Size, factor: number, anchor: readonly [number, number]): Window {
  const now = Math.min(cell.width / from.x.length / ASPECT, cell.height / from.y.length);
  const height = Math.min(now * factor, Math.max(TALLEST_CELL, now));
  const around = (span: Span, at: number, wanted: number) => {
    const length = wanted > 0.999 ? 1 : wanted;
    return spanOf(span.start + at * (span.length - length), length);
  };
  return {
    x: around(from.x, anchor[0], cell.width / (height * ASPECT)),
    y: around(from.y, anchor[1], cell.height / height),
  };
}

/** By fractions of what is in sight. */
export function panned({ x, y }: Window, right: number, down: number): Window {
  return { x: spanOf(x.start + right * x.length, x.length), y: spanOf(y.start + down * y.length, y.length) };
}

/** Moves no further than it takes to have item `index` of `count` in sight. */
export function revealing(span: Span, index: number, count: number): Span {
  return spanOf(within(span.start, (index + 1) / count - span.length, index / count), span.length);
}

/** Where the items of one axis lie, in pixels from the edge of the plot. */
export interface Axis {
  readonly pitch: number;
  readonly first: number;
  readonly end: number;
  readonly placeOf: (index: number) => number;
  readonly indexAt: (place: number) => number;
}

export function axisOf({ start, length }: Span, count: number, pixels: number): Axis {
  const pitch = pixels / (count * length);
  return {
    pitch,
    first: Math.floor(start * count),
    end: Math.min(Math.ceil((start + length) * count), count),
    placeOf: (index) => (index - start * count) * pitch,
    indexAt: (place) => Math.floor(start * count + place / pitch),
  };
}
