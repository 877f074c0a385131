"""Draws fresh cases from the compared scenarios, and runs the original and the remake on them."""

import hashlib
import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from random import Random

from lastro.compare.declared import DeclaredComparison, find_declared
from lastro.compare.generated_cases import PlainPair, complaints, describe_failure, wrong_records
from lastro.compare.plain_programs.comparer import CRASH
from lastro.core.errors import BadInputError, LastroError
from lastro.core.file_tree import TOOL_CACHE_NAMES
from lastro.core.names import find_name
from lastro.core.processes.child import StartError
from lastro.core.workspace import Workspace
from lastro.coverage.store import scenarios_by_original
from lastro.lab.cases.case import ARGUMENTS, Case
from lastro.lab.cases.variation import sample_records, vary_case
from lastro.lab.execution.suite import DEFAULT_OUT
from lastro.lab.generators.fields import collect_columns
from lastro.lab.generators.ordinary import words_in
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.plain_programs.runner import ProgramRunner
from lastro.lab.provenance.engine_files import is_compiled, own_text, read_start
from lastro.lab.registry import load_engine
from lastro.lab.run.result import Verdict
from lastro.lab.run_limits import LimitError
from lastro.loop.fresh.results import FreshCase, FreshResult, FreshRun
from lastro.memory import project_copies

SECONDS_EACH = 0.25
"""For each case that is asked for. Slow programs get fewer cases, but never fewer than `CASES_MIN`."""
CASES_MIN = 3
CASES_FACTOR_MAX = 3
"""Each scenario gets a case, up to this many times the number that is asked for."""
ATTEMPTS_EACH = 5
ORIGINAL_S_MAX = 20
"""A value may be a count or a delay, and a fresh case is not worth a long wait."""


def seed_from_tree(root: Path) -> str:
    """A digest of the project's files. It leaves out what measuring writes, so that a verdict repeats."""
    digest = hashlib.sha256()
    for name in project_copies.own_files(root):
        parts = name.split("/")
        if parts[0] in (DEFAULT_OUT.name, "knowledge", ".lastro") or TOOL_CACHE_NAMES.intersection(parts):
            continue
        if not is_compiled(root / name):
            content = read_start(root / name).replace(b"\r\n", b"\n")
            digest.update(os.fsencode(name) + hashlib.sha256(content).digest())
    return digest.hexdigest()


def may_have_fresh_cases(workspace: Workspace) -> bool:
    return any(each.fresh and workspace.plain_program(each.original or "") for each in workspace.settings.comparisons)


def try_fresh_cases(
    workspace: Workspace,
    seed: str,
    *,
    remake: str | None = None,
    left_out: Mapping[str, str] | None = None,
    neighbours_of: Collection[str] = (),
) -> list[FreshRun]:
    """One run for each original.

    No case is drawn from a scenario in `left_out`, which gives the reason. Each in `neighbours_of` gets a full number
    of cases of its own.
    """
    declared, runs = find_declared(workspace), []
    for original, names in scenarios_by_original(workspace).items():
        try:
            pair = _load_pair(workspace, original, remake)
            drawer = _CaseDrawer(pair, [declared[name] for name in names], left_out or {}, Random(f"{seed} {original}"))
            runs.append(FreshRun(original, drawer.draw_and_compare(neighbours_of), refused=drawer.refused))
        except _NoCaseError as error:
            runs.append(FreshRun(original, problem=str(error)))
    return runs


def try_again(workspace: Workspace, runs: Sequence[FreshRun], remake: str | None = None) -> list[FreshRun]:
    """The same cases on this workspace's remake. The original is not needed."""
    again = []
    for run in runs:
        if run.results:
            name = _remake_name(workspace, remake)
            with suppress(LastroError):  # Its runs then fail, which is the result.
                load_engine(name, workspace)
            pair = PlainPair(PlainProgramEngine(run.original, workspace), PlainProgramEngine(name, workspace))
            with ProgramRunner(workspace, name) as runner:
                run = replace(run, results=[_compare(pair, runner, each.fresh) for each in run.results])
        again.append(run)
    return again


class _NoCaseError(Exception):
    """The message is the reason why no fresh case can be tried."""


def _remake_name(workspace: Workspace, chosen: str | None) -> str:
    """Empty if it is not one of the workspace's own engines."""
    return find_name(chosen or workspace.remake or "", workspace.settings.engines) or ""


def _load_pair(workspace: Workspace, original: str, remake: str | None) -> PlainPair:
    name = _remake_name(workspace, remake)
    if not ((entry := workspace.plain_program(original)) and entry.program):
        raise _NoCaseError("it is not a plain program that can run here")
    if not ((entry := workspace.plain_program(name)) and entry.program) or name == original:
        raise _NoCaseError("the remake is not another plain program")
    return PlainPair(PlainProgramEngine(original, workspace), PlainProgramEngine(name, workspace))


def _compare(pair: PlainPair, runner: ProgramRunner, fresh: FreshCase) -> FreshResult:
    try:
        output = runner.run(pair.converter.to_input(fresh.case, pair.remake)).output
    except LastroError as error:
        return FreshResult(fresh, {CRASH: {CRASH: 1}}, [f"the remake did not finish: {error}"])
    comparison = pair.compare(fresh.expected, output, fresh.scenario)
    if comparison.verdict != Verdict.FAIL:
        return FreshResult(fresh, {})
    return FreshResult(fresh, wrong_records(comparison) or {"accepted": {"accepted": 1}}, comparison.diagnosis)


