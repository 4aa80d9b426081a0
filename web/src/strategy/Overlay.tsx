/** What lies over the cards and can be clicked: frames, the lines of one card's groups, and marks. */
import { useMemo } from "preact/hooks";
import type { Axis, Grid, Layout } from "../data/answers";
import type { Scope } from "../data/scope";
import { type Box, boxOf, frameNearest, framesIn, type Geometry } from "./geometry";

export interface Line {
  readonly axis: Axis;
  readonly scope: Scope;
  readonly cards: readonly number[];
}

/** Where each kind's line crosses a card, as fractions of its width and height. */
const CROSSINGS: Readonly<Record<Axis, readonly [number, number]>> = {
  pp: [0.1, 0.5],
  tp: [0.5, 0.1],
  cp: [0.75, 0.24],
  dp: [0.5, 0.9],
  ep: [0.3, 0.76],
  moe_tp: [0.9, 0.38],
};

function outline({ x, y, width, height }: Box, reach = 0): string {
  return `M${x - reach} ${y - reach}h${width + 2 * reach}v${height + 2 * reach}h${-width - 2 * reach}z`;
}

interface Surface {
  readonly grid: Grid;
  readonly geometry: Geometry;
}

function GroupLine({
  grid,
  geometry,
  line,
  isChosen,
}: Surface & { readonly line: Line; readonly isChosen: boolean }) {
  const [across, down] = CROSSINGS[line.axis];
  const points = line.cards.map((card) => {
    const box = boxOf(grid, geometry, card);
    return {
      band: geometry.ys[grid.cells.column[card] ?? 0],
      at: `${box.x + across * box.width} ${box.y + down * box.height}`,
    };
  });
  const path = points.map(({ band, at }, i) => `${points[i - 1]?.band === band ? "L" : "M"}${at}h0`).join("");
  return (
    <g class={`group-line of-${line.axis}${isChosen ? " chosen" : ""}`} data-scope={line.scope.name}>
      <path class="halo" d={path} />
      <path d={path} />
      <path class="dots" d={points.map(({ at }) => `M${at}h0`).join("")} />
    </g>
  );
}

interface FramesProps extends Surface {
  readonly layout: Layout;
  readonly axis: Axis;
  readonly scopeNames: readonly string[];
  readonly onChoose: (scope: string, adds: boolean) => void;
}

/** One path for all frames of a kind, since there can be thousands. The Rank Group list reaches them by keyboard. */
function Frames({ grid, geometry, layout, axis, scopeNames, onChoose }: FramesProps) {
  const frames = useMemo(() => framesIn(grid, geometry, layout, axis), [grid, geometry, layout, axis]);
  const all = useMemo(() => frames.map((frame) => outline(frame)).join(""), [frames]);
  const chosen = frames.filter(({ lowest }) => scopeNames.includes(`in-${axis}:${lowest}`));
  return (
    <g class={`frames of-${axis}`}>
      <path d={all} />
      <path class="chosen" d={chosen.map((frame) => outline(frame)).join("")} />
      <path
        class="target"
        d={all}
        stroke-width={geometry.air + 1}
        onPointerUp={(event) => {
          const frame = frameNearest(frames, event.offsetX, event.offsetY);
          if (frame && event.button === 0)
            onChoose(`in-${axis}:${frame.lowest}`, event.ctrlKey || event.metaKey);
        }}
      />
    </g>
  );
}

interface OverlayProps extends Omit<FramesProps, "axis"> {
  readonly width: number;
  readonly frames: readonly Axis[];
  readonly lines: readonly Line[];
  readonly culprits: readonly number[];
  readonly marked: readonly number[];
}

export function Overlay({ width, frames, lines, culprits, marked, ...shared }: OverlayProps) {
  const { grid, geometry, scopeNames, onChoose } = shared;
  const around = (cards: readonly number[], reach: number) =>
    cards.map((card) => outline(boxOf(grid, geometry, card), reach)).join("");
  const isSmall = geometry.cardWidth < 16;
  const chooseLine = (event: PointerEvent) => {
    const scope = (event.target as Element).closest<SVGElement>("[data-scope]")?.dataset.scope;
    if (scope && event.button === 0) onChoose(scope, event.ctrlKey || event.metaKey);
  };
  return (
    <svg
      class={isSmall ? "overlay small" : "overlay"}
      width={width}
      height={geometry.height}
      aria-hidden="true"
      onPointerUp={chooseLine}
    >
      {frames.map((axis) => (
        <Frames key={axis} axis={axis} {...shared} />
      ))}
      <path class="culprits" d={around(culprits, isSmall ? 1 : 0)} />
      <path class="marked" d={around(marked, isSmall ? 3 : 1)} />
      {lines.map((line) => (
        <GroupLine
          key={line.axis}
          grid={grid}
          geometry={geometry}
          line={line}
          isChosen={scopeNames.includes(line.scope.name)}
        />
      ))}
    </svg>
  );
}
