"""Saved counters against the episodes of a made-up job. Times are milliseconds from its first barrier."""

import sqlite3
from contextlib import closing
from datetime import datetime, timezone

import pytest

from tests.support import rdma
from tests.support.ascend import EPOCH
from tests.support.kineto import START
from tests.support.programs import notes_of, warnings_of
from tests.support.traffic import Traffic

BASE_NS = 1_750_000_000 * 10**9
EPOCH_NS = BASE_NS + START * 1000
SAMPLES = range(-10, 200, 2)
FIRST, SECOND, IDLE = 20, 120, 70  # the episodes of the two steps, and a time between them


def job(folder, per_host=1, **options):
    """In each step, ranks 2 and 4 send to rank 0 at once."""
    traffic = Traffic(6, per_host=per_host, steps=2)
    for sender in (2, 4):
        traffic.send(sender, 0, 10, FIRST * 1000, duration=800)
    for path in traffic.write(folder / "job", **options).iterdir():
        path.write_text(path.read_text().replace("{", f'{{"baseTimeNanoseconds": {BASE_NS}, ', 1))
    return folder / "job"


def save(folder, name, text):
    path = folder / "saved" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def series(pauses=(), cnps=(), times=SAMPLES, ahead=0):
    """Ten more of each at each of the given moments."""
    return "timestamp,mac_rx_pfc_pkt_num,roce_rx_cnp_pkt_num\n" + "".join(
        f"{EPOCH_NS + (time + ahead) * 10**6},"
        + ",".join(str(500 + 10 * sum(at < time for at in moments)) for moments in (pauses, cnps))
        + "\n"
        for time in times
    )


@pytest.fixture
def ask(ringside, tmp_path):
    def run(files, *arguments, **options):
        for name, text in files.items():
            save(tmp_path, name, text)
        return ringside.json("incast", job(tmp_path, **options), "--counters", tmp_path / "saved", *arguments)

    return run


def checks_of(document):
    return [episode["counters"] for episode in document["episodes"]]


def unexplained_of(document):
    return {port["rank"]: port["unexplained_pauses"] for port in document["counters"]["ports"]}


@pytest.mark.parametrize(
    ("one", "other", "checks", "unexplained"),
    [
        (series([FIRST]), series(), ["pauses_seen", "contradicted"], 0),
        (series([SECOND + 3]), series(), ["contradicted", "pauses_seen"], 0),
        (series([SECOND - 7]), series(), ["contradicted", "contradicted"], 10),
        (
            series([FIRST, IDLE, IDLE + 9]),
            series(cnps=[FIRST, SECOND]),
            ["pauses_seen", "handled_by_ecn"],
            20,
        ),
        (series([-9, 190], cnps=[IDLE]), series(), ["contradicted", "contradicted"], 0),
        (series(), series(times=range(-10, IDLE, 2)), ["contradicted", "unchecked"], 0),
        (series([SECOND]), series(times=[0]), ["unchecked", "pauses_seen"], 0),
    ],
    ids=["then", "a_sample_late", "too_early", "ecn", "outside_the_job", "stops_early", "one_watched"],
)
def test_dated_samples(ask, one, other, checks, unexplained):
    document = ask({"n2/0.csv": one, "n4/0.csv": other})
    assert checks_of(document) == checks
    for episode in document["episodes"]:
        assert episode["grade"] == ("confirmed" if episode["counters"] == "pauses_seen" else "pfc_likely")
        assert not episode["counters_for_whole_run"]
    assert unexplained_of(document)[2] == unexplained
    assert not document["warnings"]


def test_a_bystander_confirms_nothing(ask):
    document = ask({"n2/0.csv": series(), "n4/0.csv": series(), "n5/0.csv": series([FIRST])})
    assert checks_of(document) == ["contradicted"] * 2
    assert unexplained_of(document) == {5: 10, 2: 0, 4: 0}
    assert "no episode explains" in document["counters"]["ports"][0]["reading"]


@pytest.mark.parametrize("ahead", [SECOND - FIRST, -3_600_000])
def test_samples_are_on_their_hosts_clock(ask, ahead):
    files = {"n2/0.csv": series([FIRST], ahead=ahead), "n4/0.csv": series()}
    assert checks_of(ask(files, clocks={2: ahead * 1000})) == ["pauses_seen", "contradicted"]


def test_counters_of_another_day(ask):
    document = ask({f"n{host}/0.csv": series([FIRST], ahead=86_400_000) for host in (2, 4)})
    assert checks_of(document) == ["unchecked"] * 2
    assert unexplained_of(document) == {2: None, 4: None}
    assert "counters_of_another_time" in notes_of(document)


def local(hours):
    return f"{datetime.fromtimestamp(EPOCH_NS // 10**9 + hours * 3600, timezone.utc):%Y-%m-%d %H:%M:%S}\n"


def snapshots(rise, dates=("", "")):
    return {
        f"n{host}/0.{phase}": f"{date}mac_rx_pfc_pkt_num:{total}\n"
        for host in (2, 4)
        for phase, date, total in zip(("before", "after"), dates, (7, 7 + rise), strict=True)
    }


AROUND = tuple(f"{EPOCH_NS // 10**9 + seconds}\n" for seconds in (-60, 60))


