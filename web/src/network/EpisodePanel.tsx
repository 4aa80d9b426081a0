/** All about one episode. */

import { Headings, Numbers } from "../communication/parts";
import type { EpisodeDetail, Flow, OneEpisode } from "../data/network";
import type { Go } from "../data/place";
import type { Answer } from "../data/useAnswer";
import { ShowInTimeline } from "../timeline/ShowInTimeline";
import { Await, Panel } from "../ui/controls";
import { FactList } from "../ui/FactList";
import { duration, rankList, UNKNOWN, whole } from "../ui/format";
import { LongTable } from "../ui/LongTable";
import { useTranslate } from "../ui/language";
import { startText } from "./EpisodeTables";
import { LoadChart } from "./LoadChart";
import { CASES, GradeTag, loadText, QUALITIES, Remedy, sizeText } from "./words";

const MOST_NAMED = 3;
const CHECKS = {
  unchecked: "Not checked",
  pauses_seen: "Pauses seen",
  handled_by_ecn: "Handled by ECN",
  contradicted: "No pauses seen",
} as const;

function Facts({ episode }: { readonly episode: EpisodeDetail }) {
  const t = useTranslate();
  const ranks = (list: readonly number[] | null) =>
    list ? rankList(list, 40) || t("None|of ranks") : UNKNOWN;
  const groups = episode.group_labels;
  const rest = groups.length > MOST_NAMED ? [t("{0} more", groups.length - MOST_NAMED)] : [];
  const facts = [
    ["Start", startText(episode.start_us)],
    ["Time", duration(episode.duration_us)],
    ["Load", loadText(episode.load)],
    ["Backlog", sizeText(episode.backlog_bytes)],
    ["Paused", duration(episode.pause_us)],
    ["Senders", ranks(episode.senders)],
    ["Victims", ranks(episode.victims)],
    ["Port Counters", t(CHECKS[episode.counters])],
    ["Groups|of an episode", [...groups.slice(0, MOST_NAMED), ...rest].join("; ") || UNKNOWN],
  ] as const;
  return <FactList class="facts of-episode" facts={facts} />;
}

function FlowTable({ flows }: { readonly flows: readonly Flow[] }) {
  const t = useTranslate();
  const rowOf = (flow: Flow, index: number) => (
    <tr key={index}>
      <td>
        {flow.src} → {flow.dst}
      </td>
      <td class={flow.role === "victim" ? "problem" : undefined}>
        {t(flow.role === "victim" ? "Victim" : "Contributor")}
      </td>
      {[flow.operation, flow.group_label].map((text, column) => (
        <td key={column} class="wide" title={text ?? undefined}>
          {text ?? UNKNOWN}
        </td>
      ))}
      <td>{t(QUALITIES[flow.quality])}</td>
      <Numbers
        texts={[
          sizeText(flow.bytes),
          startText(flow.start_us),
          duration(flow.duration_us),
          duration(flow.delay_us),
        ]}
      />
    </tr>
  );
  return (
    <LongTable
      label={t("Flows")}
      kind="short"
      count={flows.length}
      headings={
        <>
          {(["Flow", "Role", "Operation", "Rank Group", "Source"] as const).map((title) => (
            <th key={title}>{t(title)}</th>
          ))}
          <Headings titles={["Size", "Start", "Time", "Predicted Delay"]} />
        </>
      }
    >
      {(indexes) => indexes.map((index) => flows[index] && rowOf(flows[index], index))}
    </LongTable>
  );
}

interface EpisodePanelProps {
  readonly answer: Answer<OneEpisode>;
  readonly go: Go;
}

export function EpisodePanel({ answer, go }: EpisodePanelProps) {
  const t = useTranslate();
  const id = answer.data?.episode.id;
  return (
    <Panel
      title={t("The Chosen Episode")}
      tools={id !== undefined && <ShowInTimeline focus={`episode:${id}`} go={go} />}
    >
      <Await answer={answer}>
        {({ episode }) => (
          <>
            <p class="row">
              <GradeTag grade={episode.grade} uncertain={episode.uncertain} />
              <strong class="sentence">{episode.place}</strong>
              <span class="hint">
                {t(CASES[episode.case])} · {t(QUALITIES[episode.quality])}
              </span>
            </p>
            <Facts episode={episode} />
            {episode.doubt && <p class="problem">{episode.doubt}</p>}
            <Remedy text={episode.advice} />
            <LoadChart key={episode.id} episode={episode} />
            <FlowTable key={`flows ${episode.id}`} flows={episode.flows} />
            {episode.flow_count > episode.flows.length && (
              <p class="hint">
                {t("The first {0} of {1} flows.", whole(episode.flows.length), whole(episode.flow_count))}
              </p>
            )}
          </>
        )}
      </Await>
    </Panel>
  );
}
