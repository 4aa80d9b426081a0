/** What the link asks for, among the maps that there are. */
import type { Dumps, Listed, MapFigures, Stage, Version } from "../data/experts";
import type { Place } from "../data/place";
import type { Cell } from "../ui/CellMap";

export type DataType = Version | "both";

/** A zoom, a cell and sizes belong to the map that they were chosen on. */
export const FRESH = { zoom: "", cell: "", layers: "", dense: "", experts: "", devices: "" } as const;

export interface Choice {
  readonly versions: readonly Version[];
  readonly stages: readonly Stage[];
  readonly stage: Stage | undefined;
  /** For each of the versions. */
  readonly maps: readonly (Listed | undefined)[];
}

export const DATA_TYPES = ["profiling", "unbalanced", "balanced", "both"] as const;

/** Dumps come first, since the user named them. */
export function dataTypeOf({ maps, may_have_hot_spots }: Dumps, place: Place): DataType {
  const versions = new Set(maps.map(({ version }) => version));
  const usual =
    versions.size > 1 ? "both" : (maps[0]?.version ?? (may_have_hot_spots ? "profiling" : "unbalanced"));
  return DATA_TYPES.find((each) => each === place.data) ?? usual;
}

/** A map of no particular stage goes with any. */
export function choiceOf(listed: readonly Listed[], data: DataType, place: Place): Choice {
  const versions = data === "both" ? (["unbalanced", "balanced"] as const) : [data];
  const mapOf = (version: Version, stage: Stage | null) =>
    listed.find((map) => map.version === version && map.stage === stage);
  const stages = (["prefill", "decode"] as const).filter((each) =>
    versions.some((version) => mapOf(version, each)),
  );
  const stage =
    stages.find((each) => each === place.stage) ??
    stages.find((each) => versions.every((version) => mapOf(version, each))) ??
    stages[0];
  const maps = versions.map((version) => mapOf(version, stage ?? null) ?? mapOf(version, null));
  return { versions, stages, stage, maps };
}

export function cellText({ version }: MapFigures, [row, column]: Cell): string {
  return `${version}:${row}:${column}`;
}

export function chosenCell(text: string, map: MapFigures): Cell | null {
  const [, version, row, column] = /^(\w+):(\d+):(\d+)$/.exec(text) ?? [];
  const fits = version === map.version && Number(row) < map.layer_count && Number(column) < map.column_count;
  return fits ? [Number(row), Number(column)] : null;
}
