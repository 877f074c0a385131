"""Runs each rule's check in a copy of the project: as it is, and then with the rule's bad example put in."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lastro.core.processes.child import Child, describe_exit
from lastro.lab.engine import ReportProgress
from lastro.lab.run.result import Verdict
from lastro.memory import project_copies
from lastro.memory.rules import Rule
from lastro.memory.store import Knowledge

SHELL = ("cmd", "/c") if sys.platform == "win32" else ("sh", "-c")
CANNOT_RUN = (126, 127, 9009)
"""What shells give for a program that is absent, or not executable."""
_NOT_FOUND = re.compile(r"^\S*sh: .*not found$", re.MULTILINE)
_VERDICTS = {
    "holds": Verdict.PASS,
    "broken": Verdict.FAIL,
    "toothless": Verdict.FAIL,
    "inconclusive": Verdict.INCONCLUSIVE,
}


@dataclass(frozen=True)
class Trial:
    name: str
    rule: str
    status: str
    reason: str = ""
    output: str = ""

    @property
    def verdict(self) -> Verdict:
        return _VERDICTS[self.status]


def check_rules(knowledge: Knowledge, rules: Mapping[str, Rule], report: ReportProgress) -> list[Trial]:
    trials: list[Trial] = []
    for name, rule in rules.items():
        trials.append(Trial(name, rule.rule, *_try(knowledge, rule)))
        report("checking rules", len(trials), len(rules))
    return trials


def _try(knowledge: Knowledge, rule: Rule) -> tuple[str, str, str]:
    """The first run is also the control: a check that fails there would fail on any example."""
    for example in ({}, rule.example):
        where = "on its bad example" if example else "on the project"
        try:
            status, output = _run(knowledge, rule, example)
        except OSError as error:
            return "inconclusive", f"its check cannot be tried {where} ({error.strerror})", ""
        if _NOT_FOUND.search(output):  # `! program` turns the shell's own status into success.
            status = CANNOT_RUN[1]
        if status is None or status < 0 or status in CANNOT_RUN:
            ending = (
                f"had not ended after {rule.timeout_s:g} s"
                if status is None
                else f"could not run ({describe_exit(status)})"
            )
            return "inconclusive", f"its check {ending} {where}", output
        if status and not example:
            return "broken", f"its check fails {where} ({describe_exit(status)})", output
    return ("holds", "", output) if status else ("toothless", f"its check passes {where}; make it catch that", output)


def _run(knowledge: Knowledge, rule: Rule, example: Mapping[str, str]) -> tuple[int | None, str]:
    """Each run has a new copy, so that nothing that one leaves behind can answer for another."""
    top = project_copies.repository_of(knowledge.root) or knowledge.root.resolve()
    with tempfile.TemporaryDirectory(prefix="lastro-rule-") as scratch:
        copy = Path(scratch).resolve() / top.name
        root = copy / knowledge.root.resolve().relative_to(top)
        # A repository of its own, so that nothing that the check does with git reaches the user's.
        has_git = project_copies.git(top, "clone", "--quiet", "--shared", "--no-checkout", ".", str(copy)) is not None
        project_copies.copy_working_tree(top, copy)
        # The rules' own files hold every bad example.
        shutil.rmtree(root / knowledge.relative(knowledge.rules), ignore_errors=True)
        for name, text in example.items():
            project_copies.put_file(copy, root / name, text.encode())
        if has_git:
            project_copies.git(copy, "add", "--all")
        for original, copied in {knowledge.root: root, top: copy}.items():
            _lend_tools(original, copied)
        with Child([*SHELL, rule.check], cwd=root, env=project_copies.environment_in(copy, top, root)) as child:
            return child.wait(rule.timeout_s), child.tail().replace(f"{root}{os.sep}", "")


def _lend_tools(original: Path, copy: Path) -> None:
    """A check may call on programs in an environment, which is not among the project's files."""
    for path in original.iterdir():
        if path.name == "node_modules" or (path / "pyvenv.cfg").is_file():
            with suppress(OSError):
                (copy / path.name).symlink_to(path.resolve(), target_is_directory=path.is_dir())
