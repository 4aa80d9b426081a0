import { cellIndex, type OneMap } from "../data/experts";
import type { Cell } from "../ui/CellMap";
import { FactList } from "../ui/FactList";
import { UNKNOWN } from "../ui/format";
import { useTranslate } from "../ui/language";
import { LOAD_NAMES, load, ratio, rowName } from "./words";

/** What a cell shows, when it is pointed at or chosen. */
export function CellFacts({ one, cell: [row, column] }: { readonly one: OneMap; readonly cell: Cell }) {
  const t = useTranslate();
  const { map, cells } = one;
  const at = cellIndex(one, row, column);
  const layer = map.layers[row];
  const facts = [
    ["Expert Index", column],
    ["Expert ID", cells.experts[at] ?? UNKNOWN],
    [rowName(map), layer?.dense ? t("{0} (dense)", row) : row],
    ["Rank ID|of a cell", cells.ranks[column] ?? UNKNOWN],
    [LOAD_NAMES[map.unit], load(cells.visits[at], map.unit)],
    ["Layer's Imbalance", ratio(layer?.imbalance)],
  ] as const;
  return <FactList class="cell-facts" facts={facts} />;
}