class _CaseDrawer:
    def __init__(
        self, pair: PlainPair, declared: Sequence[DeclaredComparison], left_out: Mapping[str, str], random: Random
    ) -> None:
        self._pair, self._random, self._workspace = pair, random, pair.workspace
        self._declared = {each.scenario: each for each in declared}
        self.refused = 0
        self._count = max(each.entry.fresh for each in declared)
        reasons = {each.scenario: "lastro.toml turns them off" for each in declared if not each.entry.fresh}
        reasons |= {name: reason for name, reason in left_out.items() if name in self._declared}
        self._cases, unusable = pair.read_cases([each for each in declared if each.scenario not in reasons])
        reasons |= {name: f"{name} cannot be varied: {reason}" for name, reason in unusable.items()}
        self._seen = {case.texts for case in self._cases.values()}
        self._columns = collect_columns(record for case in self._cases.values() for record in case.records())
        self._cases = {
            name: case for name, case in self._cases.items() if any(any(each.fields()) for each in case.records())
        }
        remedy = "check the scenarios' input or `setup.files`, and the `encoding`"
        remedy = "add a request that has a query or a body" if pair.original.entry.is_service else remedy
        self._problem = f"no value to vary was found; {remedy}"
        if not self._cases:
            raise _NoCaseError(next(iter(reasons.values()), self._problem))
        try:
            load_engine(pair.original.name, self._workspace, source="original")
        except LastroError as error:
            raise _NoCaseError(f"it cannot run here: {str(error).splitlines()[0]}") from None
        with suppress(LastroError):  # Its runs then fail, which is the result.
            load_engine(pair.remake.name, self._workspace)
        self._keywords = words_in(own_text(self._workspace, pair.original.name), shortest=1)
        self._usual_complaints = cache(self._find_complaints)
        self._original = ProgramRunner(self._workspace, pair.original.name)
        limits = self._original.limits
        self._original.limits = limits._replace(timeout_s=min(limits.timeout_s, ORIGINAL_S_MAX))

    def draw_and_compare(self, neighbours_of: Collection[str]) -> list[FreshResult]:
        names = self._random.sample(sorted(self._cases), len(self._cases))
        groups = [[name] for name in sorted(neighbours_of) if name in self._cases]
        groups += [others] if (others := [name for name in names if name not in neighbours_of]) else []
        results: list[FreshResult] = []
        with self._original, ProgramRunner(self._workspace, self._pair.remake.name) as remake:
            for group in groups:
                count = min(max(self._count, len(group)), CASES_FACTOR_MAX * self._count)
                deadline_s = time.monotonic() + SECONDS_EACH * self._count
                for done, fresh in enumerate(islice(self._draw(group, count, deadline_s), count), 1):
                    result = _compare(self._pair, remake, fresh)
                    results += [result] if not result.wrong or self._is_repeatable(fresh) else []
                    if done >= CASES_MIN and time.monotonic() > deadline_s:
                        break
        if not results:
            raise _NoCaseError(self._problem)
        return results

    def _draw(self, names: Sequence[str], count: int, deadline_s: float) -> Iterator[FreshCase]:
        """Cases that the original handles as it does their scenario. It gives up late, as refusals may be common."""
        random, found = self._random, 0
        for attempt, name in enumerate(islice(cycle(names), ATTEMPTS_EACH * count)):
            if attempt >= ATTEMPTS_EACH and time.monotonic() > deadline_s and (found or attempt >= count):
                return
            # A few records make a difference easy to read. All of them keep a rare one, and a count in a trailer.
            case, is_total = self._cases[name], random.random() < 0.5
            case = sample_records(case, random) if random.random() < (0.8 if is_total else 0.4) else case
            case = vary_case(case, random, self._columns, self._keywords, is_total=is_total)
            if case.texts not in self._seen and (fresh := self._run_original(name, case, is_total)):
                found += 1
                yield fresh
            self._seen.add(case.texts)

    def _run_original(self, name: str, case: Case, is_total: bool) -> FreshCase | None:
        try:
            output = self._original.run(self._pair.converter.to_input(case, self._pair.original)).output
        except StartError as error:
            raise _NoCaseError(f"it cannot run here: {error.problem}") from None
        except (BadInputError, LimitError) as error:
            self._problem = f"it could not be run on any: {error}"
            return None
        except LastroError as error:
            raise _NoCaseError(f"it cannot run here: {error}") from None
        if crash := describe_failure(output):
            self._problem = f"it cannot run here: {crash}"
        elif output.input_unread and not case.sources[ARGUMENTS]:
            self._problem = (
                "it does not read the scenarios' input; if it opens a file by name, give that in `setup.files`"
            )
        elif (signs := complaints(output)) and not signs <= self._usual_complaints(name):
            self.refused += 1
            self._problem = "it refused each one; declare its `input`, so that Lastro knows what it accepts"
        elif not output.is_empty:
            return FreshCase(name, case, output, is_total)
        else:
            self._problem = "it wrote nothing for any"
        return None

    def _find_complaints(self, name: str) -> set[bytes]:
        """Those of the scenario itself: from its recording, so that a broken original is not taken for a normal one."""
        declared = self._declared[name]
        if recorded := self._pair.recorded_output(declared):
            return complaints(recorded)
        with suppress(LastroError):
            signs = complaints(
                self._original.run(self._pair.converter.to_input(self._cases[name], self._pair.original)).output
            )
            return (
                signs
                if not declared.recording
                else {each for each in signs if not each.startswith((b"status", b"stderr"))}
            )
        return set()

    def _is_repeatable(self, fresh: FreshCase) -> bool:
        """An original that prints the time or a random number on some path would fail every remake."""
        again = self._run_original(fresh.scenario, fresh.case, fresh.is_total)
        self._problem = "it does not repeat its own output"
        return again is not None and self._pair.agrees_with_itself(fresh.expected, again.expected)
