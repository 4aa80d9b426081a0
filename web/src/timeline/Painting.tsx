import type { RefObject } from "preact";
import { useContext, useLayoutEffect, useMemo } from "preact/hooks";
import { hatching } from "../ui/hatching";
import { CurrentTheme } from "../ui/theme";
import { paletteOf } from "./colours";
import { type Lanes, paintLanes } from "./paintLanes";
import { type Marks, paintMarks } from "./paintMarks";
import type { Scale } from "./period";

interface PaintingProps extends Lanes, Marks {
  readonly canvas: RefObject<HTMLCanvasElement | null>;
  readonly scale: Scale;
}

/** One canvas lies over all panes, so that an arrow can lead from one to another. Hovering does not repaint it. */
export function Painting({ canvas, scale, ...content }: PaintingProps) {
  const theme = useContext(CurrentTheme);
  const palette = useMemo(() => paletteOf(theme), [theme]);
  const hatch = useMemo(() => {
    const pen = document.createElement("canvas").getContext("2d");
    return pen ? hatching(pen) : "transparent";
  }, [theme]);
  const { panes, ...rest } = content;
  const height = panes.at(-1)?.bottom ?? 0;
  const layout = panes.flatMap(({ tracks, origin, bottom }) => [tracks, origin, bottom]);
  useLayoutEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen) return;
    const [across, down] = [
      Math.round(scale.width * devicePixelRatio),
      Math.round(height * devicePixelRatio),
    ];
    if (pen.canvas.width !== across || pen.canvas.height !== down)
      Object.assign(pen.canvas, { width: across, height: down });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, scale.width, height);
    pen.font = `11px ${palette.font}`;
    pen.textBaseline = "middle";
    const sheet = { pen, scale, palette, hatch };
    paintLanes(sheet, content);
    paintMarks(sheet, content);
  }, [scale.from, scale.to, scale.width, palette, ...layout, ...Object.values(rest)]);
  return <canvas ref={canvas} style={{ width: `${scale.width}px`, height: `${height}px` }} />;
}
