/** Draws the heat map. Where several cells fall on one pixel, the slowest shows. */
import type { Figure } from "../data/answers";
import type { Shade } from "../strategy/scale";
import { hatching } from "../ui/hatching";
import { penFor } from "../ui/pen";
import { styleValue } from "../ui/theme";
import type { CellTest, LinkMap } from "./linkMap";

export const MARGIN = { left: 112, top: 20 };
const LONGEST_SIDE = 1024;
const LARGEST_CELL = 56;
const SMALLEST_MARK = 7;

export interface LinkPicture {
  readonly map: LinkMap;
  readonly values: readonly Figure[];
  /** From the value `most` down to 0. */
  readonly shades: readonly Shade[];
  readonly most: number;
  readonly textOf: (value: number) => string;
  readonly hosts: readonly string[];
  readonly isBlamed: CellTest | null;
}

/** A cell's side: whole pixels where there is room, so that all cells are alike. */
export function pitchOf(width: number, count: number): number {
  const pitch = Math.min(Math.min(width - MARGIN.left - SMALLEST_MARK, LONGEST_SIDE) / count, LARGEST_CELL);
  return pitch >= 1 ? Math.floor(pitch) : Math.max(pitch, 0);
}

function paintLabels(context: CanvasRenderingContext2D, { map, hosts }: LinkPicture, pitch: number): void {
  const everyRow = 2 ** Math.max(Math.ceil(Math.log2(16 / pitch)), 0);
  const everyColumn =
    2 ** Math.max(Math.ceil(Math.log2((8 * `${map.members.at(-1)}`.length + 8) / pitch)), 0);
  context.fillStyle = styleValue("--text-soft");
  map.members.forEach((member, place) => {
    const middle = (place + 0.5) * pitch;
    const host = hosts[map.nodeOf(member)] ?? "";
    const label = `${host.length > 14 ? `…${host.slice(-13)}` : host}  ${member}`;
    context.textAlign = "right";
    if (place % everyRow === 0) context.fillText(label, -6, middle, MARGIN.left - 6);
    context.textAlign = "center";
    if (place % everyColumn === 0) context.fillText(`${member}`, middle, -MARGIN.top / 2);
  });
}

export function paintLinks(canvas: HTMLCanvasElement, pitch: number, picture: LinkPicture): void {
  const { map, values, shades, most, isBlamed } = picture;
  const { src, dst, slow, wrong_data } = map.matrix;
  const side = Math.ceil(pitch * map.members.length);
  const [width, height] = [MARGIN.left + side + SMALLEST_MARK, MARGIN.top + side + SMALLEST_MARK];
  const context = penFor(canvas, width, height);
  if (!context || !pitch) return;
  context.translate(MARGIN.left, MARGIN.top);
  paintLabels(context, picture, pitch);
  context.fillStyle = hatching(context);
  context.fillRect(0, 0, side, side);

  const size = Math.max(pitch, 1);
  const cornerOf = (member = 0) => Math.floor((map.placeOf[member] ?? -1) * pitch);
  const isShown = (index: number) => cornerOf(src[index]) >= 0 && cornerOf(dst[index]) >= 0;
  const isFaded = (index: number) => isBlamed !== null && !isBlamed(src[index] ?? 0, dst[index] ?? 0);
  const cellsByShade = shades.map((): number[] => []);
  values.forEach((value, index) => {
    if (value !== null && isShown(index))
      cellsByShade[Math.round(Math.max(1 - value / most, 0) * (shades.length - 1))]?.push(index);
  });
  const fill = (cells: readonly number[], style: string, inset = 0) => {
    context.fillStyle = style;
    for (const index of cells)
      context.fillRect(cornerOf(dst[index]), cornerOf(src[index]), size - inset, size - inset);
  };
  const gap = pitch >= 8 ? 1 : 0;
  const paintCells = (isDue: (index: number) => boolean) =>
    shades.forEach((shade, position) => {
      const cells = cellsByShade[position]?.filter(isDue) ?? [];
      if (gap) fill(cells, styleValue("--surface"));
      fill(cells, shade.fill, gap);
      context.fillStyle = shade.ink;
      for (const index of pitch >= 40 ? cells : [])
        context.fillText(
          picture.textOf(values[index] ?? 0),
          cornerOf(dst[index]) + size / 2,
          cornerOf(src[index]) + size / 2,
        );
    });
  context.textAlign = "center";
  if (isBlamed) {
    paintCells(isFaded);
    context.fillStyle = `${styleValue("--surface")}b0`;
    context.fillRect(0, 0, side, side);
  }
  paintCells((index) => !isFaded(index));

  // One bad link among a million would be lost in its pixel.
  const mark = Math.max(size - gap - 2, SMALLEST_MARK);
  const offset = (size - gap - mark) / 2;
  context.strokeStyle = styleValue("--alarm");
  context.lineWidth = pitch >= 8 ? 2 : 1;
  context.beginPath();
  const wrong = new Set(wrong_data);
  for (const index of [...slow, ...wrong].filter((each) => isShown(each) && !isFaded(each))) {
    const [x, y] = [cornerOf(dst[index]) + offset, cornerOf(src[index]) + offset];
    context.rect(x, y, mark, mark);
    if (wrong.has(index)) context.lineTo(x + mark, y + mark);
  }
  context.stroke();
}
