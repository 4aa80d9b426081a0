/** Draws a group's calls, a row for each rank. */
import type { Call, Lanes } from "../data/communication";
import { hatching } from "../ui/hatching";
import { penFor } from "../ui/pen";
import { styleValue } from "../ui/theme";

const LABELS_WIDTH = 48;
const AXIS_HEIGHT = 20;
export const ROW_HEIGHT = 18;

export type Period = readonly [fromUs: number, toUs: number];

export interface LanePicture {
  readonly lanes: Lanes["lanes"];
  readonly period: Period;
  readonly width: number;
  readonly chosen: number | null;
}

export function xOf({ period: [from, to], width }: LanePicture, us: number): number {
  return LABELS_WIDTH + ((us - from) / (to - from)) * (width - LABELS_WIDTH);
}

export function timeAt({ period: [from, to], width }: LanePicture, x: number): number {
  return (
    from +
    ((Math.min(Math.max(x, LABELS_WIDTH), width) - LABELS_WIDTH) / (width - LABELS_WIDTH)) * (to - from)
  );
}

/** The call under the pointer, or the nearest within a few pixels. */
export function callAt(picture: LanePicture, x: number, y: number): { rank: number; call: Call } | null {
  const lane = picture.lanes[Math.floor((y - AXIS_HEIGHT) / ROW_HEIGHT)];
  let [nearest, least]: [Call | null, number] = [null, 4];
  for (const call of x < LABELS_WIDTH ? [] : (lane?.calls ?? [])) {
    const distance = Math.max(xOf(picture, call[2]) - x, x - xOf(picture, call[2] + call[3]), 0);
    if (distance <= least) [nearest, least] = [call, distance];
  }
  return lane && nearest ? { rank: lane.rank, call: nearest } : null;
}

function paintAxis(pen: CanvasRenderingContext2D, picture: LanePicture, height: number): void {
  const [from, to] = picture.period;
  const least = ((to - from) * 110) / picture.width;
  const power = 10 ** Math.floor(Math.log10(least));
  const interval = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const decimals = Math.min(Math.max(3 - Math.floor(Math.log10(interval) + 1e-9), 0), 9);
  const [line, ink] = [styleValue("--line"), styleValue("--text-soft")];
  const first = Math.ceil(from / interval);
  for (let tick = 0; tick <= (to - first * interval) / interval; tick++) {
    const us = (first + tick) * interval;
    const x = Math.round(xOf(picture, us));
    pen.fillStyle = line;
    pen.fillRect(x, 0, 1, height);
    pen.fillStyle = ink;
    pen.fillText(`${(us / 1000).toFixed(decimals)} ms`, x + 4, AXIS_HEIGHT / 2);
  }
}

export function paintLanes(canvas: HTMLCanvasElement, picture: LanePicture): void {
  const { lanes, width, chosen } = picture;
  const height = AXIS_HEIGHT + lanes.length * ROW_HEIGHT;
  const pen = penFor(canvas, width, height);
  if (!pen || width <= LABELS_WIDTH) return;
  paintAxis(pen, picture, height);
  const [waiting = "", transfer = "", alarm = "", ink = "", soft = ""] = [
    "--waiting",
    "--transfer",
    "--alarm",
    "--text",
    "--text-soft",
  ].map(styleValue);
  const unknown = hatching(pen);
  const spanOf = (fromUs: number, toUs: number): [number, number] => {
    const left = Math.max(xOf(picture, fromUs), LABELS_WIDTH);
    return [left, toUs < picture.period[0] ? 0 : Math.max(Math.min(xOf(picture, toUs), width + 2) - left, 1)];
  };
  pen.textAlign = "right";
  pen.strokeStyle = ink;
  pen.lineWidth = 1.5;
  lanes.forEach(({ rank, calls }, row) => {
    const top = AXIS_HEIGHT + row * ROW_HEIGHT;
    const fill = (style: string | CanvasPattern, fromUs: number, toUs: number) => {
      const [left, length] = spanOf(fromUs, toUs);
      pen.fillStyle = style;
      pen.fillRect(left, top + 4, length, ROW_HEIGHT - 6);
    };
    pen.fillStyle = soft;
    pen.fillText(`${rank}`, LABELS_WIDTH - 8, top + ROW_HEIGHT / 2 + 1);
    for (const [operation, , start, length, wait, , last] of calls) {
      fill(wait === null ? unknown : waiting, start, start + length);
      if (wait !== null) fill(transfer, start + wait, start + length);
      const [left, pixels] = spanOf(start, start + length);
      if (last === rank && start >= picture.period[0]) {
        pen.fillStyle = alarm;
        pen.fill(new Path2D(`M${left - 3} ${top}h6l-3 5z`));
      }
      if (operation === chosen && pixels) pen.strokeRect(left - 1, top + 3, pixels + 2, ROW_HEIGHT - 4);
    }
  });
}
