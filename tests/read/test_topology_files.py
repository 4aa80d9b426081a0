"""Topology files, and the tree of cards and switches that `incast` makes of them."""

import json
import random
import re
import shutil
import sqlite3
from contextlib import closing
from operator import itemgetter
from pathlib import Path

import pytest

from tests.support.programs import notes_of, warnings_of

HERE = Path(__file__).parent
SMALL = "--steps 1 --layers 1 --micro-batches 2 --ranks-per-host 4"
HEADER = "kind,node,device,rank,switch,port,gbps,count\n"
TWO_LEAVES = "SwitchName=a Nodes=n[0-1]\nSwitchName=b Nodes=n[2-3]\nSwitchName=top Switches=a,b\n"


@pytest.fixture(scope="module")
def named(shared_job):
    """16 ranks on the hosts simulated-0 to simulated-3."""
    return shared_job(f"{SMALL} --format ascend-db")


@pytest.fixture(scope="module")
def nameless(shared_job):
    return shared_job(f"{SMALL} --no-trace")


class Tree:
    def __init__(self, document):
        self.document = document
        self.topology = document["topology"]
        self.nodes = self.topology["nodes"]
        self.cards = [node for node in self.nodes if node["kind"] == "card"]
        self.switches = {node["name"]: node for node in self.nodes if node["kind"] == "switch"}
        self.warnings = warnings_of(document)

    def of_cards(self, field):
        return [card[field] for card in self.cards]

    def path(self, rank):
        names, node = [], self.cards[rank]
        while node["parent"] is not None:
            node = self.nodes[node["parent"]]
            names.append(node["name"])
        return names

    def leaves(self):
        return [self.path(rank)[0] for rank in range(len(self.cards))]


@pytest.fixture
def write(tmp_path):
    def make(content, name=None):
        path = tmp_path / (name or f"file{len(list(tmp_path.iterdir()))}")
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content, indent=1) if isinstance(content, dict) else content
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return make


@pytest.fixture
def lay_out(ringside):
    def run(profile, *topologies, options=""):
        given = [part for topology in topologies for part in ("--topology", topology)]
        return Tree(ringside.json("incast", profile, *given, *options.split()))

    return run


def by_host(*values):
    return [value for value in values for _ in range(4)]


def rank_table(names=("n0", "n1", "n2", "n3"), size=4, **more):
    servers = [
        {
            "device": [{"device_id": str(d), "rank_id": str(size * host + d)} for d in range(size)],
            "server_id": name,
        }
        for host, name in enumerate(names)
    ]
    return {"version": "1.0", "server_list": servers, "status": "completed", **more}


def lldp(chassis, name, port="400GE1/0/7:2", speed="200000 Mb/s"):
    return (
        f"Chassis ID TLV\n\tMAC: 02:00:00:00:0a:{chassis:02x}\nPort ID TLV\n\tIfname: {port}\n"
        "Time to Live TLV\n\t120\n"
        + (f"System Name TLV\n\t{name}\n" if name else "")
        + f"System Description TLV\n\tA switch\nof some make\nEnd of LLDPDU TLV\nSpeed: {speed}\n"
    )


def test_without_files_the_layout_is_assumed_and_says_so(lay_out, named):
    plain, rail, per_server = lay_out(named), lay_out(named, "rail"), lay_out(named, "per-server")
    assumed = [tree.topology["assumed"] for tree in (plain, rail, per_server)]
    assert assumed == ["one-switch", "rail", "per-server"]
    assert plain.of_cards("host_name") == by_host(*(f"simulated-{host}" for host in range(4)))
    assert list(plain.switches) == ["switch"]
    assert rail.leaves() == ["rail-0", "rail-1", "rail-2", "rail-3"] * 4
    assert per_server.leaves() == by_host("leaf-0", "leaf-1", "leaf-2", "leaf-3")
    assert "rail layout is assumed" in rail.topology["description"]
    assert "uplinks of unknown speed are not checked" in rail.topology["description"]
    assert "假定" in lay_out(named, options="--lang zh").topology["description"]


def test_a_device_is_not_the_rank_modulo_8(lay_out, data):
    assert lay_out(data / "ascend" / "pp2-dp2", "rail").leaves() == ["rail-0", "rail-1", "rail-4", "rail-5"]


