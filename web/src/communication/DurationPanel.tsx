/** Waiting against transfer on each rank, for the chosen operations or for one. */

import { useMemo } from "preact/hooks";
import { OnlyInTag } from "../comparison/marks";
import type { Durations, Member, Operation, Vendor, VendorTime } from "../data/communication";
import { joinDurations } from "../data/difference";
import { useCompared } from "../data/sides";
import { keyOf } from "../data/source";
import { useAnswer } from "../data/useAnswer";
import { Await, Panel, Problem, Select } from "../ui/controls";
import { UNKNOWN, withDifference } from "../ui/format";
import { LongTable } from "../ui/LongTable";
import { useTranslate, type Words } from "../ui/language";
import { groupLabel, type PanelProps } from "./choice";
import { Headings, longestOf, Numbers, ShowCall, TimeBar, TimeLegend } from "./parts";

const VENDOR_TIMES: readonly (readonly [VendorTime, Words])[] = [
  ["transit_us", "Transit"],
  ["wait_us", "Wait"],
  ["synchronization_us", "Synchronization"],
  ["idle_us", "Idle"],
];
const ORDERS = [
  ["rank", "Rank ID"],
  ["late_us", "Late By"],
  ["wait_us", "Waiting"],
  ["transfer_us", "Transfer"],
] as const;
/** With more ranks than show at once, the latest come first. */
const MOST_IN_RANK_ORDER = 16;

/** In milliseconds throughout, so that the figures of a column compare at a glance. */
function milliseconds(us: number | null | undefined): string {
  if (us == null) return UNKNOWN;
  return `${(us / 1000).toFixed(us >= 10_000 ? 1 : us >= 100 || us === 0 ? 2 : 3)} ms`;
}

function orderOf(ranking: string, durations: Durations | undefined) {
  const usual = (durations?.ranks.length ?? 0) > MOST_IN_RANK_ORDER ? "late_us" : "rank";
  return ORDERS.find(([key]) => key === ranking)?.[0] ?? usual;
}

function Headline({ operation, groups }: { readonly operation: Operation } & Pick<PanelProps, "groups">) {
  const t = useTranslate();
  const group = groups.find(({ id }) => id === operation.group);
  return (
    <p>
      <strong>{operation.kind ?? t("Unknown")}</strong> · {group && `${groupLabel(group, t)} · `}
      {t("starts at {0}", milliseconds(operation.start_us))}
      {operation.last_rank !== null &&
        ` · ${t("the others wait up to {0} for rank {1}", milliseconds(operation.wait_us), operation.last_rank)}`}
    </p>
  );
}

interface RankTableProps extends PanelProps {
  readonly durations: Durations;
  readonly vendor: Vendor | undefined;
}

function RankTable({ durations, vendor, hasTimeline, place, go }: RankTableProps) {
  const t = useTranslate();
  const { ranks, operation, last_rank } = durations;
  const order = orderOf(place.ranking, durations);
  const sorted = useMemo(
    () =>
      [...ranks].sort((a, b) => (order === "rank" ? a.rank - b.rank : (b[order] ?? -1) - (a[order] ?? -1))),
    [ranks, order],
  );
  const longest = useMemo(() => longestOf(ranks), [ranks]);
  const vendorOf = useMemo(() => new Map(vendor?.ranks.map((row) => [row.rank, row])), [vendor]);
  const extras = (
    [
      ["overhead_us", "Overhead"],
      ["unmatched_us", "Unmatched"],
    ] as const
  ).filter(([key]) => ranks.some((row) => row[key]));
  const vendorTimes = vendor ? VENDOR_TIMES : [];
  const linksCalls = hasTimeline && operation !== null;
  const rowOf = (row: Member) => (
    <tr key={row.rank}>
      <td>
        {row.rank}
        {row.rank === last_rank && <span class="tag last">{t("arrives last")}</span>}
        {!row.captured && !row.difference?.only_in && <span class="tag">{t("not captured")}</span>}
        <OnlyInTag side={row.difference?.only_in} />
      </td>
      <TimeBar row={row} longest={longest} />
      <Numbers
        texts={[
          withDifference(milliseconds, row.wait_us, row.difference?.wait_us),
          withDifference(milliseconds, row.transfer_us, row.difference?.transfer_us),
          ...extras.map(([key]) => milliseconds(row[key])),
          ...(operation ? [] : [row.operations ?? UNKNOWN, row.last_count ?? UNKNOWN]),
          row.last_count ? milliseconds(row.late_us) : "",
          ...vendorTimes.map(([key]) => milliseconds(vendorOf.get(row.rank)?.[key])),
        ]}
      />
      {linksCalls && (
        <td class="numeric">
          {row.start_us !== undefined && <ShowCall rank={row.rank} startUs={row.start_us} go={go} />}
        </td>
      )}
    </tr>
  );
  const counts: readonly Words[] = operation ? [] : ["Count", "Times Last"];
  return (
    <LongTable
      label={t("Duration Analysis")}
      kind="short"
      count={sorted.length}
      headings={
        <>
          <th>{t("Rank ID")}</th>
          <th>
            <TimeLegend rows={ranks} />
          </th>
          <Headings
            titles={[
              "Waiting",
              "Transfer",
              ...extras.map(([, title]) => title),
              ...counts,
              "Late By",
              ...vendorTimes.map(([, title]) => title),
            ]}
          />
          {linksCalls && <th />}
        </>
      }
    >
      {(indexes) => indexes.flatMap((index) => sorted[index] ?? []).map(rowOf)}
    </LongTable>
  );
}

export function DurationPanel(props: PanelProps) {
  const { ofOperation, place, go } = props;
  const t = useTranslate();
  // One operation has no counterpart in the baseline.
  const answer = useCompared(
    keyOf("comm/durations", ofOperation),
    "durations",
    place.op ? null : ofOperation,
    joinDurations,
  );
  const vendor = useAnswer<Vendor>(place.vendor ? keyOf("comm/vendor", ofOperation) : null);
  const hasVendorTimes = vendor.data?.ranks.some((row) => row.transit_us !== null);
  const tools = (
    <>
      <label class="check">
        <input
          type="checkbox"
          checked={place.vendor !== ""}
          onChange={() => go({ vendor: place.vendor ? "" : "1" })}
        />
        {t("Vendor's Figures")}
      </label>
      <Select
        label={t("Order By")}
        value={orderOf(place.ranking, answer.data)}
        options={ORDERS.map(([value, title]) => ({ value, label: t(title) }))}
        onChange={(ranking) => go({ ranking })}
      />
    </>
  );
  return (
    <Panel title={t("Duration Analysis")} tools={tools}>
      <Await answer={{ ...answer, loading: answer.loading || vendor.loading }}>
        {(durations) => (
          <>
            {durations.operation && <Headline operation={durations.operation} groups={props.groups} />}
            <RankTable {...props} durations={durations} vendor={vendor.data} />
          </>
        )}
      </Await>
      {vendor.error && <Problem error={vendor.error} />}
      {vendor.data && (
        <p class="hint">
          {t(
            hasVendorTimes
              ? "The vendor's Transit, Wait, Synchronization and Idle time one plane only, so waiting often shows as Idle."
              : "The profile lacks the vendor's figures. They are in Ascend's communication.json or analysis.db, from Level1 on.",
          )}
        </p>
      )}
    </Panel>
  );
}
