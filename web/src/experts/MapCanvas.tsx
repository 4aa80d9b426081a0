/** One heat map, which pointer, wheel and keyboard can reach. */
import { useContext, useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { OneMap } from "../data/experts";
import type { Cell } from "../ui/CellMap";
import { useTranslate } from "../ui/language";
import { penFor } from "../ui/pen";
import { CurrentTheme } from "../ui/theme";
import { useWidth } from "../ui/useWidth";
import { CellFacts } from "./CellFacts";
import { MARGIN, type Paints, paintMap, paintsOf } from "./paintMap";
import { type Shading, shadesOf } from "./shading";
import { axisOf, panned, revealing, WHOLE, type Window, within, zoomed } from "./window";
import { rowName, VERSION_NAMES } from "./words";

const FAR = 1e9;
const MOVES: Readonly<Record<string, Cell>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [0, -FAR],
  End: [0, FAR],
};
const ZOOMS: Readonly<Record<string, number>> = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };
const LEAST_DRAG = 4;
const WIDEST_CELL = 120;
const TIP_WIDTH = 220;

interface MapCanvasProps {
  readonly one: OneMap;
  readonly shading: Shading | null;
  readonly worst: number;
  readonly shown: Window;
  readonly onShow: (change: (shown: Window) => Window) => void;
  readonly chosen: Cell | null;
  readonly onChoose: (cell: Cell | null) => void;
}

