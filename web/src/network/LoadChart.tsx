/** One episode on one axis of time: what was offered to the link, what queued before it, and who was paused. */
import { useRef, useState } from "preact/hooks";
import type { Figure } from "../data/answers";
import type { EpisodeDetail, Point, Queue } from "../data/network";
import {
  clamp,
  confined,
  extentOf,
  lengthOf,
  type Period,
  padded,
  panned,
  periodOf,
  type Scale,
  spanning,
  ticksOf,
  timeAt,
  xOf,
  zoomed,
} from "../timeline/period";
import { tickText } from "../timeline/words";
import { bandwidth, duration, whole } from "../ui/format";
import { type Translate, useTranslate } from "../ui/language";
import { useWidth } from "../ui/useWidth";
import { sizeText } from "./words";

const [LEFT, RIGHT, TITLE, STRIP, ROW, AXIS] = [152, 168, 28, 104, 16, 22];
const LEAST_DRAG = 4;
const LONGEST_NAME = 24;
const COLOURS = ["--computing", "--pp", "--tp", "--cp", "--ep", "--moe_tp", "--dp", "--preparing"];

const colourOf = (index: number) => `var(${COLOURS[index % COLOURS.length]})`;
const peakOf = (points: readonly Point[]) => points.reduce((most, [, value]) => Math.max(most, value), 0);
const stepsOf = (points: readonly Point[]) =>
  points.flatMap(([us, value], i): Point[] => [
    [us, points[i - 1]?.[1] ?? 0],
    [us, value],
  ]);

/** The watermarks hold for each of the cables that are pooled in an ingress. */
const perCable = ({ points, cables }: Queue) =>
  points.map(([us, bytes]): Point => [us, bytes / Math.max(cables, 1)]);

/** The path through the points in view, and one more on either side. */
function pathOf(points: readonly Point[], scale: Scale, yOf: (value: number) => number): string {
  const near = points.filter(
    ([us], i) => (points[i + 1]?.[0] ?? us) >= scale.from && (points[i - 1]?.[0] ?? us) <= scale.to,
  );
  return near
    .map(([us, value], i) => `${i ? "L" : "M"}${xOf(scale, us).toFixed(1)} ${yOf(value).toFixed(1)}`)
    .join("");
}

interface StripProps {
  readonly top: number;
  readonly title: string;
  readonly scale: Scale;
  readonly lines: readonly (readonly Point[])[];
  /** Named values, from the highest down. What lies above the first is shaded. */
  readonly levels: readonly (readonly [string, Figure])[];
  readonly text: (value: number) => string;
  readonly isFilled?: boolean;
}

function Strip({ top, title, scale, lines, levels, text, isFilled }: StripProps) {
  const peak = Math.max(0, ...lines.map(peakOf));
  const known = levels.flatMap(([name, value]) => (value === null ? [] : { name, value }));
  const highest = Math.max(peak, known[0]?.value ?? 0) * 1.08 || 1;
  const yOf = (value: number) => STRIP * (1 - value / highest);
  const limit = yOf(known[0]?.value ?? highest);
  const grounded = (line: readonly Point[]): Point[] => [[scale.from, 0], ...line, [scale.to, 0]];
  return (
    <g transform={`translate(0 ${top})`}>
      <text class="title" y={-8}>
        {title}
      </text>
      <rect class="over" width={scale.width} height={limit} />
      <svg width={scale.width} height={STRIP + 1} aria-hidden="true">
        {lines.map((line, index) =>
          isFilled ? (
            <path key={index} class="offered" d={`${pathOf(grounded(line), scale, yOf)}V${STRIP}H-9`} />
          ) : (
            <path key={index} class="queue" stroke={colourOf(index)} d={pathOf(line, scale, yOf)} />
          ),
        )}
      </svg>
      <path class="axis" d={`M0 0V${STRIP}H${scale.width}`} />
      {[...new Set([0, peak])].map((value) => (
        <text key={value} class="left" x={-6} y={yOf(value) + 4}>
          {value ? text(value) : 0}
        </text>
      ))}
      {known.map(({ name, value }, index) => (
        <g key={name}>
          <path class="level" d={`M0 ${yOf(value)}H${scale.width}`} />
          <text x={scale.width + 6} y={Math.max(yOf(value), limit + 13 * index) + 4}>
            {name} {text(value)}
          </text>
        </g>
      ))}
    </g>
  );
}

