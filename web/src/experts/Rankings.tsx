/** The hottest experts and devices of each map, and its layers from the least balanced on. */
import type { ComponentChildren } from "preact";
import { Headings, Numbers } from "../communication/parts";
import { cellIndex, type OneMap } from "../data/experts";
import type { Go } from "../data/place";
import { Panel } from "../ui/controls";
import { UNKNOWN } from "../ui/format";
import { LongTable } from "../ui/LongTable";
import { useTranslate, type Words } from "../ui/language";
import { cellText } from "./choice";
import { LOAD_NAMES, load, ratio, rowName, VERSION_NAMES } from "./words";

interface RankingProps<Row> {
  readonly title: Words;
  readonly headings: readonly Words[];
  readonly rows: readonly Row[];
  readonly children: (row: Row) => ComponentChildren;
}

function Ranking<Row>({ title, headings, rows, children }: RankingProps<Row>) {
  const t = useTranslate();
  if (!rows.length) return null;
  return (
    <div class="stack">
      <h3>{t(title)}</h3>
      <LongTable label={t(title)} kind="short" count={rows.length} headings={<Headings titles={headings} />}>
        {(indexes) => indexes.map((index) => rows[index] && <tr key={index}>{children(rows[index])}</tr>)}
      </LongTable>
    </div>
  );
}

/** The column of a layer's busiest cell, among those that `matches`. */
function busiestColumn(
  one: OneMap,
  layer: number,
  matches: (cell: number, column: number) => boolean,
): number {
  let [busiest, most] = [0, -1];
  for (let column = 0; column < one.map.column_count; column++) {
    const cell = cellIndex(one, layer, column);
    const visits = one.cells.visits[cell] ?? -1;
    if (visits > most && matches(cell, column)) [busiest, most] = [column, visits];
  }
  return busiest;
}

function MapRankings({ one, go }: { readonly one: OneMap; readonly go: Go }) {
  const t = useTranslate();
  const { map, cells } = one;
  const layers = map.layers.filter(({ imbalance }) => imbalance !== null);
  layers.sort((a, b) => (b.imbalance ?? 0) - (a.imbalance ?? 0));
  if (!map.hottest_experts.length && !map.hottest_devices.length) return <div />;
  const linkTo = (layer: number, text: number, matches: Parameters<typeof busiestColumn>[2]) => (
    <td class="numeric">
      <button
        type="button"
        class="link"
        title={t("Show on the map")}
        onClick={() => {
          go({ cell: cellText(map, [layer, busiestColumn(one, layer, matches)]) });
          document.querySelector(".expert-maps")?.scrollIntoView({ block: "nearest" });
        }}
      >
        {text}
      </button>
    </td>
  );
  return (
    <Panel title={t("Where the Load Lies: {0}", t(VERSION_NAMES[map.version]))}>
      <div class="rankings">
        <Ranking
          title="Hottest Experts"
          headings={["Expert ID", "Layer", "Copies", "Rank ID|of a cell", LOAD_NAMES[map.unit], "× Mean"]}
          rows={map.hottest_experts}
        >
          {({ layer, expert, copies, rank, visits, times_mean }) => (
            <>
              {linkTo(layer, expert, (cell) => cells.experts[cell] === expert)}
              <Numbers texts={[layer, copies, rank ?? UNKNOWN, load(visits, map.unit), ratio(times_mean)]} />
            </>
          )}
        </Ranking>
        <Ranking
          title="Hottest Devices"
          headings={["Rank ID|of a cell", LOAD_NAMES[map.unit], "× Mean", "Layers Where Busiest"]}
          rows={map.hottest_devices}
        >
          {({ rank, visits, times_mean, busiest_in_layers }) => (
            <Numbers texts={[rank, load(visits, map.unit), ratio(times_mean), busiest_in_layers]} />
          )}
        </Ranking>
        <Ranking
          title="Least Balanced Layers"
          headings={[rowName(map), "Imbalance", "Busiest Rank", "Its Load", "Mean Load"]}
          rows={layers}
        >
          {({ layer, imbalance, busiest_rank, max_load, mean_load }) => (
            <>
              {linkTo(layer, layer, (_, column) => cells.ranks[column] === busiest_rank)}
              <Numbers
                texts={[
                  ratio(imbalance),
                  busiest_rank ?? UNKNOWN,
                  load(max_load, map.unit),
                  load(mean_load, map.unit),
                ]}
              />
            </>
          )}
        </Ranking>
      </div>
    </Panel>
  );
}

export function Rankings({ maps, go }: { readonly maps: readonly OneMap[]; readonly go: Go }) {
  return (
    <div class="expert-rankings">
      {maps.map((one) => (
        <MapRankings key={one.map.version} one={one} go={go} />
      ))}
    </div>
  );
}
