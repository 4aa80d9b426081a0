/** The Timeline view: the events of any ranks on one axis of time. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Go, Place } from "../data/place";
import { isReport, keyOf } from "../data/source";
import type { Capture, EventDetails } from "../data/timeline";
import { useAnswer } from "../data/useAnswer";
import { Problem } from "../ui/controls";
import { useTranslate } from "../ui/language";
import { Board } from "./Board";
import { parseArea, parseSpot } from "./choices";
import { Drawer } from "./Drawer";
import { AFRESH, periodOfDetails, placeOfFocus } from "./focus";
import { padded, periodText } from "./period";
import { Toolbar } from "./Toolbar";
import type { Tool } from "./useGestures";
import { useScene } from "./useScene";

interface ViewProps {
  readonly place: Place;
  readonly go: Go;
}

function Workbench({ capture, place, go: goNow }: ViewProps & { readonly capture: Capture }) {
  const t = useTranslate();
  const [scene, readRanks] = useScene(capture, place, goNow);
  const { go, align } = scene;
  const [tool, setTool] = useState<Tool>("pan");
  const searchInput = useRef<HTMLInputElement>(null);
  const lanesElement = useRef<HTMLDivElement>(null);
  const area = useMemo(() => parseArea(place.area), [place.area]);
  const spot = parseSpot(place.event);
  const selected = useAnswer<EventDetails>(
    spot &&
      keyOf("timeline/event", {
        lane: spot.lane,
        row: spot.row,
        at_us: spot.at,
        within_us: spot.within,
        align,
      }),
  );
  const fit = () => {
    const target = area ?? (selected.data && periodOfDetails(selected.data));
    if (target) go({ window: periodText(padded(target, 0.1)) });
  };
  const deselect = () => go({ event: "", area: "" });
  const commands = {
    f: fit,
    escape: deselect,
    "0": () => go({ window: "" }),
    "/": () => searchInput.current?.select(),
  };
  return (
    <section class="panel timeline" aria-label={t("Timeline")}>
      <Toolbar
        scene={scene}
        tool={tool}
        onTool={setTool}
        searchInput={searchInput}
        onPinned={() => lanesElement.current?.focus()}
      />
      <Board
        scene={scene}
        tool={tool}
        lanesElement={lanesElement}
        selected={selected.data}
        area={area}
        commands={commands}
        onRanksInSight={readRanks}
      />
      {(area || spot) && (
        <Drawer scene={scene} area={area} selected={selected} onFit={fit} onClose={deselect} />
      )}
    </section>
  );
}

/** It replaces its own entry of the history, so that Back returns to where the user came from. */
function Focusing({ place: { focus }, go }: ViewProps) {
  const t = useTranslate();
  const [failure, setFailure] = useState<Error | "missing" | null>(null);
  useEffect(() => {
    let isWanted = true;
    placeOfFocus(focus).then(
      (change) => isWanted && (change ? go({ ...AFRESH, ...change }, "replace") : setFailure("missing")),
      (error: Error) => isWanted && setFailure(error),
    );
    return () => {
      isWanted = false;
    };
  }, [focus]);
  if (!failure)
    return (
      <p class="state waiting" role="status">
        {t("Looking for it in the timeline…")}
      </p>
    );
  return (
    <div class="panel curtain">
      {failure === "missing" ? (
        <p role="alert">{t("The timeline has no such event.")}</p>
      ) : (
        <Problem error={failure} />
      )}
      <div class="row end">
        <button type="button" onClick={() => go(AFRESH, "replace")}>
          {t("Open the Timeline")}
        </button>
      </div>
    </div>
  );
}

export function TimelineView({ place, go }: ViewProps) {
  const t = useTranslate();
  const capture = useAnswer<Capture>(isReport ? null : "timeline/groups");
  if (isReport)
    return (
      <p class="state">
        {t("A saved report holds no timeline. Open the profile with ringside serve to see it.")}
      </p>
    );
  if (place.focus) return <Focusing key={place.focus} place={place} go={go} />;
  if (capture.error) return <Problem error={capture.error} />;
  if (!capture.data) return <p class="state waiting">{t("Loading…")}</p>;
  return <Workbench capture={capture.data} place={place} go={go} />;
}
