import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useTranslate } from "../ui/language";
import { useWidth } from "../ui/useWidth";
import { type LinkPicture, MARGIN, paintLinks, pitchOf } from "./paintLinks";

const MOVES: Readonly<Record<string, readonly [number, number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};
/** Cells too small to aim at give way to a marked one within this many pixels. */
const REACH = 4;

type Cell = readonly [row: number, column: number];

interface HeatMapProps {
  readonly picture: LinkPicture;
  readonly tipOf: (src: number, dst: number) => ComponentChildren;
  readonly onPick: (src: number, dst: number) => void;
}

function cellAt({ map }: LinkPicture, pitch: number, x: number, y: number): Cell | null {
  const { src, dst, slow, wrong_data } = map.matrix;
  const distanceTo = ([row, column]: Cell) => Math.hypot((column + 0.5) * pitch - x, (row + 0.5) * pitch - y);
  const [nearest] = (pitch < 2 * REACH ? [...slow, ...wrong_data] : [])
    .map((index): Cell => [map.placeOf[src[index] ?? 0] ?? -1, map.placeOf[dst[index] ?? 0] ?? -1])
    .filter((cell) => Math.min(...cell) >= 0 && distanceTo(cell) <= REACH)
    .sort((a, b) => distanceTo(a) - distanceTo(b));
  const cell = nearest ?? [Math.floor(y / pitch), Math.floor(x / pitch)];
  return cell.every((place) => place >= 0 && place < map.members.length) ? cell : null;
}

export function HeatMap({ picture, tipOf, onPick }: HeatMapProps) {
  const t = useTranslate();
  const holder = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [pointed, setPointed] = useState<Cell | null>(null);
  const { members } = picture.map;
  const pitch = pitchOf(useWidth(holder), members.length);
  useLayoutEffect(() => {
    if (canvas.current) paintLinks(canvas.current, pitch, picture);
    setPointed(null);
  }, [picture, pitch]);

  const cellOf = ({ offsetX, offsetY }: MouseEvent) =>
    cellAt(picture, pitch, offsetX - MARGIN.left, offsetY - MARGIN.top);
  const pick = (cell: Cell | null) => cell && onPick(members[cell[0]] ?? 0, members[cell[1]] ?? 0);
  const onKeyDown = (event: KeyboardEvent) => {
    const move = MOVES[event.key];
    const within = (place: number) => Math.min(Math.max(place, 0), members.length - 1);
    if (move) setPointed(pointed ? [within(pointed[0] + move[0]), within(pointed[1] + move[1])] : [0, 0]);
    if (event.key === "Enter") pick(pointed);
    if (move) event.preventDefault();
  };
  const [row = 0, column = 0] = pointed ?? [];
  const [left, top] = [MARGIN.left + column * pitch, MARGIN.top + row * pitch];
  const flips = left > (holder.current?.clientWidth ?? 0) - 320;
  return (
    <div ref={holder} class="heat-map">
      <canvas
        ref={canvas}
        tabIndex={0}
        aria-label={t("Heat map. Arrow keys move, and Enter opens the two nodes.")}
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
            {tipOf(members[row] ?? 0, members[column] ?? 0)}
          </div>
        </>
      )}
    </div>
  );
}
