import { useMemo, useState } from "preact/hooks";
import { OnlyInTag } from "../comparison/marks";
import type { Group } from "../data/communication";
import { Panel } from "../ui/controls";
import { duration, UNKNOWN, withDifference } from "../ui/format";
import { LongTable } from "../ui/LongTable";
import { useTranslate } from "../ui/language";
import { groupKey, NARROWING, type PanelProps } from "./choice";
import { GroupName, Headings, longestOf, Numbers, TimeBar } from "./parts";

/** Each word is one of its ranks, or begins its role or name. */
function matches({ kind, name, ranks }: Group, search: string): boolean {
  return (search.toLowerCase().match(/[^\s,]+/g) ?? []).every((word) =>
    /^\d{1,7}$/.test(word)
      ? ranks?.includes(Number(word))
      : [kind, name].some((text) => text?.toLowerCase().startsWith(word)),
  );
}

interface GroupTableProps extends PanelProps {
  /** Those that only the baseline has. */
  readonly gone: readonly Group[] | undefined;
}

export function GroupTable({ groups, gone, group: chosen, go }: GroupTableProps) {
  const t = useTranslate();
  const [search, setSearch] = useState("");
  const shown = useMemo(
    () => [...groups, ...(gone ?? [])].filter((group) => matches(group, search)),
    [groups, gone, search],
  );
  const longest = useMemo(() => longestOf(groups), [groups]);
  const rowOf = (group: Group) => (
    <tr key={group.id ?? `${group.name} ${group.ranks}`} class={group === chosen ? "selected" : undefined}>
      <td>
        <button
          type="button"
          class="link"
          disabled={group.difference?.only_in === "baseline"}
          onClick={() => go({ ...NARROWING, group: groupKey(group.id) })}
        >
          <GroupName group={group} />
        </button>
        <OnlyInTag side={group.difference?.only_in} />
      </td>
      <TimeBar row={group} longest={longest} />
      <Numbers
        texts={[
          withDifference(duration, group.wait_us, group.difference?.wait_us),
          withDifference(duration, group.transfer_us, group.difference?.transfer_us),
          group.operations ?? UNKNOWN,
          group.last_rank ?? UNKNOWN,
        ]}
      />
    </tr>
  );
  const label = t("Kind or rank, such as tp 12");
  return (
    <Panel
      title={t("Groups")}
      tools={
        <input
          type="search"
          aria-label={label}
          placeholder={label}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      }
    >
      <LongTable
        key={search}
        label={t("Groups")}
        kind="short"
        count={shown.length}
        headings={
          <>
            <th>{t("Rank Group")}</th>
            <th>{t("Mean over its ranks")}</th>
            <Headings titles={["Waiting", "Transfer", "Count", "Latest Rank"]} />
          </>
        }
      >
        {(indexes) => indexes.flatMap((index) => shown[index] ?? []).map(rowOf)}
      </LongTable>
      <p class="hint">
        {t("A late rank may itself have been held up. The findings of the Summary name the origin.")}
      </p>
    </Panel>
  );
}
