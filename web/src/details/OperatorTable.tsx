/** A rank's operators. The server sorts and searches, and sends only the pages in view. */
import { useEffect, useState } from "preact/hooks";
import type { Operator, OperatorKind, Operators } from "../data/answers";
import type { Go } from "../data/place";
import { downloadUrl, isReport, keyOf, type Query } from "../data/source";
import { useAnswer } from "../data/useAnswer";
import { ShowInTimeline } from "../timeline/ShowInTimeline";
import { Await } from "../ui/controls";
import { whole } from "../ui/format";
import { LongTable } from "../ui/LongTable";
import { useTranslate } from "../ui/language";
import { COLUMNS, type Column, cellText } from "./columns";

const PAGE = 200;
const TYPING_PAUSE_MS = 200;

/** A report has one answer, with the longest operators. */
export function pageKey(query: Query, page: number): string {
  return keyOf("ops", isReport ? query : { ...query, offset: page * PAGE, limit: PAGE });
}

function usePage(kind: OperatorKind, query: Query, page: number): readonly Operator[] {
  const { data, loading } = useAnswer<Operators>(pageKey(query, page));
  return loading ? [] : (data?.[kind] ?? []);
}

interface Order {
  readonly key: string;
  readonly descending: boolean;
}

interface RowsProps {
  readonly kind: OperatorKind;
  readonly query: Query;
  readonly count: number;
  readonly order: Order;
  readonly onOrder: (order: Order) => void;
  readonly go: Go;
}

function Heading({
  column,
  order,
  onOrder,
}: Pick<RowsProps, "order" | "onOrder"> & { readonly column: Column }) {
  const t = useTranslate();
  const isCurrent = order.key === column.key;
  const next = {
    key: column.key,
    descending: isCurrent ? !order.descending : column.key === "duration_us" || column.key === "wait_us",
  };
  return (
    <th
      class={column.scale ? "numeric" : ""}
      style={{ width: `${column.width}px` }}
      aria-sort={isCurrent ? (order.descending ? "descending" : "ascending") : undefined}
    >
      <button type="button" class="sorter" disabled={isReport} onClick={() => onOrder(next)}>
        {t(column.title)}
      </button>
    </th>
  );
}

function VisibleRows({
  kind,
  query,
  count,
  indexes,
  go,
}: RowsProps & { readonly indexes: readonly number[] }) {
  const page = Math.floor((indexes[0] ?? 0) / PAGE);
  const pages = [
    usePage(kind, query, page),
    usePage(kind, query, Math.min(page + 1, Math.floor((count - 1) / PAGE))),
  ];
  return indexes.map((index) => {
    const operator = pages[Math.floor(index / PAGE) - page]?.[index % PAGE];
    return (
      <tr key={index} aria-rowindex={index + 2} aria-busy={!operator}>
        {COLUMNS[kind].map((column) => {
          const text = operator ? cellText(operator, column) : "";
          return (
            <td
              key={column.key}
              class={column.scale ? "numeric" : ""}
              title={column.scale ? undefined : text}
            >
              {text}
            </td>
          );
        })}
        <td class="onward">
          {operator && (
            <ShowInTimeline
              focus={`name:${query.rank}:${operator.duration_us ?? ""}:${operator.name}`}
              go={go}
            />
          )}
        </td>
      </tr>
    );
  });
}

function Rows(props: RowsProps) {
  const { kind, count, order, onOrder } = props;
  const t = useTranslate();
  const headings = (
    <>
      {COLUMNS[kind].map((column) => (
        <Heading key={column.key} column={column} order={order} onOrder={onOrder} />
      ))}
      <td class="onward" />
    </>
  );
  return (
    <LongTable label={t("Operators")} kind="operators" count={count} headings={headings}>
      {(indexes) => <VisibleRows {...props} indexes={indexes} />}
    </LongTable>
  );
}

interface OperatorTableProps {
  readonly rank: number;
  readonly step: string;
  readonly kind: OperatorKind;
  readonly go: Go;
}

export function OperatorTable({ rank, step, kind, go }: OperatorTableProps) {
  const t = useTranslate();
  const [order, setOrder] = useState<Order | null>(null);
  const [typed, setTyped] = useState("");
  const [filter, setFilter] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setFilter(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const query = {
    rank,
    step,
    kind,
    order_by: order?.key,
    reverse: order?.descending ? 1 : undefined,
    filter,
  };
  const answer = useAnswer<Operators>(pageKey(query, 0));
  const total = answer.data?.total ?? 0;
  const count = isReport ? (answer.data?.[kind]?.length ?? 0) : total;
  return (
    <div class="stack">
      <div class="row">
        <input
          type="search"
          aria-label={t("Search names and types")}
          placeholder={t("Search names and types")}
          disabled={isReport}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <span class="hint" role="status">
          {isReport
            ? t(
                "The {0} longest of {1}. Sorting, searching and CSV need ringside serve.",
                whole(count),
                whole(total),
              )
            : answer.data && t("Operators: {0}", whole(total))}
        </span>
        {!isReport && (
          <a class="button last" href={downloadUrl("ops.csv", query)} download={`rank${rank}-${kind}.csv`}>
            {t("Save as CSV")}
          </a>
        )}
      </div>
      <Await answer={answer}>
        {() =>
          count ? (
            <Rows
              key={keyOf("", { rank, step, filter })}
              kind={kind}
              query={query}
              count={count}
              order={order ?? { key: "duration_us", descending: true }}
              onOrder={setOrder}
              go={go}
            />
          ) : (
            <p class="state">
              {t(filter ? "No operator matches." : "The profile has no such operators for this rank.")}
            </p>
          )
        }
      </Await>
    </div>
  );
}
