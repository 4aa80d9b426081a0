"""The scan's rounds and verdicts, on a planted clock."""

import itertools

import pytest

SMALL = "-b 1M -n 1 --pairs-at-once 64 --slow-below 70"


def both_ways(firsts, seconds):
    return [pair for a in firsts for b in seconds for pair in ((a, b), (b, a)) if a != b]


def named(saved):
    return sorted((finding["kind"], finding["ranks"]) for finding in saved["findings"])


@pytest.fixture
def scan(benchmark, faulty, tmp_path):
    def run(ranks, node_size, slow=(), wrong=(), options="", code=None, **variables):
        pairs = {"SLOW_PAIRS": slow, "WRONG_PAIRS": wrong}
        variables |= {name: [f"{a}>{b}" for a, b in value] for name, value in pairs.items()}
        env = faulty(benchmark, NODE_SIZE=node_size, **variables)
        code = code if code is not None else 1 if wrong else 4 if slow else 0
        return benchmark.json(
            tmp_path / "s.json", "link_scan", f"{SMALL} {options}", ranks=ranks, env=env, code=code
        )

    return run


@pytest.mark.parametrize(
    ("ranks", "node_size", "options", "rounds", "is_measured"),
    [
        (5, 5, "", 5, lambda a, b: True),
        (6, 2, "", 1 + 3, lambda a, b: a // 2 == b // 2 or a % 2 == b % 2),
        (6, 2, "--all-pairs", 1 + 3 * 2, lambda a, b: True),
        (5, 3, "", 3 + 3, lambda a, b: True),
        (4, 1, "--rounds 1", 1, lambda a, b: a + b == 3),
    ],
)
def test_a_sound_job_is_covered_in_few_rounds(scan, ranks, node_size, options, rounds, is_measured):
    done, saved = scan(ranks, node_size, options=options)
    expected = [pair for pair in itertools.permutations(range(ranks), 2) if is_measured(*pair)]
    assert sorted((pair["src"], pair["dst"]) for pair in saved["pairs"]) == expected
    assert {pair["measurements"] for pair in saved["pairs"]} == {1}
    assert f"link_scan: {rounds} round" in done.stderr
    assert (saved["findings"], saved["outcome"]) == ([], "passed")
    assert done.stdout.startswith("Verdict: no card, node or link stands out.")


@pytest.mark.parametrize(
    ("ranks", "node_size", "slow", "findings", "words"),
    [
        (4, 1, both_ways([1], [3]), [("slow_link", [1, 3])], "between rank 1 (node1) and rank 3 (node3)"),
        (3, 1, [(2, 0)], [("slow_link", [0, 2])], "from rank 2 (node2) to rank 0 (node0)"),
        (3, 1, both_ways([1], range(3)), [("slow_node", [1])], "node1, to and from other nodes"),
        (6, 2, [(a, b) for a in (2, 3) for b in (0, 1, 4, 5)], [("slow_node", [2, 3])], "node1, sending to"),
        (6, 2, both_ways([3], [1, 5]), [("slow_card", [3])], "rank 3 (node1), to and from other nodes"),
        (4, 2, both_ways([3], [0, 1]), [("slow_card", [3])], "10% of the"),
        (6, 2, both_ways([0, 1], [4, 5]), [("slow_link", [0, 1, 4, 5])], "between node0 and node2"),
        (4, 4, both_ways([2], range(4)), [("slow_card", [2])], "the other cards of its node"),
        (6, 3, both_ways([3, 4, 5], [3, 4, 5]), [("slow_node", [3, 4, 5])], "node1, between its own cards"),
        (
            6,
            1,
            both_ways([0], range(6)) + both_ways([2], [4]),
            [("slow_link", [2, 4]), ("slow_node", [0])],
            "2 faults",
        ),
        (5, 1, both_ways([0, 1], range(5)), [("slow_node", [0]), ("slow_node", [1])], "2 faults"),
        (4, 1, both_ways([1, 2], range(4)), [("slow_node", [1]), ("slow_node", [2])], "2 faults"),
        (
            4,
            1,
            both_ways([0, 1], [2, 3]),
            [("slow_link", [a, b]) for a in (0, 1) for b in (2, 3)],
            "4 faults",
        ),
        (3, 2, both_ways([1], [2]), [("slow_link", [1, 2])], "1 fault"),
        (
            6,
            2,
            both_ways([1], [3, 5]) + both_ways([2], [0, 4]),
            [("slow_card", [1]), ("slow_card", [2])],
            "2 faults",
        ),
    ],
)
def test_the_fewest_causes_are_named(scan, ranks, node_size, slow, findings, words):
    done, saved = scan(ranks, node_size, slow)
    assert named(saved) == findings
    assert words in done.stdout
    marked = [pair for pair in saved["pairs"] if pair["slow"]]
    assert {(pair["src"], pair["dst"]) for pair in marked} <= set(slow)
    assert {pair["measurements"] for pair in marked} == {4}
    assert done.stdout.count("* ") + done.stdout.count("*\n") == len(marked) + 1


def test_few_rounds_still_give_each_node_its_partners(scan):
    _, saved = scan(5, 1, both_ways([0], range(5)), options="--rounds 2")
    assert named(saved) == [("slow_node", [0])]


def test_a_slow_majority_within_one_node_gets_a_note(scan):
    done, _ = scan(4, 4, both_ways([0, 1], range(4)), code=0)
    assert "Some links are far faster than most" in done.stdout


def test_a_pair_that_is_slow_once_is_not_blamed(scan):
    done, saved = scan(4, 1, [(0, 3)], SLOW_SENDS=2, code=0)
    assert not saved["findings"]
    assert "1 direction was slow at first, but not when measured again." in saved["notes"]


def test_links_that_are_slower_on_every_node_are_so_by_design(scan):
    _, saved = scan(6, 3, both_ways([0], [2]) + both_ways([3], [5]), code=0)
    assert not saved["findings"]


def test_only_a_floor_can_judge_the_one_way_between_two_nodes(scan):
    done, _ = scan(2, 1, both_ways([0], [1]), code=0)
    assert "With two nodes, nothing shows how fast" in done.stdout
    done, saved = scan(2, 1, both_ways([0], [1]), options="--min-bandwidth 5e-6")
    assert named(saved) == [("slow_link", [0, 1])]
    assert "below the floor" in done.stdout


def test_a_floor_above_all_links_blames_no_node(scan):
    done, saved = scan(3, 1, options="--min-bandwidth 1 --repeats 0", code=4)
    assert named(saved) == [("slow_link", [0, 1, 2])]
    assert "the links between nodes as a whole" in done.stdout


def test_wrong_data_comes_first(scan):
    _, saved = scan(4, 1, slow=[(0, 1)], wrong=[(a, 2) for a in (0, 1, 3)])
    assert [(f["kind"], f["hosts"]) for f in saved["findings"]] == [
        ("wrong_data", ["node2"]),
        ("slow_link", ["node0", "node1"]),
    ]


def test_a_hang_names_the_pair(benchmark, faulty):
    env = faulty(benchmark, FAULT="stall", FAULT_RANKS=[0])
    done = benchmark.run("link_scan", f"{SMALL} --timeout 2", 4, env, code=3)
    assert 'is stuck in phase "timed calls" at size 1048576, rank 0 with rank 3' in done.errors[0]


def test_one_rank_is_refused(benchmark):
    assert "two ranks" in benchmark.run("link_scan", ranks=None, code=255).errors[0]


@pytest.mark.full
def test_a_large_job_gets_a_matrix_of_nodes(scan):
    done, saved = scan(18, 2, both_ways([9], range(1, 18, 2)))
    assert named(saved) == [("slow_card", [9])]
    assert "of the worst pair of cards" in done.stdout
    assert done.stdout.count("*") == 2 * 8 + 1
