import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { numberOf } from "../data/place";
import { keyOf } from "../data/source";
import type { Matches } from "../data/timeline";
import { useAnswer } from "../data/useAnswer";
import { whole } from "../ui/format";
import { useTranslate } from "../ui/language";
import { rankOfLane } from "./choices";
import type { Scene } from "./scene";

const MOST_RANKS = 64;

interface SearchProps {
  readonly scene: Scene;
  readonly input: RefObject<HTMLInputElement | null>;
}

/** It searches on Enter, not while typing, since it may have to read every rank. */
export function Search({ scene, input }: SearchProps) {
  const { place, go, align } = scene;
  const t = useTranslate();
  const [typed, setTyped] = useState(place.find);
  const [isLeading, setLeading] = useState(false);
  useLayoutEffect(() => setTyped(place.find), [place.find]);

  const ranks = [...new Set([...scene.ranks, ...scene.pins.map(rankOfLane)])];
  const index = Math.max(Math.floor(numberOf(place.match) ?? 0), 0);
  const query = { ranks: ranks.slice(0, MOST_RANKS).join(), text: place.find, index, align };
  const { data, loading, error } = useAnswer<Matches>(place.find ? keyOf("timeline/search", query) : null);
  useLayoutEffect(() => {
    if (!isLeading || loading) return;
    setLeading(false);
    if (data?.event) scene.reveal(data.event, "replace");
  }, [isLeading, loading, data]);

  const count = data?.count ?? 0;
  const step = (by: number) => {
    if (typed !== place.find) go({ find: typed, match: "" });
    else if (count) go({ match: `${(Math.min(index, count) + by + count) % count}` }, "replace");
    setLeading(true);
  };
  const tally = count
    ? t("{0} of {1}", whole(Math.min(index + 1, count)), whole(count))
    : t("No event matches.");
  return (
    <search class="row close" aria-busy={loading || isLeading}>
      <input
        ref={input}
        type="search"
        aria-label={t("Search event names")}
        placeholder={t("Search event names")}
        value={typed}
        onInput={({ currentTarget: { value } }) => {
          setTyped(value);
          if (!value) go({ find: "", match: "" });
        }}
        onKeyDown={(event) => event.key === "Enter" && !event.isComposing && step(event.shiftKey ? -1 : 1)}
      />
      <span class="tabs">
        <button type="button" aria-label={t("Previous match")} disabled={!typed} onClick={() => step(-1)}>
          ‹
        </button>
        <button type="button" aria-label={t("Next match")} disabled={!typed} onClick={() => step(1)}>
          ›
        </button>
      </span>
      <small role="status" class={error ? "problem" : ""}>
        {place.find && (error?.message ?? (loading && !count ? t("Searching…") : tally))}
        {place.find && ranks.length > MOST_RANKS && ` ${t("(in the first {0} ranks)", MOST_RANKS)}`}
      </small>
    </search>
  );
}
