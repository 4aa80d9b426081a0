/** One colour scale for all the maps on show. What is missing has no part in it. */
import { cellIndex, type OneMap } from "../data/experts";

/** Shade 0 stands for a missing figure. */
export const SHADES = 255;

export interface Shading {
  readonly least: number;
  readonly most: number;
  readonly isLog: boolean;
}

/** Null when no figure is known. */
export function shadingOf(maps: readonly OneMap[], isLog: boolean): Shading | null {
  let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const { cells } of maps)
    for (const value of cells.visits) {
      if (value !== null && value < least) least = value;
      if (value !== null && value > most) most = value;
    }
  return least > most ? null : { least, most, isLog };
}

/** Of each cell, with a row for each of the model's layers. */
export function shadesOf(one: OneMap, shading: Shading | null): Uint8Array {
  const { layer_count: rows, column_count: columns } = one.map;
  const shades = new Uint8Array(rows * columns);
  if (!shading) return shades;
  const scaled = shading.isLog ? Math.log1p : (value: number) => value;
  const [from, range] = [scaled(shading.least), scaled(shading.most) - scaled(shading.least)];
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++) {
      const value = one.cells.visits[cellIndex(one, row, column)] ?? null;
      if (value !== null)
        shades[row * columns + column] =
          1 + Math.round((SHADES - 1) * (range ? (scaled(value) - from) / range : 0));
    }
  return shades;
}
