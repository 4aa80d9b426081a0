/** The names and colours of the figures: one kind of time looks the same everywhere. */
import type { FigureKey } from "../data/answers";
import type { Words } from "./language";

export const FIGURE_NAMES: Readonly<Record<FigureKey, Words>> = {
  preparing_us: "Preparing",
  computing_us: "Total Computing",
  pure_computing_us: "Pure Computing",
  comm_overlapped_us: "Communication (Overlapped)",
  comm_not_overlapped_us: "Communication (Not Overlapped)",
  communication_us: "Communication",
  free_us: "Free",
  stage_us: "Stage Time",
  bubble_us: "Bubble Time",
  total_us: "Total Time",
  computing_ratio: "Computing Ratio",
  comm_ratio: "Communication Ratio",
};

/** The style sheet's variable for each. */
export const FIGURE_COLOURS: Readonly<Record<FigureKey, string>> = {
  preparing_us: "--preparing",
  computing_us: "--computing",
  pure_computing_us: "--computing",
  comm_overlapped_us: "--overlapped",
  comm_not_overlapped_us: "--communication",
  communication_us: "--communication",
  free_us: "--free",
  stage_us: "--stage",
  bubble_us: "--bubble",
  total_us: "--text-soft",
  computing_ratio: "--computing-line",
  comm_ratio: "--communication-line",
};

export const STACKED_FIGURES = [
  "preparing_us",
  "pure_computing_us",
  "comm_overlapped_us",
  "comm_not_overlapped_us",
  "free_us",
] as const;
