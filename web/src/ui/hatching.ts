import { styleValue } from "./theme";

/** The fill of what is unknown. */
export function hatching(context: CanvasRenderingContext2D): CanvasPattern | string {
  const tile = document.createElement("canvas");
  tile.width = tile.height = 5;
  const pen = tile.getContext("2d");
  if (!pen) return "transparent";
  pen.fillStyle = styleValue("--line-strong");
  for (let i = 0; i < 5; i++) pen.fillRect(i, 4 - i, 1, 1);
  return context.createPattern(tile, "repeat") ?? "transparent";
}
