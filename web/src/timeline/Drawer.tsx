import type { EventDetails } from "../data/timeline";
import type { Answer } from "../data/useAnswer";
import { Await } from "../ui/controls";
import { useTranslate } from "../ui/language";
import type { Area } from "./choices";
import { EventDetail } from "./EventDetail";
import { lengthOf } from "./period";
import { RangeDetail } from "./RangeDetail";
import type { Scene } from "./scene";
import { fineDuration, instant } from "./words";

interface DrawerProps {
  readonly scene: Scene;
  readonly area: Area | null;
  readonly selected: Answer<EventDetails>;
  readonly onFit: () => void;
  readonly onClose: () => void;
}

/** Below the lanes, while an event or a range is selected. */
export function Drawer({ scene, area, selected, onFit, onClose }: DrawerProps) {
  const t = useTranslate();
  const title = area
    ? `${t("{0}, from {1}", fineDuration(lengthOf(area)), instant(area.from))} · ${t("Lanes: {0}", area.lanes.length)}`
    : selected.data?.event?.name;
  return (
    <section class="drawer" aria-label={t("Selection")}>
      <header>
        <h2 title={title} aria-live="polite">
          {title}
        </h2>
        <span class="tools">
          <button type="button" aria-keyshortcuts="F" onClick={onFit}>
            {t("Zoom to It")}
          </button>
          <button type="button" aria-keyshortcuts="Escape" onClick={onClose}>
            {t("Close")}
          </button>
        </span>
      </header>
      {area ? (
        <RangeDetail area={area} align={scene.align} />
      ) : (
        <Await answer={selected}>{(data) => <EventDetail scene={scene} selected={data} />}</Await>
      )}
    </section>
  );
}
