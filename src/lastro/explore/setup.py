"""What a search knows at its start: the programs, the cases to grow from, their constants, and how to probe them."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lastro.compare.declared import find_declared
from lastro.compare.generated_cases import PlainPair, complaints, plain_originals
from lastro.core.errors import EngineError, LastroError
from lastro.coverage.model import NoCoverageError
from lastro.explore.arguments import parse_options
from lastro.explore.dictionary import find_constants, join_constants
from lastro.explore.probes.choice import PROBES
from lastro.explore.probes.interface import Probe
from lastro.lab.cases.case import STDIN, Case
from lastro.lab.execution.jobs import EngineLocation
from lastro.lab.generators.fields import Record, collect_columns
from lastro.lab.generators.ordinary import words_in
from lastro.lab.generators.requests import parse_request, request_of, with_headers_of
from lastro.lab.plain_programs.crashes import describe_crash
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.plain_programs.reruns import REMOVES_FILES
from lastro.lab.plain_programs.runner import ProgramInput, ProgramRunner
from lastro.lab.program_output import ProgramOutput
from lastro.lab.provenance.engine_files import own_text
from lastro.lab.run_limits import RunLimits
from lastro.lab.services.credentials import SECRET_CHARACTERS_MIN, is_credential_name
from lastro.lab.services.requests import references_in

TIMEOUT_S_MIN, TIMEOUT_FACTOR = 1, 20
"""A generated case may run for this long, or this many times as long as a scenario."""
PRINTED_BYTES_MIN = 2**16
SLOW_S = 0.12
"""A coverage command that adds more than this to a run is slow, as QEMU and Valgrind always are."""
CALIBRATION_CASES = 5
EXPLORED_FOLDER = "explored"


class RunSetup(NamedTuple):
    """How one program is run during a search."""

    run_s: float
    limits: RunLimits
    probe: str | None
    """A key of `PROBES`."""
    probe_s: float = 0
    problem: str | None = None
    """Why there is no probe."""

    @property
    def is_probe_slow(self) -> bool:
        return self.probe == "qemu" or (self.probe == "coverage" and self.probe_s - self.run_s > SLOW_S)


@dataclass(frozen=True)
class SearchSetup:
    """What a worker needs to build the same `Subject`."""

    original: EngineLocation
    remake: EngineLocation
    programs: tuple[RunSetup, ...]
    """The original's, and the remake's unless that cannot run yet."""
    options: tuple[Record, ...]
    usual_complaints: frozenset[bytes]
    """What looks like a complaint in all of the original's output, such as a count of errors, and so is none."""
    started_ns: int
    """Tells this search from an earlier one, whose subject a cluster's worker may still have."""

    @property
    def slow_share(self) -> float:
        """The share of ordinary cases that get the slow probes. It has few values, so that a search repeats."""
        slow = [each for each in self.programs if each.is_probe_slow]
        if not slow:
            return 0
        if slow[0].probe == "qemu":
            return 1 / 8
        has_quick_probe = any(each.probe and not each.is_probe_slow for each in self.programs)
        return (1 / 24 if slow[0].probe_s < 1 else 1 / 100) / (2 if has_quick_probe else 1)


