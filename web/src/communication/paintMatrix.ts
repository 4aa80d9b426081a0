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
  // For each pixel, one more than the link that shows there.
  const shown = new Int32Array(side * side);
  const pixels: number[] = [];
  cells.forEach((cell, link) => {
    const pixel = Math.floor(cell[0] * pitch) * side + Math.floor(cell[1] * pitch);
    const other = (shown[pixel] ?? 0) - 1;
    if (other < 0) pixels.push(pixel);
    if (other < 0 || (levels[link] ?? 0) > (levels[other] ?? 0)) shown[pixel] = link + 1;
  });
  const linkAt = (pixel: number) => (shown[pixel] ?? 0) - 1;
  const byLevel = [null, ...shades].map((shade) => ({ shade, own: [] as number[] }));
  for (const pixel of pixels) byLevel[(levels[linkAt(pixel)] ?? 0) + 1]?.own.push(pixel);
  for (const { shade, own } of byLevel) {
    pen.fillStyle = shade?.fill ?? hatching(pen);
    for (const pixel of own) pen.fillRect(pixel % side, Math.floor(pixel / side), size, size);
    if (!shade || pitch < 32) continue;
    pen.fillStyle = shade.ink;
    for (const pixel of own) {
      const [x, y] = [(pixel % side) + size / 2, Math.floor(pixel / side) + size / 2];
      pen.fillText(picture.textOf(indexes[linkAt(pixel)] ?? 0), x, y, size - 2);
    }
  }
}