@pytest.mark.parametrize("name", ["cables-version-1.csv", "cables-version-1.json"])
def test_version_1_of_our_formats_loads(lay_out, named, name):
    tree = lay_out(named, HERE / name)
    assert tree.leaves() == ["leaf-a"] * 3 + ["leaf-b"] + by_host("leaf-a", "leaf-b", "leaf-b")
    assert tree.of_cards("gbps")[:12] == [100, 100, 100, 200, *by_host(100, 25)]
    assert tree.cards[3]["port"] == "400GE1/0/7:2"
    uplinks = {name: (node["gbps"], node["cables"]) for name, node in tree.switches.items()}
    assert uplinks == {"leaf-a": (1600, 4), "leaf-b": (800, 2), "spine": (None, None)}
    assert (tree.topology["assumed"], tree.topology["speed_assumed"], tree.warnings) == (None, True, "")


def test_the_same_cables_in_two_files_count_once(lay_out, named):
    tree = lay_out(named, HERE / "cables-version-1.csv", HERE / "cables-version-1.json")
    assert (tree.switches["leaf-a"]["gbps"], tree.warnings) == (1600, "")


def test_options_come_before_the_file(lay_out, named):
    file = HERE / "cables-version-1.json"
    settings = itemgetter("xoff_bytes", "xon_bytes", "delay_us")
    assert settings(lay_out(named, file).document["pfc"]) == (8e5, 6e5, 1.5)
    tree = lay_out(named, file, options="--xoff 1.5M --pause-delay 500ns --port-speed 400Gb/s")
    assert settings(tree.document["pfc"]) == (1.5e6, 6e5, 0.5)
    assert tree.of_cards("gbps") == by_host(400, 400, 800, 400)
    assert not tree.topology["speed_assumed"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--xoff lots", "not a size"),
        ("--xoff 0", "a byte or more"),
        ("--xon 600K", "below --xoff, which is 500000"),
        ("--pause-delay -1us", "not a time"),
        ("--port-speed 25GB/s", "not a speed in Gb/s"),
        ("--topology rail --topology per-server", "not both"),
    ],
)
def test_wrong_options_are_refused(ringside, named, options, cause):
    assert cause in ringside.run("incast", named, *options.split(), code=2).stderr


def test_a_rank_table_names_hosts_and_keeps_a_super_pod_off_the_switches(lay_out, simulate, write):
    job, _ = simulate(f"{SMALL} --format kineto")
    pods = [{"super_pod_id": "7", "server_list": [{"server_id": f"n{host}"} for host in range(4)]}]
    apart = lay_out(job, write(rank_table()), write(TWO_LEAVES))
    assert (apart.leaves(), apart.warnings) == (by_host("a", "a", "b", "b"), "")
    joined = lay_out(job, write(rank_table(version="1.2", super_pod_list=pods)))
    assert joined.of_cards("super_pod") == [7] * 16
    assert apart.document["flows"]["count"] > joined.document["flows"]["count"] == 0


@pytest.mark.parametrize(
    "hosts",
    [
        "# job\nn0 slots=4\nn1 slots=4 max_slots=8\nroot@n2:4\nN3:4\n",
        "n0\nn1\nn2\nn3\nspare\n",
        "n[0-3] slots=4",
        "".join(f"n{rank // 4}\n" for rank in range(16)),
    ],
)
def test_a_hostfile_joins_a_table_of_addresses_to_slurms_names(lay_out, nameless, write, hosts):
    table = rank_table([f"192.0.2.{host}" for host in range(4)])
    tree = lay_out(nameless, write(table), write(hosts), write(TWO_LEAVES))
    assert (tree.leaves(), tree.warnings) == (by_host("a", "a", "b", "b"), "")
    assert "hostfile_order" in notes_of(tree.document)


@pytest.mark.parametrize("hosts", ["n0:8\nn1:8", "simulated-1:4\nsimulated-0:4"])
def test_a_hostfile_that_the_profile_contradicts_is_set_aside(lay_out, named, write, hosts):
    tree = lay_out(named, write(hosts))
    assert "line 1: filling the hosts in order" in tree.warnings
    assert tree.of_cards("host") == by_host(0, 1, 2, 3)


