"""The manual's commands run, its links lead somewhere, and the README's verdict is the program's."""

import re
import shlex

import pytest

from tests.docs.stand_ins import write_all
from tests.serve.server import Server
from tests.support.programs import BUILDS, ROOT, Ringside

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
RINGSIDE = Ringside(BUILDS["release"].ringside)


def commands_of(page):
    """Those that start with ringside; tests/collective and tests/pack run what needs a launcher."""
    blocks = "".join(block for _, block in BLOCK.findall(page.read_text(encoding="utf-8")))
    lines = re.findall(r"^(?:\$ )?(?:bin/)?ringside ([a-z].*)$", blocks.replace("\\\n", " "), re.M)
    return [shlex.split(line.split(" > ")[0], comments=True) for line in lines]


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    write_all(RINGSIDE, folder)
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.name)
def test_the_commands_run(page, stand_ins, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in commands_of(page):
        words = [word.lstrip("/") for word in command]
        outputs = {after for before, after in zip(words, words[1:]) if before in ("-o", "--html")}
        for name in {word.removeprefix("./").split("/")[0] for word in words if word not in outputs}:
            for stand_in in stand_ins / page.name / name, stand_ins / name:
                if name and stand_in.exists() and not (tmp_path / name).exists():
                    (tmp_path / name).symlink_to(stand_in)
        if words[0] == "serve":
            server = Server(RINGSIDE.path, *words[1:])
            try:
                assert server.wait().ask("status")["state"] == "ready", command
            finally:
                server.stop()
        else:
            RINGSIDE.run(*words)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)$", BLOCK.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\(([^):]+)\)", BLOCK.sub("", page.read_text(encoding="utf-8"))):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken


@pytest.mark.parametrize("readme", ["README.md", "README.zh-CN.md"])
def test_the_readme_lists_every_page(readme):
    text = (ROOT / readme).read_text(encoding="utf-8")
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in text]


@pytest.mark.parametrize(("readme", "language"), [("README.md", "en"), ("README.zh-CN.md", "zh")])
def test_the_readme_shows_the_real_verdict(data, readme, language):
    blocks = BLOCK.findall((ROOT / readme).read_text(encoding="utf-8"))
    shown = next(block for kind, block in blocks if kind == "text").splitlines()
    printed = RINGSIDE.run(data / "ascend" / "pp2-dp2", "--lang", language).stdout.splitlines()
    assert len(shown) > 4
    assert not [line for line in shown if line not in printed]