export function MapCanvas({ one, shading, worst, shown, onShow, chosen, onChoose }: MapCanvasProps) {
  const t = useTranslate();
  const theme = useContext(CurrentTheme);
  const holder = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const tools = useRef<{ readonly pen: CanvasRenderingContext2D; readonly paints: Paints } | null>(null);
  const drag = useRef<{ x: number; y: number; hasMoved: boolean } | null>(null);
  const [pointed, setPointed] = useState<Cell | null>(null);
  const { layer_count: rows, column_count: columns, version } = one.map;
  const room = useWidth(holder);
  const width = within(room - MARGIN.left - MARGIN.right, 1, Math.max(columns * WIDEST_CELL, 240));
  const height = Math.min(rows * 32, within(rows * 9, 480, 640));
  const [x, y] = [axisOf(shown.x, columns, width), axisOf(shown.y, rows, height)];
  const shades = useMemo(() => shadesOf(one, shading), [one, shading]);

  useLayoutEffect(() => {
    const pen =
      canvas.current && penFor(canvas.current, width + MARGIN.left + MARGIN.right, height + MARGIN.top + 6);
    tools.current = pen && { pen, paints: paintsOf(pen, theme) };
  }, [width, height, theme]);
  useLayoutEffect(() => {
    const across = t(
      version === "profiling" ? "Expert Index (one column for each rank)" : "Expert Index|axis",
    );
    const titles = {
      x: across,
      y: t(rowName(one.map)),
      bars: one.map.imbalance === null ? "" : t("Imbalance"),
    };
    const picture = { one, shades, plot: { width, height }, x, y, worst, titles };
    if (tools.current && room) paintMap(tools.current.pen, picture, tools.current.paints);
  }, [shades, shown, worst, room, height, theme, t]);
  useEffect(() => setPointed(null), [one]);

  const zoom = (factor: number, left: number, top: number) =>
    onShow((from) =>
      zoomed(from, { width: width / columns, height: height / rows }, factor, [
        within(left / width, 0, 1),
        within(top / height, 0, 1),
      ]),
    );
  const cellAt = ({ offsetX, offsetY }: MouseEvent): Cell | null => {
    const [left, top] = [offsetX - MARGIN.left, offsetY - MARGIN.top];
    return left < 0 || left >= width || top < 0 || top >= height ? null : [y.indexAt(top), x.indexAt(left)];
  };
  const onWheel = (event: WheelEvent) => {
    const pixels = event.deltaMode ? 32 : 1;
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey)
      zoom(
        2 ** (-within(event.deltaY * pixels, -200, 200) / 200),
        event.offsetX - MARGIN.left,
        event.offsetY - MARGIN.top,
      );
    else if (shown.x.length < 1 && (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)))
      onShow((from) => panned(from, (sideways * pixels) / width, 0));
    else return;
    event.preventDefault();
    setPointed(null);
  };
  const onPointerDown = (event: PointerEvent) => {
    if (event.button) return;
    drag.current = { x: event.clientX, y: event.clientY, hasMoved: false };
    canvas.current?.setPointerCapture(event.pointerId);
  };
  const onPointerMove = (event: PointerEvent) => {
    const from = event.buttons ? drag.current : null;
    const [right, down] = from ? [from.x - event.clientX, from.y - event.clientY] : [0, 0];
    if (!from?.hasMoved && Math.hypot(right, down) < LEAST_DRAG) return setPointed(cellAt(event));
    drag.current = { x: event.clientX, y: event.clientY, hasMoved: true };
    setPointed(null);
    onShow((before) => panned(before, right / width, down / height));
  };
  const onPointerUp = (event: PointerEvent) => {
    if (drag.current && !drag.current.hasMoved) onChoose(cellAt(event));
    drag.current = null;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [move, factor, from] = [MOVES[event.key], ZOOMS[event.key], pointed ?? chosen];
    if (move) {
      const [row, column] = from
        ? [within(from[0] + move[0], 0, rows - 1), within(from[1] + move[1], 0, columns - 1)]
        : [y.first, x.first];
      setPointed([row, column]);
      onShow((before) => ({ x: revealing(before.x, column, columns), y: revealing(before.y, row, rows) }));
    } else if (factor)
      zoom(factor, from ? x.placeOf(from[1] + 0.5) : width / 2, from ? y.placeOf(from[0] + 0.5) : height / 2);
    else if (event.key === "0") onShow(() => WHOLE);
    else if (event.key === "Enter" || event.key === "Escape") onChoose(event.key === "Enter" ? from : null);
    else return;
    event.preventDefault();
  };

  const boxOf = (cell: Cell | null) => {
    if (!cell || cell[0] < y.first || cell[0] >= y.end || cell[1] < x.first || cell[1] >= x.end) return null;
    const [left, top] = [Math.max(x.placeOf(cell[1]), 0), Math.max(y.placeOf(cell[0]), 0)];
    const [right, bottom] = [
      Math.min(x.placeOf(cell[1] + 1), width),
      Math.min(y.placeOf(cell[0] + 1), height),
    ];
    return { left: MARGIN.left + left, top: MARGIN.top + top, width: right - left, height: bottom - top };
  };
  const inPixels = (box: Readonly<Record<string, number>>) =>
    Object.fromEntries(Object.entries(box).map(([side, pixels]) => [side, `${pixels}px`]));
  const [pointedBox, chosenBox] = [boxOf(pointed), boxOf(chosen)];
  const flips = pointedBox && pointedBox.left + pointedBox.width > room - TIP_WIDTH;
  return (
    <div ref={holder} class="heat-map">
      <canvas
        ref={canvas}
        tabIndex={0}
        aria-label={t(
          "{0}: heat map. Arrow keys move, Enter chooses, + and - zoom, 0 resets.",
          t(VERSION_NAMES[version]),
        )}
        onWheel={onWheel}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onPointerLeave={() => setPointed(null)}
        onBlur={() => setPointed(null)}
        onKeyDown={onKeyDown}
      />
      {chosenBox && <i class="cursor chosen" style={inPixels(chosenBox)} />}
      {pointed && pointedBox && (
        <>
          <i class="cursor" style={inPixels(pointedBox)} />
          <div
            class={flips ? "floating tip flipped" : "floating tip"}
            role="tooltip"
            aria-live="polite"
            style={inPixels({
              left: pointedBox.left + (flips ? -8 : pointedBox.width + 8),
              top: pointedBox.top,
            })}
          >
            <CellFacts one={one} cell={pointed} />
          </div>
        </>
      )}
    </div>
  );
}
