import type { RefObject } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Area } from "./choices";
import { clamp, panned, type Scale, timeAt, zoomed } from "./period";
import { lanesBetween, type Point } from "./pointing";
import type { Pane } from "./usePane";
import type { Move } from "./usePeriod";

/** A press that moves less is a click. */
const SLACK = 4;
const ZOOM_PER_WHEEL_PIXEL = 1.004;
const PIXELS_PER_WHEEL_LINE = 32;

export type Tool = "pan" | "select";

interface Surface {
  readonly canvas: RefObject<HTMLCanvasElement | null>;
  readonly panes: readonly Pane[];
  readonly scale: Scale;
  readonly tool: Tool;
  readonly move: Move;
  readonly onClick: (point: Point) => void;
  readonly onArea: (area: Area) => void;
}

interface Drag {
  readonly tool: Tool;
  readonly start: Point;
  readonly startTime: number;
  last: Point;
  hasMoved: boolean;
}

/** The mouse on the lanes, and on the ruler above them, where heights are negative. */
export function useGestures({ canvas, panes, scale, tool, move, onClick, onArea }: Surface) {
  const drag = useRef<Drag | null>(null);
  const [pointer, setPointer] = useState<Point | null>(null);
  const [draft, setDraft] = useState<Area | null>(null);

  const pointOf = ({ clientX, clientY }: MouseEvent): Point => {
    const { left = 0, top = 0 } = canvas.current?.getBoundingClientRect() ?? {};
    return { x: clientX - left, y: clientY - top };
  };
  const isOnSurface = ({ x }: Point) => x >= 0 && x < scale.width;
  const areaOf = ({ start, startTime }: Drag, end: Point): Area => {
    const endTime = timeAt(scale, clamp(end.x, 0, scale.width));
    const [top, bottom] =
      start.y < 0 ? [0, Number.POSITIVE_INFINITY] : [start.y, end.y].sort((a, b) => a - b);
    const lanes = lanesBetween(panes, top ?? 0, bottom ?? 0);
    return { from: Math.min(startTime, endTime), to: Math.max(startTime, endTime), lanes };
  };
  const stop = () => {
    drag.current = null;
    setDraft(null);
  };

  const onPointerDown = (event: PointerEvent) => {
    const start = pointOf(event);
    if (event.button !== 0 || !isOnSurface(start)) return;
    const selects = start.y < 0 || (tool === "select") !== event.shiftKey;
    const startTime = timeAt(scale, start.x);
    drag.current = { tool: selects ? "select" : "pan", start, startTime, last: start, hasMoved: false };
  };
  const onPointerMove = (event: PointerEvent) => {
    const point = pointOf(event);
    if (!event.buttons) drag.current = null;
    const held = drag.current;
    setPointer(isOnSurface(point) ? point : null);
    if (!held || (!held.hasMoved && Math.hypot(point.x - held.start.x, point.y - held.start.y) < SLACK))
      return;
    // Not on the press itself, which would take the click from a button.
    if (!held.hasMoved) (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    if (held.tool === "select") setDraft(areaOf(held, point));
    else {
      move((period) => panned(period, (held.last.x - point.x) / scale.width));
      const pane = panes.find(({ top, bottom }) => held.start.y >= top && held.start.y < bottom);
      pane?.element.current?.scrollBy(0, held.last.y - point.y);
    }
    held.last = point;
    held.hasMoved = true;
  };
  const onPointerUp = (event: PointerEvent) => {
    const held = drag.current;
    const area = held?.hasMoved && held.tool === "select" ? areaOf(held, pointOf(event)) : null;
    stop();
    if (area?.lanes.length && area.from < area.to) onArea(area);
    if (held && !held.hasMoved && held.start.y >= 0 && !(event.target as Element).closest("button"))
      onClick(held.start);
  };
  const onWheel = (event: WheelEvent) => {
    const point = pointOf(event);
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    const pivot = clamp(point.x / scale.width, 0, 1);
    if (event.shiftKey || Math.abs(across) > Math.abs(down))
      move((period) => panned(period, (across || down) / scale.width));
    else if (event.ctrlKey || event.metaKey || point.y < 0)
      move((period) => zoomed(period, ZOOM_PER_WHEEL_PIXEL ** down, pivot));
    else return;
    event.preventDefault();
  };
  const handlers = {
    onPointerDown,
    onPointerMove,
    onPointerUp,
    onPointerCancel: stop,
    onPointerLeave: () => setPointer(null),
    onWheel,
  };
  return { handlers, pointer, draft, dragging: drag.current?.hasMoved ? drag.current.tool : null };
}
