/** The Network view: which links get more than they can carry, when, from whom, and what the switch does then. */
import type { Info } from "../data/answers";
import type { Episode, Incast, OneEpisode, Series } from "../data/network";
import { type Go, numberOf, type Place } from "../data/place";
import { isReport, keyOf, type Query } from "../data/source";
import { useAnswer } from "../data/useAnswer";
import { Messages } from "../findings/Messages";
import { Await, Panel } from "../ui/controls";
import { whole } from "../ui/format";
import { type Language, useTranslate } from "../ui/language";
import { StepSelect } from "../ui/StepSelect";
import { EpisodePanel } from "./EpisodePanel";
import { EpisodeTable, SeriesTable } from "./EpisodeTables";
import { FabricMap } from "./FabricMap";
import { PortTable } from "./PortTable";
import { sizeText } from "./words";

/** export/incast_answers.c saves its answers under this number. */
const MOST_EPISODES = 200;
const NO_CHOICE = { target: "", series: "", episode: "" } as const;

interface NetworkViewProps {
  readonly language: Language;
  readonly place: Place;
  readonly go: Go;
}

function queryOf({ step, harmless }: Place, lang: Language): Query {
  return { step, all: Number(harmless === "1"), top: MOST_EPISODES, lang };
}

function Verdict({ incast: { verdict, flows } }: { readonly incast: Incast }) {
  const t = useTranslate();
  const { count, measured, modelled, unsized_operations, unplaced_operations } = flows;
  const sentences = [
    count > 0 &&
      t(
        "{0} flows of {1} in all crossed a switch: {2} measured, {3} modelled.",
        whole(count),
        sizeText(flows.bytes),
        whole(measured),
        whole(modelled),
      ),
    unsized_operations > 0 && t("Operations left out for lack of a size: {0}.", whole(unsized_operations)),
    unplaced_operations > 0 &&
      t("Operations left out for lack of partners or hosts: {0}.", whole(unplaced_operations)),
  ].filter(Boolean);
  return (
    <Panel title={t("Many-to-One Traffic")}>
      <p class="all-clear">{verdict}</p>
      {sentences.length > 0 && <p class="hint">{sentences.join(" ")}</p>}
    </Panel>
  );
}

/** Those of one link may not be among the worst, so the server is asked for all. Also says whether that is under way. */
function useSeries(incast: Incast, hop: number | null, query: Query): readonly [readonly Series[], boolean] {
  const lacksSome = hop !== null && incast.series.length < incast.series_count && !isReport;
  const all = useAnswer<Incast>(lacksSome ? keyOf("incast", { ...query, top: "all", series: "none" }) : null);
  const { series } = all.data && !all.loading ? all.data : incast;
  return [series.filter((each) => hop === null || each.hop === hop), all.loading];
}

/** Where a series' episodes are not all among the worst, the server is asked for them. */
function useEpisodes(incast: Incast, series: Series | undefined, query: Query): readonly Episode[] {
  const ofSeries = ({ episodes }: Incast) => episodes.filter((each) => each.series === series?.id);
  const known = ofSeries(incast);
  const lacksSome = series && known.length < series.episodes && !isReport;
  const more = useAnswer<Incast>(lacksSome ? keyOf("incast", { ...query, series: series.id }) : null);
  return more.data && !more.loading ? ofSeries(more.data) : known;
}

function Panels({ incast, language, place, go }: NetworkViewProps & { readonly incast: Incast }) {
  const t = useTranslate();
  const hop = numberOf(place.hop);
  const query = queryOf(place, language);
  const [listed, isListing] = useSeries(incast, hop, query);
  const seriesId =
    numberOf(place.series) ?? incast.episodes.find(({ id }) => id === numberOf(place.episode))?.series;
  const series =
    listed.find(({ id }) => id === seriesId) ??
    listed.find(({ target }) => `${target}` === place.target) ??
    listed[0];
  const episodes = useEpisodes(incast, series, query);
  const id = numberOf(place.episode) ?? series?.worst;
  const detail = useAnswer<OneEpisode>(
    id === undefined ? null : keyOf("incast/episode", { id, lang: language }),
  );
  const episode = detail.data?.episode ?? episodes.find((each) => each.id === id);
  const chooseHop = (next: number) => go({ ...NO_CHOICE, hop: next === hop ? "" : `${next}` });
  return (
    <>
      <Verdict incast={incast} />
      <div class="map-and-tables">
        {incast.flows.count > 0 && (
          <FabricMap incast={incast} episode={episode} chosenHop={hop} onHop={chooseHop} />
        )}
        {hop !== null && !series && !isListing && (
          <p class="state">{t("No episode of that link is listed here.")}</p>
        )}
        {series && (
          <div class="series-and-episodes">
            <SeriesTable
              key={`${place.step} ${place.harmless} ${hop}`}
              rows={listed}
              total={hop === null ? incast.series_count : listed.length}
              chosen={series.id}
              onChoose={(row) => go({ series: `${row.id}`, episode: "" })}
            />
            <EpisodeTable
              key={series.id}
              rows={episodes}
              total={series.episodes}
              chosen={id}
              onChoose={(row) => go({ series: `${row.series}`, episode: `${row.id}` })}
            />
          </div>
        )}
      </div>
      {id !== undefined && <EpisodePanel answer={detail} go={go} />}
      {incast.counters && <PortTable counters={incast.counters} />}
      {incast.warnings.length + incast.notes.length > 0 && (
        <Panel title={t("Warnings and Notes")}>
          <Messages entries={incast.warnings} areWarnings={true} />
          <Messages entries={incast.notes} areWarnings={false} />
        </Panel>
      )}
    </>
  );
}

export function NetworkView(props: NetworkViewProps) {
  const { language, place, go } = props;
  const t = useTranslate();
  const steps = useAnswer<Info>(keyOf("info", { lang: language })).data?.info.steps ?? [];
  const showsHarmless = place.harmless === "1";
  const answer = useAnswer<Incast>(keyOf("incast", queryOf(place, language)));
  const harmless = answer.data?.harmless_count;
  return (
    <>
      <section class="selection of-network" aria-label={t("Selection")}>
        <StepSelect steps={steps} step={place.step} onChange={(step) => go({ ...NO_CHOICE, step })} />
        <label class="check">
          <input
            type="checkbox"
            checked={showsHarmless}
            onChange={() => go({ ...NO_CHOICE, harmless: showsHarmless ? "" : "1" })}
          />
          {t("Harmless overlaps")}
          {harmless !== undefined && ` (${whole(harmless)})`}
        </label>
        {place.hop && (
          <button
            type="button"
            class="chip"
            aria-label={t("Remove {0}", t("One link"))}
            onClick={() => go({ hop: "" })}
          >
            {t("One link")} ×
          </button>
        )}
      </section>
      <Await answer={answer} waiting={t("Looking for many-to-one traffic…")}>
        {(incast) => <Panels incast={incast} {...props} />}
      </Await>
    </>
  );
}
