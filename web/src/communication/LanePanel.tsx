/** A group's operations side by side on aligned clocks. */
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Call, Lanes } from "../data/communication";
import { type Go, listOf, numberOf } from "../data/place";
import { keyOf } from "../data/source";
import { useAnswer } from "../data/useAnswer";
import { Await, Panel } from "../ui/controls";
import { duration } from "../ui/format";
import { useTranslate } from "../ui/language";
import { CurrentTheme } from "../ui/theme";
import { useWidth } from "../ui/useWidth";
import type { PanelProps } from "./choice";
import { callAt, type Period, paintLanes, timeAt } from "./paintLanes";
import { Pager, TimeLegend, useOffset } from "./parts";

const SHORTEST_DRAG = 5;
const SHORTEST_PERIOD_US = 1;

function periodOf(text: string): Period | null {
  const [from = null, to = null] = listOf(text).map(numberOf);
  return from !== null && to !== null && from < to ? [from, to] : null;
}

function zoomTo(go: Go, from: number, to: number): void {
  go({ period: [from, Math.max(to, from + SHORTEST_PERIOD_US)].map((us) => Number(us.toFixed(3))).join() });
}

function CallTip({ rank, call }: { readonly rank: number; readonly call: Call }) {
  const t = useTranslate();
  const [, kind, , length, wait, transfer, last] = call;
  return (
    <>
      <strong>
        {kind ?? t("Unknown")} · {t("Rank {0}", rank)}
      </strong>
      <p>
        {wait === null
          ? `${t("Unmatched")} ${duration(length)}`
          : `${t("Waiting")} ${duration(wait)} · ${t("Transfer")} ${duration(transfer)}`}
      </p>
      {last !== null && <p>{t("Rank {0} arrives last", last)}</p>}
    </>
  );
}

interface SurfaceProps {
  readonly lanes: Lanes["lanes"];
  readonly period: Period;
  readonly chosen: number | null;
  readonly go: Go;
}

function Surface({ lanes, period, chosen, go }: SurfaceProps) {
  const t = useTranslate();
  const holder = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [theme, width] = [useContext(CurrentTheme), useWidth(holder)];
  const [pointer, setPointer] = useState<{ x: number; y: number } | null>(null);
  const [dragFrom, setDragFrom] = useState<number | null>(null);
  const picture = { lanes, period, width, chosen };
  useLayoutEffect(() => {
    if (canvas.current) paintLanes(canvas.current, picture);
  }, [lanes, period[0], period[1], width, chosen, theme]);

  const onPointerUp = ({ offsetX, offsetY }: PointerEvent) => {
    if (dragFrom === null) return;
    setDragFrom(null);
    if (Math.abs(offsetX - dragFrom) < SHORTEST_DRAG)
      go({ op: `${callAt(picture, offsetX, offsetY)?.call[0] ?? ""}` });
    else
      zoomTo(go, timeAt(picture, Math.min(dragFrom, offsetX)), timeAt(picture, Math.max(dragFrom, offsetX)));
  };
  const pointed = pointer && dragFrom === null ? callAt(picture, pointer.x, pointer.y) : null;
  return (
    <div ref={holder} class="heat-map group-lanes">
      <canvas
        ref={canvas}
        role="img"
        aria-label={t("The calls of each rank. The table of operations has the same figures.")}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setDragFrom(event.offsetX);
        }}
        onPointerMove={({ offsetX, offsetY }) => setPointer({ x: offsetX, y: offsetY })}
        onPointerLeave={() => setPointer(null)}
        onPointerUp={onPointerUp}
      />
      {pointer && dragFrom !== null && (
        <i
          class="dragged"
          style={{ left: `${Math.min(dragFrom, pointer.x)}px`, width: `${Math.abs(pointer.x - dragFrom)}px` }}
        />
      )}
      {pointer && pointed && (
        <div
          class={pointer.x > width - 320 ? "floating tip flipped" : "floating tip"}
          role="tooltip"
          style={{
            left: `${pointer.x + (pointer.x > width - 320 ? -12 : 12)}px`,
            top: `${pointer.y + 44}px`,
          }}
        >
          <CallTip {...pointed} />
        </div>
      )}
    </div>
  );
}

export function LanePanel({ ofKind, place, go }: PanelProps) {
  const t = useTranslate();
  const [offset, turn] = useOffset(keyOf("", ofKind));
  const whole = useAnswer<Lanes>(keyOf("comm/lanes", { ...ofKind, offset }));
  const zoomed = periodOf(place.period);
  // An answer that left nothing out serves every zoom, in a saved report too.
  const closer = useAnswer<Lanes>(
    zoomed && whole.data?.reduced && !whole.loading
      ? keyOf("comm/lanes", { ...ofKind, offset, from_us: zoomed[0], to_us: zoomed[1] })
      : null,
  );
  const answer = closer.data || closer.error ? closer : whole;
  const period: Period = zoomed ?? [
    whole.data?.start_us ?? 0,
    Math.max(whole.data?.end_us ?? 0, (whole.data?.start_us ?? 0) + 1),
  ];
  const [from, to] = period;
  const moves = [
    ["Earlier", -0.5, -0.5],
    ["Later", 0.5, 0.5],
    ["Zoom", 0.25, -0.25],
    ["Zoom Out", -0.5, 0.5],
  ] as const;
  const tools = (
    <span class="tools">
      {moves.map(([title, start, end]) => (
        <button
          key={title}
          type="button"
          onClick={() => zoomTo(go, from + start * (to - from), to + end * (to - from))}
        >
          {t(title)}
        </button>
      ))}
      <button type="button" disabled={!zoomed} onClick={() => go({ period: "" })}>
        {t("Reset")}
      </button>
    </span>
  );
  return (
    <Panel title={t("Side by Side")} tools={tools}>
      <Await answer={{ ...answer, loading: whole.loading || closer.loading }}>
        {(data) => (
          <>
            <Surface lanes={data.lanes} period={period} chosen={numberOf(place.op)} go={go} />
            <div class="row apart">
              <span class="row legend">
                <TimeLegend
                  rows={[
                    {
                      unmatched_us: Number(
                        data.lanes.some(({ calls }) => calls.some((call) => call[4] === null)),
                      ),
                    },
                  ]}
                />
                <span>
                  <span class="problem">▾</span> {t("arrives last")}
                </span>
                {t("Clocks are aligned. Click an operation for its ranks, and drag to zoom.")}
                {data.reduced && ` ${t("Zoom in for the operations that are too close to tell apart.")}`}
              </span>
              <Pager page={data} onTurn={turn} />
            </div>
          </>
        )}
      </Await>
    </Panel>
  );
}
