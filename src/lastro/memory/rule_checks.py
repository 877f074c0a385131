"""Runs each rule's check in a copy of the project. It must pass there, and fail once the bad example is added."""

import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lastro.core.processes.child import describe_exit
from lastro.lab.engine import ReportProgress
from lastro.lab.run.result import Verdict
from lastro.memory import project_copies
from lastro.memory.posix_shell import start_shell_command
from lastro.memory.rules import Rule
from lastro.memory.store import KnowledgeStore

CANNOT_RUN = (126, 127, 9009)
"""The exit statuses with which shells report a program that is missing or not executable."""
_NOT_FOUND = re.compile(r"^\S*sh: .*not found$", re.MULTILINE)
_VERDICTS = {
    "holds": Verdict.PASS,
    "broken": Verdict.FAIL,
    "toothless": Verdict.FAIL,
    "inconclusive": Verdict.INCONCLUSIVE,
}


@dataclass(frozen=True)
class RuleResult:
    """The result of checking one rule. The status `toothless` means that the check missed its own bad example."""

    name: str
    rule: str
    status: str
    reason: str = ""
    output: str = ""

    @property
    def verdict(self) -> Verdict:
        return _VERDICTS[self.status]


def check_rules(knowledge: KnowledgeStore, rules: Mapping[str, Rule], report: ReportProgress) -> list[RuleResult]:
    results: list[RuleResult] = []
    for name, rule in rules.items():
        results.append(RuleResult(name, rule.rule, *_check_rule(knowledge, rule)))
        report("checking rules", len(results), len(rules))
    return results


def _check_rule(knowledge: KnowledgeStore, rule: Rule) -> tuple[str, str, str]:
    """Returns the status, the reason and the output. The run without the example is the control for the run with it."""
    for example in ({}, rule.example):
        where = "on its bad example" if example else "on the project"
        try:
            status, output = _run(knowledge, rule, example)
        except OSError as error:
            return "inconclusive", f"its check cannot be run {where} ({error.strerror})", ""
        if _NOT_FOUND.search(output):  # `! program` turns the shell's own status into success.
            status = CANNOT_RUN[1]
        if status is None or status < 0 or status in CANNOT_RUN:
            ending = (
                f"timed out after {rule.timeout_s:g} s"
                if status is None
                else f"could not run ({describe_exit(status)})"
            )
            return "inconclusive", f"its check {ending} {where}", output
        if status and not example:
            return "broken", f"its check fails {where} ({describe_exit(status)})", output
    return (
        ("holds", "", output)
        if status
        else ("toothless", f"its check passes {where}; make the check fail on that example", output)
    )


def _run(knowledge: KnowledgeStore, rule: Rule, example: Mapping[str, str]) -> tuple[int | None, str]:
    """The check's exit status and output. Each run has a new copy, so files left by one run cannot affect another."""
    with tempfile.TemporaryDirectory(prefix="lastro-rule-") as scratch:
        copy = project_copies.ProjectCopy(knowledge.root, Path(scratch).resolve())
        # The copy is a repository of its own, so that a check's git commands cannot reach the user's.
        clone = "clone", "--quiet", "--shared", "--no-checkout", ".", str(copy.folder)
        has_git = project_copies.git(copy.source_top, *clone) is not None
        copy.fill_from_working_tree()
        # The rules' own files contain every bad example, so a check would find them there.
        shutil.rmtree(copy.root / knowledge.relative(knowledge.rules), ignore_errors=True)
        for path, text in example.items():
            copy.write_file(path, text.encode())
        if has_git:
            project_copies.git(copy.folder, "add", "--all")
        copy.link_library_folders()
        with start_shell_command(rule.check, copy.root, copy.environment()) as child:
            return child.wait(rule.timeout_s), child.tail().replace(f"{copy.root}{os.sep}", "")
