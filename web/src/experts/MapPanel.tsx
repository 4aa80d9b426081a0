/** The maps on show, with one colour scale and one zoom. */
import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import type { OneMap } from "../data/experts";
import type { Go, Place } from "../data/place";
import { shadeAt } from "../strategy/scale";
import { Panel, Select } from "../ui/controls";
import { type Language, useTranslate } from "../ui/language";
import { CurrentTheme } from "../ui/theme";
import { CellFacts } from "./CellFacts";
import { cellText, chosenCell } from "./choice";
import { MapCanvas } from "./MapCanvas";
import { type Shading, shadingOf } from "./shading";
import { isWhole, revealing, WHOLE, windowOf, windowText } from "./window";
import { LOAD_NAMES, load, ratio, VERSION_NAMES } from "./words";

const LEGEND_STOPS = [0, 0.25, 0.5, 0.75, 1];
/** Browsers limit how often the URL may change, so it follows the zoom once that rests. */
const REST_MS = 200;

function Legend({ shading, one: { map } }: { readonly shading: Shading | null; readonly one: OneMap }) {
  const t = useTranslate();
  const theme = useContext(CurrentTheme);
  const background = `linear-gradient(90deg, ${LEGEND_STOPS.map((stop) => shadeAt(theme, stop).fill)})`;
  return (
    <div class="row legend">
      {shading && (
        <span class="field">
          {t(LOAD_NAMES[map.unit])} {load(shading.least, map.unit)}
          <i class="shades" style={{ background }} />
          {load(shading.most, map.unit)}
        </span>
      )}
      <span>
        <i class="swatch hatched" />
        {t("Dense layer, or no data")}
      </span>
      <span class="last">{t("Ctrl+wheel zooms · drag pans · click chooses a cell")}</span>
    </div>
  );
}

function Heading({ one: { map } }: { readonly one: OneMap }) {
  const t = useTranslate();
  return (
    <div class="row">
      <h3>{t(VERSION_NAMES[map.version])}</h3>
      <span title={t("The busiest device's load over the mean, each summed over the layers. 1 is perfect.")}>
        {t("Imbalance")} <strong class="imbalance">{ratio(map.imbalance)}</strong>
      </span>
      <small class="paths" title={map.paths.slice(0, 32).join("\n")}>
        {map.paths[0]?.split("/").slice(-2).join("/")}
        {map.paths.length > 1 && ` + ${t("{0} more", map.paths.length - 1)}`}
      </small>
    </div>
  );
}

interface MapPanelProps {
  readonly maps: readonly [OneMap, ...OneMap[]];
  readonly language: Language;
  readonly place: Place;
  readonly go: Go;
}

export function MapPanel({ maps, language, place, go }: MapPanelProps) {
  const t = useTranslate();
  const [first, second] = maps;
  const { balancing } = (second ?? first).words[language];
  const isLog = place.shading === "log";
  const shading = useMemo(() => shadingOf(maps, isLog), [first, second, isLog]);
  const worst = Math.max(...maps.flatMap(({ map }) => map.layers.map(({ imbalance }) => imbalance ?? 1)));
  const [shown, setShown] = useState(() => windowOf(place.zoom));
  useEffect(
    () => setShown((now) => (windowText(now) === place.zoom ? now : windowOf(place.zoom))),
    [place.zoom],
  );
  useEffect(() => {
    const timer = setTimeout(() => go({ zoom: windowText(shown) }, "replace"), REST_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  useEffect(() => {
    for (const { map } of maps) {
      const cell = chosenCell(place.cell, map);
      if (cell)
        setShown(({ x, y }) => ({
          x: revealing(x, cell[1], map.column_count),
          y: revealing(y, cell[0], map.layer_count),
        }));
    }
  }, [place.cell]);
  const tools = (
    <>
      <Select
        label={t("Colour")}
        value={isLog ? "log" : ""}
        options={[
          { value: "", label: t("Linear Scale") },
          { value: "log", label: t("Log Scale") },
        ]}
        onChange={(value) => go({ shading: value })}
      />
      <button type="button" disabled={isWhole(shown)} onClick={() => setShown(WHOLE)}>
        {t("Reset Zoom")}
      </button>
    </>
  );
  return (
    <Panel
      title={t(first.map.version === "profiling" ? "Expert Hot Spots" : "Expert Load Balance")}
      tools={tools}
    >
      {first.map.unit === "us" && (
        <p class="hint">
          {t("A cell is the time of one rank's grouped matrix products in one layer, over all passes.")}
        </p>
      )}
      {!shading && (
        <p class="hint">
          {t("These files place the experts but hold no counts. Zoom in for each slot's expert.")}
        </p>
      )}
      {balancing && <p class="balancing">{balancing}</p>}
      <Legend shading={shading} one={first} />
      <div class="expert-maps">
        {maps.map((one) => {
          const chosen = chosenCell(place.cell, one.map);
          return (
            <div key={one.map.version} class="stack">
              <Heading one={one} />
              <MapCanvas
                one={one}
                shading={shading}
                worst={worst}
                shown={shown}
                onShow={setShown}
                chosen={chosen}
                onChoose={(cell) => go({ cell: cell ? cellText(one.map, cell) : "" })}
              />
              <div role="status">{chosen && <CellFacts one={one} cell={chosen} />}</div>
              <p>{one.words[language].headline}</p>
              {one.words[language].caveats.map((caveat) => (
                <p key={caveat} class="hint">
                  {caveat}
                </p>
              ))}
            </div>
          );
        })}
      </div>
    </Panel>
  );
}
