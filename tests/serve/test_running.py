"""Starting, stopping, and many questions at once."""

import os
import resource
import select
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.kineto import plain, write_endless_trace
from tests.support.programs import EXAMPLE, ROOT

THREAD_SANITIZED = ROOT / "build" / "thread-sanitized" / "ringside"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_it_answers_and_stops_while_it_reads(start, ringside, tmp_path, how):
    server = start(ringside.path, write_endless_trace(tmp_path / "trace.json.gz", 0))
    while not (status := server.ask("status"))["done_bytes"]:
        assert status["state"] == "reading"
    assert status["done_bytes"] < status["total_bytes"]
    assert "still being read" in server.ask("info", status=503)["error"]
    assert server.send("/").status == 200
    began = time.monotonic()
    server.stop(how)
    assert time.monotonic() - began < 3


def test_ctrl_c_with_a_connection_open(serve):
    server = serve(EXAMPLE)
    connection = server.connect()
    connection.request("GET", "/api/v1/verdict")
    assert connection.getresponse().read()
    server.stop(signal.SIGINT)
    connection.close()


def test_slow_questions_block_no_others(serve, tmp_path):
    traces = [plain(rank, 2).write(tmp_path / "job" / f"{rank}.json") for rank in (0, 1)]
    server = serve(tmp_path / "job")
    write_endless_trace(traces[1], 1)
    slow = [server.connect() for _ in range(40)]
    for connection in slow:
        connection.request("GET", "/api/v1/ops?rank=1")
    assert server.ask("ops", rank=0)["total"] == 1
    assert server.ask("strategy", "PUT", strategy="tp=2")["strategy"]["tp"] == 2
    assert server.ask("verdict")["findings"] == []
    assert select.select([connection.sock for connection in slow], [], [], 0.2)[0] == []
    server.stop()
    for connection in slow:
        connection.close()


def test_clients_may_hang_up(serve, job):
    server = serve(job)
    for route in ("verdict", "ops?rank=1", "ops.csv?rank=2") * 5:
        connection = server.connect()
        connection.request("GET", f"/api/v1/{route}")
        connection.close()
    assert server.ask("verdict")["findings"]


def test_a_profile_that_cannot_be_read(serve, ringside, tmp_path):
    server = serve(tmp_path)
    status = server.ask("status")
    assert status["state"] == "failed"
    assert "no profile in" in status["error"]
    assert server.ask("info", status=503)["error"] == status["error"]
    assert status["error"] in server.stop(code=1)
    assert "No such file" in ringside.run("serve", tmp_path / "absent", "--port", 0, code=1).stderr
    assert "tp must be" in ringside.run("serve", EXAMPLE, "--port", 0, "--strategy", "tp=x", code=2).stderr


def test_ports(start, ringside):
    first, second = (start(ringside.path, EXAMPLE, port=()) for _ in range(2))
    assert first.url.port != second.url.port
    assert "--port 0" in ringside.run("serve", EXAMPLE, "--port", first.url.port, code=1).stderr
    assert "65535" in ringside.run("serve", EXAMPLE, "--port", 65536, code=2).stderr


def test_the_cache_forgets_what_was_used_longest_ago(serve, tmp_path):
    traces = [plain(rank, 2).write(tmp_path / "job" / f"{rank}.json") for rank in (0, 1)]
    server = serve(tmp_path / "job")
    before = server.ask("ops", rank=1)
    os.remove(traces[1])
    assert server.ask("ops", rank=1) == before
    for number in range(300):
        assert server.ask("ops", rank=0, filter=number)["total"] == 0
    server.ask("ops", status=422, rank=1)


def test_fifty_clients_under_thread_sanitizer(start, job):
    strategies = ["tp=2,pp=2,dp=4", "tp=2,pp=4,dp=2"]
    questions = [(route, {}) for route in ("info", "verdict", "figures", "layout", "advice")]
    questions += [
        ("grid", {"view": "dp-pp"}),
        ("advice", {"ranks": "0-7"}),
        ("strategy", {"strategy": "tp=4"}),
    ]
    questions += [("ops", {"rank": rank, "order_by": "name", "limit": 5}) for rank in (0, 5, 9)]
    window = {"from_us": 0, "to_us": 50000, "pixels": 50}
    questions += [("timeline/spans", {"lanes": "0.0,5.1,9.2", **window}), ("timeline/path", window)]
    questions += [("incast", {"all": 1, "top": 5}), ("incast/episode", {"id": 0})]
    calm = start(ROOT / "bin" / "ringside", job).wait()
    right = [[calm.ask(route, **query)] for route, query in questions]
    for sizes in strategies:
        calm.ask("strategy", "PUT", strategy=sizes)
        for answers, (route, query) in zip(right, questions):
            answers.append(calm.ask(route, **query))
    calm.ask("strategy", "DELETE")

    server = start(THREAD_SANITIZED, job, "--threads", 4)

    def client(number):
        server.wait()
        for turn in range(len(questions)):
            index = (number + turn) % len(questions)
            if number % 10 == 0 and turn % 3 == 2:
                assert server.ask("strategy", "DELETE") == right[0][0]
            elif number % 10 == 0:
                assert server.ask("strategy", "PUT", strategy=strategies[turn % 3]) == right[0][1 + turn % 3]
            assert server.ask(questions[index][0], **questions[index][1]) in right[index]
            server.ask("ops", rank=number % 3, filter=f"{number}-{turn}")

    with ThreadPoolExecutor(50) as clients:
        list(clients.map(client, range(50)))
    server.stop()


def test_more_connections_than_open_files_only_wait(serve):
    server = serve(EXAMPLE)
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (20, 20))
    connections = [server.connect() for _ in range(30)]
    for connection in connections:
        connection.request("GET", "/api/v1/status")
    for connection in connections:
        assert connection.getresponse().status == 200
        connection.close()
    assert "accept" not in server.stop()
