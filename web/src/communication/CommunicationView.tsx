/** The Communication view: from the groups, through one group's ranks and operations, down to links and packets. */

import { useMemo } from "preact/hooks";
import type { Info, Layout } from "../data/answers";
import type { Checks, Group, Groups, Operations } from "../data/communication";
import { joinGroups } from "../data/difference";
import type { Go, Place } from "../data/place";
import { useCompared } from "../data/sides";
import { keyOf } from "../data/source";
import { useAnswer } from "../data/useAnswer";
import { Messages } from "../findings/Messages";
import { Await, Panel, Select } from "../ui/controls";
import { type Language, useTranslate } from "../ui/language";
import { StepSelect } from "../ui/StepSelect";
import { AgainstBenchmark, CheckList } from "./Checks";
import { groupKey, groupOfLine, NARROWING, type PanelProps } from "./choice";
import { DurationPanel } from "./DurationPanel";
import { GroupTable } from "./GroupTable";
import { LanePanel } from "./LanePanel";
import { MatrixPanel } from "./MatrixPanel";
import { OperationPanel } from "./OperationPanel";
import { GroupName } from "./parts";
import { SizePanel } from "./SizePanel";

interface CommunicationViewProps {
  readonly language: Language;
  readonly hasTimeline: boolean;
  readonly place: Place;
  readonly go: Go;
}

function Choice({ groups, group, ofGroup, place, go }: PanelProps) {
  const t = useTranslate();
  const kinds = useAnswer<Operations>(keyOf("comm/operations", ofGroup)).data?.kinds ?? [];
  return (
    <>
      <span class="field">
        <span>{t("Rank Group")}</span>
        <strong>{group ? <GroupName group={group} /> : t("All")}</strong>
      </span>
      {place.group && groups.length > 1 && (
        <button type="button" class="link" onClick={() => go({ ...NARROWING, group: "" })}>
          {t("Show All")}
        </button>
      )}
      <Select
        label={t("Operator")}
        value={place.kind}
        options={[{ value: "", label: t("All") }, ...kinds.map((kind) => ({ value: kind, label: kind }))]}
        onChange={(kind) => go({ kind, op: "", period: "" })}
      />
    </>
  );
}

function Panels({
  answer,
  language,
  ...props
}: PanelProps & { readonly answer: Groups; readonly language: Language }) {
  const t = useTranslate();
  const { group, ofKind, place, go } = props;
  const checks = useAnswer<Checks>(keyOf("comm/checks", { ...ofKind, lang: language }));
  const warnings = checks.data?.warnings ?? [];
  return (
    <>
      {place.group && !group && (
        <p class="state">{t("That group ran no operation here, so all groups are shown.")}</p>
      )}
      <div class="groups-and-checks">
        <GroupTable {...props} gone={answer.only_in_baseline} />
        <Panel title={t("Causes of Slow Transfers")}>
          <Await answer={checks}>{(data) => <CheckList checks={data.checks} go={go} />}</Await>
        </Panel>
      </div>
      <DurationPanel {...props} />
      {group && <LanePanel {...props} />}
      <OperationPanel {...props} />
      <div class="matrix-and-sizes">
        <MatrixPanel {...props} />
        <SizePanel {...props} />
      </div>
      {checks.data?.benchmark && <AgainstBenchmark rows={checks.data.benchmark} />}
      {warnings.length + answer.notes.length > 0 && (
        <Panel title={t("Warnings and Notes")}>
          <Messages entries={warnings} areWarnings={true} />
          <Messages entries={answer.notes} areWarnings={false} />
        </Panel>
      )}
    </>
  );
}

function longestWaitingFirst(groups: readonly Group[]): Group[] {
  return [...groups].sort((a, b) => (b.wait_us ?? -1) - (a.wait_us ?? -1));
}

export function CommunicationView({ language, hasTimeline, place, go }: CommunicationViewProps) {
  const t = useTranslate();
  const steps = useAnswer<Info>(keyOf("info", { lang: language })).data?.info.steps ?? [];
  const answer = useCompared(
    keyOf("comm/groups", { step: place.step }),
    "groups",
    { step: place.step },
    joinGroups,
  );
  const isLine = place.group.includes(":");
  const layout = useAnswer<Layout>(isLine ? "layout" : null);
  const groups = useMemo(() => longestWaitingFirst(answer.data?.groups ?? []), [answer.data]);
  const group = useMemo(
    () =>
      isLine
        ? layout.data && groupOfLine(place.group, layout.data, groups, t)
        : groups.find(({ id }) => (place.group ? groupKey(id) === place.group : groups.length === 1)),
    [isLine, layout.data, place.group, groups, t],
  );
  const ofGroup = { step: place.step, group: group && groupKey(group.id) };
  const ofKind = { ...ofGroup, kind: place.kind };
  const ofOperation = place.op ? { op: place.op } : ofKind;
  const props = { groups, group, ofGroup, ofKind, ofOperation, hasTimeline, place, go };
  const isReady = answer.data !== undefined && !layout.loading;
  return (
    <>
      <section class="selection of-communication" aria-label={t("Selection")}>
        <StepSelect steps={steps} step={place.step} onChange={(step) => go({ step, op: "", period: "" })} />
        {isReady && <Choice {...props} />}
        {place.op && (
          <button
            type="button"
            class="chip"
            aria-label={t("Remove {0}", t("One operation"))}
            onClick={() => go({ op: "" })}
          >
            {t("One operation")} ×
          </button>
        )}
        {place.step === "all" && steps.length > 1 && (
          <span class="hint last">{t("Sums over all steps")}</span>
        )}
        {(answer.data?.baseline_scale ?? 1) !== 1 && (
          <span class="hint">{t("The baseline is scaled to as many steps.")}</span>
        )}
      </section>
      <Await answer={isReady ? answer : { ...answer, data: undefined }}>
        {(data) => <Panels answer={data} language={language} {...props} />}
      </Await>
    </>
  );
}
