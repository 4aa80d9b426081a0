/** From a metric to colour bands. The scales run in lightness, so they read alike with any colour vision. */
import type { Figure } from "../data/answers";
import type { Theme } from "../ui/theme";

type Colour = readonly [number, number, number];

const STOPS: Readonly<Record<Theme, readonly Colour[]>> = {
  light: [
    [226, 237, 247],
    [169, 203, 232],
    [98, 160, 211],
    [40, 108, 176],
    [12, 54, 112],
  ],
  dark: [
    [36, 52, 78],
    [42, 88, 138],
    [62, 134, 192],
    [128, 186, 228],
    [218, 238, 252],
  ],
};
/** From blue through the colour of no change to orange, which stay apart with red-green and blue-yellow blindness. */
const DIVERGING_STOPS: Readonly<Record<Theme, readonly Colour[]>> = {
  light: [
    [20, 78, 148],
    [120, 174, 218],
    [232, 234, 237],
    [246, 178, 104],
    [168, 70, 6],
  ],
  dark: [
    [150, 204, 248],
    [54, 116, 176],
    [48, 54, 65],
    [170, 104, 40],
    [255, 190, 112],
  ],
};
export const DEFAULT_PRECISION = 0.01;
const MOST_SHADES = 64;

export interface Shade {
  readonly fill: string;
  readonly ink: string;
  /** Of an increase. Its cards get a mark, so that the sign shows without any hue. */
  readonly rises?: boolean;
}

export interface Scale {
  readonly least: number;
  readonly most: number;
  readonly bandWidth: number;
  readonly shades: readonly Shade[];
  /** Undefined outside the range. */
  readonly shadeOf: (value: number) => Shade | undefined;
}

function shadeAmong(stops: readonly Colour[], position: number): Shade {
  const place = position * (stops.length - 1);
  const [from, to] = [stops[Math.floor(place)], stops[Math.ceil(place)]];
  const [red = 0, green = 0, blue = 0] = (from ?? []).map((part, i) =>
    Math.round(part + ((to?.[i] ?? part) - part) * (place % 1)),
  );
  const isLight = 0.3 * red + 0.59 * green + 0.11 * blue > 135;
  return { fill: `rgb(${red} ${green} ${blue})`, ink: isLight ? "#14202e" : "#ffffff" };
}

/** `position` runs from 0, the faintest, to 1. */
export function shadeAt(theme: Theme, position: number): Shade {
  return shadeAmong(STOPS[theme], position);
}

/** `position` runs from -1 through 0, no change, to 1. */
export function divergingShadeAt(theme: Theme, position: number): Shade {
  return { ...shadeAmong(DIVERGING_STOPS[theme], (position + 1) / 2), rises: position > 0 };
}

export interface Range {
  readonly least: number | null;
  readonly most: number | null;
}

/**
 * A band is `precision` times the smallest value wide, so values that differ by less look alike. Where the
 * smallest is 0, the largest stands in for it. Null when no value is known.
 */
export function scaleOf(
  values: readonly Figure[],
  precision: number,
  range: Range,
  theme: Theme,
): Scale | null {
  let [smallest, largest] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const value of values)
    if (value !== null) [smallest, largest] = [Math.min(smallest, value), Math.max(largest, value)];
  if (smallest > largest) return null;
  const [least, most] = [range.least ?? smallest, range.most ?? largest];
  const bandWidth = precision * Math.abs(smallest || largest || 1);
  const bands = Math.max(Math.floor((most - least) / bandWidth) + 1, 1);
  const count = Math.min(bands, MOST_SHADES);
  // Two or three bands must not look as far apart as the ends of a wide range.
  const shades = Array.from({ length: count }, (_, shade) => shadeAt(theme, shade / Math.max(count - 1, 6)));
  const shadeOf = (value: number) =>
    value < least || value > most
      ? undefined
      : shades[Math.floor((Math.floor((value - least) / bandWidth) * count) / bands)];
  return { least, most, bandWidth, shades, shadeOf };
}

/**
 * The same for differences, alike on both sides of 0. A band is `precision` times the largest value wide, and
 * differences of less than that look like none.
 */
export function differenceScaleOf(
  differences: readonly Figure[],
  values: readonly Figure[],
  precision: number,
  range: Range,
  theme: Theme,
): Scale | null {
  if (differences.every((difference) => difference === null)) return null;
  const largestOf = (figures: readonly Figure[]) =>
    figures.reduce((most: number, figure) => Math.max(most, Math.abs(figure ?? 0)), 0);
  const reach = largestOf(differences);
  const [least, most] = [range.least ?? -reach, range.most ?? reach];
  const bandWidth = precision * (largestOf(values) || reach || 1);
  const bands = Math.floor(largestOf([least, most]) / bandWidth);
  const count = Math.min(bands, MOST_SHADES / 2);
  const levelOf = (difference: number) =>
    Math.sign(difference) * Math.ceil((Math.floor(Math.abs(difference) / bandWidth) * count) / (bands || 1));
  const first = levelOf(least);
  const shades = Array.from({ length: Math.max(levelOf(most) - first + 1, 0) }, (_, shade) =>
    divergingShadeAt(theme, (first + shade) / Math.max(count, 6)),
  );
  const shadeOf = (difference: number) =>
    difference < least || difference > most ? undefined : shades[levelOf(difference) - first];
  return { least, most, bandWidth, shades, shadeOf };
}
