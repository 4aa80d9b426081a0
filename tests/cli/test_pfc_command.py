"""`ringside pfc`: its text, its units, and what it says to a wrong option or scenario file."""

import re
import shlex

import pytest

from tests.support.programs import ROOT

VERSION_1 = ROOT / "tests/analyze/pfc_scenarios/version-1.json"
MANUAL = ROOT / "docs/pfc.md"


def test_the_manual_shows_what_the_command_prints(ringside):
    command, shown = re.search(r"```\n\$ ringside (.*?)\n(.*?)```", MANUAL.read_text("utf-8"), re.S).groups()
    assert ringside.run(*shlex.split(command)).stdout == shown


def test_the_examples_in_the_help_run_and_its_options_are_documented(ringside):
    text = ringside.run("pfc", "--help").stdout
    for line in text.split("Examples\n")[1].splitlines():
        assert "All is through" in ringside.run(*shlex.split(line)[1:], "--wide", cwd=ROOT).stdout
    own = re.findall(r"^  (--[a-z-]+)", text.split("  --json")[0], re.M)
    assert [option for option in own if f"`{option}" not in MANUAL.read_text("utf-8")] == []


def test_long_lists_are_cut_unless_all_is_asked_for(ringside):
    assert "The first 20 of 376; --all" in ringside.run("pfc", "--sender", "4x10MB").stdout
    assert ringside.run("pfc", "--sender", "4x10MB", "--all").stdout.count(" stop ") == 188


def test_chinese_leaves_no_english(ringside):
    text = ringside.run("pfc", "--sender", "6x2MB", "--buffer", "510kB", "--lang", "zh").stdout
    assert set(re.findall(r"[A-Za-z]{3,}", text)) == {"XON", "sender", "egress", "all"}


@pytest.mark.parametrize(
    ("sender", "rate", "finish"),
    [
        ("1MiB@1ms", "8Gb/s", 2048.576),
        ("1e6", "1000MB/s", 1000),
        ("1 MB@500ns", "0.8 Tbps", 10.5),
        ("3k@2", "1.5k", 4),
    ],
)
def test_units(ringside, sender, rate, finish):
    assert ringside.json("pfc", "--sender", sender, "--bandwidth", rate)["end_us"] == pytest.approx(finish)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("", "give a scenario file or senders"),
        ("--sender 10Mb", '--sender: "10Mb" is not a size'),
        ("--sender 0x1MB", "does not start with a count"),
        ("--sender 5000x1MB", "4096 senders at most"),
        ("--sender nan", "out of range"),
        ("--sender 1M --sender 2M@", "is not a time"),
        ("--sender 1M --bandwidth 0", "out of range"),
        ("--sender 1M --delay 2", '--delay: "2" has no unit'),
        ("--sender 1M --bandwidth 1M --drain 1GB/s", '--drain: "1GB/s" has a unit'),
        ("--sender 1M --xon 500kB", "XON (500 kB) must be below the watermark (500 kB)"),
        ("--sender 1M --serve first", "not one of fair, priority"),
        ("--sender 1M --max-events 0", "not a whole number above 0"),
        ("--sender 1M 2M", '"2M" is taken as a scenario file'),
        ("a.json b.json", "one scenario file"),
    ],
)
def test_wrong_usage(ringside, options, complaint):
    done = ringside.run("pfc", *options.split(), code=2)
    assert (complaint in done.stderr, done.stdout) == (True, "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scenario_of_version_1(ringside, tmp_path, encoding):
    (tmp_path / "saved.json").write_text(VERSION_1.read_text(), encoding=encoding, newline="\r\n")
    answer = ringside.json("pfc", tmp_path / "saved.json")
    assert answer["settings"] == {
        "pfc": True,
        "serve": "fair",
        "xoff_bytes": 500000,
        "xon_bytes": 400000,
        "buffer_bytes": 600000,
        "delay_us": 2,
    }
    assert [hop["rate"] for hop in answer["hops"]] == [25000, 25000, None, 25000]
    assert (answer["hops"][1]["first_xoff_us"], answer["end_us"]) == pytest.approx((1040, 1800))


def test_options_win_over_the_file(ringside):
    assert ringside.json("pfc", VERSION_1, "--watermark", "1MB")["hops"][1]["first_xoff_us"] == 1080


@pytest.mark.parametrize(
    ("old", "new", "line", "complaint"),
    [
        ('"version": 1', '"version": 2', 2, "use a newer ringside"),
        ('"version": 1,', "", 1, 'needs "version"'),
        ('"xon"', '"x_on"', 4, 'no key "x_on"; its keys are version,'),
        ('"xon"', '"watermark"', 4, "given twice"),
        ('"2us",', '"2us"', 7, "not valid JSON"),
        ('"2us"', "null", 6, "must be a number, or text"),
        ('"fair"', '"fast"', 7, "not one of fair, priority"),
        ("true", '"no"', 8, "true or false"),
        ('"size": "10MB", ', "", 10, 'a flow needs "size"'),
        ('"second"', '"first"', 11, "is taken"),
        ("10000000", "-1", 11, "out of range"),
        ('["b", "out"]', "[]", 11, "at least one entry"),
        ('["b", "out"]', '["b", "ot"]', 11, 'no hop "ot"'),
        ('["b", "out"]', '["b", "out", "b"]', 11, '"b" twice'),
        ('["b", "out"]', '["spine", "out"]', 11, "not unlimited"),
        ('"25GB/s"', "25", 15, "has no unit"),
        ('{"name": "b", "rate": "25GB/s"}', '"b"', 15, "must be an object"),
        ('"cables": 1', '"cables": 1.5', 16, "whole number"),
        ("  ]\n}", "  ]\n}}", 19, "not valid JSON"),
        ("  ]\n}", "", 19, "not valid JSON"),
    ],
)
def test_a_wrong_scenario_gets_its_line_and_a_remedy(ringside, tmp_path, old, new, line, complaint):
    (tmp_path / "wrong.json").write_text(VERSION_1.read_text().replace(old, new))
    error = ringside.run("pfc", tmp_path / "wrong.json", code=1).stderr
    assert f"wrong.json: line {line}: " in error
    assert complaint in error


def test_a_folder_is_no_scenario(ringside, tmp_path):
    assert "ringside incast" in ringside.run("pfc", tmp_path, code=1).stderr


def test_the_settings_go_by_the_names_that_incast_uses_too(ringside):
    answer = ringside.json("pfc", "--sender", "2x10MB", "--xoff", "1MB", "--pause-delay", "5us")
    assert (answer["settings"]["xoff_bytes"], answer["settings"]["delay_us"]) == (10**6, 5)
