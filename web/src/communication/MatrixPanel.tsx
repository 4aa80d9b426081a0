/** The links from rank to rank. */

import { useCallback, useContext, useMemo } from "preact/hooks";
import { ONLY_IN, TintCheck } from "../comparison/marks";
import type { Links } from "../data/communication";
import { joinLinks } from "../data/difference";
import { useCompared } from "../data/sides";
import { keyOf } from "../data/source";
import { Messages } from "../findings/Messages";
import { type Cell, CellMap } from "../ui/CellMap";
import { Await, NumberInput, Panel, Select } from "../ui/controls";
import { bandwidth, duration, signed, UNKNOWN, whole, withDifference } from "../ui/format";
import { useTranslate } from "../ui/language";
import { CurrentTheme } from "../ui/theme";
import { type PanelProps, size } from "./choice";
import {
  BLOCK,
  differencesOf,
  type MatrixPicture,
  MEASURES,
  type Measure,
  pictureOf,
  threeDigits,
  transportColour,
} from "./matrix";
import { MARGIN, paintMatrix, pitchOf } from "./paintMatrix";
import { Headings, Numbers } from "./parts";

interface LinkTipProps {
  readonly answer: Links;
  readonly src: number;
  readonly dst: number;
}

function LinkTip({ answer: { links, differences, transports, unrecorded_ranks }, src, dst }: LinkTipProps) {
  const t = useTranslate();
  const found: number[] = [];
  for (let index = links.src.indexOf(src); index >= 0; index = links.src.indexOf(src, index + 1))
    if (links.dst[index] === dst) found.push(index);
  return (
    <>
      <strong>
        {t("Rank {0}", src)} → {t("Rank {0}", dst)}
      </strong>
      {found.map((index) => (
        <p key={index}>
          {index >= links.transport.length
            ? t(ONLY_IN.baseline)
            : [
                transports[links.transport[index] ?? 0]?.transport ?? t("Unknown"),
                withDifference(bandwidth, links.gb_per_s[index], differences?.gb_per_s[index]),
                withDifference(size, links.bytes[index], differences?.bytes[index]),
                withDifference(duration, links.time_us[index], differences?.time_us[index]),
              ].join(" · ")}
        </p>
      ))}
      {found.length === 0 && <p>{t(unrecorded_ranks.includes(src) ? "Not recorded" : "No traffic")}</p>}
    </>
  );
}

function Legend({ picture, measure }: { readonly picture: MatrixPicture; readonly measure: Measure }) {
  const t = useTranslate();
  const ends = picture.range.map((value) =>
    picture.isOfDifferences ? signed(threeDigits, value) : threeDigits(value),
  );
  const [faint, strong] = measure.key === "gb_per_s" && !picture.isOfDifferences ? [ends[1], ends[0]] : ends;
  return (
    <span class="row legend">
      {measure.unit && (
        <span class="row close">
          {faint}
          <span
            class="shades"
            style={{
              background: `linear-gradient(90deg, ${picture.ramp.map(({ fill }) => fill).join()})`,
            }}
          />
          {strong} {measure.unit}
        </span>
      )}
      {picture.hasSmall && (
        <span>
          <i class="swatch slight" />
          {t("Under 1 MB")}
        </span>
      )}
      {picture.isOfDifferences && picture.levels.includes(-1) && (
        <span>
          <i class="swatch hatched" />
          {t("Missing on one side")}
        </span>
      )}
      {picture.unrecorded.size > 0 && (
        <span>
          <i class="swatch hatched" />
          {t("Not recorded")}
        </span>
      )}
    </span>
  );
}

