import type { Operator, OperatorKind } from "../data/answers";
import { UNKNOWN } from "../ui/format";
import type { Words } from "../ui/language";

export interface Column {
  /** As the answers name it. */
  readonly key: string;
  readonly title: Words;
  readonly width: number;
  /** For a number: what it is divided by, and its decimals. */
  readonly scale?: readonly [number, number];
}

const COMMON: readonly Column[] = [
  { key: "name", title: "Name", width: 340 },
  { key: "type", title: "Type", width: 170 },
  { key: "step", title: "Step", width: 76, scale: [1, 0] },
  { key: "start_us", title: "Start Time (ms)", width: 130, scale: [1000, 3] },
  { key: "duration_us", title: "Duration (µs)", width: 120, scale: [1, 3] },
  { key: "wait_us", title: "Wait Time (µs)", width: 126, scale: [1, 3] },
];

export const COLUMNS: Readonly<Record<OperatorKind, readonly Column[]>> = {
  communication: COMMON,
  computing: [
    ...COMMON,
    { key: "core", title: "Accelerator Core", width: 146 },
    { key: "block_dim", title: "Block Dim", width: 100, scale: [1, 0] },
    { key: "input_shapes", title: "Input Shapes", width: 230 },
    { key: "input_data_types", title: "Input Data Types", width: 170 },
    { key: "input_formats", title: "Input Formats", width: 126 },
    { key: "output_shapes", title: "Output Shapes", width: 190 },
    { key: "output_data_types", title: "Output Data Types", width: 160 },
    { key: "output_formats", title: "Output Formats", width: 136 },
  ],
};

export function cellText(operator: Operator, { key, scale }: Column): string {
  const value = operator[key];
  if (typeof value === "number" && scale) return (value / scale[0]).toFixed(scale[1]);
  return `${value ?? UNKNOWN}`;
}
