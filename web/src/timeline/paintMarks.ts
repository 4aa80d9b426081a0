/** Paints what lies over the lanes: the critical path, the selection, a collective's members and arrows. */
import type { CriticalPath, EventDetails, Member, Segment, TimelineEvent } from "../data/timeline";
import type { Translate } from "../ui/language";
import type { Area } from "./choices";
import { clamp, extentOf, periodOf, xOf } from "./period";
import { type Box, eachInSight, fill, label, rowTop, type Sheet } from "./sheet";
import { isLane, laneNamed, ROW_HEIGHT, type Track } from "./tracks";
import type { Pane } from "./usePane";
import type { Readings } from "./useRanks";
import { fineDuration } from "./words";

export interface Marks {
  readonly panes: readonly Pane[];
  readonly readings: Readings;
  readonly path: CriticalPath | undefined;
  readonly selected: EventDetails | undefined;
  readonly area: Area | null;
  readonly t: Translate;
}

function outline({ pen }: Sheet, colour: string, [left, top, width, height]: Box): void {
  pen.strokeStyle = colour;
  pen.lineWidth = 2;
  pen.strokeRect(left, top, Math.max(width, 1), height);
}

function paintSegment(sheet: Sheet, segment: Segment, track: Track, top: number, t: Translate): void {
  if (track.kind !== "path" && (track.rank !== segment.rank || segment.kind === "absent")) return;
  const { palette } = sheet;
  const [left, exactWidth] = extentOf(sheet.scale, segment.start_us, segment.end_us);
  const width = Math.max(exactWidth, 1);
  if (track.kind === "path") {
    const box: Box = [left, top + 4, width > 3 ? width - 0.75 : width, ROW_HEIGHT];
    const styles = { work: palette.path, transfer: palette.communication, absent: sheet.hatch };
    const inks = { work: palette.surface, transfer: palette.ink, absent: palette.text };
    const name = segment.kind === "absent" ? t("Not captured") : t("Rank {0}", segment.rank ?? "?");
    fill(sheet, styles[segment.kind], box);
    label(sheet, name, inks[segment.kind], box);
  } else {
    fill(sheet, palette.path, [left, top, width, track.height], 0.07);
    if (track.kind === "heading") fill(sheet, palette.path, [left, top + track.height - 3, width, 3]);
  }
}

function paintMember(sheet: Sheet, member: Member, top: number, t: Translate): void {
  const { scale, palette } = sheet;
  const [left, width] = extentOf(scale, member.start_us, member.start_us + member.duration_us);
  const [, waited] = extentOf(scale, member.start_us, member.start_us + (member.wait_us ?? 0));
  const waiting: Box = [left, top, waited, ROW_HEIGHT - 1];
  fill(sheet, palette.communication, [left, top, Math.max(width, 1), ROW_HEIGHT - 1]);
  fill(sheet, palette.surface, waiting, 0.72);
  label(sheet, t("waits {0}", fineDuration(member.wait_us)), palette.text, waiting);
  outline(sheet, member.last ? palette.alarm : palette.accent, [left, top, width, ROW_HEIGHT - 1]);
  if (!member.last || left < 0 || left > scale.width) return;
  const text = t("arrives last");
  const room = sheet.pen.measureText(text).width + 12;
  // After it, where it neither meets the arrow nor looks like an earlier start.
  const flag: Box = [Math.min(left + width + 4, scale.width - room), top - 1, room, ROW_HEIGHT + 1];
  fill(sheet, palette.alarm, flag);
  sheet.pen.fillStyle = palette.surface;
  sheet.pen.fillText(text, flag[0] + 6, top + ROW_HEIGHT / 2);
}

function paintSelected(sheet: Sheet, event: TimelineEvent, track: Track, top: number, colour: string): void {
  if (!isLane(track) || track.key !== event.lane) return;
  const { from, to } = periodOf(event);
  const [left, width] = extentOf(sheet.scale, from, to);
  const y = rowTop(top, Math.min(event.row ?? 0, track.rows - 1));
  outline(sheet, colour, [left, y, width, track.lane.kind === "counter" ? track.height - 4 : ROW_HEIGHT - 1]);
}

/** The height of an event, in the first pane that has it in sight; else the edge beyond which it lies. */
function heightOfEvent(panes: readonly Pane[], event: TimelineEvent): number | null {
  const isIts = (track: Track) => track.key === event.lane;
  const pane =
    panes.find(({ inSight }) => inSight.some(isIts)) ?? panes.find(({ tracks }) => tracks.some(isIts));
  const track = pane?.tracks.find(isIts);
  if (!pane || !track || !isLane(track)) return null;
  const top = rowTop(pane.origin + track.top, Math.min(event.row ?? 0, track.rows - 1));
  return clamp(top + ROW_HEIGHT / 2, pane.top, pane.bottom);
}

function paintArrow(
  { pen, scale, palette }: Sheet,
  panes: readonly Pane[],
  from: TimelineEvent,
  to: TimelineEvent,
) {
  const [y0, y1] = [heightOfEvent(panes, from), heightOfEvent(panes, to)];
  if (y0 === null || y1 === null) return;
  const xOfStart = ({ start_us }: TimelineEvent) =>
    clamp(xOf(scale, start_us), -scale.width, 2 * scale.width);
  const [x0, x1] = [xOfStart(from), xOfStart(to)];
  const bend = clamp((x1 - x0) / 2, 24, 120);
  pen.strokeStyle = pen.fillStyle = palette.text;
  pen.lineWidth = 1.5;
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.bezierCurveTo(x0 + bend, y0, x1 - bend, y1, x1 - 6, y1);
  pen.stroke();
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.lineTo(x1 - 8, y1 - 4);
  pen.lineTo(x1 - 8, y1 + 4);
  pen.fill();
}

/** Each event is joined to the latest call before it, so that one launch fans out to all its kernels. */
function paintArrows(sheet: Sheet, { panes, readings, selected }: Marks): void {
  let call: TimelineEvent | undefined;
  for (const event of selected?.links ?? []) {
    const kind = laneNamed(readings, event.lane)?.kind;
    if (call) paintArrow(sheet, panes, call, event);
    if (kind === "host" || kind === "runtime") call = event;
  }
}

function paintArea(sheet: Sheet, area: Area, track: Track, top: number): void {
  const [left, width] = extentOf(sheet.scale, area.from, area.to);
  if (area.lanes.includes(track.key))
    fill(sheet, sheet.palette.accent, [left, top, width, track.height], 0.2);
  for (const x of [left, left + width]) fill(sheet, sheet.palette.accent, [x - 0.5, top, 1, track.height]);
}

export function paintMarks(sheet: Sheet, marks: Marks): void {
  const { panes, path, selected, area, t } = marks;
  const members = new Map<string, Member>();
  for (const member of selected?.collective?.members ?? [])
    members.set(member.lane, member).set(`${member.rank}`, member);
  eachInSight(sheet, panes, (track, top) => {
    for (const segment of path?.segments ?? []) paintSegment(sheet, segment, track, top, t);
    const member = members.get(track.key);
    if (member && track.kind === "lane") paintMember(sheet, member, rowTop(top, 0), t);
    if (member && track.kind === "heading" && !track.isOpen) paintMember(sheet, member, top + 4, t);
    for (const link of selected?.links ?? []) paintSelected(sheet, link, track, top, sheet.palette.accent);
    if (selected?.event) paintSelected(sheet, selected.event, track, top, sheet.palette.text);
    if (area) paintArea(sheet, area, track, top);
  });
  paintArrows(sheet, marks);
}
