/** The cards themselves, and how pointer and keyboard reach them. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Axis, Layout } from "../data/answers";
import { useTranslate } from "../ui/language";
import { Menu, type MenuItem } from "../ui/Menu";
import type { Theme } from "../ui/theme";
import { useWidth } from "../ui/useWidth";
import { boxOf, cardUnder, geometryOf } from "./geometry";
import { type Line, Overlay } from "./Overlay";
import { type Picture, paint } from "./paint";

interface RankGridProps extends Omit<Picture, "geometry"> {
  readonly layout: Layout;
  readonly hasTp: boolean;
  readonly mostHeight: number;
  readonly theme: Theme;
  readonly frames: readonly Axis[];
  readonly lines: readonly Line[];
  readonly culprits: readonly number[];
  readonly scopeNames: readonly string[];
  readonly card: number | null;
  readonly tipOf: (card: number) => ComponentChildren;
  readonly menuOf: (card: number) => readonly MenuItem[];
  readonly onLineMenu: (scope: string, event: MouseEvent) => void;
  readonly onCard: (card: number | null) => void;
  readonly onChoose: (scope: string, adds: boolean) => void;
}

const MOVES: Readonly<Record<string, readonly [number, number]>> = {
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  PageUp: [0, -32],
  PageDown: [0, 32],
  Home: [0, Number.NEGATIVE_INFINITY],
  End: [0, Number.POSITIVE_INFINITY],
};

export function RankGrid(props: RankGridProps) {
  const { grid, layout, hasTp, mostHeight, values, scale, chosen, labelsStages, theme, card, onCard } = props;
  const { captionOf } = props;
  const hasCaptions = captionOf !== undefined;
  const t = useTranslate();
  const holder = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const width = useWidth(holder);
  const [pointedAt, setPointed] = useState<number | null>(null);
  const [menu, setMenu] = useState<{ card: number; x: number; y: number } | null>(null);
  const pointed = pointedAt !== null && pointedAt < values.length ? pointedAt : null;
  const geometry = useMemo(
    () => geometryOf(grid, layout, hasTp, width || innerWidth, mostHeight, hasCaptions),
    [grid, layout, hasTp, width, mostHeight, hasCaptions],
  );

  // Painting reads the theme's colours from the style sheet.
  useLayoutEffect(() => {
    if (canvas.current && width)
      paint(canvas.current, width, { grid, geometry, values, scale, chosen, labelsStages, captionOf });
  }, [grid, geometry, width, values, scale, chosen, labelsStages, captionOf, theme]);

  const inWindow = (of: number) => {
    const [origin, box] = [holder.current?.getBoundingClientRect(), boxOf(grid, geometry, of)];
    return {
      x: (origin?.x ?? 0) + box.x + box.width,
      y: (origin?.y ?? 0) + box.y + box.height,
      left: (origin?.x ?? 0) + box.x,
    };
  };
  const reveal = (of: number) => {
    const { y } = inWindow(of);
    if (y < 60 || y > innerHeight) scrollBy(0, y - innerHeight / 2);
  };
  // A link opens at the findings, so only a card that is chosen later is scrolled to.
  const cardBefore = useRef(card);
  useLayoutEffect(() => {
    if (card !== null && card !== cardBefore.current) reveal(card);
    cardBefore.current = card;
  }, [card]);
  const under = (event: MouseEvent) => {
    const origin = holder.current?.getBoundingClientRect();
    return origin ? cardUnder(grid, geometry, event.clientX - origin.x, event.clientY - origin.y) : null;
  };
  const openMenu = (of: number | null, event: Event) => {
    if (of === null || !props.menuOf(of).length) return;
    event.preventDefault();
    setMenu({ card: of, ...inWindow(of) });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const from = pointed ?? card ?? 0;
    const move = MOVES[event.key];
    if (move) {
      const row = Math.min(Math.max((grid.cells.row[from] ?? 0) + move[0], 0), grid.rows - 1);
      const column = Math.min(Math.max((grid.cells.column[from] ?? 0) + move[1], 0), grid.columns - 1);
      const to = geometry.cardAt[row * grid.columns + column] ?? from;
      reveal(to);
      setPointed(to);
    } else if (event.key === "Enter" || event.key === " ") onCard(from);
    else if (event.key === "Escape") onCard(null);
    else if (event.key === "ContextMenu" || (event.key === "F10" && event.shiftKey)) openMenu(from, event);
    else return;
    event.preventDefault();
  };

  const tip = pointed === null || menu ? null : inWindow(pointed);
  const flips = tip !== null && tip.x > innerWidth - 480;
  return (
    <>
      <div
        ref={holder}
        class="rank-grid"
        role="application"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it handles its own keys, as its role says
        tabIndex={0}
        aria-label={t("Rank grid. Arrow keys move, Enter selects, Shift+F10 opens the menu.")}
        style={{ height: `${geometry.height}px` }}
        onPointerMove={(event) => setPointed(under(event))}
        onPointerLeave={() => setPointed(null)}
        onBlur={() => setPointed(null)}
        onFocus={(event) => event.currentTarget.matches(":focus-visible") && setPointed(pointed ?? card ?? 0)}
        onClick={(event) =>
          event.target === canvas.current && onCard(under(event) === card ? null : under(event))
        }
        onContextMenu={(event) => {
          const line = (event.target as Element).closest<SVGElement>("[data-scope]")?.dataset.scope;
          if (line) props.onLineMenu(line, event);
          else openMenu(under(event), event);
        }}
        onKeyDown={onKeyDown}
      >
        <canvas ref={canvas} style={{ width: `${width}px`, height: `${geometry.height}px` }} />
        <Overlay
          grid={grid}
          geometry={geometry}
          layout={layout}
          width={width}
          frames={props.frames}
          lines={props.lines}
          culprits={props.culprits}
          marked={[card, pointed].filter((each) => each !== null)}
          scopeNames={props.scopeNames}
          onChoose={props.onChoose}
        />
      </div>
      {tip && pointed !== null && (
        <div
          class="floating tip"
          role="tooltip"
          aria-live="polite"
          style={{
            ...(flips ? { right: `${innerWidth - tip.left + 8}px` } : { left: `${tip.x + 8}px` }),
            ...(tip.y > innerHeight - 330 ? { bottom: "8px" } : { top: `${tip.y + 8}px` }),
          }}
        >
          {props.tipOf(pointed)}
        </div>
      )}
      {menu && <Menu x={menu.x} y={menu.y} items={props.menuOf(menu.card)} onClose={() => setMenu(null)} />}
    </>
  );
}
