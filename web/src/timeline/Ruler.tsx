import { useRef } from "preact/hooks";
import { useTranslate } from "../ui/language";
import type { Area } from "./choices";
import { extentOf, lengthOf, padded, panned, periodText, type Scale, ticksOf, timeAt, xOf } from "./period";
import type { Scene } from "./scene";
import { fineDuration, instant, tickText } from "./words";

/** Ticks that would need more digits count from the first one instead. */
const MOST_TICK_STEPS = 1e4;
const NARROWEST_STEP = 6;

interface RulerProps {
  readonly scene: Scene;
  readonly scale: Scale;
  readonly area: Area | null;
}

function placed(scale: Scale, from: number, to: number) {
  const [left, width] = extentOf(scale, Math.max(from, scale.from), Math.min(to, scale.to));
  return { left: `${left}px`, width: `${width}px` };
}

/** Where the view lies in the whole capture. Pressing or dragging centres it there. */
function Locator({ scene, scale }: Omit<RulerProps, "area">) {
  const t = useTranslate();
  const strip = useRef<HTMLDivElement>(null);
  const whole = { ...scene.whole, width: scale.width };
  const follow = (event: PointerEvent) => {
    event.stopPropagation();
    if (event.type === "pointerdown") strip.current?.setPointerCapture(event.pointerId);
    if (!strip.current?.hasPointerCapture(event.pointerId)) return;
    const time = timeAt(whole, event.clientX - strip.current.getBoundingClientRect().left);
    scene.move((period) => panned(period, (time - period.from) / lengthOf(period) - 0.5));
  };
  return (
    <div ref={strip} class="locator" title={t("Whole capture")} onPointerDown={follow} onPointerMove={follow}>
      <i style={placed(whole, scale.from, scale.to)} />
    </div>
  );
}

function Steps({ scene, scale }: Omit<RulerProps, "area">) {
  const t = useTranslate();
  return (
    <div class="steps">
      {scene.capture.steps.map(({ step, start_us: from, end_us: to }) => {
        if (step === null || from === null || to === null || extentOf(scale, from, to)[1] < NARROWEST_STEP)
          return null;
        return (
          <button
            key={step}
            type="button"
            style={placed(scale, from, to)}
            title={`${t("Step {0}", step)} · ${fineDuration(to - from)}`}
            onClick={() => scene.go({ window: periodText(padded({ from, to }, 0.02)) })}
          >
            {t("Step {0}", step)}
          </button>
        );
      })}
    </div>
  );
}

export function Ruler({ scene, scale, area }: RulerProps) {
  const t = useTranslate();
  const { step, times } = ticksOf(scale);
  const coarse = 10 ** Math.ceil(Math.log10(step) + 2);
  const base = Math.abs(scale.from) > step * MOST_TICK_STEPS ? Math.floor(scale.from / coarse) * coarse : 0;
  return (
    <div class="ruler">
      <div class="corner">
        <span>{t("{0} in view", fineDuration(lengthOf(scale)))}</span>
        {base !== 0 && <span class="base">{instant(base)} +</span>}
      </div>
      <div class="scales" style={{ width: `${scale.width}px` }}>
        <Locator scene={scene} scale={scale} />
        <div class="ticks">
          {times.map((time) => (
            <span key={time} style={{ left: `${Math.round(xOf(scale, time))}px` }}>
              {tickText(time - base, step)}
            </span>
          ))}
          {area && area.to > scale.from && area.from < scale.to && (
            <output style={placed(scale, area.from, area.to)}>
              <span>{fineDuration(lengthOf(area))}</span>
            </output>
          )}
        </div>
        <Steps scene={scene} scale={scale} />
      </div>
    </div>
  );
}
