"""What the server turns away."""

import json
import shutil
import socket

from tests.support.programs import EXAMPLE, warnings_of

INFO, CHANGE = "/api/v1/info", "/api/v1/strategy?strategy=tp=4"


def test_only_loopback_names_are_hosts(serve):
    server = serve(EXAMPLE)
    for host in ("localhost", "LOCALHOST:9000", "127.0.0.1:1", "[::1]:7464"):
        assert server.send(INFO, headers={"Host": host}).status == 200
    foreign = ("example.test", "localhost.example.test", "127.0.0.1.example.test", "localhost:1@example.test")
    for host in (*foreign, "[::1", "[::1]x", "x" * 500, ""):
        for target in ("/", "/api/v1/status", INFO):
            response = server.send(target, headers={"Host": host})
            assert response.status == 403
            assert "Host" in json.loads(response.body)["error"]


def test_another_site_cannot_change_the_strategy(serve, state):
    server = serve(EXAMPLE)
    for origin in ("http://example.test", "null", "http://127.0.0.1:1"):
        for method in ("PUT", "DELETE"):
            assert server.send(CHANGE, method, {"Origin": origin}).status == 403
    assert server.send(CHANGE, "POST").status == 405
    assert server.ask("info")["strategy"]["source"] == "profile"
    assert not state.exists()
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert server.send(CHANGE, "PUT", tunnel).status == 200


def test_a_token_guards_every_route(serve):
    server = serve(EXAMPLE, "--token")
    assert len(server.token) == 32
    assert server.token != serve(EXAMPLE, "--token").token
    for target in ("/", "/api/v1/status", INFO):
        assert server.send(target).status == 401
        for wrong in ("", server.token[:-1], server.token + "0", "x" + server.token[1:]):
            assert server.send(f"{target}?token={wrong}").status == 401
            assert server.send(target, headers={"Authorization": f"Bearer {wrong}"}).status == 401
        assert server.send(f"{target}?token={server.token}").status == 200
        assert server.send(target, headers={"Authorization": f"Bearer {server.token}"}).status == 200


def status_of_raw(server, request):
    with socket.create_connection(("127.0.0.1", server.url.port), timeout=30) as connection:
        try:
            connection.sendall(request)
            return int(connection.recv(12).split()[1])
        except ConnectionError:
            return None


def test_oversized_and_malformed_requests(serve):
    server = serve(EXAMPLE)
    assert server.send(f"{INFO}?x={'1' * 600_000}").status == 414
    assert server.send(CHANGE, "PUT", body=b"x" * 5000).status == 413
    head = b"PUT /api/v1/strategy HTTP/1.1\r\nHost: localhost\r\n"
    assert status_of_raw(server, head + b"Content-Length: 99999999999\r\n\r\n") == 413
    # The server hangs up before all is sent, so its answer may be lost.
    assert status_of_raw(server, head + b"X: " + b"x" * 2_000_000) in (400, 413, None)
    assert status_of_raw(server, b"nonsense\r\n\r\n") == 400
    assert server.ask("info")["strategy"]["source"] == "profile"


def test_wrong_questions_say_what_is_right(serve):
    server = serve(EXAMPLE)
    for target, complaint in {
        "figures?step=3": "has steps 10-11",
        "figures?step=-1": "a step's number or all",
        "info?lang=fr": "not one of en, zh",
        "info?lang": "name=value",
        "grid?view=tp": "not one of dp, dp-pp",
        "advice?ranks=3-1": "a list such as",
        "advice?ranks=9": "has ranks 0-3",
        "ops": "has ranks 0-3",
        "ops.csv?rank=4": "has ranks 0-3",
        "ops?rank=0&kind=all": "not one of computing",
        "ops?rank=0&order_by=%ff": "not one of name, type",
        "ops?rank=0&limit=10001": "from 0 to 10000",
        "ops?rank=0&offset=99999999999999999999": "whole number",
    }.items():
        response = server.send(f"/api/v1/{target}")
        assert response.status == 400
        assert complaint in json.loads(response.body)["error"]


def test_no_route_takes_a_path(serve):
    server = serve(EXAMPLE)
    file = "rank0_ascend_pt/profiler_metadata.json"
    for target in (
        f"/{file}",
        f"{EXAMPLE}/{file}",
        "/../../README.md",
        "/api/v1/%2e%2e/info",
        "/api/v2/info",
    ):
        assert server.send(target).status == 404


def test_links_out_of_the_given_paths_are_left_out(serve, tmp_path):
    profile, outside = shutil.copytree(EXAMPLE, tmp_path / "job"), tmp_path / "job-private"
    outside.mkdir()
    kernels = profile / "rank1_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv"
    (profile / "store").mkdir()
    moves = {profile / "rank3_ascend_pt": outside / "rank3", kernels: outside / "k"}
    moves[profile / "rank2_ascend_pt"] = profile / "store" / "rank2"
    for link, target in moves.items():
        link.symlink_to(link.rename(target))

    server = serve(profile)
    assert server.ask("figures")["ranks"] == [0, 1, 2]
    assert "has no operators" in server.ask("ops", status=422, rank=1)["error"]
    assert warnings_of(server.ask("info")).count("give its target as a path too") == 2

    server = serve(profile, outside / "rank3")
    assert server.ask("figures")["ranks"] == [0, 1, 2, 3]
    assert server.ask("ops", rank=3)["total"] == 12


def test_files_beside_a_given_folder_are_left_out(serve):
    server = serve(EXAMPLE / "rank2_ascend_pt/ASCEND_PROFILER_OUTPUT")
    info = server.ask("info")
    assert info["recorded"] is None
    assert f"give the folder {EXAMPLE / 'rank2_ascend_pt'}" in warnings_of(info)
    assert server.ask("ops")["total"] == 12
