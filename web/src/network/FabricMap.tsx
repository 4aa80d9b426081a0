/** Switches from the top on the left to the leaves, each with its hosts and their cards. */
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Episode, FabricNode, Grade, Hop, Incast } from "../data/network";
import { Panel } from "../ui/controls";
import { rankList, whole } from "../ui/format";
import { type Translate, useTranslate, type Words } from "../ui/language";
import { type Branch, type Hops, type Host, hopsOf, inSight, treeOf } from "./tree";
import { GRADES, GradeTag, loadText } from "./words";

const ROLES = { senders: "Sender", receivers: "Receiver", victims: "Victim" } as const;
type Role = keyof typeof ROLES;
const ROLE_KEYS = Object.keys(ROLES) as Role[];

interface Drawing {
  readonly hops: Hops;
  readonly allCards: number;
  readonly roles: ReadonlyMap<number, Role>;
  readonly chosenHop: number | null;
  readonly onHop: (hop: number) => void;
}

function nameOf(node: FabricNode, t: Translate): string {
  return node.kind === "card" ? t("Rank {0}", node.rank ?? node.id) : (node.name ?? t("Switch"));
}

function cableOf({ gbps, cables }: FabricNode, t: Translate): string {
  if (gbps === null) return t("speed unknown");
  return cables && cables > 1 ? t("{0} Gb/s in {1} cables", whole(gbps), cables) : `${whole(gbps)} Gb/s`;
}

function HotLinks({ node, drawing }: { readonly node: FabricNode; readonly drawing: Drawing }) {
  const t = useTranslate();
  const button = ({ hop, grade, peak_load, episodes }: Hop) => {
    const isDown = hop % 2 === 1;
    const link = t(isDown ? "Link to {0}" : "Link from {0}", nameOf(node, t));
    const label = t(
      "{0}: {1}, load {2}, episodes: {3}",
      link,
      t(GRADES[grade]),
      loadText(peak_load),
      episodes,
    );
    return (
      <button
        key={hop}
        type="button"
        class={`grade ${grade}`}
        aria-label={label}
        title={label}
        aria-pressed={hop === drawing.chosenHop}
        onClick={() => drawing.onHop(hop)}
      >
        {node.kind === "card" ? (isDown ? "↓" : "↑") : isDown ? "→" : "←"} {loadText(peak_load)}
      </button>
    );
  };
  return <>{hopsOf(node, drawing.hops).map(button)}</>;
}

function HostBox({ host: { cards }, drawing }: { readonly host: Host; readonly drawing: Drawing }) {
  const t = useTranslate();
  const { host = null, host_name } = cards[0] ?? {};
  const tipOf = (card: FabricNode, role: Role | undefined) =>
    [
      nameOf(card, t),
      role && t(ROLES[role]),
      card.device !== null && t("Device {0}", card.device),
      card.port,
      cableOf(card, t),
    ]
      .filter(Boolean)
      .join(" · ");
  return (
    <li class="fabric-host">
      <ul>
        {cards.map((card) => (
          <li key={card.id}>
            <HotLinks node={card} drawing={drawing} />
            <span
              class={`fabric-card ${drawing.roles.get(card.id) ?? ""}`}
              title={tipOf(card, drawing.roles.get(card.id))}
            >
              {card.rank}
            </span>
          </li>
        ))}
      </ul>
      <small>{host_name ?? (host === null ? t("Host unknown") : t("Host {0}", host))}</small>
    </li>
  );
}

interface FoldedProps<T> {
  readonly parts: readonly T[];
  readonly allCards: number;
  readonly wording: readonly [quiet: Words, loud: Words];
  readonly children: (part: T) => ComponentChildren;
}

function Folded<T extends Branch | Host>({ parts, allCards, wording, children }: FoldedProps<T>) {
  const t = useTranslate();
  const [isOpen, setOpen] = useState(false);
  const shown = inSight(parts, allCards);
  const hidden = parts.filter((part) => !shown.includes(part));
  const hot = hidden.filter(({ heat }) => heat).length;
  const areQuiet = !hot && !hidden.some(({ isInvolved }) => isInvolved);
  return (
    <>
      {(isOpen ? parts : shown).map(children)}
      {hidden.length > 0 && (
        <li key="fold" class="fold">
          <button type="button" class="chip" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? t("Collapse") : t(wording[areQuiet ? 0 : 1], whole(hidden.length), whole(hot))}
          </button>
        </li>
      )}
    </>
  );
}

