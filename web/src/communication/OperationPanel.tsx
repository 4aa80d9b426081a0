import { useMemo } from "preact/hooks";
import type { Operation, Operations } from "../data/communication";
import { keyOf } from "../data/source";
import { useAnswer } from "../data/useAnswer";
import { Await, Panel, Select } from "../ui/controls";
import { bandwidth, duration, UNKNOWN } from "../ui/format";
import { useTranslate } from "../ui/language";
import { type PanelProps, size } from "./choice";
import { GroupName, Headings, Numbers, Pager, ShowCall, useOffset } from "./parts";

const ORDERS = [
  ["", "Longest Wait"],
  ["start", "Start"],
  ["transfer", "Transfer"],
  ["size", "Size"],
  ["bandwidth", "Bandwidth"],
] as const;

export function OperationPanel({ groups, ofKind, hasTimeline, place, go }: PanelProps) {
  const t = useTranslate();
  const query = { ...ofKind, order_by: place.listing };
  const [offset, turn] = useOffset(keyOf("", query));
  const answer = useAnswer<Operations>(keyOf("comm/operations", { ...query, offset }));
  const groupOf = useMemo(() => new Map(groups.map((group) => [group.id, group])), [groups]);
  const choose = ({ id }: Operation, button: HTMLElement) => {
    go({ op: `${id}` });
    const durations = `[aria-label="${t("Duration Analysis")}"]`;
    button.closest("main")?.querySelector(durations)?.scrollIntoView({ block: "nearest" });
  };
  const rowOf = (row: Operation) => (
    <tr key={row.id} class={`${row.id}` === place.op ? "selected" : undefined}>
      <td>
        <button type="button" class="link" onClick={(event) => choose(row, event.currentTarget)}>
          {row.kind ?? t("Unknown")}
        </button>
      </td>
      <td>
        <GroupName group={groupOf.get(row.group)} />
      </td>
      <Numbers
        texts={[
          row.step ?? UNKNOWN,
          (row.start_us / 1000).toFixed(3),
          duration(row.wait_us),
          row.last_rank ?? UNKNOWN,
          duration(row.transfer_us),
          size(row.bytes),
          bandwidth(row.gb_per_s),
        ]}
      />
      {hasTimeline && (
        <td class="numeric">
          <ShowCall rank={row.last_call.rank} startUs={row.last_call.start_us} go={go} />
        </td>
      )}
    </tr>
  );
  const tools = (
    <Select
      label={t("Order By")}
      value={place.listing}
      options={ORDERS.map(([value, title]) => ({ value, label: t(title) }))}
      onChange={(listing) => go({ listing })}
    />
  );
  return (
    <Panel title={t("Operations")} tools={tools}>
      <Await answer={answer}>
        {(page) => (
          <>
            <div key={page.offset} class="scroller short">
              <table class="data" aria-label={t("Operations")}>
                <thead>
                  <tr>
                    <th>{t("Operator")}</th>
                    <th>{t("Rank Group")}</th>
                    <Headings
                      titles={[
                        "Step",
                        "Start Time (ms)",
                        "Longest Wait",
                        "Latest Rank",
                        "Transfer",
                        "Size",
                        "Bandwidth",
                      ]}
                    />
                    {hasTimeline && <th />}
                  </tr>
                </thead>
                <tbody>{page.operations.map(rowOf)}</tbody>
              </table>
            </div>
            <Pager page={page} onTurn={turn} />
          </>
        )}
      </Await>
    </Panel>
  );
}
