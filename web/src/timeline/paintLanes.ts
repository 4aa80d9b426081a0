/** Paints the events and counters. */
import type { Lane } from "../data/timeline";
import { densityColour, spanColour } from "./colours";
import { extentOf, type Period, ticksOf, timeAt, xOf } from "./period";
import { type Box, eachInSight, fill, label, rowTop, type Sheet } from "./sheet";
import { type LaneTrack, ROW_HEIGHT } from "./tracks";
import type { Pane } from "./usePane";
import type { Picture, Pictures } from "./usePictures";
import type { Readings } from "./useRanks";
import { counterText } from "./words";

const SPAN_HEIGHT = ROW_HEIGHT - 1;
const FADED = 0.22;
/** Even one event that fills nothing of its pixel must be seen. */
const FAINTEST_DENSITY = 0.3;

export function eachTriple(list: readonly number[], visit: (a: number, b: number, c: number) => void): void {
  for (let i = 0; i + 2 < list.length; i += 3) visit(list[i] ?? 0, list[i + 1] ?? 0, list[i + 2] ?? 0);
}

function paintRows(sheet: Sheet, track: LaneTrack, top: number, picture: Picture, sought: string): void {
  const { scale, palette } = sheet;
  const { kind } = track.lane;
  const dense = densityColour(palette, track.lane);
  const colours: string[] = [];
  picture.rows?.slice(0, track.rows).forEach(({ spans, density }, row) => {
    const y = rowTop(top, row);
    eachTriple(spans, (start, duration, index) => {
      if (start > scale.to || start + duration < scale.from) return;
      const name = picture.names[index] ?? "";
      const [left, width] = extentOf(scale, start, start + duration);
      const isFaded = sought !== "" && !name.toLowerCase().includes(sought);
      // A sliver is left free, so that like neighbours can be told apart.
      const box: Box = [left, y, width > 3 ? width - 0.75 : Math.max(width, 1), SPAN_HEIGHT];
      colours[index] ??= spanColour(palette, kind, name);
      const isDeep =
        colours[index] === palette.computing || (colours[index] === palette.free && palette.isDark);
      fill(sheet, colours[index], box, isFaded ? FADED : 1);
      label(sheet, name, isFaded ? palette["text-soft"] : isDeep ? "#ffffff" : palette.ink, box);
    });
    eachTriple(density, (pixel, _, percent) => {
      const [left, width] = extentOf(scale, timeAt(picture.scale, pixel), timeAt(picture.scale, pixel + 1));
      const alpha = FAINTEST_DENSITY + ((1 - FAINTEST_DENSITY) * Math.min(percent, 100)) / 100;
      const box: Box = [Math.round(left), y, Math.max(Math.round(width), 1), SPAN_HEIGHT];
      fill(sheet, dense, box, sought ? alpha * 2 * FADED : alpha);
    });
  });
}

/** A counter keeps its value until the next sample, or until `end`. */
function paintCounter(
  sheet: Sheet,
  lane: Lane,
  top: number,
  height: number,
  picture: Picture,
  end: number,
): void {
  const { scale, palette } = sheet;
  const { values = [] } = picture;
  const [low, high] = [Math.min(lane.min ?? 0, 0), lane.max ?? 0];
  const floor = top + height - 2;
  const yOf = (value: number) => floor - ((value - low) / (high - low || 1)) * (height - 6);
  for (let i = 0; i + 2 < values.length; i += 3) {
    const [pixel = 0, min = 0, max = 0, next] = values.slice(i, i + 4);
    const until = next === undefined ? Math.min(end, picture.scale.to) : timeAt(picture.scale, next);
    const [left, width] = extentOf(scale, timeAt(picture.scale, pixel), until);
    fill(sheet, palette.stage, [left, yOf(max), Math.max(width, 1), floor - yOf(max)], 0.3);
    fill(sheet, palette.stage, [left, yOf(max) - 1, Math.max(width, 1), 1.5]);
    fill(sheet, palette.stage, [left, yOf(max), 1, yOf(min) - yOf(max)]);
  }
  label(sheet, `${lane.min === high ? "=" : "≤"} ${counterText(high)}`, palette["text-soft"], [
    0,
    top + 5,
    200,
    12,
  ]);
}

function fillOutside(
  sheet: Sheet,
  style: CanvasPattern | string,
  period: Period,
  top: number,
  height: number,
): void {
  const [left, width] = extentOf(sheet.scale, period.from, period.to);
  if (left > 0) fill(sheet, style, [0, top, left, height], 0.6);
  if (left + width < sheet.scale.width)
    fill(sheet, style, [left + width, top, sheet.scale.width + 8, height], 0.6);
}

export interface Lanes {
  readonly panes: readonly Pane[];
  readonly pictures: Pictures;
  readonly readings: Readings;
  /** In lower case. Events whose names lack it fade. */
  readonly sought: string;
}

export function paintLanes(sheet: Sheet, { panes, pictures, readings, sought }: Lanes): void {
  const { scale, palette } = sheet;
  const ticks = ticksOf(scale).times.map((time) => Math.round(xOf(scale, time)));
  eachInSight(sheet, panes, (track, top) => {
    if (track.kind !== "lane") return;
    for (const x of ticks) fill(sheet, palette.line, [x, top, 1, track.height], 0.7);
    const picture = pictures.get(track.key);
    const { start_us = null, end_us = null } = readings.get(track.rank)?.data ?? {};
    // What has not been answered yet is shaded, and what was not captured is hatched: neither is idle time.
    fillOutside(
      sheet,
      palette.line,
      picture?.scale ?? { from: scale.from, to: scale.from },
      top,
      track.height,
    );
    if (start_us !== null && end_us !== null)
      fillOutside(sheet, sheet.hatch, { from: start_us, to: end_us }, top, track.height);
    if (!picture) return;
    if (track.lane.kind === "counter")
      paintCounter(sheet, track.lane, top, track.height, picture, end_us ?? scale.to);
    else paintRows(sheet, track, top, picture, sought);
  });
}
