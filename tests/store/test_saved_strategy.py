"""A strategy chosen on the page outlives the server, and the command line agrees with it."""

import json
import os
from pathlib import Path

import pytest

from tests.support.programs import EXAMPLE, notes_of, warnings_of

VERSION_1 = Path(__file__).with_name("strategy-version-1.json").read_text()
CHOICE = {"strategy": "tp=2,pp=2,dp=1", "order": "Megatron-LM(tp-pp-dp)"}


def file_name(*paths):
    """As docs/server.md defines it. Another rule would lose every saved strategy."""
    digest = 0xCBF29CE484222325
    for byte in b"".join(sorted(os.fsencode(path.resolve()) + b"\0" for path in paths)):
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return f"{digest:016x}.json"


def plant(state, text):
    state.mkdir(parents=True)
    (state / file_name(EXAMPLE)).write_text(text)


def source_and_tp(document):
    return document["strategy"]["source"], document["strategy"]["tp"]


def test_it_lasts_until_it_is_reset(serve, ringside, state):
    first = serve(EXAMPLE)
    assert source_and_tp(first.ask("strategy", "PUT", **CHOICE)) == ("saved", 2)
    first.stop()
    (file,) = state.iterdir()
    assert file.name == file_name(EXAMPLE)
    assert json.loads(file.read_text()) == {**json.loads(VERSION_1), "paths": [str(EXAMPLE)]}

    second = serve(EXAMPLE)
    assert source_and_tp(second.ask("info")) == ("saved", 2)
    assert second.ask("info")["strategy"] == ringside.json("analyze", EXAMPLE)["strategy"]
    assert source_and_tp(second.ask("strategy", "DELETE")) == ("profile", 1)
    assert not list(state.iterdir())
    assert source_and_tp(second.ask("strategy", "DELETE")) == ("profile", 1)


def test_the_command_line_uses_version_1_and_says_so(ringside, state, tmp_path):
    plant(state, VERSION_1)
    (tmp_path / "link").symlink_to(EXAMPLE)
    summary = ringside.json("summary", "link/", cwd=tmp_path)
    assert source_and_tp(summary) == ("saved", 2)
    assert summary["strategy"]["order"] == CHOICE["order"]
    assert "saved_strategy" in notes_of(summary)
    assert "(saved)" in ringside.run("groups", EXAMPLE).stdout
    assert source_and_tp(ringside.json("summary", EXAMPLE, "--strategy", "auto")) == ("profile", 1)
    assert source_and_tp(ringside.json("summary", EXAMPLE, "--strategy", "tp=4")) == ("user", 4)
    assert source_and_tp(ringside.json("summary", EXAMPLE / "rank0_ascend_pt")) == ("profile", 1)


def test_the_order_of_the_paths_does_not_matter(serve, ringside):
    ranks = sorted(EXAMPLE.iterdir())
    serve(*ranks).ask("strategy", "PUT", **CHOICE)
    assert source_and_tp(ringside.json("summary", *reversed(ranks), ranks[0])) == ("saved", 2)


def test_options_come_first_and_a_reset_returns_to_them(serve, state):
    plant(state, VERSION_1)
    server = serve(EXAMPLE, "--strategy", "tp=4")
    assert source_and_tp(server.ask("info")) == ("user", 4)
    assert source_and_tp(server.ask("strategy", "PUT", **CHOICE)) == ("saved", 2)
    assert source_and_tp(server.ask("strategy", "DELETE")) == ("user", 4)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "is damaged"),
        (VERSION_1[:-10], "is damaged"),
        ('{"strategy": "tp=2"}', "no known version"),
        ('{"version": 1}', "no sizes"),
        (VERSION_1.replace("tp=2", "tp=two"), "is damaged"),
        ('{"version": 2, "strategy": {"tp": 2}}', "has version 2"),
        (VERSION_1.replace("pp=2", "pp=1"), "does not suit the profile"),
    ],
)
def test_an_unusable_file_is_a_warning(ringside, state, text, complaint):
    plant(state, text)
    summary = ringside.json("summary", EXAMPLE)
    assert source_and_tp(summary) == ("profile", 1)
    assert complaint in warnings_of(summary)
    assert file_name(EXAMPLE) in warnings_of(summary)


def test_home_stands_in_for_the_state_folder(serve, tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    serve(EXAMPLE).ask("strategy", "PUT", **CHOICE)
    assert (tmp_path / ".local/state/ringside/strategies" / file_name(EXAMPLE)).is_file()


def test_a_strategy_that_cannot_be_saved_still_applies(serve, tmp_path):
    (tmp_path / "state").write_text("a file where the folder should be")
    info = serve(EXAMPLE).ask("strategy", "PUT", **CHOICE)
    assert source_and_tp(info) == ("user", 2)
    assert "is not saved" in warnings_of(info)