def test_lldp_tells_switches_apart_by_chassis(lay_out, named, write, tmp_path):
    names = ["leaf", "HUAWEI", "HUAWEI", None]
    for rank in range(15):
        device = rank % 4
        text = lldp(device, names[device], f"GE1/0/{rank}:2", "Unknown!" if rank == 14 else "400000 Mb/s")
        write(text, f"lldp/Simulated-{rank // 4}.example.org/{device}.lldp")
    write("", "lldp/Simulated-3.example.org/3.lldp")
    write("Collected on Monday, by hand\n", "lldp/notes")
    uplinks = write(f"{HEADER}uplink,LEAF,,,spine,,400,2\nuplink,02:00:00:00:0A:03,,,spine,,100,1\n")
    tree = lay_out(named, tmp_path / "lldp", uplinks)
    leaves = ["LEAF", "HUAWEI (02:00:00:00:0a:01)", "HUAWEI (02:00:00:00:0a:02)", "02:00:00:00:0A:03"]
    assert tree.leaves()[:15] == (leaves * 4)[:15]
    assert [tree.switches[leaf]["gbps"] for leaf in leaves] == [800, None, None, 100]
    assert [tree.cards[5][field] for field in ("port", "gbps", "source")] == ["GE1/0/5:2", 400, "lldp"]
    assert tree.topology["unplaced"] == [15]
    assert "3.lldp: it names no neighbour" in tree.warnings
    assert 'No cable starts at device 3 of host "simulated-3"' in tree.warnings


def test_the_better_source_wins_and_the_conflict_is_told(lay_out, named, write):
    slurm = write("SwitchName=s Nodes=simulated-[0-3]\n", "topology.conf")
    seen = [write(lldp(1, "l"), f"simulated-0/{device}.lldp") for device in (0, 1)]
    tree = lay_out(named, slurm, *seen, write(f"{HEADER}nic,simulated-0,0,,c,,,\n", "cables.csv"))
    assert tree.leaves()[:3] == ["c", "l", "s"]
    assert tree.of_cards("source")[:3] == ["cables", "lldp", "slurm"]
    assert '0.lldp: line 1: the card of rank 0 hangs on "l" here, but on "c" in' in tree.warnings
    assert "cables.csv, line 2, which is used (and 1 more like it)" in tree.warnings


def test_a_table_of_another_run_is_told(lay_out, named, write):
    warnings = lay_out(named, write(rank_table(size=8, server_count="2"))).warnings
    for part in ("not among the job's 16 ranks", "does not fit the hosts", "rank 4 is on device 4 here"):
        assert part in warnings
    assert "server_count is 2, but server_list has 4" in warnings


def test_spines_and_roots_are_pooled(lay_out, named, write):
    rows = [f"nic,simulated-{host},,,l{host},,," for host in range(4)]
    rows += [f"uplink,l{leaf},,,s{spine},,400,2" for leaf in (0, 1) for spine in (0, 1, 2)]
    rows += [f"uplink,s{spine},,,core,,100,1" for spine in (0, 1, 2)] + ["uplink,l2,,,other,,,"]
    tree = lay_out(named, write(HEADER + "\n".join(rows)))
    assert [tree.path(rank) for rank in (0, 4, 8, 12)] == [
        ["l0", "s0 (+2)", "core", "spine"],
        ["l1", "s0 (+2)", "core", "spine"],
        ["l2", "other", "spine"],
        ["l3", "spine"],
    ]
    assert [tree.switches[name]["gbps"] for name in ("l0", "s0 (+2)", "l2")] == [2400, 300, None]
    assert tree.switches["spine"]["source"] == "assumed"


@pytest.mark.parametrize("seed", range(5))
def test_any_slurm_tree_comes_back_as_written(lay_out, named, write, seed):
    chance = random.Random(seed)
    parents = {f"s{i}": f"s{chance.randrange(max(0, i - 2), i)}" for i in range(1, 15)}
    parents |= {f"simulated-{host}": f"s{chance.randrange(15)}" for host in range(4)}
    lines = []
    for switch in (f"s{i}" for i in range(15)):
        below = [name for name, parent in parents.items() if parent == switch]
        hosts = [name for name in below if "-" in name] + [f"{switch}x[08-11]y[1,3]"]
        lower = ",".join(name for name in below if "-" not in name)
        lines.append(f"switchname={switch} NODES={','.join(hosts)} \\\n" + (lower and f"Switches={lower}"))
    chance.shuffle(lines)
    tree = lay_out(named, write("\n".join(lines)))
    for host in range(4):
        expected = [parents[f"simulated-{host}"]]
        while expected[-1] in parents:
            expected.append(parents[expected[-1]])
        assert tree.path(4 * host) == expected


