/** A square of cells on a canvas, which pointer and keyboard can reach. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useWidth } from "./useWidth";

const MOVES: Readonly<Record<string, readonly [number, number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};
/** Cells too small to aim at give way to a notable one within this many pixels. */
const REACH = 4;

export type Cell = readonly [row: number, column: number];

interface CellMapProps {
  readonly label: string;
  readonly count: number;
  readonly margin: { readonly left: number; readonly top: number };
  readonly pitchOf: (width: number, count: number) => number;
  /** It is painted again when this function is another. */
  readonly paint: (canvas: HTMLCanvasElement, pitch: number) => void;
  readonly notable: readonly Cell[];
  readonly tipOf: (cell: Cell) => ComponentChildren;
  readonly onPick: (cell: Cell) => void;
}

function cellAt({ count, notable }: CellMapProps, pitch: number, x: number, y: number): Cell | null {
  let [nearest, least]: [Cell, number] = [[Math.floor(y / pitch), Math.floor(x / pitch)], REACH ** 2];
  for (const cell of pitch < 2 * REACH ? notable : []) {
    const squared = ((cell[1] + 0.5) * pitch - x) ** 2 + ((cell[0] + 0.5) * pitch - y) ** 2;
    if (squared < least) [nearest, least] = [cell, squared];
  }
  return nearest.every((place) => place >= 0 && place < count) ? nearest : null;
}

export function CellMap(props: CellMapProps) {
  const { count, margin, paint, onPick } = props;
  const holder = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [pointed, setPointed] = useState<Cell | null>(null);
  const pitch = props.pitchOf(useWidth(holder), count);
  useLayoutEffect(() => {
    if (canvas.current) paint(canvas.current, pitch);
    setPointed(null);
  }, [paint, pitch]);

  const cellOf = ({ offsetX, offsetY }: MouseEvent) =>
    cellAt(props, pitch, offsetX - margin.left, offsetY - margin.top);
  const pick = (cell: Cell | null) => cell && onPick(cell);
  const onKeyDown = (event: KeyboardEvent) => {
    const move = MOVES[event.key];
    const within = (place: number) => Math.min(Math.max(place, 0), count - 1);
    if (move) setPointed(pointed ? [within(pointed[0] + move[0]), within(pointed[1] + move[1])] : [0, 0]);
    if (event.key === "Enter") pick(pointed);
    if (move) event.preventDefault();
  };
  const [row = 0, column = 0] = pointed ?? [];
  const [left, top] = [margin.left + column * pitch, margin.top + row * pitch];
  const flips = left > (holder.current?.clientWidth ?? 0) - 320 && left > 240;
  return (
    <div ref={holder} class="heat-map">
      <canvas
        ref={canvas}
        tabIndex={0}
        aria-label={props.label}
        onMouseMove={(event) => setPointed(cellOf(event))}
        onMouseLeave={() => setPointed(null)}
        onBlur={() => setPointed(null)}
        onClick={(event) => pick(cellOf(event))}
        onKeyDown={onKeyDown}
      />
      {pointed && (
        <>
          <i
            class="cursor"
            style={{ left: `${left}px`, top: `${top}px`, width: `${pitch}px`, height: `${pitch}px` }}
          />
          <div
            class={flips ? "floating tip flipped" : "floating tip"}
            role="tooltip"
            aria-live="polite"
            style={{ left: `${flips ? left - 8 : left + pitch + 8}px`, top: `${top}px` }}
          >
            {props.tipOf(pointed)}
          </div>
        </>
      )}
    </div>
  );
}
