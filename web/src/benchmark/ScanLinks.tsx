/** A scan's heat map with its controls, legend and tips. */
import { useContext, useMemo } from "preact/hooks";
import type { Matrices, Scan, ScanFinding } from "../data/benchmark";
import { type Go, listOf, type Place } from "../data/place";
import { shadeAt } from "../strategy/scale";
import { Select } from "../ui/controls";
import { bandwidth, percent } from "../ui/format";
import { useTranslate } from "../ui/language";
import { CurrentTheme } from "../ui/theme";
import { HeatMap } from "./HeatMap";
import { blamedBy, directionAt, type LinkMap, linkMapOf } from "./linkMap";
import type { LinkPicture } from "./paintLinks";

/** Beyond this, the map opens with a cell for each pair of nodes. */
const MOST_RANKS_AT_FIRST = 64;
const SHADES = 64;

interface LinkTipProps {
  readonly scan: Scan;
  readonly map: LinkMap;
  readonly src: number;
  readonly dst: number;
}

function LinkTip({ scan, map, src, dst }: LinkTipProps) {
  const t = useTranslate();
  const { matrix, ofNodes, nodeOf } = map;
  const index = directionAt(matrix, src, dst);
  const hosts = `${scan.hosts[nodeOf(src)]} → ${scan.hosts[nodeOf(dst)]}`;
  const share = matrix.of_reference[index];
  return (
    <>
      <strong>{ofNodes ? hosts : `${t("Rank {0}", src)} → ${t("Rank {0}", dst)}`}</strong>
      <small>{ofNodes ? t("The slowest link between them") : hosts}</small>
      <p>{index < 0 ? t("Not measured") : bandwidth(matrix.gb_per_s[index])}</p>
      {share != null && <p>{t("{0} of like links", percent(share))}</p>}
      {matrix.slow.includes(index) && <p class="problem">{t("Slow")}</p>}
      {matrix.wrong_data.includes(index) && <p class="problem">{t("Wrong data")}</p>}
    </>
  );
}

function Legend({ picture, ofShares }: { readonly picture: LinkPicture; readonly ofShares: boolean }) {
  const t = useTranslate();
  return (
    <div class="row legend">
      <span class="row close">
        {ofShares ? percent(picture.most) : bandwidth(picture.most)}
        <span class="shades">
          {picture.shades.map(({ fill }, position) => (
            <i key={position} style={{ background: fill }} />
          ))}
        </span>
        0
      </span>
      <span>
        <i class="swatch culprit" />
        {t("Slow")}
      </span>
      <span>
        <i class="swatch culprit struck" />
        {t("Wrong data")}
      </span>
      <span>
        <i class="swatch hatched" />
        {t("Not measured")}
      </span>
    </div>
  );
}

interface ScanLinksProps {
  readonly scan: Scan;
  readonly matrices: Matrices;
  readonly finding: ScanFinding | undefined;
  readonly place: Place;
  readonly go: Go;
}

export function ScanLinks({ scan, matrices, finding, place, go }: ScanLinksProps) {
  const t = useTranslate();
  const theme = useContext(CurrentTheme);
  const nodes = useMemo(
    () =>
      listOf(place.nodes)
        .map(Number)
        .filter((node) => node in scan.hosts),
    [place.nodes, scan],
  );
  const isLarge = scan.node_of_rank.length > MOST_RANKS_AT_FIRST && scan.hosts.length > 2;
  const ofNodes = !nodes.length && (place.cells ? place.cells === "nodes" : isLarge);
  // Links within a node are far faster than those between, which a plain scale would all show as slow.
  const canShare = useMemo(() => !matrices.rank_matrix.of_reference.includes(null), [matrices]);
  const ofShares = place.colour ? place.colour === "share" : canShare;
  const picture = useMemo((): LinkPicture => {
    const map = linkMapOf(scan, matrices, ofNodes, nodes);
    const values = ofShares ? map.matrix.of_reference : map.matrix.gb_per_s;
    return {
      map,
      values,
      shades: Array.from({ length: SHADES }, (_, shade) => shadeAt(theme, shade / (SHADES - 1))),
      most: ofShares ? 1 : values.reduce((most: number, value) => Math.max(most, value ?? 0), 0) || 1,
      textOf: (value) => (ofShares ? `${Math.round(value * 100)}%` : `${Number(value.toPrecision(3))}`),
      hosts: scan.hosts,
      isBlamed: finding ? blamedBy(finding, scan, map) : null,
    };
  }, [scan, matrices, ofNodes, nodes, ofShares, theme, finding]);
  const { map } = picture;
  const openNodes = (...ends: number[]) =>
    scan.hosts.length > 1 && go({ nodes: [...new Set(ends.map(map.nodeOf))].sort((a, b) => a - b).join() });
  return (
    <>
      <div class="row apart">
        <div class="row">
          <Select
            label={t("Cells")}
            value={ofNodes ? "nodes" : "ranks"}
            options={[
              { value: "ranks", label: t("Rank to Rank") },
              { value: "nodes", label: t("Node to Node") },
            ]}
            onChange={(cells) => go({ cells, nodes: "" })}
          />
          <Select
            label={t("Colour")}
            value={ofShares ? "share" : "speed"}
            options={[
              { value: "share", label: t("Share of Like Links") },
              { value: "speed", label: "GB/s" },
            ]}
            onChange={(colour) => go({ colour })}
          />
          {nodes.length > 0 && (
            <span class="row close">
              {t("Showing only")} {nodes.map((node) => scan.hosts[node]).join(", ")}
              <button type="button" class="link" onClick={() => go({ nodes: "" })}>
                {t("Show All")}
              </button>
            </span>
          )}
        </div>
        <Legend picture={picture} ofShares={ofShares} />
      </div>
      <HeatMap
        picture={picture}
        tipOf={(src, dst) => <LinkTip scan={scan} map={map} src={src} dst={dst} />}
        onPick={openNodes}
      />
      <p class="hint">
        {t("Rows send and columns receive.")}{" "}
        {scan.hosts.length > 1 && t("Click a cell for the ranks of its two nodes.")}
      </p>
    </>
  );
}