function Transports({ transports }: Pick<Links, "transports">) {
  const t = useTranslate();
  return (
    <table class="data" aria-label={t("Link Type")}>
      <thead>
        <tr>
          <th>{t("Link Type")}</th>
          <Headings titles={["Links", "Size", "Min", "Median", "Max"]} />
        </tr>
      </thead>
      <tbody>
        {transports.map((row) => (
          <tr key={row.transport}>
            <td>
              <i class="swatch" style={{ background: `var(${transportColour(row.transport)})` }} />
              {row.transport ?? UNKNOWN}
            </td>
            <Numbers
              texts={[
                whole(row.link_count),
                size(row.bytes),
                ...[row.min_gb_per_s, row.median_gb_per_s, row.max_gb_per_s].map(bandwidth),
              ]}
            />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface MatrixProps extends PanelProps {
  readonly answer: Links;
  readonly measure: Measure;
}

function Matrix({ answer, measure, place, go }: MatrixProps) {
  const t = useTranslate();
  const theme = useContext(CurrentTheme);
  const { block, transport, least, most, tint } = place;
  const picture = useMemo(
    () => pictureOf(answer, measure, { block, transport, least, most, tint }, theme),
    [answer, measure, block, transport, least, most, tint, theme],
  );
  const paint = useCallback(
    (canvas: HTMLCanvasElement, pitch: number) => paintMatrix(canvas, pitch, picture),
    [picture],
  );
  const { rows, columns } = picture;
  const canOpen = rows.length > BLOCK;
  const open = (cell: Cell) => canOpen && go({ block: cell.map((at) => rows[at - (at % BLOCK)]).join() });
  return (
    <>
      <div class="row apart">
        <span class="row" role="status">
          {t("Links shown: {0} of {1}", whole(picture.indexes.length), whole(answer.links.src.length))}
          {rows.length < answer.ranks.length && (
            <button type="button" class="link" onClick={() => go({ block: "" })}>
              {t("Show All")}
            </button>
          )}
        </span>
        <Legend picture={picture} measure={measure} />
      </div>
      <CellMap
        label={t("Matrix of links. Arrow keys move, and Enter opens a block.")}
        count={rows.length}
        margin={MARGIN}
        pitchOf={pitchOf}
        paint={paint}
        notable={picture.cells}
        tipOf={([row, column]) => <LinkTip answer={answer} src={rows[row] ?? 0} dst={columns[column] ?? 0} />}
        onPick={open}
      />
      <p class="hint">
        {t("A row is the rank that ran the transfer, which over HCCS can be the receiver.")}{" "}
        {canOpen && t("Click to enlarge a block.")}{" "}
        {(place.kind || place.op) && t("Links are summed over all of a group's operations.")}
      </p>
    </>
  );
}

export function MatrixPanel(props: PanelProps) {
  const { ofGroup, place, go } = props;
  const t = useTranslate();
  const answer = useCompared(keyOf("comm/links", ofGroup), "links", ofGroup, joinLinks);
  const measure = MEASURES.find(({ key }) => key === place.link) ?? MEASURES[0];
  const names = answer.data?.transports.flatMap(({ transport }) => transport ?? []) ?? [];
  const controls = (
    <div class="row">
      <Select
        label={t("Colour")}
        value={measure.key}
        options={MEASURES.map(({ key, title }) => ({ value: key, label: t(title) }))}
        onChange={(link) => go({ link, least: "", most: "" })}
      />
      <Select
        label={t("Link Type")}
        value={names.includes(place.transport) ? place.transport : ""}
        options={[{ value: "", label: t("All") }, ...names.map((name) => ({ value: name, label: name }))]}
        onChange={(transport) => go({ transport })}
      />
      {measure.unit && (
        <span class="field">
          <span>{t("Filter Range")}</span>
          <NumberInput label={t("Minimum")} value={place.least} onCommit={(least) => go({ least })} />–
          <NumberInput label={t("Maximum")} value={place.most} onCommit={(most) => go({ most })} />
          {measure.unit}
        </span>
      )}
      {answer.data && differencesOf(answer.data, measure) && <TintCheck place={place} go={go} />}
    </div>
  );
  return (
    <Panel title={t("Matrix")}>
      <Await answer={answer}>
        {(data) => (
          <>
            {data.ranks.length > 0 && controls}
            {data.ranks.length > 0 && <Matrix {...props} answer={data} measure={measure} />}
            {data.transports.length > 0 ? (
              <Transports transports={data.transports} />
            ) : (
              <p class="state">{t("The profile records no links here.")}</p>
            )}
            <Messages entries={data.notes} areWarnings={false} />
          </>
        )}
      </Await>
    </Panel>
  );
}
