/** Draws the cards. They go on a canvas, since 16,384 elements would take seconds. */
import type { Figure, Grid } from "../data/answers";
import { hatching } from "../ui/hatching";
import { styleValue } from "../ui/theme";
import { boxOf, CAPTIONED_WIDTH, type Geometry, MARGIN } from "./geometry";
import type { Scale, Shade } from "./scale";

export interface Picture {
  readonly grid: Grid;
  readonly geometry: Geometry;
  /** What tells known cards from unknown ones, and with `scale` their colours. */
  readonly values: readonly Figure[];
  readonly scale: Scale | null;
  /** The cards in the selection; null for all. */
  readonly chosen: ReadonlySet<number> | null;
  readonly labelsStages: boolean;
  /** In a comparison, the lines below the number of a card that has room. */
  readonly captionOf?: (card: number) => readonly string[];
}

function paintStageLabels(context: CanvasRenderingContext2D, { grid, geometry }: Picture): void {
  const every = Math.ceil(12 / geometry.rowPitch);
  context.fillStyle = styleValue("--text-soft");
  context.textAlign = "left";
  for (const top of new Set(geometry.ys))
    for (let row = 0; row + every <= grid.rows; row += every)
      context.fillText(`pp${row}`, 0, top + row * geometry.rowPitch + geometry.cardHeight / 2, MARGIN.left);
}

const LINE_HEIGHT = 13;

function paintCorners(context: CanvasRenderingContext2D, { grid, geometry }: Picture, cards: number[]): void {
  const side = Math.min(geometry.cardWidth / 2.5, 8);
  context.beginPath();
  for (const card of cards) {
    const { x, y, width } = boxOf(grid, geometry, card);
    context.moveTo(x + width - side, y);
    context.lineTo(x + width, y);
    context.lineTo(x + width, y + side);
  }
  context.fill();
}

export function paint(canvas: HTMLCanvasElement, width: number, picture: Picture): void {
  const { grid, geometry, values, scale, chosen } = picture;
  canvas.width = width * devicePixelRatio;
  canvas.height = geometry.height * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  const captionOf = geometry.cardWidth >= CAPTIONED_WIDTH ? picture.captionOf : undefined;
  context.font = `${captionOf ? 11 : geometry.cardWidth >= 44 ? 13 : geometry.cardWidth >= 28 ? 11 : 9}px ${styleValue("--font")}`;
  context.textBaseline = "middle";
  if (picture.labelsStages) paintStageLabels(context, picture);

  const plain = { fill: styleValue("--card"), ink: styleValue("--text") };
  const blank = { fill: styleValue("--raised"), ink: styleValue("--text-faint") };
  const unknown = { fill: hatching(context), ink: styleValue("--text-soft") };
  const numbered = geometry.cardWidth >= 6 * `${values.length - 1}`.length + 4 && geometry.cardHeight >= 12;
  context.textAlign = "center";
  // Setting a fill costs more than filling a card, so cards of one shade are drawn together.
  const cardsByShade = new Map<Shade | typeof unknown, number[]>();
  values.forEach((value, card) => {
    const shade = value === null ? unknown : scale ? (scale.shadeOf(value) ?? blank) : plain;
    if (!cardsByShade.get(shade)?.push(card)) cardsByShade.set(shade, [card]);
  });
  for (const [shade, cards] of cardsByShade) {
    context.fillStyle = shade.fill;
    for (const card of cards) {
      const { x, y, width, height } = boxOf(grid, geometry, card);
      if (chosen) context.globalAlpha = chosen.has(card) ? 1 : 0.25;
      context.fillRect(x, y, width, height);
    }
    context.globalAlpha = 1;
    context.fillStyle = shade.ink;
    if ("rises" in shade && shade.rises && geometry.cardWidth >= 7) paintCorners(context, picture, cards);
    for (const card of numbered ? cards : []) {
      const { x, y, width, height } = boxOf(grid, geometry, card);
      context.fillStyle = chosen && !chosen.has(card) ? unknown.ink : shade.ink;
      const lines = [`${card}`, ...(captionOf?.(card) ?? [])];
      const top = y + (height - (lines.length - 1) * LINE_HEIGHT) / 2 + 0.5;
      lines.forEach((line, at) => {
        context.fillText(line, x + width / 2, top + at * LINE_HEIGHT, width - 2);
      });
    }
  }
}
