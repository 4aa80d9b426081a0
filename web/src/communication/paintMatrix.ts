/** Draws the matrix. Where several links fall on one pixel, the strongest colour shows. */
import { hatching } from "../ui/hatching";
import { penFor } from "../ui/pen";
import { styleValue } from "../ui/theme";
import type { MatrixPicture } from "./matrix";

export const MARGIN = { left: 44, top: 20 };
const LONGEST_SIDE = 768;
const LARGEST_CELL = 52;
const SMALLEST_CELL = 2;

export function pitchOf(width: number, count: number): number {
  const pitch = Math.min(Math.max(Math.min(width - MARGIN.left - 16, LONGEST_SIDE), 0) / count, LARGEST_CELL);
  return pitch >= 4 ? Math.floor(pitch) : pitch;
}

function paintFrame(
  pen: CanvasRenderingContext2D,
  { rows, columns, unrecorded }: MatrixPicture,
  pitch: number,
): void {
  const side = rows.length * pitch;
  const every = (pixels: number) => 2 ** Math.max(Math.ceil(Math.log2(pixels / pitch)), 0);
  pen.fillStyle = styleValue("--raised");
  pen.fillRect(0, 0, side, side);
  pen.fillStyle = hatching(pen);
  rows.forEach((rank, row) => {
    if (unrecorded.has(rank)) pen.fillRect(0, row * pitch, side, pitch);
  });
  pen.fillStyle = styleValue("--text-soft");
  pen.textAlign = "right";
  for (let row = 0; row < rows.length; row += every(16))
    pen.fillText(`${rows[row]}`, -6, (row + 0.5) * pitch);
  pen.textAlign = "center";
  for (let column = 0; column < columns.length; column += every(7 * `${columns.at(-1)}`.length + 4))
    pen.fillText(`${columns[column]}`, (column + 0.5) * pitch, -MARGIN.top / 2);
}

export function paintMatrix(canvas: HTMLCanvasElement, pitch: number, picture: MatrixPicture): void {
  const { cells, levels, shades, indexes } = picture;
  const side = Math.ceil(pitch * picture.rows.length);
  const pen = penFor(canvas, MARGIN.left + side + 16, MARGIN.top + side + SMALLEST_CELL);
  if (!pen || !pitch) return;
  pen.translate(MARGIN.left, MARGIN.top);
  paintFrame(pen, picture, pitch);

  const size = Math.max(Math.ceil(pitch) - (pitch >= 8 ? 1 : 0), SMALLEST_CELL);
  const pixelOf = (link: number) =>
    Math.floor((cells[link]?.[0] ?? 0) * pitch) * side + Math.floor((cells[link]?.[1] ?? 0) * pitch);
  const strongest = new Map<number, number>();
  levels.forEach((level, link) => {
    const pixel = pixelOf(link);
    if (level >= (levels[strongest.get(pixel) ?? link] ?? 0)) strongest.set(pixel, link);
  });
  const byLevel = [null, ...shades].map((shade) => ({ shade, links: [] as number[] }));
  for (const link of strongest.values()) byLevel[(levels[link] ?? 0) + 1]?.links.push(link);
  for (const { shade, links } of byLevel) {
    const corners = links.map(pixelOf).map((pixel) => [pixel % side, Math.floor(pixel / side)] as const);
    pen.fillStyle = shade?.fill ?? hatching(pen);
    for (const [x, y] of corners) pen.fillRect(x, y, size, size);
    if (!shade || pitch < 32) continue;
    pen.fillStyle = shade.ink;
    corners.forEach(([x, y], i) => {
      pen.fillText(picture.textOf(indexes[links[i] ?? 0] ?? 0), x + size / 2, y + size / 2, size - 2);
    });
  }
}
