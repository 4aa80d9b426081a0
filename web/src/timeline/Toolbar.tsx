import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { numberOf } from "../data/place";
import { Select } from "../ui/controls";
import { rankList } from "../ui/format";
import { useTranslate } from "../ui/language";
import { lanesOfGroup, parseRanks } from "./choices";
import { switchClocks } from "./clocks";
import { zoomed } from "./period";
import { Search } from "./Search";
import type { Scene } from "./scene";
import { ALL_RANKS } from "./tracks";
import type { Tool } from "./useGestures";
import { groupTitle } from "./words";

const MOST_GROUPS_LISTED = 500;

interface ToolbarProps {
  readonly scene: Scene;
  readonly tool: Tool;
  readonly onTool: (tool: Tool) => void;
  readonly searchInput: RefObject<HTMLInputElement | null>;
  /** Takes the focus from the list of groups, where the next D would choose one. */
  readonly onPinned: () => void;
}

function RankField({ scene: { capture, place, go } }: { readonly scene: Scene }) {
  const t = useTranslate();
  const input = useRef<HTMLInputElement>(null);
  const [isRefused, setRefused] = useState(false);
  const captured = useMemo(() => rankList(capture.ranks, 24), [capture]);
  useLayoutEffect(() => {
    if (input.current) input.current.value = place.ranks;
    setRefused(false);
  }, [place.ranks]);
  const commit = (text: string) => {
    const ranks = parseRanks(text, capture.ranks);
    setRefused(!ranks?.length);
    if (ranks?.length) go({ ranks: text.trim() && rankList(ranks, undefined, ",") });
  };
  return (
    <label class="field">
      <span>{t("Ranks")}</span>
      <input
        ref={input}
        class="ranks"
        aria-label={t("Ranks")}
        aria-invalid={isRefused}
        placeholder={t("All, or 0-3,8")}
        onChange={(event) => commit(event.currentTarget.value)}
      />
      {isRefused && (
        <span class="problem" role="alert">
          {t("Give a list of captured ranks: {0}", captured)}
        </span>
      )}
    </label>
  );
}

function GroupSelect({ scene, onPinned }: Pick<ToolbarProps, "scene" | "onPinned">) {
  const { groups, groupsOfRank, ranks, pins, go } = scene;
  const t = useTranslate();
  // Each pick draws it anew, which empties it.
  const [picks, setPicks] = useState(0);
  // It may have hundreds of options, which panning must not go through.
  return useMemo(() => {
    const listed = [...new Set(ranks.flatMap((rank) => groupsOfRank.get(rank) ?? []))];
    const options = listed.slice(0, MOST_GROUPS_LISTED).map((group) => ({
      value: `${group.id}`,
      label: group.cross_host ? `${groupTitle(group)} · ${t("cross-host")}` : groupTitle(group),
    }));
    const pin = (id: string) => {
      const group = groups.get(numberOf(id));
      setPicks((count) => count + 1);
      if (group) go({ pins: [...new Set([...pins, ...lanesOfGroup(group)])].join() });
      onPinned();
    };
    return (
      <Select
        label={t("Pin")}
        value=""
        options={[{ value: "", label: t("A group…") }, ...options]}
        disabled={!options.length}
        onChange={pin}
      />
    );
  }, [ranks, groupsOfRank, pins, picks, t]);
}

export function Toolbar({ scene, tool, onTool, searchInput, onPinned }: ToolbarProps) {
  const { place, go, move, flipped, pins } = scene;
  const t = useTranslate();
  const areFolded = flipped.has(ALL_RANKS);
  return (
    <>
      <div class="row">
        <RankField scene={scene} />
        <button type="button" onClick={() => go({ flip: areFolded ? "" : ALL_RANKS }, "replace")}>
          {t(areFolded ? "Expand All" : "Collapse All")}
        </button>
        <span class="row close">
          <GroupSelect scene={scene} onPinned={onPinned} />
          <button type="button" disabled={!pins.length} onClick={() => go({ pins: "" })}>
            {t("Unpin All")}
          </button>
        </span>
        <Search scene={scene} input={searchInput} />
      </div>
      <div class="row">
        <span class="field">
          <span>{t("Drag to")}</span>
          <span class="tools">
            <button type="button" aria-pressed={tool === "pan"} onClick={() => onTool("pan")}>
              {t("Pan")}
            </button>
            <button type="button" aria-pressed={tool === "select"} onClick={() => onTool("select")}>
              {t("Select a Range")}
            </button>
          </span>
        </span>
        <span class="tools">
          <button
            type="button"
            aria-keyshortcuts="W"
            onClick={() => move((period) => zoomed(period, 0.5, 0.5))}
          >
            {t("Zoom In")}
          </button>
          <button
            type="button"
            aria-keyshortcuts="S"
            onClick={() => move((period) => zoomed(period, 2, 0.5))}
          >
            {t("Zoom Out")}
          </button>
          <button type="button" aria-keyshortcuts="0" onClick={() => go({ window: "" })}>
            {t("Whole capture")}
          </button>
        </span>
        <label class="check">
          <input type="checkbox" checked={!scene.align} onChange={() => switchClocks(scene)} />
          {t("Align Clocks")}
        </label>
        <label class="check">
          <input
            type="checkbox"
            checked={place.path === "1"}
            onChange={() => go({ path: place.path === "1" ? "" : "1" })}
          />
          {t("Critical Path")}
        </label>
        <small class="last">
          {t("Ctrl+wheel or W/S zooms · A/D pans · Shift+drag or a drag on the ruler selects")}
        </small>
      </div>
    </>
  );
}
