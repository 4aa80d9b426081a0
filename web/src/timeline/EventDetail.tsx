/** The selected event: its own figures, its launch and kernels, and the members of its collective. */
import type { Collective, EventDetails, Member, TimelineEvent } from "../data/timeline";
import { percent } from "../ui/format";
import { LongTable } from "../ui/LongTable";
import { useTranslate } from "../ui/language";
import { rankOfLane } from "./choices";
import type { Scene } from "./scene";
import { CrossHost, PinButton } from "./TrackLabel";
import { laneNamed } from "./tracks";
import { counterText, fineDuration, groupTitle, instant, laneTitle } from "./words";

/** The heading may cut a longer name. */
const LONGEST_TITLE = 80;

function titleOfLane({ readings, groups }: Scene, name: string): string {
  const lane = laneNamed(readings, name);
  return lane ? laneTitle(lane, groups.get(lane.group)) : name;
}

function Facts({
  scene,
  event,
  details = [],
}: {
  scene: Scene;
  event: TimelineEvent;
  details: EventDetails["details"];
}) {
  const t = useTranslate();
  const own = [
    { key: t("Lane"), value: `${t("Rank {0}", rankOfLane(event.lane))} · ${titleOfLane(scene, event.lane)}` },
    { key: t("Start"), value: instant(event.start_us) },
    event.value === undefined
      ? { key: t("Time"), value: fineDuration(event.duration_us) }
      : { key: t("Value"), value: counterText(event.value) },
    ...(event.name.length > LONGEST_TITLE ? [{ key: t("Name"), value: event.name }] : []),
  ];
  return (
    <dl class="pairs">
      {[...own, ...details].map(({ key, value }) => (
        <div key={key}>
          <dt>{key}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Links({ scene, links }: { readonly scene: Scene; readonly links: readonly TimelineEvent[] }) {
  const t = useTranslate();
  return (
    <section class="links" aria-label={t("From Launch to Kernel")}>
      <h3>{t("From Launch to Kernel")}</h3>
      <ol>
        {links.map((link) => (
          <li key={`${link.lane} ${link.row} ${link.start_us}`}>
            <button type="button" class="link" title={link.name} onClick={() => scene.reveal(link)}>
              {link.name}
            </button>
            <small>
              {titleOfLane(scene, link.lane)} · {fineDuration(link.duration_us)}
            </small>
          </li>
        ))}
      </ol>
    </section>
  );
}

function MemberRow({ scene, member, longest }: { scene: Scene; member: Member; longest: number }) {
  const t = useTranslate();
  const waited = member.wait_us ?? 0;
  return (
    <tr>
      <th scope="row">
        <button type="button" class="link" onClick={() => scene.reveal({ ...member, name: "" })}>
          {t("Rank {0}", member.rank)}
        </button>{" "}
        {member.last && <span class="tag alarm">{t("arrives last")}</span>}
      </th>
      <td class="numeric">{instant(member.start_us)}</td>
      <td class="numeric">{fineDuration(member.wait_us)}</td>
      <td class="numeric">{fineDuration(member.duration_us)}</td>
      <td>
        <span class="split">
          <i class="waited" style={{ width: percent(waited / longest) }} />
          <i style={{ width: percent((member.duration_us - waited) / longest) }} />
        </span>
      </td>
    </tr>
  );
}

function Members({ scene, collective }: { readonly scene: Scene; readonly collective: Collective }) {
  const t = useTranslate();
  const { kind, members, transfer_us, absent, awaited } = collective;
  const group = scene.groups.get(collective.group);
  const longest = members.reduce((most, { duration_us }) => Math.max(most, duration_us), 0) || 1;
  const headings = (
    <>
      <th class="member">{t("Member")}</th>
      <th class="numeric">{t("Start")}</th>
      <th class="numeric">{t("Waited")}</th>
      <th class="numeric">{t("Time")}</th>
      <th />
    </>
  );
  return (
    <section class="members" aria-label={t("Collective")}>
      <div class="row">
        <h3>
          {kind} {group && `· ${groupTitle(group)}`} <CrossHost group={group} />
        </h3>
        <span>{t("Transfer {0}", fineDuration(transfer_us))}</span>
        {awaited !== null && (
          <span class="problem">{t("Waiting for rank {0}, which was not captured", awaited)}</span>
        )}
        {absent > 0 && <small>{t("{0} of {1} captured", members.length, members.length + absent)}</small>}
        <PinButton scene={scene} lanes={members.map(({ lane }) => lane)} label={t("Pin on all members")} />
      </div>
      <LongTable label={t("Collective")} kind="operators" count={members.length} headings={headings}>
        {(indexes) =>
          indexes
            .flatMap((index) => members[index] ?? [])
            .map((member) => (
              <MemberRow
                key={`${member.rank} ${member.start_us}`}
                scene={scene}
                member={member}
                longest={longest}
              />
            ))
        }
      </LongTable>
    </section>
  );
}

export function EventDetail({ scene, selected }: { readonly scene: Scene; readonly selected: EventDetails }) {
  const t = useTranslate();
  const { event, details, links = [], collective } = selected;
  if (!event) return <p class="state">{t("No event is there.")}</p>;
  return (
    <div class="columns">
      <div class="own">
        <Facts scene={scene} event={event} details={details} />
      </div>
      {collective && <Members scene={scene} collective={collective} />}
      {links.length > 1 && <Links scene={scene} links={links} />}
    </div>
  );
}
