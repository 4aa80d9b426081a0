"""Files of torch.save. Python never loads them."""

import pickle
import random
import struct
import zipfile
from pathlib import Path

import pytest

COUNTS = [5, 1, 70000, 0, 12, 300]


def visits(ringside, path):
    return [cell["visits"] for cell in ringside.json("experts", path)["cells"]]


def refusal(ringside, path):
    message = ringside.run("experts", path, code=1, columns=500).stderr
    assert path.name in message
    return message


def test_files_of_real_pytorch(ringside, torch_files):
    folder, expected = torch_files
    assert len(expected) == 26
    for name, counts in expected.items():
        assert visits(ringside, folder / f"{name}.pt") == counts, name
    assert "names __builtin__.len" in refusal(ringside, folder / "function.pt")
    assert "torch.save(torch.load(" in refusal(ringside, folder / "legacy.pt")


@pytest.fixture(scope="session")
def torch_files(oracle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("torch")
    return folder, oracle(Path(__file__).with_name("torch_files.py"), folder)


def plain(value):
    """The instructions that make it, without the memo."""
    if isinstance(value, tuple):
        return b"(" + b"".join(map(plain, value)) + b"t"
    if isinstance(value, str):
        return b"X" + struct.pack("<I", len(value)) + value.encode()
    return value if isinstance(value, bytes) else b"J" + struct.pack("<i", value)


def tensor(
    offset=0, shape=(2, 3), strides=(3, 1), key="0", function=b"torch._utils\n_rebuild_tensor_v2", more=()
):
    storage = plain(("storage", b"ctorch\nIntStorage\n", key, "cpu", 6)) + b"Q"
    arguments = (storage, offset, shape, strides, b"\x89", b"ccollections\nOrderedDict\n)R", *more)
    return b"\x80\x02c" + function + b"\n" + plain(arguments) + b"R."


def write(path, instructions, order="little"):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a/data.pkl"), instructions)
        archive.writestr(zipfile.ZipInfo("a/byteorder"), order)
        archive.writestr(
            zipfile.ZipInfo("a/data/0"), struct.pack(">6i" if order == "big" else "<6i", *COUNTS)
        )
    return path


def test_what_this_pytorch_cannot_write(ringside, tmp_path):
    path = tmp_path / "load.pt"
    assert visits(ringside, write(path, tensor(), "big")) == COUNTS
    npu_format = b"ctorch_npu.npu._format\nFormat\nK\x02\x85R"
    on_npu = tensor(function=b"torch_npu.utils.storage\n_rebuild_npu_tensor", more=(npu_format,))
    assert visits(ringside, write(path, on_npu)) == COUNTS


def test_lists_of_numbers_are_a_tensor(ringside, tmp_path):
    lists = pickle.dumps({"logical_count": [[2**40, 255, 65535], (3.0, 2**31 - 1, 2**31)]}, 2)
    assert visits(ringside, write(tmp_path / "load.pt", lists)) == [2**40, 255, 65535, 3, 2**31 - 1, 2**31]


def doubling(levels):
    value = ["text"]
    for _ in range(levels):
        value = [value, value]
    return pickle.dumps({"a long name" * 18: value}, 2)


SLOW = "shared lists"
BAD = {
    "function": (pickle.dumps(len, 4), "names builtins.len"),
    "torch function": (b"\x80\x02ctorch\nzeros\n)R.", "names torch.zeros"),
    "set": (pickle.dumps({1}, 4), "instruction 0x8f"),
    "cycle": (b"\x80\x02]q\x00h\x00a.", "holds itself"),
    "depth": (b"\x80\x02N" + b"\x85" * 100_000 + b".", "levels deep"),
    SLOW: (doubling(30), "too many values"),
    "broadcast": (tensor(shape=(2**31 - 1,) * 3, strides=(0, 0, 0)), "too many values"),
    "dimensions": (tensor(shape=(1,) * 9, strides=(1,) * 9), "more than 8 dimensions"),
    "offset": (tensor(offset=1), "lacks its data"),
    "stride": (tensor(strides=(-3, 1)), "lacks its data"),
    "key": (tensor(key="1"), "lacks its data"),
    "memo": (b"\x80\x02Nr\xff\xff\xff\x7f.", "damaged at byte 8"),
    "cut": (tensor()[:-1], "cut short"),
}


@pytest.mark.parametrize(
    "case", [*(case for case in BAD if case != SLOW), pytest.param(SLOW, marks=pytest.mark.full)]
)
def test_a_bad_pickle_is_refused(ringside, tmp_path, case):
    instructions, message = BAD[case]
    assert message in refusal(ringside, write(tmp_path / "load.pt", instructions))


@pytest.mark.parametrize("rounds", [6, pytest.param(300, marks=pytest.mark.full)])
def test_damage_never_crashes(ringside, tmp_path, rounds):
    rng, path = random.Random(rounds), tmp_path / "load.pt"
    whole = write(path, tensor()).read_bytes()
    lists = pickle.dumps(
        {"logical_count": [[1, 2**40], (3.0, 4)], "more": [(), "a", "a", None, {1: True}]}, 4
    )

    def mutate(original):
        changed = bytearray(original)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(changed))
            changed[at : at + rng.randrange(2)] = [rng.choice([rng.randrange(256), rng.choice(original)])]
        return bytes(changed)

    for _ in range(rounds):
        path.write_bytes(whole[: rng.randrange(len(whole))])
        refusal(ringside, path)
        path.write_bytes(mutate(whole))
        ringside.run("experts", path, code=(0, 1))
        ringside.run("experts", write(path, mutate(rng.choice([tensor(), lists]))), code=(0, 1))