def test_a_name_that_is_not_one_hosts_places_nothing(lay_out, named, write, tmp_path):
    domains = write(
        "SwitchName=a Nodes=simulated-0.a.org,simulated-1.a.org\nSwitchName=b Nodes=simulated-0.b.org"
    )
    assert lay_out(named, domains).topology["unplaced"] == [*range(4), *range(8, 16)]
    for path in shutil.copytree(named, tmp_path / "job").rglob("*profiler*.db"):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("UPDATE HOST_INFO SET hostName = 'ubuntu'")
    tree = lay_out(tmp_path / "job", write("SwitchName=a Nodes=ubuntu"), "rail")
    assert tree.topology["unplaced"] == list(range(16))
    assert "no name of its own" in tree.warnings
    assert tree.leaves() == ["rail-0", "rail-1", "rail-2", "rail-3"] * 4


def test_traces_of_hosts_with_one_name_are_told_apart_by_their_devices(lay_out, simulate, write):
    job, _ = simulate(f"{SMALL} --format kineto")
    flows = lay_out(job).document["flows"]["count"]
    for path in job.rglob("*.json"):
        path.write_text(re.sub(r"simulated-\d", "ubuntu", path.read_text()))
    tree = lay_out(job, write("n[0-3]"), write(TWO_LEAVES))
    assert (tree.leaves(), tree.warnings) == (by_host("a", "a", "b", "b"), "")
    assert tree.document["flows"]["count"] == flows > 0
    assert "hosts_share_name" in notes_of(tree.document)


def test_ranks_that_were_not_captured_get_cards(lay_out, simulate, write):
    job, _ = simulate(f"{SMALL} --no-trace --omit-ranks 1,8-14")
    inferred = lay_out(job)
    assert inferred.of_cards("device") == [0, 1, 2, 3] * 4
    assert inferred.of_cards("host") == by_host(*dict.fromkeys(inferred.of_cards("host")))
    assert "hosts_inferred" in notes_of(inferred.document)
    job, _ = simulate(f"{SMALL} --no-trace --omit-ranks 1,3-7,9-15", "few")
    assert lay_out(job).of_cards("host")[:9] == [0, 0, 0, *[None] * 5, 1]
    assert lay_out(job, write(rank_table()), write(TWO_LEAVES)).leaves() == by_host("a", "a", "b", "b")


SAVINGS = [
    lambda text: text.encode(),
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: text.replace("\n", "\r").encode(),
]


@pytest.mark.parametrize(
    ("name", "hosts", "paths"),
    [
        (
            "slurm-tara/topology.conf",
            "tara-c-004 tara-c-005 tara-m-001 tara-dgx1-002",
            [["s0", "s4"], ["s1", "s4"], ["s2", "s4"], ["s3", "s4"]],
        ),
        (
            "slurm-topograph/expected.slinky-oci-sim-tree.conf",
            "srv1108 srv1201 srv3205 srv6208",
            [[f"switch.1.{leaf}", f"switch.2.{(leaf + 1) // 2}", "switch.3.1"] for leaf in (1, 2, 6, 12)],
        ),
        (
            "slurm-topograph/expected.slinky-dra-block.conf",
            "srv1101 srv1201 srv2101 srv2201",
            [["switch"]] * 4,
        ),
    ],
)
def test_real_slurm_files_load_however_saved(lay_out, nameless, data, write, name, hosts, paths):
    hostfile = write("\n".join(hosts.split()))
    for save in SAVINGS:
        tree = lay_out(nameless, write(save((data / "topology" / name).read_text())), hostfile)
        assert [tree.path(rank) for rank in (0, 4, 8, 12)] == paths
        assert ("lists blocks and no switch" in tree.warnings) == ("block" in name)


@pytest.mark.parametrize("size", [2, 8])
def test_real_rank_tables_load_however_saved(lay_out, nameless, data, write, size):
    text = (data / "topology" / "ranktable-v1.0" / f"hccl_{size}p.json").read_text()
    for save in SAVINGS:
        tree = lay_out(nameless, write(save(text)))
        assert tree.of_cards("host_name")[:size] == ["10.1.6.11"] * size
        assert tree.of_cards("device")[:size] == list(range(size))


def test_a_spreadsheets_list_of_cables_loads(lay_out, named, write):
    original = HERE / "cables-version-1.csv"
    rows = [line.split(",")[::-1] for line in original.read_text().replace("kind", "Kind").splitlines()]
    text = "机房 3;;\n\n" + "\n".join(";".join(row).replace("12.5", "12,5") for row in rows) + "\n;;;;;;;;\n"
    expected = lay_out(named, original).topology
    for content in (*(save(text) for save in SAVINGS), text.encode("gbk")):
        assert lay_out(named, write(content)).topology == expected


