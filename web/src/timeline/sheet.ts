/** What painting needs, and the strokes that lanes and marks share. */
import type { Palette } from "./colours";
import type { Scale } from "./period";
import { LANE_PADDING, ROW_HEIGHT, type Track } from "./tracks";
import type { Pane } from "./usePane";

const NARROWEST_LABELLED = 22;
const LETTER_WIDTH = 6.2;

export interface Sheet {
  readonly pen: CanvasRenderingContext2D;
  readonly scale: Scale;
  readonly palette: Palette;
  readonly hatch: CanvasPattern | string;
}

export const rowTop = (trackTop: number, row: number) => trackTop + LANE_PADDING + row * ROW_HEIGHT;

/** Calls `paint` with each track in sight and its top, clipped to its pane. */
export function eachInSight(
  { pen, scale }: Sheet,
  panes: readonly Pane[],
  paint: (track: Track, top: number) => void,
): void {
  for (const pane of panes) {
    pen.save();
    pen.beginPath();
    pen.rect(0, pane.top, scale.width, pane.bottom - pane.top);
    pen.clip();
    for (const track of pane.inSight) paint(track, Math.round(pane.origin + track.top));
    pen.restore();
  }
}

export function fill({ pen }: Sheet, style: CanvasPattern | string, box: Box, alpha = 1): void {
  if (alpha < 1) pen.globalAlpha = alpha;
  pen.fillStyle = style;
  pen.fillRect(...box);
  if (alpha < 1) pen.globalAlpha = 1;
}

export type Box = readonly [left: number, top: number, width: number, height: number];

/** Cut by an estimate, since measuring thousands of names would cost a frame. */
export function label({ pen }: Sheet, text: string, colour: string, [left, top, width, height]: Box): void {
  const start = Math.max(left, 0) + 4;
  const room = left + width - start - 2;
  if (room < NARROWEST_LABELLED) return;
  const letters = Math.floor(room / LETTER_WIDTH);
  pen.fillStyle = colour;
  pen.fillText(
    text.length > letters ? `${text.slice(0, letters - 1)}…` : text,
    start,
    top + height / 2 + 1,
    room,
  );
}
