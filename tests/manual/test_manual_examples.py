"""The manual's examples run as they are written: each page from the top, in a scratch copy of the repository's data.

A line of an `sh` block must exit with 0, or as its comment `# exits with N` says. A block whose first line is a
comment such as `# old.py` is that file. A `python` block that starts with an import is run.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from executable_builder import sample_executable
from manual_exceptions import NOT_RUN, SCRIPTS
from manual_pages import PAGES, ROOT, blocks, expected_status, simple_commands
from manual_parsing import parse

from lastro.binary.decompiler.process import find_python

DATA = "benchmarks", "examples", "knowledge", "recordings", "scenarios", "tunings", "lastro.toml", ".gitignore"
EMPIRE_EARTH = tuple(
    f"docs/case-studies/empire-earth-{topic}.md" for topic in ("formats", "models", "rules", "scripts")
)
"""These go on from the first one's export, so they share a folder."""
GAME_TUTORIAL = "docs/lastro/tutorial-game.md"
IN_THE_READERS_REPOSITORY = (
    "docs/lastro/tutorial.md",
    GAME_TUTORIAL,
    "docs/lastro/concepts/memory.md",
    "docs/lastro/how-to/memory-import.md",
)
SHOWS_OUTPUT = ("examples/ledger/README.md", "examples/shop/README.md", GAME_TUTORIAL)
"""Each `text` block of these must have been printed, unless it says what to install."""
NEEDED = {
    "examples/courier": "cc",
    "billing": "cobc",
    "ledger": "cobc",
    "perl": "perl",
    "/usr/games/7kaa": "/usr/games/7kaa",
    "/usr/games/xinv3d": "/usr/games/xinv3d",
}
"""The program without which a page that names this is skipped."""


class Reader:
    """Types a page's lines into a shell."""

    def __init__(self, folder):
        self.folder, self.printed = folder, ""
        self.environment = os.environ | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "LASTRO_CACHE": str(folder.parent / "cache"),
            "LASTRO_LIVE": str(folder.parent / "live"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            **{f"GIT_{role}_{part}": "a@b.invalid" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
        }

    def type(self, line):
        if line.startswith("cd "):
            self.folder = (self.folder / simple_commands(line)[0][1]).resolve(strict=True)
        else:
            self.printed += self.run(["sh", "-c", line], expected_status(line))

    def run(self, command, status=0):
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == status and "Traceback" not in done.stderr, (
            f"{command[-1]}\n{done.stdout}{done.stderr}"
        )
        return done.stdout

    def save(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")


def commands(page):
    return (
        []
        if page in SCRIPTS
        else [line for each in blocks(PAGES[page]) if each.language == "sh" for line in each.lines]
    )


def is_run(page, line):
    return not line.startswith(tuple(NOT_RUN.get(page, ())))


def is_program(block):
    return block.language == "python" and not block.file and block.text.startswith(("from ", "import "))


def copy_data(folder):
    for name in DATA:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("runs", ".lastro", "__pycache__"))
        else:
            shutil.copy(ROOT / name, folder)


def bring_what_the_reader_has(page, reader):
    if any("binary decompile" in line for line in commands(page)) and not find_python():
        pytest.skip("needs flatline, on Python 3.13 or 3.14")
    if page not in IN_THE_READERS_REPOSITORY:
        copy_data(reader.folder)
    if page.startswith("docs/lastro/how-to/binary"):
        shutil.copy(sample_executable().path, reader.folder / "game.exe")
    elif page in EMPIRE_EARTH:
        reader.type('lastro pipeline sample empire-earth --out "Empire Earth"')
    elif page == "docs/lastro/how-to/memory-import.md":
        reader.save("REPORT.md", "# Billing\n\n## Rounding\n\nA total is rounded once.\n")
        reader.save("docs/adr/0001-use-decimals.md", "# 1. Use decimals\n\n## Status\n\nAccepted\n")
    reader.type("git init -q && git add . && git commit -qm A --allow-empty")
    if page.startswith("examples/"):
        reader.type(f"cd {Path(page).parent.as_posix()}")


def follow(page, reader, done_before):
    """A page may open by repeating an earlier one's line, which a reader who has typed it leaves out."""
    for block in blocks(PAGES[page]):
        if block.file:
            reader.save(block.file, block.text)
        elif is_program(block):
            reader.run([sys.executable, "-c", block.text])
        elif block.language == "text" and page in SHOWS_OUTPUT and not block.text.startswith("sudo "):
            assert block.text.strip() in reader.printed
        elif block.language == "sh":
            for line in block.lines:
                if is_run(page, line) and simple_commands(line) not in done_before:
                    reader.type(line)


def sittings():
    for page in sorted(PAGES.keys() - set(EMPIRE_EARTH)):
        if any(is_run(page, line) for line in commands(page)) or any(map(is_program, blocks(PAGES[page]))):
            yield pytest.param([page], id=page)
    yield pytest.param(EMPIRE_EARTH, id="docs/case-studies/empire-earth-*.md")


@pytest.mark.parametrize("pages", list(sittings()))
def test_the_examples_run(pages, tmp_path, need):
    typed = " ".join([*pages, *(line for page in pages for line in commands(page) if is_run(page, line))])
    for program in ("sh", "git", *(program for name, program in NEEDED.items() if name in typed)):
        need(program)
    (tmp_path / "reader").mkdir()
    reader = Reader(tmp_path / "reader")
    bring_what_the_reader_has(pages[0], reader)
    try:
        for count, page in enumerate(pages):
            follow(page, reader, [simple_commands(line) for earlier in pages[:count] for line in commands(earlier)])
    finally:
        if list(tmp_path.glob("live/*/daemon.json")):
            reader.type("lastro live stop")


@pytest.mark.parametrize("page", NOT_RUN)
def test_the_examples_that_are_not_run_parse_and_each_has_a_reason(page):
    lines = commands(page)
    for start, reason in NOT_RUN[page].items():
        assert any(line.startswith(start) for line in lines), f"no line starts with {start!r} any more"
        assert not reason.startswith("tests/") or (ROOT / reason).is_file()
    for line in lines:
        if not is_run(page, line):
            for words in simple_commands(line):
                parse(words)


@pytest.mark.parametrize("page", PAGES)
def test_each_block_is_in_the_language_that_it_names(page):
    for block in blocks(PAGES[page]):
        if block.language == "json":
            # A block may be one key of an object, or several lines of JSON.
            text = f"{{{block.text}}}" if block.text.startswith('"') else block.text
            json.loads("[" + re.sub(r"}\n(?={)", "},", text) + "]")
        elif block.language == "toml":
            tomllib.loads(block.text)
        elif block.language == "python":
            compile(block.text, page, "exec")
        else:
            assert block.language in ("sh", "bat", "markdown", "text"), "an example that nothing checks"


def test_a_wrong_exit_status_is_caught(tmp_path, need):
    need("sh")
    Reader(tmp_path).type("false  # exits with 1, as it must")
    for line in ("false", "true  # exits with 1"):
        with pytest.raises(AssertionError):
            Reader(tmp_path).type(line)