@pytest.mark.parametrize(
    ("files", "check"),
    [
        (snapshots(5), "pauses_seen"),
        (snapshots(0), "unchecked"),
        (snapshots(5, (local(7), local(9))), "pauses_seen"),
        (snapshots(5, (local(47), local(49))), "unchecked"),
        (snapshots(5, AROUND), "pauses_seen"),
        (snapshots(0, AROUND), "contradicted"),
        ({"n2/0.txt": "mac_rx_pfc_pkt_num:99\n"}, "unchecked"),
        (snapshots(5) | {"n2/0.csv": series(), "n4/0.csv": series()}, "contradicted"),
    ],
    ids=["undated", "quiet", "other_zone", "other_day", "dated", "dated_quiet", "since_boot", "finer_series"],
)
def test_snapshots_confirm_only_for_the_whole_run(ask, files, check):
    found = [(episode["counters"], episode["counters_for_whole_run"]) for episode in ask(files)["episodes"]]
    assert found == [(check, check == "pauses_seen")] * 2


def test_ports_are_placed_by_host_and_device(ask, tmp_path):
    cables = tmp_path / "cables.csv"
    rows = "".join(f"nic,n{rank // 2},{5 - rank % 2},{rank},leaf,,200,1\n" for rank in range(6))
    cables.write_text(f"kind,node,device,rank,switch,port,gbps,count\n{rows}")
    names = ["N1.example.org/npu5", "n2/npu4", "n2/npu7", "n2/eth0", "elsewhere/npu5"]
    document = ask(dict.fromkeys(names, series([FIRST])), "--topology", cables, per_host=2)
    placed = {(port["host"], port["device"]): port["rank"] for port in document["counters"]["ports"]}
    assert placed == {("n1", 5): 2, ("n2", 4): 5, ("n2", 7): None, ("n2", None): None, ("elsewhere", 5): None}
    assert checks_of(document) == ["pauses_seen", "unchecked"]
    assert 'on host "elsewhere"' in warnings_of(document)
    assert "whose port this is" in warnings_of(document)
    assert "counters_unplaced" in notes_of(document)


def test_real_counters_beside_a_real_profile(ringside, data):
    document = ringside.json("incast", data / "ascend/pp2-dp2", "--counters", data / "counters/hccn")
    ports = document["counters"]["ports"]
    assert {port["rank"]: port["device"] for port in ports if port["rank"] is not None} == {
        0: 0,
        1: 1,
        2: 4,
        3: 5,
    }
    assert {port["unexplained"] for port in ports} == {None}
    assert {"counters_host_assumed", "counters_of_another_time"} <= notes_of(document)


def test_the_profiles_own_samples_join_saved_ones(ringside, tmp_path):
    """Each step is 5 ms of computing and 2 ms of sending. Rank 1 is paused in the second, at 14 ms."""
    skew = 500 * rdma.MS
    folder = rdma.write_job(tmp_path / "job", "db", 3, [rdma.many_to_one([1, 2], 0)], steps=3, skew=skew)
    for rank, path in enumerate(sorted(folder.glob("rank*/*/*.db"))):
        rows = [
            (
                EPOCH + rank * skew + ms * rdma.MS,
                40 + 9 * (rank == 1 and ms > 14),
                3 * (rank == 2 and ms > 21),
            )
            for ms in range(30)
        ]
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("CREATE TABLE NETDEV_STATS(deviceId, timestampNs, macRxPfcPkt, roceRxCnpPkt)")
            database.executemany("INSERT INTO NETDEV_STATS VALUES (0, ?, ?, ?)", rows)
    document = ringside.json("incast", folder)
    assert checks_of(document) == ["contradicted", "pauses_seen", "handled_by_ecn"]
    assert unexplained_of(document) == {0: 0, 1: 0, 2: 0}

    (tmp_path / "hosts").write_text("a slots=1\nb slots=1\nc slots=1\n")
    save(tmp_path, "b/0.before", "mac_rx_pfc_pkt_num:38\n")
    save(tmp_path, "b/0.after", "mac_rx_pfc_pkt_num:50\n")
    joined = ringside.json(
        "incast", folder, "--topology", tmp_path / "hosts", "--counters", tmp_path / "saved"
    )
    assert checks_of(joined) == checks_of(document)
    ports = joined["counters"]["ports"]
    assert [(port["rank"], port["pauses_received"]) for port in ports] == [(1, 12), (2, 0), (0, 0)]


def test_a_simulated_uplink_explains_its_pauses_only_with_the_cables(ringside, simulate):
    folder, _ = simulate(
        "--format ascend-db --strategy tp=2,dp=8,pp=2 --steps 2 --port-counters --fault incast:case=one_group"
    )
    document = ringside.json("incast", folder, "--topology", folder / "topology.csv")
    paused = {
        port["rank"]: port["pauses_received"]
        for port in document["counters"]["ports"]
        if port["pauses_received"]
    }
    assert [(episode["grade"], episode["senders"]) for episode in document["episodes"]] == [
        ("confirmed", sorted(paused))
    ] * 2
    assert set(unexplained_of(document).values()) == {0}
    assert {
        rank: count for rank, count in unexplained_of(ringside.json("incast", folder)).items() if count
    } == paused
    assert f"{len(paused)} of 32 shown" in ringside.run("incast", folder).stdout
