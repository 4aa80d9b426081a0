import { styleValue } from "./theme";

/** Sizes and clears a canvas, and gives a pen that counts in CSS pixels and writes in the labels' font. */
export function penFor(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
): CanvasRenderingContext2D | null {
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  [canvas.style.width, canvas.style.height] = [`${width}px`, `${height}px`];
  const context = canvas.getContext("2d");
  if (!context) return null;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11px ${styleValue("--font")}`;
  context.textBaseline = "middle";
  return context;
}
