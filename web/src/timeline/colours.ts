/** One name has one colour on every rank, and the kinds of time have those of the other views. */
import type { Lane, LaneKind } from "../data/timeline";
import { styleValue, type Theme } from "../ui/theme";

const VARIABLES = [
  "surface",
  "raised",
  "line",
  "text",
  "text-soft",
  "accent",
  "alarm",
  "computing",
  "overlapped",
  "communication",
  "free",
  "stage",
  "path",
  "font",
] as const;

/** Amber is left out: it means communication. */
const HUES = [95, 135, 160, 180, 198, 212, 228, 250, 275, 305, 335, 355];

export type Palette = Readonly<Record<(typeof VARIABLES)[number], string>> & {
  readonly byName: readonly string[];
  /** For words on a span. */
  readonly ink: string;
  readonly isDark: boolean;
};

export function paletteOf(theme: Theme): Palette {
  const tones = theme === "dark" ? ["38% 60%", "32% 68%"] : ["55% 72%", "50% 81%"];
  const values = Object.fromEntries(VARIABLES.map((name) => [name, styleValue(`--${name}`)]));
  return {
    ...(values as Record<(typeof VARIABLES)[number], string>),
    byName: tones.flatMap((tone) => HUES.map((hue) => `hsl(${hue} ${tone})`)),
    ink: "#10151c",
    isDark: theme === "dark",
  };
}

function hashOf(name: string): number {
  let hash = 0;
  // Digits mostly count calls or steps.
  for (const letter of name.slice(0, 80).replace(/\d/g, "")) hash = (hash * 31 + letter.charCodeAt(0)) >>> 0;
  return hash;
}

export function spanColour(palette: Palette, kind: LaneKind, name: string): string {
  if (kind === "group" || /^(hcom_|nccl)/i.test(name)) return palette.communication;
  if (kind === "overlap") {
    if (/^comput/i.test(name)) return palette.computing;
    if (/^comm/i.test(name)) return /\(overlapped/i.test(name) ? palette.overlapped : palette.communication;
    return palette.free;
  }
  if (/^(notify|event)[_ ]wait/i.test(name)) return palette.free;
  return palette.byName[hashOf(name) % palette.byName.length] ?? palette.free;
}

export function densityColour(palette: Palette, { kind, name }: Lane): string {
  if (kind === "overlap") return spanColour(palette, kind, name);
  if (kind === "group" || kind === "plane") return palette.communication;
  return kind === "stream" ? palette.computing : palette.stage;
}
