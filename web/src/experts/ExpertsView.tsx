/** The Experts view: the load of a mixture of experts by layer and slot, from a profile or from dumps. */
import type { Dumps, Listed, MapList, OneMap, Version } from "../data/experts";
import type { Go, Place } from "../data/place";
import { isReport, keyOf } from "../data/source";
import { type Answer, useAnswer } from "../data/useAnswer";
import { Messages } from "../findings/Messages";
import { Await, Panel, Select } from "../ui/controls";
import { type Language, useTranslate } from "../ui/language";
import { type Choice, choiceOf, DATA_TYPES, dataTypeOf, FRESH } from "./choice";
import { Importer } from "./Importer";
import { MapPanel } from "./MapPanel";
import { Rankings } from "./Rankings";
import { Sizes } from "./Sizes";
import { rowName, VERSION_NAMES } from "./words";

interface ExpertsViewProps {
  readonly language: Language;
  readonly place: Place;
  readonly go: Go;
}

function useMap(listed: Listed | undefined, { layers, dense, experts, devices }: Place): Answer<OneMap> {
  const sizes = isReport ? {} : { layers, dense, experts, devices };
  const query = listed && { version: listed.version, stage: listed.stage ?? undefined, ...sizes };
  return useAnswer<OneMap>(query ? keyOf("experts/map", query) : null);
}

function Absent({
  version,
  choice,
  list,
}: {
  readonly version: Version;
  readonly choice: Choice;
  readonly list: MapList;
}) {
  const t = useTranslate();
  const name = t(VERSION_NAMES[version]);
  if (list.maps.some((map) => map.version === version))
    return <p class="state">{t("{0} has no {1} stage.", name, choice.stage ?? "")}</p>;
  if (version === "profiling")
    return (
      <p class="state">
        {t("No profile with grouped matrix products (GroupedMatmul) is open, so there is no hot-spot map.")}
      </p>
    );
  const option = version === "balanced" ? "--balanced" : "--expert-load";
  return (
    <div class="state no-dump">
      <strong>{t("{0}: none yet", name)}</strong>
      <p>
        {t(
          isReport
            ? "Give it to ringside serve with {0} PATH."
            : "Import it above, or give it to ringside serve with {0} PATH.",
          option,
        )}
      </p>
      <p>
        {t(
          "It can be MindIE's dump folder, a deployment table, a CSV of layers by experts, or a .pt file of SGLang or vllm-ascend.",
        )}
      </p>
      <p>
        {t(
          "MindIE writes one when MINDIE_ENABLE_EXPERT_HOTPOT_GATHER=1 and MINDIE_EXPERT_HOTPOT_DUMP_PATH are set.",
        )}
      </p>
    </div>
  );
}

function Panels({ dumps, language, place, go }: ExpertsViewProps & { readonly dumps: Dumps }) {
  const t = useTranslate();
  const data = dataTypeOf(dumps, place);
  const ofProfile = useAnswer<MapList>(data === "profiling" ? "experts/profiling" : null);
  const list = data === "profiling" ? ofProfile.data : dumps;
  const choice = choiceOf(list?.maps ?? [], data, place);
  const listed = choice.maps.filter((map) => map !== undefined);
  const [left, right] = listed;
  const [first, second] = [useMap(left, place), useMap(right, place)];
  const answer = { ...first, error: first.error ?? second.error, loading: first.loading || second.loading };
  // While answers are on their way, the former ones may be of other maps.
  const other = first.data?.map.version === "unbalanced" ? second.data : undefined;
  const { warnings = [], notes = [] } = list ?? {};
  return (
    <>
      <Panel title={t("MoE Expert Load Balance Analysis")}>
        <div class="row">
          <Select
            label={t("Data Type")}
            value={data}
            options={DATA_TYPES.map((value) => ({
              value,
              label: t(value === "both" ? "Before and after" : VERSION_NAMES[value]),
            }))}
            onChange={(next) => go({ data: next, ...([next, data].includes("profiling") ? FRESH : {}) })}
          />
          {choice.stage && (
            <Select
              label={t("Stage|of inference")}
              value={choice.stage}
              options={choice.stages.map((value) => ({
                value,
                label: value === "prefill" ? "Prefill" : "Decode",
              }))}
              onChange={(stage) => go({ stage })}
            />
          )}
          {left && rowName(left) === "Layer" && (
            <Sizes
              one={first.data}
              lacksRanks={listed.some((map) => !map.names_ranks)}
              place={place}
              go={go}
            />
          )}
        </div>
        {dumps.limits && <Importer limits={dumps.limits} onImported={() => go({ ...FRESH, data: "" })} />}
        {choice.versions.map(
          (version, i) =>
            list && !choice.maps[i] && <Absent key={version} version={version} choice={choice} list={list} />,
        )}
        {!list && (
          <Await answer={ofProfile} waiting={t("Reading the profile's traces…")}>
            {() => null}
          </Await>
        )}
      </Panel>
      {left && (
        <Await answer={answer}>
          {(one) => {
            const maps = other ? ([one, other] as const) : ([one] as const);
            return (
              <>
                <MapPanel maps={maps} language={language} place={place} go={go} />
                <Rankings maps={maps} go={go} />
              </>
            );
          }}
        </Await>
      )}
      {warnings.length + notes.length > 0 && (
        <Panel title={t("Warnings and Notes")}>
          <Messages entries={warnings} areWarnings={true} />
          <Messages entries={notes} areWarnings={false} />
        </Panel>
      )}
    </>
  );
}

export function ExpertsView(props: ExpertsViewProps) {
  return <Await answer={useAnswer<Dumps>("experts")}>{(dumps) => <Panels dumps={dumps} {...props} />}</Await>;
}
