"""Saved port counters with no profile: real files against figures computed here, and made-up ones."""

import csv
import gzip
import random
from itertools import pairwise

import pytest

from tests.support.programs import notes_of, warnings_of

EPOCH = 1_700_000_000


def hccn(received, sent=0, cnps=0, resent=0):
    return (
        f"packet statistics:\nmac_tx_mac_pause_num:77\nmac_rx_mac_pause_num:{3 * received}\n"
        f"mac_tx_pfc_pkt_num:{sent}\nmac_tx_pfc_pri4_pkt_num:{sent}\n"
        f"mac_rx_pfc_pkt_num:{received}\nmac_rx_pfc_pri0_pkt_num:0\nmac_rx_pfc_pri4_pkt_num:{received}\n"
        f"roce_rx_cnp_pkt_num:{cnps}\nroce_tx_cnp_pkt_num:0\nroce_new_pkt_rty_num:{resent}\n"
    )


def series(*rows):
    lines = "".join(f"{EPOCH + second},0,{received}\n" for second, received in rows)
    return f"timestamp,npu_index,mac_rx_pfc_pkt_num\n{lines}"


@pytest.fixture
def save(tmp_path):
    def write(files):
        for name, content in files.items():
            path = tmp_path / "saved" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "saved"

    return write


@pytest.fixture
def read(ringside, save):
    return lambda files: ringside.json("incast", "--counters", save(files))


def pauses_of(document):
    return {(port["host"], port["device"]): port["pauses_received"] for port in document["counters"]["ports"]}


def only_port(document):
    (port,) = document["counters"]["ports"]
    return port


