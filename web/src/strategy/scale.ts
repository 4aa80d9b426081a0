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
export const DEFAULT_PRECISION = 0.01;
const MOST_SHADES = 64;

export interface Shade {
  readonly fill: string;
  readonly ink: string;
}

export interface Scale {
  readonly least: number;
  readonly most: number;
  readonly bandWidth: number;
  readonly shades: readonly Shade[];
  /** Undefined outside the range. */
  readonly shadeOf: (value: number) => Shade | undefined;
}

/** `position` runs from 0, the faintest, to 1. */
export function shadeAt(theme: Theme, position: number): Shade {
  const stops = STOPS[theme];
  const place = position * (stops.length - 1);
  const [from, to] = [stops[Math.floor(place)], stops[Math.ceil(place)]];
  const [red = 0, green = 0, blue = 0] = (from ?? []).map((part, i) =>
    Math.round(part + ((to?.[i] ?? part) - part) * (place % 1)),
  );
  const isLight = 0.3 * red + 0.59 * green + 0.11 * blue > 135;
  return { fill: `rgb(${red} ${green} ${blue})`, ink: isLight ? "#14202e" : "#ffffff" };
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
