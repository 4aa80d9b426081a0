import { Headings, Numbers } from "../communication/parts";
import type { Counters, Port } from "../data/network";
import { Panel } from "../ui/controls";
import { duration, UNKNOWN, whole } from "../ui/format";
import { LongTable } from "../ui/LongTable";
import { useTranslate } from "../ui/language";
import { Remedy } from "./words";

const COUNTS = [
  ["pauses_received", "Pauses Received"],
  ["pauses_sent", "Pauses Sent"],
  ["cnps_received", "CNPs Received"],
  ["cnps_sent", "CNPs Sent"],
  ["retransmissions", "Retransmissions"],
] as const;

export function PortTable({ counters: { verdict, advice, ports } }: { readonly counters: Counters }) {
  const t = useTranslate();
  const rowOf = (port: Port, index: number) => (
    <tr key={index}>
      <td>{port.host ?? UNKNOWN}</td>
      <Numbers
        texts={[
          port.device ?? port.interface ?? UNKNOWN,
          port.rank ?? UNKNOWN,
          ...COUNTS.map(([key]) => port[key]).map((count) => (count === null ? UNKNOWN : whole(count))),
          duration(port.paused_us),
        ]}
      />
      <td class={port.unexplained ? "wide problem" : "wide"} title={port.reading ?? undefined}>
        {port.reading}
      </td>
    </tr>
  );
  return (
    <Panel title={t("Port Counters")}>
      <p>{verdict}</p>
      <LongTable
        label={t("Port Counters")}
        kind="short"
        count={ports.length}
        headings={
          <>
            <th>{t("Host")}</th>
            <Headings titles={["Device", "Rank ID", ...COUNTS.map(([, title]) => title), "Paused"]} />
            <th>{t("Reading")}</th>
          </>
        }
      >
        {(indexes) => indexes.map((index) => ports[index] && rowOf(ports[index], index))}
      </LongTable>
      {advice.map((text) => (
        <Remedy key={text} text={text} />
      ))}
    </Panel>
  );
}