class Subject:
    """The two programs of a search, and what is known of them without running them."""

    def __init__(self, pair: PlainPair) -> None:
        self.pair, self.engines, workspace = pair, (pair.original, pair.remake), pair.workspace
        originals = plain_originals(workspace, list(find_declared(workspace).values()))
        self.declared = next(
            each for name, each in originals.items() if name.casefold() == pair.original.name.casefold()
        )
        self.cases, self.unusable = pair.read_cases(self.declared)
        examples = list(
            filter(
                None, (request_of(each) for case in self.cases.values() for each in case.records() if each.is_request)
            )
        )
        self.documented = [parse_request(with_headers_of(examples, each)) for each in pair.original.documented_requests]
        """Requests from a service's OpenAPI document."""
        self.columns = collect_columns(record for case in self.cases.values() for record in case.records())
        self.constants = join_constants(find_constants(workspace, each.name, each.entry) for each in self.engines)
        text = " ".join(own_text(workspace, each.name) for each in self.engines)
        self.vocabulary = words_in(text, shortest=1)
        self.removes_files = bool(REMOVES_FILES.search(text.encode()))
        named = {found["name"] for each in examples for found in references_in(each)}
        variables = {**os.environ, **pair.original.entry.env, **pair.remake.entry.env}
        secrets = (
            each for name, each in variables.items() if name in named or (name != "PWD" and is_credential_name(name))
        )
        self.secrets = [each for each in secrets if len(each) >= SECRET_CHARACTERS_MIN]
        self._probes: dict[tuple[str, str], Probe] = {}

    def with_documented_requests(self, case: Case, random: Random) -> Case:
        added = random.sample(self.documented, min(len(self.documented), random.choice([2, 8, 16])))
        return case.with_body(STDIN, [*case.body(STDIN), *added])

    def probe(self, engine: PlainProgramEngine, name: str) -> Probe:
        if (engine.name, name) not in self._probes:
            self._probes[engine.name, name] = PROBES[name](engine.workspace, engine.name, engine.entry)
        return self._probes[engine.name, name]

    def calibrate(self, engine: PlainProgramEngine) -> RunSetup:
        """Times the program on a small scenario, and finds the first probe that works. Raises if it cannot run."""
        problem = "it has no scenario"
        with ProgramRunner(engine.workspace, engine.name) as runner:
            for case in sorted(self.cases.values(), key=lambda case: case.size)[:CALIBRATION_CASES]:
                given, started_s = self.pair.converter.to_input(case, engine), time.monotonic()
                output = runner.run(given).output
                run_s = time.monotonic() - started_s
                if crash := describe_crash(output):
                    problem = f"it crashed: {crash}"
                    continue
                timeout_s = min(max(TIMEOUT_S_MIN, TIMEOUT_FACTOR * run_s), engine.entry.timeout_s)
                printed_bytes = max(
                    PRINTED_BYTES_MIN, 4 * len(output.stdout), *(8 * each.size for each in self.cases.values())
                )
                setup = RunSetup(run_s, RunLimits(timeout_s, printed_bytes), None)
                return self._with_probe(setup, engine, runner, given, output)
        raise EngineError(f"{engine.name} cannot run here, as {problem}")

    def _with_probe(
        self,
        setup: RunSetup,
        engine: PlainProgramEngine,
        runner: ProgramRunner,
        given: ProgramInput,
        usual: ProgramOutput,
    ) -> RunSetup:
        """A probe works if it sees some code run, and the program behaves as it does without it."""
        for name in PROBES:
            try:
                # The first run of a quick probe also reads the program.
                for _ in range(1 if engine.entry.coverage or setup.run_s > SLOW_S else 2):
                    with TemporaryDirectory(prefix="lastro-probe-") as scratch:
                        probe, started_s = self.probe(engine, name), time.monotonic()
                        output, features, _compared = probe.run(runner, given, Path(scratch))
                if (
                    features
                    and output.status == usual.status
                    and (output.stdout == usual.stdout or runner.run(given).output.stdout != usual.stdout)
                ):
                    return setup._replace(probe=name, probe_s=time.monotonic() - started_s, problem=None)
                setup = setup._replace(problem="it shows no code, or behaves differently, when it is instrumented")
            except (NoCoverageError, LastroError) as error:
                setup = setup._replace(problem=str(error))
        return setup

    def usual_complaints(self) -> frozenset[bytes]:
        engine, found, declared = self.pair.original, [], {each.scenario: each for each in self.declared}
        with ProgramRunner(engine.workspace, engine.name) as runner:
            for name, case in sorted(self.cases.items(), key=lambda each: each[1].size)[:CALIBRATION_CASES]:
                output = (
                    self.pair.recorded_output(declared[name])
                    or runner.run(self.pair.converter.to_input(case, engine)).output
                )
                found.append(complaints(output))
                if not found[-1]:
                    break
        return frozenset(sorted(found, key=len)[0])

    def read_options(self) -> Sequence[Record]:
        """The options that the original's `--help` lists, each with a value if it is shown with one."""
        engine, case = self.pair.original, next(iter(self.cases.values()))
        given = replace(self.pair.converter.to_input(case, engine), arguments=["--help"])
        text = ""
        with suppress(EngineError), ProgramRunner(engine.workspace, engine.name) as runner:
            output = runner.run(given).output
            text = (output.stdout + b"\n" + output.stderr).decode(errors="replace")
        return parse_options(text)


@lru_cache(maxsize=1)
def load_subject(setup: SearchSetup) -> Subject:
    """Runs in a worker."""
    original, remake = setup.original.load().engine, setup.remake.load().engine
    assert isinstance(original, PlainProgramEngine) and isinstance(remake, PlainProgramEngine)
    return Subject(PlainPair(original, remake))