def table_with(devices):
    return f'{{"server_list": [\n{{"server_id": "a", "device": [\n{devices}]}}]}}'


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "the file is empty"),
        ("Dear reader,\nhello", 1, "no topology"),
        (
            table_with('{"device_id":0,"rank_id":0},\r\n{"device_id":1,"rank_id":0}'),
            4,
            "rank 0 is listed twice",
        ),
        (table_with('{"device_id":"0"}'), 3, "has no rank_id"),
        (table_with('{"device_id":"0","rank_id":"-1"}'), 3, 'rank_id is "-1"'),
        (table_with('{"device_id":"0"\n"rank_id":"1"}'), 4, "not valid JSON"),
        (table_with('{"device_id":0,"rank_id":0}')[:-4], 3, "ends early"),
        ('{"server_list": [],\n"status": "initializing"}', 2, '"initializing"'),
        ('{"server_list":\n7}', 2, "must be a list"),
        ('{"group_list": []}', 1, "version 1.0 or 1.2"),
        ('{"links": [], "new": 1,\n"version": 2}', 2, "the version is 2"),
        ('{"links": []}', 1, "no version"),
        ('{"version": 1, "links": [\n{"kind": "nic",\n"gpbs": 1}]}', 3, '"gpbs" is not one of'),
        ('{"version": 1, "links": [\n{"kind": "nic",\n"node": "a"}]}', 2, "has no switch"),
        ('{"version": 1, "links": [\n{"kind": "nic"\n"node": "a"}]}', 3, "not valid JSON"),
        ('{"version": 1,\n"pfc": {"xoff_bytes": 5, "xon_bytes": 5}}', 2, "xon_bytes needs"),
        (f"{HEADER}nic,a,0,0,s,,fast,1\n", 2, '"fast" in column "gbps"'),
        (f"{HEADER}nic,a,0,0,s,,0,1\n", 2, "gbps is 0"),
        (f"{HEADER}nic,a,0.5,0,s,,,\n", 2, "device is 0.5"),
        (f"{HEADER}\nwire,a,0,0,s,,,\n", 3, "not nic, uplink or alias"),
        (f"{HEADER}nic,a,0\n", 2, "3 fields"),
        (f"{HEADER}uplink,a,,,a,,,\n", 2, "cycle"),
        ("Cables\nnode,switch\na,b\n", 2, 'no column "kind"'),
        ("SwitchName=a Nodes=n[1-\n", 1, "brackets"),
        ("SwitchName=a Nodes=n[3-1]\n", 1, "rising range"),
        (f"SwitchName=a Nodes={'[1]' * 300}\n", 1, "more than 255 bytes"),
        ("SwitchName=a Nodes=n[0-99999999999]\n", 1, "more than 1048576 names"),
        (f"SwitchName=a Nodes={'n' * 200}[0-999999]\n", 1, "more than 32 MiB of names"),
        ("SwitchName=a Nodes=n1\nSwitchName=a Nodes=n2\n", 2, "defined twice"),
        ("#\nSwitchName=a Switches=b\n", 2, "no SwitchName= line"),
        ("SwitchName=a Hosts=n1\n", 1, '"Hosts" is not'),
        ("SwitchName=a\n", 1, "neither Nodes= nor Switches="),
        ("SwitchName=top Switches=a\nSwitchName=a Switches=b\nSwitchName=b Switches=a\n", "[23]", "cycle"),
        (
            "SwitchName=0 Nodes=n\n" + "".join(f"SwitchName={i + 1} Switches={i}\n" for i in range(20)),
            16,
            "15 levels",
        ),
        ("n0 slots=8\nn1 slots=eight\n", 2, "number of slots"),
        ("n0:0\n", 1, "number of slots"),
        ("n0\nn1 8\n", 2, "is not a line such as"),
        (lldp(1, "a"), 1, "<host>/<device>.lldp"),
        (lldp(1, "a") * 2, 14, "a second neighbour"),
        (lldp(1, "a", speed="200 furlongs"), 13, "not a speed"),
        ("\nChassis ID TLV\n", 2, "no id follows"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_malformed_file_gets_file_line_and_cause(ringside, named, write, text, line, cause):
    path = write(text)
    message = ringside.run("incast", named, "--topology", path, code=1).stderr
    assert re.search(rf"{re.escape(str(path))}: line {line}: .*{re.escape(cause)}", message)


def test_a_path_without_a_topology_is_refused(ringside, named, tmp_path):
    for path, cause in ((tmp_path, "holds no topology"), ("rails", "a folder, rail or per-server")):
        assert cause in ringside.run("analyze", named, "--topology", path, code=1).stderr
