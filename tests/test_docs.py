"""The manual's examples run, its commands exist, and its links lead somewhere.

Each page runs from the top in an empty folder. A block that opens with a file name, as in "```csv worklist.csv", is
saved under that name first.
"""

import os
import re
import runpy
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from typer.core import TyperGroup, TyperOption
from typer.main import get_command

from herbscan.appliance import cli as bench
from herbscan.training import cli as trainer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAMS = {"herbscan": get_command(bench.app), "herbscan-train": get_command(trainer.app)}
# What installs or measures, names an address or a serial port, or reads public data sets. An emulator's URL reaches a
# command through a file, so no example that runs can connect to anything else.
NOT_RUN = re.compile(r"\b(sudo|pip|createdb)\b|packaging/|tests\.benchmarks|://|\bnano:|\bDATA/")
PAGE_TIMEOUT_S = 300

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def inline(page):
    return [child for token in tokens(page) for child in token.children or []]


def blocks(page):
    return [token for token in tokens(page) if token.type == "fence"]


def shell_lines(block):
    return block.content.replace("\\\n", " ").splitlines()


def called(line):
    """The command of ours that a shell line calls, or None. Fails if it or one of its options does not exist."""
    calls = re.findall(r"(?:^|(?<=\s))(?=(herbscan(?:-train)?(?: .*|$)))", " ".join(line.partition(" #")[0].split()))
    if not calls or re.search(r"\b(systemctl|apt|journalctl)\b", line):
        return None
    program, *words = shlex.split(re.split(r" [|>&]", calls[-1])[0])
    command = PROGRAMS[program]
    words = iter(words)
    for word in words:
        if word in ("--help", "--version", "…", "COMMAND"):
            return None
        if word.startswith("-"):
            options = [own for own in command.params if isinstance(own, TyperOption) and word in own.opts]
            assert options, f"{word} is not an option in: {line}"
            if not options[0].is_flag:
                next(words, None)
        elif isinstance(command, TyperGroup):
            command = command.get_command(command.context_class(command), word)
            assert command, f"{word} is not a command in: {line}"
    return command


def is_run(line):
    """Nor is plain `herbscan` run: it opens the window, and waits for a person."""
    return not NOT_RUN.search(line) and called(line) is not PROGRAMS["herbscan"]


def script(page):
    """Python blocks with no shell block between them share their variables."""
    lines = []
    for info, run in groupby(blocks(page), key=lambda block: block.info):
        language, _space, name = info.partition(" ")
        if language == "sh":
            lines += [line for block in run for line in shell_lines(block) if is_run(line)]
        elif name or language == "python":
            text = "".join(block.content for block in run)
            assert "://" not in text, "An example may connect only to an emulator that it starts."
            reader = f"cat > {name}" if name else "python -"
            lines.append(f"{reader} <<'END_OF_BLOCK'\n{text}END_OF_BLOCK")
    return "\n".join(lines)


def run_script(text, folder, timeout_s=PAGE_TIMEOUT_S):
    (home := folder / "home").mkdir()
    (work := folder / "work").mkdir()
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    with (folder / "output.txt").open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-euxo", "pipefail", "-c", text],
            cwd=work,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            shell.wait(timeout_s)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)  # an emulator that a failed example left behind
    return shell.returncode, (folder / "output.txt").read_text("utf-8")


def anchors(page):
    found = tokens(page)
    titles = [found[place + 1].content for place, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def targets(page):
    """The file and the anchor of each link and image that stays in the project."""
    for token in inline(page):
        if (target := token.attrs.get("href") or token.attrs.get("src")) and "://" not in target:
            path, _hash, anchor = unquote(target).partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for bash")
@each_page
def test_the_examples_run(page, tmp_path):
    if page.name == "studies.md":
        pytest.skip("test_studies.py runs it, on the public sets")
    status, output = run_script(script(page), tmp_path)
    assert status == 0, output[-3000:]
    assert "Traceback" not in output


@each_page
def test_commands_that_are_only_mentioned_exist(page):
    for block in blocks(page):
        for line in shell_lines(block):
            if block.info == "sh":
                called(line)
            else:
                assert not re.match(r"(\$ )?herbscan(-train)? ", line), "A command belongs in an sh block."
    for token in inline(page):
        if token.type == "code_inline":
            called(token.content)


@pytest.mark.parametrize("line", ["herbscan scna A", "sudo -u herbscan herbscan users add a --rol qa"])
def test_a_mistyped_command_is_noticed(line):
    with pytest.raises(AssertionError, match="is not a"):
        called(line)


@each_page
def test_links_lead_somewhere(page):
    broken = [
        (path, anchor)
        for path, anchor in targets(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_buttons_and_pages_that_are_named_exist():
    """A bold name is the window's if it opens a dialog or is a path to a page."""
    source = "".join(path.read_text("utf-8") for path in Path(bench.__file__).with_name("qt").rglob("*.py"))
    bold = [text for page in PAGES for text in re.findall(r"\*\*([^*]+)\*\*", page.read_text("utf-8"))]
    names = {name for text in bold if text.endswith("…") or "›" in text for name in text.split(" › ")}
    assert {name for name in names if f'"{name}"' not in source} == set()


def test_each_page_and_image_is_used():
    assert set(PAGES[1:]) <= {path for path, _anchor in targets(PAGES[0])}
    assert set((ROOT / "docs" / "images").iterdir()) <= {path for page in PAGES for path, _anchor in targets(page)}


def test_the_list_of_commands_is_up_to_date():
    lister = runpy.run_path(str(ROOT / "packaging" / "list_commands.py"))
    assert lister["PAGE"].read_text("utf-8") == lister["page"](), "Run `python packaging/list_commands.py`."