function SwitchRow({ branch, drawing }: { readonly branch: Branch; readonly drawing: Drawing }) {
  const t = useTranslate();
  const { node, branches, hosts } = branch;
  return (
    <li class="fabric-branch">
      {node.parent !== null && (
        <span class="uplink">
          <span class="row close">
            <HotLinks node={node} drawing={drawing} />
          </span>
          <small>{cableOf(node, t)}</small>
        </span>
      )}
      <strong class="fabric-switch" title={nameOf(node, t)}>
        {nameOf(node, t)}
      </strong>
      <div class="below">
        {branches.length > 0 && (
          <ul class="switches">
            <Folded
              parts={branches}
              allCards={drawing.allCards}
              wording={["{0} quiet switches", "{0} more switches, {1} with marked links"]}
            >
              {(each) => <SwitchRow key={each.key} branch={each} drawing={drawing} />}
            </Folded>
          </ul>
        )}
        {hosts.length > 0 && (
          <ul class="hosts">
            <Folded
              parts={hosts}
              allCards={drawing.allCards}
              wording={["{0} quiet hosts", "{0} more hosts, {1} with marked links"]}
            >
              {(each) => <HostBox key={each.key} host={each} drawing={drawing} />}
            </Folded>
          </ul>
        )}
      </div>
    </li>
  );
}

function Legend({ hops, roles }: Pick<Drawing, "hops" | "roles">) {
  const t = useTranslate();
  const [grades, played] = [new Set([...hops.values()].map(({ grade }) => grade)), new Set(roles.values())];
  return (
    <>
      <span class="row close">
        {(Object.keys(GRADES) as Grade[]).map(
          (grade) => grades.has(grade) && <GradeTag key={grade} grade={grade} />,
        )}
      </span>
      <span class="row close">
        {ROLE_KEYS.filter((role) => played.has(role)).map((role) => (
          <span key={role} class={`fabric-card ${role}`}>
            {t(ROLES[role])}
          </span>
        ))}
      </span>
    </>
  );
}

interface FabricMapProps extends Pick<Drawing, "chosenHop" | "onHop"> {
  readonly incast: Incast;
  readonly episode: Episode | undefined;
}

export function FabricMap({ incast: { topology, hops: hot }, episode, chosenHop, onHop }: FabricMapProps) {
  const t = useTranslate();
  const hops = useMemo(() => new Map(hot.map((hop) => [hop.hop, hop])), [hot]);
  // A card's id is its rank. Of two roles, the one listed first counts.
  const roles = useMemo(
    () =>
      new Map(
        ROLE_KEYS.flatMap((role) => episode?.[role]?.map((rank) => [rank, role] as const) ?? []).reverse(),
      ),
    [episode],
  );
  const tops = useMemo(() => {
    const ends = [episode?.hop, chosenHop].flatMap((hop) => (hop == null ? [] : Math.floor(hop / 2)));
    return treeOf(topology.nodes, hops, new Set([...roles.keys(), ...ends]));
  }, [topology, hops, roles, chosenHop]);
  const allCards = tops.reduce((sum, { cardCount }) => sum + cardCount, 0);
  const drawing = { hops, allCards, roles, chosenHop, onHop };
  return (
    <Panel title={t("Hosts and Switches")} tools={<Legend hops={hops} roles={roles} />}>
      <p>
        {topology.assumed && <span class="tag assumed">{t("Assumed layout")}</span>}
        {topology.speed_assumed && <span class="tag assumed">{t("Assumed speed")}</span>}
        <span class="sentence">{topology.description}</span>
      </p>
      {topology.unplaced.length > 0 && (
        <p class="problem">{t("No file places ranks {0}.", rankList(topology.unplaced, 80))}</p>
      )}
      <ul class={topology.assumed ? "fabric assumed" : "fabric"}>
        {tops.map((top) => (
          <SwitchRow key={top.key} branch={top} drawing={drawing} />
        ))}
      </ul>
      {hops.size > 0 && (
        <p class="hint">
          {t(
            "Cards show their ranks, and links their peak load over their capacity. Click a link for its episodes.",
          )}
        </p>
      )}
    </Panel>
  );
}
