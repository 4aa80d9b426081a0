/** The words and buttons of one track. The canvas draws the rest. */
import { listOf, numberOf, toggled } from "../data/place";
import type { Group } from "../data/timeline";
import { Problem } from "../ui/controls";
import { whole } from "../ui/format";
import { useTranslate } from "../ui/language";
import { arePinned, laneOfGroup, lanesOfGroup, withPins } from "./choices";
import type { Scene } from "./scene";
import type { LaneTrack, Track } from "./tracks";
import { fineDuration, groupTitle, LANE_KINDS, laneTitle } from "./words";

const ICONS = {
  pin: "M5.5 2h5M6.5 2v4.5L4 9.5h8L9.5 6.5V2M8 9.5V14",
  members: "M2 3.5h7M2 8h7M2 12.5h7M12.5 13V3M10.5 5l2-2 2 2",
  fold: "M4.5 6l3.5 4 3.5-4",
};

interface Props<T = Track> {
  readonly scene: Scene;
  readonly track: T;
  /** For a lane whose heading is out of sight. */
  readonly namesRank: boolean;
}

function Icon({ name }: { readonly name: keyof typeof ICONS }) {
  return (
    <svg class={name} viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

interface PinProps {
  readonly scene: Scene;
  readonly lanes: readonly string[];
  readonly label: string;
  readonly icon?: keyof typeof ICONS;
}

export function PinButton({ scene, lanes, label, icon }: PinProps) {
  return (
    <button
      type="button"
      class={icon ? "icon" : "small"}
      title={icon && label}
      aria-label={label}
      aria-pressed={arePinned(scene.pins, lanes)}
      onClick={() => scene.go({ pins: withPins(scene.pins, lanes) })}
    >
      {icon ? <Icon name={icon} /> : label}
    </button>
  );
}

function Fold({
  scene,
  track,
  isOpen,
  title,
}: Omit<Props, "namesRank"> & { isOpen: boolean | null; title: string }) {
  if (isOpen === null) return <span class="name leaf">{title}</span>;
  const flip = () => scene.go({ flip: toggled(scene.place.flip, track.key) }, "replace");
  return (
    <button type="button" class="folder" aria-expanded={isOpen} onClick={flip}>
      <Icon name="fold" />
      <span class="name">{title}</span>
    </button>
  );
}

export function CrossHost({ group }: { readonly group: Group | undefined }) {
  const t = useTranslate();
  return group?.cross_host ? <span class="tag">{t("cross-host")}</span> : null;
}

function RankTag({ scene, rank }: { readonly scene: Scene; readonly rank: number }) {
  const t = useTranslate();
  const warning = scene.readings.get(rank)?.data?.warnings[0];
  const isCulprit = listOf(scene.place.culprits).includes(`${rank}`);
  return (
    <strong
      class={isCulprit ? "problem" : ""}
      title={warning?.message ?? (isCulprit ? t("Culprit") : undefined)}
    >
      {t("Rank {0}", rank)}
      {warning && " ⚠"}
    </strong>
  );
}

function Heading({ scene, track }: Props<Extract<Track, { kind: "heading" }>>) {
  const t = useTranslate();
  const { rank, isOpen } = track;
  const data = scene.readings.get(rank)?.data;
  const crossing = scene.groupsOfRank.get(rank)?.filter(({ cross_host }) => cross_host) ?? [];
  const facts = data && [
    data.host,
    t("Events: {0}", whole(data.event_count)),
    data.offset_us === null ? t("Clock offset unknown") : t("Clock offset {0}", fineDuration(data.offset_us)),
  ];
  return (
    <>
      <div class="label">
        <Fold scene={scene} track={track} isOpen={isOpen} title={t("Rank {0}", rank)} />
        {listOf(scene.place.culprits).includes(`${rank}`) && <span class="tag alarm">{t("Culprit")}</span>}
        {crossing.length > 0 && (
          <PinButton
            scene={scene}
            lanes={crossing.map((group) => laneOfGroup(rank, group))}
            label={t("Pin cross-host groups")}
          />
        )}
      </div>
      {isOpen && <small class="beside">{facts?.filter(Boolean).join(" · ")}</small>}
      {data && data.warnings.length > 0 && (
        <span class="tag alarm" title={data.warnings.map(({ message }) => message).join("\n")}>
          {t("Warnings: {0}", data.warnings.length)}
        </span>
      )}
    </>
  );
}

function LaneLabel({ scene, track, namesRank }: Props<LaneTrack>) {
  const t = useTranslate();
  const { lane } = track;
  const group = scene.groups.get(lane.group);
  const isGroup = lane.kind === "group" && group !== undefined;
  const about = [
    t(LANE_KINDS[lane.kind]),
    lane.name,
    group && groupTitle(group),
    t("Events: {0}", whole(lane.count)),
  ];
  return (
    <div class={`label of-${lane.kind}`} title={about.filter(Boolean).join("\n")}>
      {namesRank && <RankTag scene={scene} rank={track.rank} />}
      <Fold scene={scene} track={track} isOpen={track.isOpen} title={laneTitle(lane, group)} />
      {(lane.rows ?? 0) > track.rows && <small>{t("{0} rows", lane.rows ?? 0)}</small>}
      {isGroup && <CrossHost group={group} />}
      {isGroup && group.ranks.length > 1 && (
        <PinButton scene={scene} lanes={lanesOfGroup(group)} label={t("Pin on all members")} icon="members" />
      )}
      <PinButton scene={scene} lanes={[lane.lane]} label={t("Pin to the top")} icon="pin" />
    </div>
  );
}

function Gap({ scene, track: { rank, pin } }: Props<Extract<Track, { kind: "gap" }>>) {
  const t = useTranslate();
  const reading = scene.readings.get(rank);
  const group = pin ? scene.groups.get(numberOf(pin.split(".g")[1] ?? "")) : undefined;
  return (
    <>
      <div class="label">
        {pin && (
          <>
            <RankTag scene={scene} rank={rank} />
            <span class="name leaf">{group && groupTitle(group)}</span>
            <PinButton scene={scene} lanes={[pin]} label={t("Pin to the top")} icon="pin" />
          </>
        )}
      </div>
      <div class={reading ? "beside missing" : "beside"}>
        {!reading && <progress aria-label={t("Reading rank {0}…", rank)} />}
        {reading?.error ? (
          <Problem error={reading.error} />
        ) : (
          <small>
            {reading ? t("The profile has no such events for this rank.") : t("Reading rank {0}…", rank)}
          </small>
        )}
      </div>
    </>
  );
}

function Content({ scene, track, namesRank }: Props) {
  const t = useTranslate();
  switch (track.kind) {
    case "heading":
      return <Heading scene={scene} track={track} namesRank={namesRank} />;
    case "lane":
      return <LaneLabel scene={scene} track={track} namesRank={namesRank} />;
    case "gap":
      return <Gap scene={scene} track={track} namesRank={namesRank} />;
    case "path":
      return <strong class="label">{t("Critical Path")}</strong>;
    case "message": {
      const { path, message } = track.entry;
      return (
        <small
          class={track.isWarning ? "said warning" : "said"}
          title={path ? `${path}: ${message}` : message}
        >
          {path && `${path.split("/").at(-1)}: `}
          {message}
        </small>
      );
    }
  }
}

export function TrackLabel(props: Props) {
  const { kind, key, top, height } = props.track;
  return (
    <li class={`track ${kind}`} data-track={key} style={{ top: `${top}px`, height: `${height}px` }}>
      <Content {...props} />
    </li>
  );
}
