import type { ComponentChildren } from "preact";
import { useCallback, useMemo } from "preact/hooks";
import { type Cell, CellMap } from "../ui/CellMap";
import { useTranslate } from "../ui/language";
import { type LinkPicture, MARGIN, paintLinks, pitchOf } from "./paintLinks";

interface HeatMapProps {
  readonly picture: LinkPicture;
  readonly tipOf: (src: number, dst: number) => ComponentChildren;
  readonly onPick: (src: number, dst: number) => void;
}

export function HeatMap({ picture, tipOf, onPick }: HeatMapProps) {
  const t = useTranslate();
  const { members, placeOf, matrix } = picture.map;
  const marked = useMemo(
    () =>
      [...matrix.slow, ...matrix.wrong_data]
        .map((index): Cell => [placeOf[matrix.src[index] ?? 0] ?? -1, placeOf[matrix.dst[index] ?? 0] ?? -1])
        .filter((cell) => Math.min(...cell) >= 0),
    [matrix, placeOf],
  );
  return (
    <CellMap
      label={t("Heat map. Arrow keys move, and Enter opens the two nodes.")}
      count={members.length}
      margin={MARGIN}
      pitchOf={pitchOf}
      paint={useCallback(
        (canvas: HTMLCanvasElement, pitch: number) => paintLinks(canvas, pitch, picture),
        [picture],
      )}
      notable={marked}
      tipOf={([row, column]) => tipOf(members[row] ?? 0, members[column] ?? 0)}
      onPick={([row, column]) => onPick(members[row] ?? 0, members[column] ?? 0)}
    />
  );
}
