/** The ruler, the pinned lanes and the ranks. Only what is in sight is read, asked for and drawn. */
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { CriticalPath, EventDetails } from "../data/timeline";
import { Problem } from "../ui/controls";
import { percent } from "../ui/format";
import { useTranslate } from "../ui/language";
import { useWidth } from "../ui/useWidth";
import { type Area, areaText, parseSpot, rankOfLane, spotOf, spotText } from "./choices";
import { Painting } from "./Painting";
import { periodOf, revealing, timeAt } from "./period";
import { drawnAt, neighbourOf, type Point, trackAt } from "./pointing";
import { Ruler } from "./Ruler";
import type { Scene } from "./scene";
import { rowTop } from "./sheet";
import { type Hovered, Tip } from "./Tip";
import { TrackLabel } from "./TrackLabel";
import { heightOf, isLane, pinnedTracks, ROW_HEIGHT, rankTracks, type Track, tracksBetween } from "./tracks";
import { type Tool, useGestures } from "./useGestures";
import { useKeys } from "./useKeys";
import { bringIntoSight, type Pane, usePane } from "./usePane";
import { usePath, usePictures } from "./usePictures";

/** The style sheet takes it from here. */
const LABEL_WIDTH = 330;
/** Lanes this near are asked for too, so that they are ready when they scroll in. */
const LOOK_AHEAD = 80;
const ARROWS: Readonly<Record<string, readonly [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function nearSight({ tracks, top, bottom, origin }: Pane): Track[] {
  return tracksBetween(tracks, top - origin - LOOK_AHEAD, bottom - origin + LOOK_AHEAD);
}

function ranksToRead(tracks: readonly Track[]): number[] {
  return [...new Set(tracks.flatMap((track) => (track.kind === "gap" || isLane(track) ? track.rank : [])))];
}

/** Scrolls to each newly selected event once; first to its rank, if that has yet to be read. */
function useScrollToSelection(event: string, panes: readonly Pane[]): void {
  const shown = useRef("");
  useLayoutEffect(() => {
    const spot = parseSpot(event);
    if (!spot) shown.current = "";
    if (!spot || shown.current === event) return;
    const isIts = ({ key }: Track) => key === spot.lane || key === `${rankOfLane(spot.lane)} gap`;
    const pane =
      panes.find(({ inSight }) => inSight.some(isIts)) ?? panes.find(({ tracks }) => tracks.some(isIts));
    const track = pane?.tracks.find(isIts);
    if (!pane || !track) return;
    bringIntoSight(
      pane,
      rowTop(track.top, isLane(track) ? Math.min(spot.row, track.rows - 1) : 0),
      ROW_HEIGHT,
    );
    if (isLane(track)) shown.current = event;
  }, [event, ...panes.map(({ tracks }) => tracks)]);
}

function PaneList({ scene, pane, isPinned }: { scene: Scene; pane: Pane; isPinned: boolean }) {
  const t = useTranslate();
  const topmost = pane.inSight.find(({ top, height }) => pane.origin + top + height >= pane.top + ROW_HEIGHT);
  // No label shows the period, so panning and hovering leave them alone.
  const labels = useMemo(
    () =>
      nearSight(pane).map((track) => (
        <TrackLabel key={track.key} scene={scene} track={track} namesRank={isPinned || track === topmost} />
      )),
    [pane.tracks, pane.origin, pane.top, pane.bottom, scene.place, scene.capture],
  );
  return (
    <div ref={pane.element} class={isPinned ? "pane pinned" : "pane"} onScroll={pane.measure}>
      <ul
        aria-label={t(isPinned ? "Pinned lanes" : "Lanes")}
        style={{ height: `${heightOf(pane.tracks)}px` }}
      >
        {labels}
      </ul>
    </div>
  );
}

function PathShares({ path }: { readonly path: CriticalPath }) {
  const t = useTranslate();
  const shares = path.ranks.map(({ rank, share }) => `${t("Rank {0}", rank)} ${percent(share)}`);
  return (
    <p class="hint shares">
      <i class="swatch" style={{ background: "var(--path)" }} />
      {shares.length
        ? t("Most of the critical path: {0}", shares.join(" · "))
        : t("This profile gives no critical path.")}
    </p>
  );
}

interface BoardProps {
  readonly scene: Scene;
  readonly lanesElement: RefObject<HTMLDivElement | null>;
  readonly tool: Tool;
  readonly selected: EventDetails | undefined;
  readonly area: Area | null;
  readonly commands: Readonly<Record<string, () => void>>;
  readonly onRanksInSight: (ranks: readonly number[]) => void;
}

export function Board({ scene, lanesElement, tool, selected, area, commands, onRanksInSight }: BoardProps) {
  const { readings, ranks, pins, flipped, align, place, go, move } = scene;
  const t = useTranslate();
  const canvas = useRef<HTMLCanvasElement>(null);
  const hasPath = place.path === "1";
  const pinned = usePane(
    useMemo(() => pinnedTracks(pins, readings, flipped, hasPath), [pins, readings, flipped, hasPath]),
    0,
  );
  const listed = usePane(
    useMemo(() => rankTracks(ranks, readings, flipped), [ranks, readings, flipped]),
    pinned.element.current?.offsetHeight ?? 0,
  );
  const panes = [pinned, listed];
  const scale = { ...scene.period, width: Math.max(useWidth(listed.element) - LABEL_WIDTH, 0) };
  useScrollToSelection(place.event, panes);

  const needed = ranksToRead(panes.flatMap(({ inSight }) => inSight));
  useLayoutEffect(() => onRanksInSight(needed), [needed.join()]);
  const lanes = panes.flatMap(nearSight).filter(isLane);
  const spans = usePictures(
    lanes.map(({ key }) => key),
    scale,
    align,
  );
  const { path, ...pathAnswer } = usePath(hasPath, scale, align);
  const error = spans.error ?? pathAnswer.error;
  const isBusy =
    !scale.width ||
    spans.isDue ||
    pathAnswer.isDue ||
    needed.some((rank) => readings.get(rank)?.align !== align);

  const eventAt = ({ x, y }: Point) => {
    const found = trackAt(panes, y);
    const picture = found && spans.pictures.get(found.track.key);
    return picture ? drawnAt(picture, found.row, scale, x) : null;
  };
  const hoveredAt = (point: Point): Hovered | null => {
    if (trackAt(panes, point.y)?.track.kind !== "path") return eventAt(point);
    const time = timeAt(scale, point.x);
    const segment = path?.segments.find(({ start_us, end_us }) => start_us <= time && time <= end_us);
    return segment ? { kind: "segment", segment } : null;
  };
  const { handlers, pointer, draft, dragging } = useGestures({
    canvas,
    panes,
    scale,
    tool,
    move,
    onClick: (point) => {
      const spot = eventAt(point)?.spot;
      go({ event: spot ? spotText(spot) : "", area: "" });
    },
    onArea: (chosen) => go({ area: areaText(chosen), event: "" }),
  });
  useKeys({ move, commands, pivot: pointer ? pointer.x / scale.width : 0.5 });
  const onKeyDown = (event: KeyboardEvent) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey) return;
    event.preventDefault();
    const distinct = lanes.filter(({ key }, index) => lanes.findIndex((lane) => lane.key === key) === index);
    const next = neighbourOf(selected?.event ?? null, arrow, distinct, spans.pictures, scale);
    if (!next) return;
    const { from, to } = periodOf(next);
    if (to < scale.from || from > scale.to) move((period) => revealing(period, { from, to: from }));
    go({ event: spotText(spotOf(next)), area: "" }, "replace");
  };

  const hovered = pointer && !dragging ? hoveredAt(pointer) : null;
  const corner = hovered && canvas.current?.getBoundingClientRect();
  const cursor =
    dragging === "pan" ? "panning" : (dragging ?? (hovered && hovered.kind !== "segment" ? "picking" : tool));
  const keyboard = { tabIndex: 0, onKeyDown };
  return (
    <>
      {error && <Problem error={error} />}
      {path && <PathShares path={path} />}
      <div
        class="board"
        aria-busy={isBusy}
        data-period={`${scale.from},${scale.to}`}
        style={{ "--label-width": `${LABEL_WIDTH}px` }}
        {...handlers}
      >
        <Ruler scene={scene} scale={scale} area={draft ?? area} />
        <div
          ref={lanesElement}
          class={`panes ${cursor}`}
          role="application"
          aria-label={t("Timeline. W and S zoom, A and D pan, and the arrow keys select events.")}
          {...keyboard}
        >
          <PaneList scene={scene} pane={pinned} isPinned={true} />
          <PaneList scene={scene} pane={listed} isPinned={false} />
          <Painting
            canvas={canvas}
            scale={scale}
            panes={panes}
            pictures={spans.pictures}
            readings={readings}
            sought={place.find.toLowerCase()}
            path={path}
            selected={selected}
            area={draft ?? area}
            t={t}
          />
          {pointer && !dragging && <i class="hairline" style={{ left: `${LABEL_WIDTH + pointer.x}px` }} />}
        </div>
        {pointer && hovered && corner && (
          <Tip hovered={hovered} at={{ x: corner.left + pointer.x, y: corner.top + pointer.y }} />
        )}
      </div>
    </>
  );
}