def real_rows(data, device):
    with open(data / f"counters/hccn/npu_{device}_details.csv", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("option", [(), ("--counters",)])
def test_real_files(ringside, data, option):
    document = ringside.json("incast", *option, data / "counters/hccn")
    ports = document["counters"]["ports"]
    assert sorted(port["device"] for port in ports) == list(range(8))
    for port in ports:
        first, *_, last = real_rows(data, port["device"])
        pauses, seconds = (int(last[key]) - int(first[key]) for key in ("mac_rx_pfc_pkt_num", "timestamp"))
        assert (port["host"], port["rank"], port["samples"]) == ("hccn", None, 3)
        assert (port["pauses_received"], port["pauses_sent"], port["cnps_received"]) == (pauses, 0, 0)
        assert port["per_second"] == pytest.approx(pauses / seconds)
        assert port["retransmissions"] is port["paused_us"] is port["unexplained"] is None
    rates = [port["per_second"] for port in ports]
    assert rates == sorted(rates, reverse=True)
    assert (document["episodes"], document["warnings"]) == ([], [])
    assert "counters_lack_pauses" in notes_of(document)
    assert "counters_lack_host" in notes_of(document)


def test_real_snapshots_have_no_pause_counters(ringside, data):
    paths = [f"--counters={data}/counters/hccn/npu_info_{phase}.txt" for phase in ("after", "before")]
    document = ringside.json("incast", *paths)
    assert pauses_of(document) == {("hccn", device): None for device in range(8)}
    assert "do not tell" in document["verdict"]


@pytest.mark.parametrize(
    ("separator", "grouping", "encoding"), [(";", ".", "utf-8-sig"), ("\t", ",", "utf-16")]
)
def test_real_series_saved_again(read, data, separator, grouping, encoding):
    rows = real_rows(data, 0)
    table = [[name.upper() for name in rows[0]]] + [
        [f"{int(cell):,}".replace(",", grouping) if cell.isdigit() else cell for cell in row.values()]
        for row in reversed(rows)
    ]
    text = "NPU 0 of Tuesday\r\n\r\n" + "".join(separator.join(reversed(row)) + "\r\n" for row in table)
    port = only_port(read({"n01/sheet.txt": text.encode(encoding)}))
    expected = int(rows[-1]["mac_rx_pfc_pkt_num"]) - int(rows[0]["mac_rx_pfc_pkt_num"])
    assert (port["pauses_received"], port["per_second"]) == (expected, expected / 4)


def labelled(label, *totals):
    return "".join(f"{label.format(device)}\n{hccn(total)}" for device, total in enumerate(totals))


def from_pdsh(*hosts):
    lines = [[f"{host}: {line}\n" for line in text.splitlines()] for host, text in hosts]
    return "".join(line for together in zip(*lines, strict=True) for line in together)


# In each, device 0 goes from 100 to 130, and device 1 is reset from 900 and then counts 5.
LAYOUTS = {
    "commands": {
        "n01/npu_info_before.txt": labelled("/usr/bin/hccn_tool -i {} -stat -g", 100, 900),
        "n01/npu_info_after.txt": labelled("[root@n01 ~]# hccn_tool -i {} -stat -g", 130, 5),
    },
    "file_each": {
        "n01/0.before": hccn(100),
        "n01/0.after": hccn(130),
        "n01/npu1_pre.log": hccn(900).replace("\n", "\r\n").encode("utf-16"),
        "n01/npu1_post.log.gz": gzip.compress(hccn(5).encode()),
    },
    "phase_inside": {
        "n01/before/x": labelled("device {}", 100, 900),
        "n01/after/x": labelled("== NPU {} ==", 130, 5),
    },
    "phase_outside": {
        "start/n01/x": labelled("Device: {}", 100, 900),
        "end/n01/x": labelled("device {}", 130, 5),
    },
    "appended": {"x/log": "host: n01\n" + labelled("device {}", 100, 900) + labelled("device {}", 130, 5)},
    "dates_beat_names": {
        "n01/after": "Datetime: 2024-09-04 09:38:41.269221\n" + labelled("device {}", 100, 900),
        "n01/before": "Datetime: 2024-09-04 09:48:41.269221\n" + labelled("device {}", 130, 5),
    },
    "one_date": {
        "n01/before": f"{EPOCH}\n" + labelled("device {}", 100, 900),
        "n01/after": labelled("device {}", 130, 5),
    },
    "equal_dates": {
        "n01/before": "Datetime: 2024-09-04 09:38:41\n" + labelled("device {}", 100, 900),
        "n01/after": "Datetime: 2024-09-04 09:38:41\n" + labelled("device {}", 130, 5),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_snapshots_are_paired(read, layout):
    document = read(LAYOUTS[layout])
    assert pauses_of(document) == {("n01", 0): 30, ("n01", 1): 5}
    assert [(port["resets"], "reset" in port["reading"]) for port in document["counters"]["ports"]] == [
        (0, False),
        (1, True),
    ]
    assert not document["warnings"]


def test_hosts_mixed_by_pdsh(read):
    files = {
        name: from_pdsh(("n01", labelled("device {}", *first)), ("n02", labelled("device {}", *second)))
        for name, first, second in [("before", (1, 2), (50, 60)), ("after", (2, 4), (53, 64))]
    }
    assert pauses_of(read(files)) == {("n01", 0): 1, ("n01", 1): 2, ("n02", 0): 3, ("n02", 1): 4}


def test_unlabelled_blocks_are_devices_with_a_warning(read):
    document = read({"n01/before": hccn(1) + hccn(500), "n01/after": hccn(3) + hccn(507)})
    assert pauses_of(document) == {("n01", 0): 2, ("n01", 1): 7}
    assert "taken for devices 0, 1" in warnings_of(document)


def test_nameless_snapshots_go_by_their_totals(read):
    assert only_port(read({"a": hccn(90), "b": hccn(20), "c": hccn(50)}))["pauses_received"] == 70


@pytest.mark.parametrize(
    ("early", "late"),
    [
        (f"{EPOCH}.25", f"{EPOCH + 20}.250000000"),
        ("2024-09-04T17:00:00,5+08:00", "2024-09-04T09:00:20.5Z"),
        ("Wed Sep  4 09:59:50 CST 2024", "Wed Sep  4 10:00:10 CST 2024"),
        ("Wed Sep  4 12:59:50 PM UTC 2024", "Wed Sep  4 01:00:10 PM UTC 2024"),
    ],
)
def test_dates_give_a_rate(read, early, late):
    port = only_port(read({"a": f"{late}\n{hccn(150)}", "b": f"{early}\n{hccn(50)}"}))
    assert (port["per_second"], port["span_us"]) == (5, 20e6)


def test_one_snapshot_is_a_total_since_boot(read):
    document = read({"n01/0.before": hccn(12345), "n01/0.before.txt": hccn(12345)})
    port = only_port(document)
    assert (port["pauses_received"], port["since_boot"], port["per_second"]) == (12345, True, None)
    assert "since boot" in port["reading"]
    assert "since boot" in document["verdict"]


@pytest.mark.parametrize("dates", [("", ""), (f"{EPOCH - 10}\n", f"{EPOCH + 30}\n")])
def test_snapshots_around_a_series_are_not_added_to_it(read, dates):
    inner = series((0, 110), (2, 130), (4, 150))
    files = {
        "0.before": dates[0] + hccn(100),
        "0.after": dates[1] + hccn(300),
        "a.csv": inner,
        "b.csv": inner,
    }
    port = only_port(read(files))
    assert (port["pauses_received"], port["samples"]) == (200, 5)
    assert port["per_second"] == (5 if dates[0] else 10)


@pytest.mark.parametrize(
    "files",
    [
        {"n01_npu0_before": hccn(1), "n02_npu0_before": hccn(9000), "n01_npu0_after": hccn(1)},
        {"n01.csv": series((0, 5), (2, 5), (4, 5)), "n02.csv": series((1, 9000), (3, 9000))},
    ],
)
def test_two_hosts_in_one_folder_invent_no_pauses(read, files):
    document = read(files)
    assert only_port(document)["pauses_received"] is None
    assert "a folder for each host" in warnings_of(document)


@pytest.mark.parametrize(
    "names",
    [
        {"rx_prio3_pause": 4, "rx_prio5_pause": 3, "tx_prio3_pause": 2, "rx_prio3_pause_transition": 50},
        {"rx_pfc_frames": 7, "rx_pfc_ena_frames_pri3": 7, "tx_pfc_ena_frames_pri3": 2, "rx_pause_frames": 50},
        {"rx_priority_3_xoff.nic": 7, "rx_priority_3_xon.nic": 50, "tx_priority_3_xoff.nic": 2},
        {"port.rx_priority_3_xoff_rx": 7, "port.tx_priority_3_xoff_tx": 2, "port.link_xoff_rx": 50},
    ],
)
def test_ethtool_spellings(read, names):
    def snapshot(times):
        return "NIC statistics:\n" + "".join(f"     {name}: {times * rise}\n" for name, rise in names.items())

    port = only_port(read({"enp1s0f0.before": snapshot(10), "enp1s0f0.after": snapshot(11)}))
    assert (port["interface"], port["device"], port["cnps_received"]) == ("enp1s0f0", None, None)
    assert (port["pauses_received"], port["pauses_sent"]) == (7, 2)


def test_paused_time_and_cnps_of_mlx5(read):
    text = "".join(
        f"{EPOCH + 10 * i}\ndevice 2\n$ ethtool -S eth2\nNIC statistics:\n  rx_prio3_pause: {40 * i}\n"
        f"  rx_prio3_pause_duration: {2_500_000 * i}\n"
        f"/sys/class/infiniband/mlx5_2/ports/1/hw_counters/rp_cnp_handled:{6 * i}\n"
        for i in (1, 2)
    )
    port = only_port(read({"log": text}))
    assert (port["device"], port["interface"], port["cnps_received"]) == (2, "eth2", 6)
    assert (port["paused_us"], port["paused_share"]) == (2_500_000, 0.25)


@pytest.mark.parametrize("unit", [1, 10**3, 10**6, 10**9])
def test_random_series_with_resets(read, unit):
    rng = random.Random(unit)
    rows, expected = [], {}
    for key in [(host, device) for host in ("a", "b") for device in range(3)]:
        totals = [rng.randrange(10**10)]
        for _ in range(30):
            totals.append(rng.randrange(50) + (0 if rng.random() < 0.1 else totals[-1]))
        expected[key] = sum(new - old if new >= old else new for old, new in pairwise(totals))
        rows += [f"{(EPOCH + i) * unit},{key[0]},{key[1]},{total}\n" for i, total in enumerate(totals)]
    rng.shuffle(rows)
    document = read({"all": "timestamp,host,npu_index,mac_rx_pfc_pri4_pkt_num\n" + "".join(rows)})
    assert pauses_of(document) == expected
    assert {port["span_us"] for port in document["counters"]["ports"]} == {30e6}


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (
            series((0, 100_000_000_000), (1, "1.00001E+11"), (2, 100_000_000_009)),
            "line 3: a spreadsheet rounded",
        ),
        (series((0, 1), (2, 10)) + "17000", "line 4: 1 fields"),
    ],
)
def test_damage_that_is_survived(read, text, warning):
    document = read({"a.csv": text})
    assert only_port(document)["pauses_received"] == 9
    assert warning in warnings_of(document)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (series((0, 1), (1, "many")), 'bad: line 3: "many" in column "mac_rx_pfc_pkt_num"'),
        (series((0, -1)), "is not a count"),
        (series((0, 1)).replace(str(EPOCH), "1.7E+09"), "was rounded by a spreadsheet"),
        (series((0, 1)).replace(str(EPOCH), "12"), "is not a time since 1970"),
        (series((0, 1)).replace("timestamp", "when"), 'no column "timestamp"'),
        (hccn(1).replace("rty_num:0", "rty_num:0x"), 'bad: line 11: "0x" is not a count'),
        ("nothing of the kind\n", "no port counters found"),
    ],
)
def test_bad_files(ringside, save, text, message):
    assert message in ringside.run("incast", "--counters", save({"bad": text}), code=1).stderr


def test_text_in_both_languages(ringside, save):
    folder = save(
        {
            "n01/before": "device 0\n" + hccn(1) + "device 1\n" + hccn(1),
            "n01/after": "device 0\n" + hccn(1, sent=4) + "device 1\n" + hccn(801, resent=2),
        }
    )
    text = ringside.run("incast", folder, columns=200).stdout
    assert "Ports paused: 1 of 2. The worst is device 1 of n01, with 800 pause frames." in text
    assert text.index("paused by the switch; retransmits") < text.index("not paused; pauses the switch")
    assert "check that ECN is on" in " ".join(text.split())
    chinese = ringside.run("incast", folder, "--lang", "zh", columns=200).stdout
    assert "被交换机反压；有重传" in chinese
    assert "ause" not in chinese
