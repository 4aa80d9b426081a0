"""The page's shell, and `analyze --html`."""

import json
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from tests.support.kineto import Trace
from tests.support.programs import BUILDS, EXAMPLE, ROOT, Ringside, blamed


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], {}
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.tags:
            tag, attributes = self.tags[-1]
            name = attributes.get("id", tag)
            self.texts[name] = self.texts.get(name, "") + data

    def policy(self):
        return next(attributes["content"] for _, attributes in self.tags if "http-equiv" in attributes)


SHELL = ["html", "head", "meta", "meta", "meta", "title", "link", "style", "body", "div", "script"]


def answers_of(ringside, profile, file, *options):
    ringside.run("analyze", profile, "--html", file, *options)
    page = Page(file.read_text())
    assert [tag for tag, _ in page.tags] == [*SHELL, "script"]
    assert "connect-src 'none'" in page.policy()
    assert "<" not in page.texts["answers"]
    return json.loads(page.texts["answers"])


def test_the_served_page_asks_only_its_server(serve):
    response = serve(EXAMPLE).send("/")
    assert response.headers["Content-Type"] == "text/html; charset=utf-8"
    page = Page(response.body.decode())
    assert [tag for tag, _ in page.tags] == SHELL
    assert page.policy().startswith(f"default-src 'none'; script-src 'nonce-{page.tags[-1][1]['nonce']}';")
    assert "connect-src 'self'" in page.policy()


def test_a_report_holds_the_servers_answers(serve, ringside, job, tmp_path):
    answers, server = answers_of(ringside, job, tmp_path / "report.html"), serve(job)
    steps = ["all", *answers["info?lang=en"]["info"]["steps"]]
    keys = {"layout", *(f"{route}?lang={lang}" for route in ("info", "verdict") for lang in ("en", "zh"))}
    for step in steps:
        keys |= {f"figures?step={step}", f"advice?step={step}&lang=en", f"advice?step={step}&lang=zh"}
        keys |= {f"grid?view={view}&step={step}" for view in ("dp", "dp-pp", "dp-pp-cp", "dp-pp-cp-tp")}
    for rank in answers["figures?step=all"]["ranks"]:
        keys |= {f"ops?rank={rank}&step=all&kind={kind}" for kind in ("computing", "communication")}
    assert {key for key in answers if not key.startswith(("comm/", "incast"))} == keys
    assert {"comm/links?step=all", "comm/lanes?step=all&group=0", "comm/checks?step=all&lang=zh"} < set(
        answers
    )
    for key, answer in answers.items():
        assert answer == json.loads(server.send(f"/api/v1/{key}").body), key

    # What narrows the terminal's answer leaves the report as it is.
    ringside.run(
        "analyze", job, "--html", tmp_path / "again.html", "--step", steps[1], "--ranks", 1, "--threads", 1
    )
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "report.html").read_bytes()


def test_hostile_names_stay_text_in_a_report(ringside, hostile, tmp_path):
    trace, names = hostile
    answers = answers_of(ringside, trace, tmp_path / "report.html")
    assert [row["name"] for row in answers["ops?rank=0&step=all&kind=computing"]["computing"]] == names


def test_a_report_replaces_only_html(ringside, tmp_path):
    profile = shutil.copytree(EXAMPLE, tmp_path / "profile")
    table = next(profile.rglob("step_trace_time.csv"))
    before = table.read_bytes()
    (tmp_path / "link.html").symlink_to(table)
    for target in (table, tmp_path / "link.html", profile):
        assert "not replaced" in ringside.run("analyze", profile, "--html", target, code=2).stderr
    assert table.read_bytes() == before
    failed = ringside.run("analyze", profile, "--html", tmp_path / "absent" / "report.html", code=1)
    assert (failed.stdout, "cannot write" in failed.stderr) == ("", True)

    (tmp_path / "report.html").write_text("<!DOCTYPE html>an earlier one")
    assert blamed(ringside.json("analyze", profile, "--html", tmp_path / "report.html")) == [
        ("slow_device", [3])
    ]
    assert "an earlier one" not in (tmp_path / "report.html").read_text()
    assert {path.name for path in tmp_path.iterdir()} == {"profile", "link.html", "report.html"}


def test_a_report_of_1024_ranks_keeps_the_steps_that_fit(tmp_path):
    ranks, steps = 1024, 60
    for rank in range(ranks):
        trace = Trace(rank, ranks)
        for step in range(steps):
            start, computing = step * 100_000, (90_000 if rank == 700 else 50_000) + rank % 7 + step / 1000
            trace.step(step, start, 100_000).kernel("gemm", start + 100, computing)
            trace.kernel("ncclDevKernel_AllReduce", start + 101 + computing, 95_000 - computing)
        trace.write(tmp_path / "job" / f"{rank}.json")
    report = tmp_path / "report.html"
    answers = answers_of(Ringside(BUILDS["release"].ringside), tmp_path / "job", report, "--strategy", "tp=8")
    assert 9_000_000 < report.stat().st_size < 10_000_000
    kept = [step for step in range(steps) if f"figures?step={step}" in answers]
    assert kept == [step for step in range(steps) if f"grid?view=dp&step={step}" in answers]
    assert 10 < len(kept) < steps
    assert {key for key in answers if key.startswith("ops")} == {
        f"ops?rank=700&step=all&kind={kind}" for kind in ("computing", "communication")
    }


@pytest.mark.skipif(not shutil.which("node"), reason="it needs Node.js")
def test_inlined_text_cannot_end_its_element(tmp_path):
    texts = ["</script>", "</ScRiPt ", "<!--<script>", "</div>"]
    script = f"console.log(JSON.stringify([...{json.dumps(texts)}, /<!--/u.test('<' + '!--')]))"
    (tmp_path / "main.c").write_text(f"""
        #include "export/page.h"
        const char rs_page_script[] = {json.dumps(script)}, rs_page_style[] = "a{{content:'</style><p>'}}";
        int main(void) {{ rs_write_page(stdout, 1, (rs_str){{0}}); }}""")
    sources = [
        "export/page.c",
        *(f"base/{name}.c" for name in ("log", "arena", "memory", "str", "unfinished")),
    ]
    compiler = ["cc", "-D_GNU_SOURCE", "-I.", tmp_path / "main.c", *sources, "-o", tmp_path / "shell"]
    subprocess.run(compiler, cwd=ROOT / "src", check=True)
    page = Page(subprocess.check_output([tmp_path / "shell"], text=True))
    assert [tag for tag, _ in page.tags] == SHELL
    assert not re.search("<!--|</script", page.texts["script"], re.IGNORECASE)
    assert json.loads(subprocess.check_output(["node", "-e", page.texts["script"]])) == [*texts, True]