function PauseRows({
  top,
  queues,
  scale,
}: {
  readonly top: number;
  readonly queues: readonly Queue[];
  readonly scale: Scale;
}) {
  const t = useTranslate();
  const barOf = ([from, to]: Queue["pauses"][number]) => {
    const [left, width] = extentOf(scale, from, to);
    return `M${left.toFixed(1)} 2h${Math.max(width, 0.5).toFixed(1)}V${ROW - 2}H${left.toFixed(1)}z`;
  };
  return (
    <g transform={`translate(0 ${top})`}>
      <text class="title" y={-8}>
        {t(queues.some(({ pauses }) => pauses.length) ? "Predicted pauses" : "No pause is predicted")}
      </text>
      {queues.map(({ hop, name, pauses, pause_count, paused_us }, index) => (
        <g key={hop} transform={`translate(0 ${index * ROW})`}>
          <text class="left" x={-18} y={ROW - 4}>
            <title>{name}</title>
            {name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name}
          </text>
          <text x={scale.width + 6} y={ROW - 4}>
            {t("{0} in {1} pauses", duration(paused_us), whole(pause_count))}
          </text>
          <rect x={-14} y={4} width={8} height={8} rx={2} fill={colourOf(index)} />
          <rect class="running" y={2} width={scale.width} height={ROW - 4} />
          <svg width={scale.width} height={ROW} aria-hidden="true">
            <path class="pauses" fill={colourOf(index)} d={pauses.map(barOf).join("")} />
          </svg>
        </g>
      ))}
    </g>
  );
}

/** Times count from the episode's start. */
function TimeAxis({
  scale,
  origin,
  height,
}: {
  readonly scale: Scale;
  readonly origin: number;
  readonly height: number;
}) {
  const { step, times } = ticksOf({ ...scale, from: scale.from - origin, to: scale.to - origin });
  return (
    <>
      {times.map((us) => (
        <g key={us} transform={`translate(${xOf(scale, us + origin)} 0)`}>
          <path class="tick" d={`M0 ${TITLE}V${height - AXIS + 4}`} />
          <text class="middle" y={height - 4}>
            {tickText(us, step)}
          </text>
        </g>
      ))}
    </>
  );
}

function wholeOf(episode: EpisodeDetail): Period {
  const lines = [episode.offered, ...episode.queues.map(({ points }) => points)];
  const spans = lines.map((line) => ({ from: line[0]?.[0] ?? null, to: line.at(-1)?.[0] ?? null }));
  return padded(spanning([periodOf(episode), ...spans]) ?? periodOf(episode), 0.02);
}

function caveatsOf(episode: EpisodeDetail, t: Translate): string[] {
  const { queues, queue_count, queues_end_us, start_us, duration_us } = episode;
  const known_us = (queues_end_us ?? Number.POSITIVE_INFINITY) - start_us;
  return [
    t("Time counts from the episode's start; drag to zoom."),
    queues.length > 0 &&
      t("Queues and pauses come from a model that has not been checked against a real switch."),
    queue_count > queues.length && t("{0} of {1} ingresses are drawn.", queues.length, queue_count),
    known_us < 0.99 * duration_us && t("Queues and pauses are drawn for the first {0}.", duration(known_us)),
    queues.some(({ pauses_merged }) => pauses_merged) &&
      t("There are too many pauses to draw, so neighbours are merged and the curves thinned."),
    episode.capped && t("The model stopped early, so the paused time is a lower bound."),
  ].filter((sentence) => sentence !== false);
}

