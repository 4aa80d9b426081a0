"""The manual page and the completions, through mandoc and each shell, against --help."""

import re
import subprocess

import pytest

from tests.support.installed import tool
from tests.support.programs import BUILDS, Ringside

RELEASE = Ringside(BUILDS["release"].ringside)

# Each reads lines, and answers each with one line of what a Tab at its end offers.
BASH = r"""
source ./script
compopt() { [[ $* != *default* ]] || fallback=yes; }
while IFS= read -r line; do
    read -ra COMP_WORDS <<<"${line//=/ = }"
    [[ $line != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) fallback=
    _ringside
    [[ ${COMPREPLY[*]} || ! $fallback ]] || COMPREPLY=($(compgen -f -- "${COMP_WORDS[-1]}"))
    echo "${COMPREPLY[*]}"
done
"""
FISH = r"""
source ./script
while read line
    echo (complete -C "$line" | string replace -r '\t.*' '')
end
"""
# zsh completes only on a terminal. There, a Tab notes what matches and clears the line.
ZSH = r"""
cat >setup <<'END'
fpath=($PWD $fpath); autoload compinit; compinit -D -u
compadd() {
    local -a matches
    [[ " $* " == *' -'[OAD]' '* ]] || { builtin compadd -O matches "$@"; offered+=($matches) }
    builtin compadd "$@"
}
offer() { offered=(); zle complete-word; print -r -- $offered >>answers; BUFFER=; print -n 'an''swered' }
unsetopt autolist; zle -N offer; bindkey '^I' offer; print 'an''swered'
END
cp script _ringside
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'source setup'
zpty -r shell seen '*answered*'
while IFS= read -r line; do
    zpty -w -n shell "$line"$'\t'
    zpty -r shell seen '*answered*'
done
zpty -d shell
cat answers
"""
SHELLS = {"bash": (["--norc"], BASH), "zsh": (["-f"], ZSH), "fish": (["--no-config"], FISH)}


@pytest.fixture(scope="module")
def options():
    """The options of each command, as --help lists them."""
    listing = RELEASE.run("--help").stdout.split("Commands\n")[1].split("\n\n")[0]
    commands = re.findall(r"^  ([a-z]+) ", listing, re.M)
    assert {"analyze", "simulate", "manual"} <= set(commands)
    texts = {name: RELEASE.run(name, "--help").stdout for name in commands}
    return {name: set(re.findall(r"^  (--?[a-z][a-z-]*)", text, re.M)) for name, text in texts.items()}


@pytest.fixture(params=SHELLS)
def complete(request, tmp_path):
    flags, driver = SHELLS[request.param]
    (tmp_path / "script").write_text(RELEASE.run("completion", request.param).stdout)
    (tmp_path / "supernode.json").touch()

    def offers(*lines):
        done = subprocess.run(
            [tool(request.param), *flags, "-c", driver],
            input="".join(f"ringside {line}\n" for line in lines),
            capture_output=True,
            text=True,
            cwd=tmp_path,
            timeout=60,
            env={"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(tmp_path), "TERM": "vt100"},
        )
        assert not done.stderr
        answers = [{word.split("=")[-1] for word in line.split()} for line in done.stdout.splitlines()]
        assert len(answers) == len(lines)
        return dict(zip(lines, answers))

    return offers


def test_every_command_completes_to_its_own_options(complete, options):
    expected = {f"{command} -": names for command, names in options.items()}
    assert complete(*expected) == expected


def test_commands_values_and_files_complete(complete):
    expected = {
        "su": {"summary", "supernode.json"},
        "--what": {"--what-if"},
        "supernode.json --what": {"--what-if"},
        "summary su": {"supernode.json"},
        "analyze --html su": {"supernode.json"},
        "summary --step ": {"all", "each"},
        "summary --lang=z": {"zh"},
        "summary --order-by bu": {"bubble"},
        "ops --group-by ": {"name", "type", "core", "shape"},
        "ops --rank ": set(),
        "export --to p": {"perfetto"},
        "simulate --format k": {"kineto"},
        "completion ": {"bash", "zsh", "fish"},
    }
    assert complete(*expected) == expected


def test_the_manual_is_valid_and_has_every_option(ringside, options):
    def mandoc(*flags):
        page = ringside.run("manual").stdout
        return subprocess.run([tool("mandoc"), *flags], input=page, capture_output=True, text=True).stdout

    assert [line for line in mandoc("-Tlint", "-Wwarning").splitlines() if "missing date" not in line] == []
    text = re.sub(r".\x08", "", mandoc("-Tascii", "-Owidth=1000"))
    _, *parts = re.split(r"^   ([a-z]+)\n", text, flags=re.M)
    listed = {
        name: set(re.findall(r"^ {7}(--?[a-z][a-z-]*)", body, re.M))
        for name, body in zip(parts[::2], parts[1::2])
    }
    assert listed == options


@pytest.mark.parametrize("shell", SHELLS)
def test_both_builds_write_the_same_script(ringside, shell):
    assert ringside.run("completion", shell).stdout == RELEASE.run("completion", shell).stdout


def test_wrong_usage_names_the_remedy(ringside):
    assert "bash, zsh, fish" in ringside.run("completion", code=2).stderr
    assert "bash, zsh, fish" in ringside.run("completion", "tcsh", code=2).stderr
    assert "COMMAND --help" in ringside.run("manual", "analyze", code=2).stderr
