"""examples/billing: its README runs as written, its recordings are the COBOL's own, and no game is in it."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from lastro.compare.declared import find_declared
from lastro.compare.record_original import record_declared
from lastro.core.workspace import read_workspace
from lastro.lab.run.runner import report_nothing
from lastro.loop.setup.instructions import with_instructions
from lastro.memory import project_copies
from lastro.memory.store import KnowledgeStore

EXAMPLE = Path(__file__).parents[3] / "examples" / "billing"
README = (EXAMPLE / "README.md").read_text(encoding="utf-8")
TOOLS = ("sh", "git", "grep", "cut", "perl", "cp")
GAME_WORDS = re.compile(r"\b(game|ticks?|seed 0|calm|epochal|zero-ad|empire.earth|seven.kingdoms)\b", re.IGNORECASE)
WATCHER = """
import os, sys

class Watcher:
    def find_spec(name, *_):
        if name in ("epochal", "numba", "lastro.originals", "lastro.cli"):
            with open(os.environ["WATCHED_IMPORTS"], "a") as log:
                print(name, file=log)

sys.meta_path.insert(0, Watcher)
"""


class Newcomer:
    """Follows the README in a folder where nothing is on PATH but Python's environment and a few tools."""

    def __init__(self, folder, need):
        project_copies.copy_working_tree(EXAMPLE, folder / "lastro" / "examples" / "billing")
        self.root, self.imports, tools = folder / "billing", folder / "imports", folder / "tools"
        tools.mkdir()
        for tool in TOOLS:
            (tools / tool).symlink_to(need(tool))
        (tools / "sitecustomize.py").write_text(WATCHER)
        self.path = os.pathsep.join([sysconfig.get_path("scripts"), str(tools)])
        assert not shutil.which("cobc", path=self.path)
        author = {f"GIT_{who}_{what}": "newcomer" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        self._environment = {**os.environ, **author, "PYTHONPATH": str(tools), "WATCHED_IMPORTS": str(self.imports)}
        self.follow(0, folder=folder / "lastro")

    def follow(self, step, *, folder=None, path=None):
        """What each `text` block shows must be in what the commands before it printed."""
        printed = ""
        for language, block in re.findall(r"```(\w+)\n(.*?)```", README.split("\n## ")[step], re.DOTALL):
            if language == "sh":
                script = re.sub(r"(?m)^(.*?) +# exits with (\d)$", r"s=0; \1 || s=$?; test $s = \2", block)
                printed = self.run(script, folder, path)
            for line in block.splitlines() if language == "text" else ():
                assert line in printed
        return printed

    def run(self, script, folder=None, path=None):
        environment = {**self._environment, "PATH": os.pathsep.join(filter(None, [self.path, path]))}
        done = subprocess.run(
            ["sh", "-ec", script], cwd=folder or self.root, env=environment, capture_output=True, text=True, timeout=600
        )
        printed = done.stdout + done.stderr
        assert done.returncode == 0, printed
        assert "warning" not in printed
        assert not GAME_WORDS.search(printed), printed
        return printed


@pytest.fixture(scope="module")
def newcomer(tmp_path_factory, need):
    return Newcomer(tmp_path_factory.mktemp("billing"), need)


def test_the_readme_runs_as_written_and_only_its_fuzzing_needs_the_compiler(newcomer):
    shipped = json.loads(newcomer.run("lastro check --json 2>/dev/null"))
    assert [each["subject"] for each in shipped["checks"] if each["verdict"] != "pass"] == ["scenarios/september.json"]
    assert {each["sort"] for each in shipped["checks"]} == {"citation", "comparison", "regression", "claim", "rule"}
    for step in (1, 2, 3):
        newcomer.follow(step)
    if has_compiler := shutil.which("cobc"):
        newcomer.follow(4, path=os.environ["PATH"])
        assert "seed" not in json.loads((newcomer.root / "scenarios" / "february.json").read_text())
    assert f"comparisons: {5 if has_compiler else 4} pass\n" in newcomer.follow(5)

    (page,) = newcomer.root.rglob("*.html")
    for words in ("Every bill matches to the cent", "Round the tax twice", "rounded once, half up", "superseded"):
        assert words in page.read_text(encoding="utf-8")
    assert set(newcomer.imports.read_text().split()) == {"lastro.cli"}


def test_the_recordings_are_what_the_compiled_cobol_prints(tmp_path, need):
    need("cobc")
    project_copies.copy_working_tree(EXAMPLE, tmp_path)
    shutil.rmtree(tmp_path / "recordings")
    workspace = read_workspace(tmp_path)
    made = record_declared(workspace, list(find_declared(workspace).values()), report_nothing)
    assert [each.status for each in made] == ["recorded"] * 4
    assert traces(tmp_path) == traces(EXAMPLE)


def traces(root):
    """Without the hash of the build, which depends on the compiler."""
    return {
        path.parent.name: re.sub(r'"build_hash":"\w+"', "", path.read_text(encoding="utf-8"))
        for path in root.glob("recordings/*/events.jsonl")
    }


def test_its_instructions_are_those_that_init_writes():
    assert (EXAMPLE / "AGENTS.md").read_text(encoding="utf-8") == with_instructions("", KnowledgeStore(EXAMPLE))
