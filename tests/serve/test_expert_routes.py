"""Maps of expert load: served, imported through the page's routes, and saved."""

import json
from urllib.parse import urlencode

import pytest

from tests.serve.test_report import answers_of
from tests.support.programs import EXAMPLE, warnings_of
from tests.support.skewed_dump import SkewedDump

BEFORE, AFTER = SkewedDump(), SkewedDump(skew=0.1)
COUNTS = b"1,2,3\n4,5,6\n"


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The TMPDIR of the servers that start from now on."""
    folder = tmp_path / "outer" / "temporary"
    folder.mkdir(parents=True)
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def send_piece(server, body, status=200, headers=None, **query):
    response = server.send(f"/api/v1/experts/upload?{urlencode(query)}", "PUT", headers, body)
    assert response.status == status, response.body
    return json.loads(response.body)


def import_files(server, files, status=200, version="unbalanced", piece_bytes=1 << 20):
    upload = {}
    for name, content in files.items():
        for at in range(0, len(content), piece_bytes):
            sent = send_piece(server, content[at : at + piece_bytes], name=name, offset=at, **upload)
            upload = {"upload": sent["upload"]}
    return server.ask("experts/import", "PUT", status, version=version, **upload)


def listed(document):
    return [(each["version"], each["stage"]) for each in document["maps"]]


def test_dumps_are_served_without_a_profile(ringside, serve, tmp_path):
    before, after = BEFORE.write(tmp_path / "before"), AFTER.write(tmp_path / "after")
    printed = ringside.json("experts", before, "--balanced", after)
    for server in serve(before, "--balanced", after), serve("--expert-load", before, "--balanced", after):
        assert server.ask("status")["views"] == ["experts"]
        assert "only dumps" in server.ask("info", status=422)["error"]
        assert listed(server.ask("experts")) == listed(printed)
        for figures in printed["maps"]:
            version, stage = figures["version"], figures["stage"]
            dump = AFTER if version == "balanced" else BEFORE
            one = server.ask("experts/map", version=version, stage=stage)
            assert one["cells"]["visits"] == [count for row in dump.counts(stage) for count in row]
            assert one["map"]["imbalance"] == pytest.approx(dump.imbalance(stage), rel=1e-4)
            assert one["map"]["layers"] == figures["layers"]
            told = {each["stage"]: each["headline"] for each in printed["balancing"]}
            assert one["words"]["en"]["balancing"] == (told[stage] if dump is AFTER else None)


def test_sizes_that_do_not_fit_are_refused(serve, tmp_path):
    server = serve(EXAMPLE, "--expert-load", BEFORE.write(tmp_path / "dump"))
    layers = server.ask("experts/map", layers=8, dense="0,2")["map"]["layers"]
    assert [layer["moe_layer"] for layer in layers] == [None, 0, None, 1, 2, 3, 4, None]
    for query, complaint in [
        ({"layers": 4}, "at least 5"),
        ({"layers": 0}, "a count from 1"),
        ({"experts": 3}, "at least 12"),
        ({"dense": "x"}, "dense"),
        ({"version": "later"}, "unbalanced"),
    ]:
        assert complaint in server.ask("experts/map", status=400, **query)["error"]
    assert "no balanced map" in server.ask("experts/map", status=422, version="balanced")["error"]
    assert server.ask("experts/profiling")["maps"] == []


def test_an_option_that_names_no_dump_is_an_error(ringside, serve, tmp_path):
    server = serve(EXAMPLE, "--balanced", tmp_path)
    assert server.ask("status")["error"].startswith("--balanced: ")
    server.stop(code=1)
    assert "give a profile's folder" in ringside.run("serve", code=2).stderr
    assert "--html" in ringside.run("analyze", EXAMPLE, "--expert-load", tmp_path, code=2).stderr


def test_an_import_in_pieces_equals_the_folder(serve, temporary, tmp_path):
    folder = BEFORE.write(tmp_path / "dump")
    files = {str(path.relative_to(tmp_path)): path.read_bytes() for path in folder.rglob("*.*")}
    server = serve(EXAMPLE, "--expert-load", folder)
    assert len(import_files(server, files, version="balanced", piece_bytes=40)["maps"]) == 4
    given, imported = (server.ask("experts/map", version=each) for each in ("unbalanced", "balanced"))
    assert imported["cells"] == given["cells"]
    assert set(imported["map"]["paths"]) <= set(files)
    assert list(temporary.iterdir()) == []


def test_a_failed_import_keeps_the_maps_and_names_the_users_file(serve, temporary):
    server = serve(EXAMPLE)
    import_files(server, {"load.csv": COUNTS})
    error = import_files(server, {"broken.pt": b"not a ZIP"}, status=422)["error"]
    assert "broken.pt" in error
    assert str(temporary) not in error
    assert server.ask("experts/map")["cells"]["visits"] == [1, 2, 3, 4, 5, 6]
    assert (
        "two of the files" in import_files(server, {"a.csv": COUNTS, "./a.csv": COUNTS}, status=400)["error"]
    )
    send_piece(server, COUNTS, name="abandoned.csv")
    assert list(temporary.iterdir()) == []


def test_names_stay_within_the_private_folder(serve, temporary, tmp_path):
    server = serve(EXAMPLE)
    for name in "../../load.csv", "..\\..\\load.csv", str(tmp_path / "load.csv"), "lo\x1bad.csv":
        import_files(server, {name: COUNTS})
        (path,) = server.ask("experts/map")["map"]["paths"]
        assert path.isprintable()
        assert not path.startswith(("/", "."))
    assert list(tmp_path.rglob("*.csv")) == []
    for name in "", "../..", "a/" * 17 + "a.csv", "a" * 1025:
        assert "name:" in send_piece(server, COUNTS, 400, name=name)["error"]


def test_an_import_cannot_name_a_file_of_the_server(serve, tmp_path):
    devices = [{"device_id": 0, "device_expert": [2, 0, 1]}]
    layers = [{"layer_id": layer, "device_count": 1, "device_list": devices} for layer in range(2)]
    table = json.dumps({"moe_layer_count": 2, "layer_list": layers})
    (tmp_path / "table.json").write_text(table)
    config = {"num_moe_layers": 2, "num_of_experts": 3, "eplb_expert_map_file": str(tmp_path / "table.json")}
    files = {"d/decode_0.csv": COUNTS, "d/model_gen_config.json": json.dumps(config).encode()}
    server = serve(EXAMPLE)
    assert "table.json" in warnings_of(import_files(server, files))
    assert server.ask("experts/map")["cells"]["experts"][:3] != [2, 0, 1]
    import_files(server, {**files, "d/decode_global_deployment.json": table.encode()})
    assert server.ask("experts/map")["cells"]["experts"][:3] == [2, 0, 1]


def test_pieces_must_follow_each_other(serve):
    server = serve(EXAMPLE)
    first = send_piece(server, COUNTS, name="a.csv")["upload"]
    second = send_piece(server, COUNTS, name="a.csv")["upload"]
    assert "another has begun" in server.ask("experts/import", "PUT", 400, upload=first)["error"]
    assert (
        "does not continue" in send_piece(server, COUNTS, 400, name="a.csv", upload=second, offset=5)["error"]
    )
    server.ask("experts/import", "PUT", 400, upload=second)
    assert server.ask("experts")["maps"] == []


def test_uploads_pass_the_guard(serve):
    server = serve(EXAMPLE, "--token")
    send_piece(server, COUNTS, 401, name="a.csv")
    for headers in {"Origin": "http://example.test"}, {"Host": "example.test"}:
        send_piece(server, COUNTS, 403, headers, name="a.csv", token=server.token)
    largest = server.ask("experts")["limits"]["piece_bytes"]
    send_piece(server, b"1" * largest, name="a.csv", token=server.token)
    too_long = {"Content-Length": str(largest + 1)}
    assert server.send(f"/api/v1/experts/upload?name=a&token={server.token}", "PUT", too_long).status == 413


@pytest.mark.full
@pytest.mark.parametrize("limit", ["files", "bytes"])
def test_an_upload_ends_at_its_limits(serve, limit):
    server = serve(EXAMPLE)
    limits = server.ask("experts")["limits"]
    piece = b"1" * (limits["piece_bytes"] if limit == "bytes" else 1)
    upload = {}
    for number in range(limits[limit] // len(piece)):
        upload = {"upload": send_piece(server, piece, name=f"{number}.csv", **upload)["upload"]}
    assert "--expert-load" in send_piece(server, b"1", 400, name="more.csv", **upload)["error"]


def test_a_report_holds_what_the_server_answers(ringside, serve, tmp_path):
    dumps = "--expert-load", BEFORE.write(tmp_path / "before"), "--balanced", AFTER.write(tmp_path / "after")
    saved, server = answers_of(ringside, EXAMPLE, tmp_path / "report.html", *dumps), serve(EXAMPLE, *dumps)
    assert len(listed(saved["experts"])) == 4
    for version, stage in listed(saved["experts"]):
        served = server.ask("experts/map", version=version, stage=stage)
        assert saved[f"experts/map?version={version}&stage={stage}"] == served
    assert "experts" not in answers_of(ringside, EXAMPLE, tmp_path / "plain.html")