export function LoadChart({ episode }: { readonly episode: EpisodeDetail }) {
  const t = useTranslate();
  const holder = useRef<HTMLDivElement>(null);
  const width = useWidth(holder);
  const [zoom, setZoom] = useState<Period | null>(null);
  const [drag, setDrag] = useState<readonly [number, number] | null>(null);
  const all = wholeOf(episode);
  const scale = { ...(zoom ?? all), width: Math.max(width - LEFT - RIGHT, 1) };
  const show = (period: Period) => setZoom(lengthOf(period) < lengthOf(all) ? confined(period, all) : null);
  const { queues } = episode;
  const [queuesTop, pausesTop] = [2 * TITLE + STRIP, 3 * TITLE + 2 * STRIP];
  const height = (queues.length ? pausesTop + queues.length * ROW : TITLE + STRIP) + AXIS;
  const xAt = ({ clientX }: PointerEvent) =>
    clamp(clientX - (holder.current?.getBoundingClientRect().left ?? 0) - LEFT, 0, scale.width);
  const [dragFrom, dragTo] = [Math.min(...(drag ?? [0])), Math.max(...(drag ?? [0]))];
  const dragging = {
    onPointerDown: (event: PointerEvent) => {
      if (event.button) return;
      holder.current?.setPointerCapture(event.pointerId);
      setDrag([xAt(event), xAt(event)]);
    },
    onPointerMove: (event: PointerEvent) => drag && setDrag([drag[0], xAt(event)]),
    onPointerUp: (event: PointerEvent) => {
      const ends = [drag?.[0] ?? xAt(event), xAt(event)];
      const [left, right] = [Math.min(...ends), Math.max(...ends)];
      if (right - left >= LEAST_DRAG)
        show(zoomed({ from: timeAt(scale, left), to: timeAt(scale, right) }, 1, 0));
      setDrag(null);
    },
    onPointerCancel: () => setDrag(null),
  };
  // Zooming keeps the start in place while it is in view, since that is where the queues fill.
  const startShare = xOf(scale, episode.start_us) / scale.width;
  const tools = [
    ["Zoom In", zoomed(scale, 0.25, startShare > 0 && startShare < 1 ? startShare : 0.5)],
    ["Earlier", zoom && panned(zoom, -0.5)],
    ["Later", zoom && panned(zoom, 0.5)],
    ["Reset", zoom && all],
  ] as const;
  return (
    <>
      <div ref={holder} class="load-chart" {...dragging}>
        <svg
          width={width}
          height={height}
          role="img"
          aria-label={t("Offered load, queue depth and pauses over time")}
        >
          <g transform={`translate(${LEFT} 0)`}>
            <TimeAxis scale={scale} origin={episode.start_us} height={height} />
            <Strip
              top={TITLE}
              title={t("Offered load")}
              scale={scale}
              lines={[stepsOf(episode.offered)]}
              levels={[[t("Capacity"), episode.capacity_gb_per_s]]}
              text={bandwidth}
              isFilled={true}
            />
            {queues.length > 0 && (
              <>
                <Strip
                  top={queuesTop}
                  title={t("Queue depth of each ingress, per cable")}
                  scale={scale}
                  lines={queues.map(perCable)}
                  levels={[
                    ["XOFF", episode.xoff_bytes],
                    ["XON", episode.xon_bytes],
                  ]}
                  text={sizeText}
                />
                <PauseRows top={pausesTop} queues={queues} scale={scale} />
              </>
            )}
            {drag && <rect class="dragged" x={dragFrom} width={dragTo - dragFrom} height={height - AXIS} />}
          </g>
        </svg>
      </div>
      <div class="row apart">
        <p class="hint">{caveatsOf(episode, t).join(" ")}</p>
        <span class="tools">
          {tools.map(([name, period]) => (
            <button key={name} type="button" disabled={!period} onClick={() => period && show(period)}>
              {t(name)}
            </button>
          ))}
        </span>
      </div>
    </>
  );
}
