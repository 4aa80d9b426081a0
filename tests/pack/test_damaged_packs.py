"""Packs that are cut off, corrupted, newer or forged."""

import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import packs
from tests.support.programs import EXAMPLE, warnings_of

SOUND = Path(__file__).with_name("version-1.rspack").read_bytes()
RECORDS = packs.split(SOUND)
FIRST_BODY = packs.HEADER_SIZE + len(RECORDS[0].head())


def flipped(data, at, bits=1):
    return data[:at] + bytes([data[at] ^ bits]) + data[at:][1:]


@pytest.fixture
def refusal(ringside, tmp_path):
    def of(content):
        path = tmp_path / "damaged.rspack"
        path.write_bytes(content)
        done = ringside.run("analyze", path, code=1)
        assert not done.stdout
        assert str(path) in done.stderr
        assert ringside.run("pack", path, "-o", tmp_path / "merged.rspack", code=1).stderr == done.stderr
        assert not (tmp_path / "merged.rspack").exists()
        return done.stderr

    return of


def test_a_cut_off_pack(refusal):
    for size in 0, 5, 16, 30, FIRST_BODY + len(RECORDS[0].body), len(SOUND) // 2, len(SOUND) - 1:
        said = refusal(SOUND[:size])
        assert f"byte {size}: the pack is cut off" in said
        assert "Copy it again" in said


def test_one_wrong_bit_anywhere(refusal):
    for at in *range(0, FIRST_BODY + 3, 3), len(SOUND) // 2, *range(len(SOUND) - 22, len(SOUND), 3):
        assert "damaged" in refusal(flipped(SOUND, at)), at


def test_a_record_that_is_lost(refusal):
    second = FIRST_BODY + len(RECORDS[0].body)
    assert "list of records" in refusal(SOUND[: packs.HEADER_SIZE] + SOUND[second:])


def test_a_newer_pack(refusal):
    said = refusal(packs.join(RECORDS, version=999))
    assert "version 999" in said
    assert "Upgrade ringside" in said


def test_a_section_that_claims_a_terabyte(refusal):
    assert "more than the limit" in refusal(
        packs.join([replace(RECORDS[0], body=packs.code(2**40) + b"\1x")])
    )


def test_beside_other_input_damage_is_a_warning(ringside, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "profile")
    (folder / "old.rspack").write_bytes(SOUND[:1000])
    assert "old.rspack: it is left out" in warnings_of(ringside.json("summary", folder))
    assert ringside.rows(folder) == ringside.rows(EXAMPLE)


@pytest.mark.parametrize("trials", [25, pytest.param(1500, marks=pytest.mark.full)])
def test_wrong_contents_under_right_checksums_never_crash(ringside, tmp_path, trials):
    chance, path, codes = random.Random(trials), tmp_path / "forged.rspack", set()
    for _ in range(trials):
        records, victim = list(RECORDS), chance.randrange(len(RECORDS))
        sections = records[victim].sections()
        section = chance.choice([index for index, plain in enumerate(sections) if plain])
        for _ in range(chance.choice([1, 1, 4])):
            at = chance.randrange(len(sections[section]))
            sections[section] = flipped(sections[section], at, 1 << chance.randrange(8))
        records[victim] = records[victim].with_sections(sections)
        path.write_bytes(packs.join(records))
        anonymize = ["pack", "--anonymize", "-o", tmp_path / "again.rspack"]
        command = chance.choice([["analyze"], ["comm"], ["incast"], ["experts"], anonymize])
        codes.add(ringside.run(*command, path, "--json", code=(0, 1)).returncode)
    assert codes == {0, 1}
