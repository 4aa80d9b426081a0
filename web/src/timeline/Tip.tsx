import type { Segment } from "../data/timeline";
import { whole } from "../ui/format";
import { useTranslate } from "../ui/language";
import type { Drawn, Point } from "./pointing";
import { counterText, fineDuration, instant, SEGMENT_KINDS } from "./words";

export type Hovered = Drawn | { readonly kind: "segment"; readonly segment: Segment };

function Words({ hovered }: { readonly hovered: Hovered }) {
  const t = useTranslate();
  const lines = (title: string, rest?: string) => (
    <>
      <strong>{title}</strong>
      {rest && <small>{rest}</small>}
    </>
  );
  switch (hovered.kind) {
    case "event": {
      const { name, start_us, duration_us } = hovered.event;
      return lines(name, t("{0}, from {1}", fineDuration(duration_us), instant(start_us)));
    }
    case "density":
      return lines(
        t("Events: {0}", whole(hovered.count)),
        t("They fill {0}% of this pixel. Zoom in to see them.", hovered.percent),
      );
    case "value":
      return lines([...new Set([hovered.min, hovered.max])].map(counterText).join(" – "));
    case "segment": {
      const { rank, kind, start_us, end_us } = hovered.segment;
      const title =
        rank === null ? t(SEGMENT_KINDS[kind]) : `${t("Rank {0}", rank)} · ${t(SEGMENT_KINDS[kind])}`;
      return lines(title, t("{0}, from {1}", fineDuration(end_us - start_us), instant(start_us)));
    }
  }
}

/** `at` is a place in the window. The tip opens towards its middle. */
export function Tip({ hovered, at }: { readonly hovered: Hovered; readonly at: Point }) {
  const across = at.x > innerWidth - 440 ? "calc(-100% - 12px)" : "12px";
  const down = at.y > innerHeight - 120 ? "calc(-100% - 12px)" : "16px";
  return (
    <div
      class="floating tip"
      role="tooltip"
      style={{ left: 0, top: 0, transform: `translate(${at.x}px, ${at.y}px) translate(${across}, ${down})` }}
    >
      <Words hovered={hovered} />
    </div>
  );
}
