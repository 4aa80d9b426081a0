"""Made-up inputs under the names that the manual's examples use. A folder named after a page has its own."""

import json
import shutil
import struct
import zipfile

from tests.read.test_port_counters import hccn
from tests.read.test_pt_files import plain
from tests.read.test_topology_files import rank_table
from tests.support.archives import files_of, write_archive
from tests.support.expert_dumps import csv_text, put, put_dump, put_table
from tests.support.results import hccl_log, result_json, scan_json, sweep

DENSE_JOB = "--strategy tp=8,pp=4,dp=1 --steps 1 --layers 1 --micro-batches 4"
MOE_JOB = "--strategy tp=2,pp=2,ep=2,dp=8 --steps 1 --layers 1 --micro-batches 2"
LOAD = [[1 + (expert * 37 + layer) % 90 for expert in range(256)] for layer in range(2)]
HOSTS = ["n0", "n1", "n2", "n3"]


def write_tensor(path):
    storage = plain(("storage", b"ctorch\nIntStorage\n", "0", "cpu", 512)) + b"Q"
    arguments = (storage, 0, (2, 256), (256, 1), b"\x89", b"ccollections\nOrderedDict\n)R")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "a/data.pkl", b"\x80\x02ctorch._utils\n_rebuild_tensor_v2\n" + plain(arguments) + b"R."
        )
        archive.writestr("a/data/0", struct.pack("<512i", *LOAD[0], *LOAD[1]))


def write_profiles(ringside, folder):
    job = folder / "profiles"
    ringside.run("simulate", "-o", job, *MOE_JOB.split(), "--fault", "incast:case=npu")
    ringside.run("simulate", "-o", folder / "strategies.md" / "profiles", *DENSE_JOB.split())
    for name in "profile", "traces", "old", "new", "main-profile", "pr-profile":
        (folder / name).symlink_to(job)
    for name in "run", "last-week", "node0", "node1", "common/packs/node0":
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        ringside.run("pack", job, "-o", folder / f"{name}.rspack")
    rank = min(job.glob("*_ascend_pt"))
    write_archive(folder / "run.tar.zst", files_of(rank))
    write_archive(folder / "from-the-nodes" / "n0.tar.gz", files_of(rank))
    write_archive(folder / "runs.zip", files_of(rank, "before/") | files_of(rank, "after/"))
    shutil.copy(job / "topology.csv", folder / "cables.csv")


def write_expert_loads(folder):
    for name in "dump", "dumps", "before", "after":
        put_dump(folder / name, {rank: [[row[rank::8] for row in LOAD]] for rank in range(8)})
    put(folder / "load.csv", csv_text(LOAD))
    put_table(folder / "table.json", [[list(range(device, 256, 8)) for device in range(8)]] * 2)
    write_tensor(folder / "load.pt")


def write_network(folder):
    put(folder / "ranktable.json", json.dumps(rank_table(HOSTS, size=8)))
    put(folder / "hostfile", "".join(f"{host}:8\n" for host in HOSTS))
    put(folder / "etc/slurm/topology.conf", "SwitchName=leaf Nodes=n[0-3]\n")
    put(folder / "uplinks.csv", "kind,node,switch,gbps\nuplink,leaf,spine,400\n")
    put(folder / "lldp/n0/0.lldp", "Chassis ID TLV\n\tMAC: 02:00:00:00:0a:01\nSystem Name TLV\n\tleaf\n")
    for name, pauses in ("before", 1), ("after", 9):
        put(folder / f"counters/n0/npu_0_{name}.txt", hccn(pauses))


def write_benchmark_results(folder):
    for name in "results/run.json", "old.json", "new.json":
        put(folder / name, result_json(sweep()))
    put(folder / "hccl.log", hccl_log(sweep()))
    put(folder / "scan.json", scan_json(4, 2))


def write_all(ringside, folder):
    write_profiles(ringside, folder)
    write_expert_loads(folder)
    write_network(folder)
    write_benchmark_results(folder)
