"""Differential fuzzing: an oracle that runs generated commands on two engines, and reports any gap as a fault."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lastro.compare.comparison import NOTHING_COMPARED
from lastro.compare.pairing import ScenarioCase, SourcePair
from lastro.compare.suite import SIDES, compare_file
from lastro.lab.engine import REACHED, REJECTED, TIMING_KIND, VIOLATED, Field, ReportProgress
from lastro.lab.execution.jobs import EngineLocation
from lastro.lab.fuzz.input_usage import count_consumed_input, malformed_commands
from lastro.lab.fuzz.oracles import (
    BREAKDOWN,
    STREAM_FILE,
    Oracle,
    StreamResult,
    advice_of,
    command_types_of,
    during_calm,
    without_commands,
)
from lastro.lab.fuzz.streams import CommandStream
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.experiment import Experiment
from lastro.lab.run.measures import ALL_GAUGES
from lastro.lab.run.result import Verdict
from lastro.lab.run.runner import report_nothing
from lastro.lab.trace.file import Trace

DIFFERENCE = "difference"
"""The one fault name for all gaps.

One cause opens many gaps, and the smallest stream for any of them is the most useful.
"""
GAPS_SHOWN_MAX = 4
_NOT_COMPARED = (TIMING_KIND, VIOLATED, REACHED)


@dataclass(frozen=True, kw_only=True)
class DifferentialOracle(Oracle):
    """The oracle that compares two engines. Streams are generated for the remake, and `options` are the remake's."""

    original: EngineLocation

    def checks(self, stream: CommandStream, start: Experiment, engine: LoadedEngine) -> dict[str, Any]:
        case = ScenarioCase(STREAM_FILE, STREAM_FILE.stem, without_commands(stream).scenario())
        original = self._source_pair(engine, report_nothing).sides(case, stream.seed)[0]
        assert isinstance(original, Experiment)
        advice = advice_of(start)
        # The remake's condition for having settled can be used only if the original declares the same one.
        is_shared = advice.settled and advice.settled == advice_of(original).settled
        early = [during_calm(stream, str(advice.settled))] if is_shared else []
        ending = self.ending(stream, start, advice.calm_s if is_shared or not advice.settled else None, *early)
        kinds = [kind for kind in start.description.events if kind in original.description.events]
        kinds = [kind for kind in kinds if kind not in _NOT_COMPARED]
        if isinstance(engine.engine, PlainProgramEngine) and isinstance(original.engine, PlainProgramEngine):
            return {**stream.given, **ending}  # All their output is compared, so no measure is needed.
        if stream.given.get("measure"):
            record = dict.fromkeys([*stream.given["record"], *[REJECTED] * (REJECTED in kinds)])
            return {**stream.given, **ending, "record": list(record)}
        return {**ending, "record": [*kinds, ALL_GAUGES], "measure": dict(_generate_measures(kinds, original, start))}

    def judge(self, stream: CommandStream, engine: LoadedEngine, scratch: Path, report: ReportProgress) -> StreamResult:
        path = scratch / STREAM_FILE
        path.write_text(json.dumps(stream.document()), encoding="utf-8")
        comparison = compare_file(path, path.stem, self._source_pair(engine, report), [stream.seed], scratch)
        if comparison.error:
            raise comparison.error
        if comparison.remake is None:
            return StreamResult(stream, {BREAKDOWN: comparison.problems[0]})
        original = self.original.load()
        if comparison.has_original_crashed and (malformed := malformed_commands(stream, original)):
            kept = [command for command in stream.commands if command not in malformed]
            trial = self.judge(replace(stream, commands=kept), engine, scratch, report)
            trial.coverage.count_refusals(malformed, command_types_of(engine))
            return trial if kept else replace(trial, doubt=f"{self.original.engine} crashed on all the generated input")
        gaps = {each.what: "; ".join(each.diagnosis) for each in comparison.aspects if each.is_gap}
        gaps |= {"accepted": "; ".join(comparison.stale)} if comparison.stale else {}
        is_judged = comparison.verdict != Verdict.INCONCLUSIVE
        doubt = None if is_judged else next(iter(comparison.diagnosis), NOTHING_COMPARED)
        faults = {DIFFERENCE: "\n".join(list(gaps.values())[:GAPS_SHOWN_MAX]), **gaps} if gaps and is_judged else {}
        trial = StreamResult(stream, faults, [f"agreement with {self.original.engine}"], doubt)
        trial.coverage.count_run(stream, scratch / SIDES[1] / path.stem, command_types_of(engine), ())
        return count_consumed_input(trial, original, Trace(scratch / SIDES[0] / path.stem).read_output())

    def replay_arguments(self, scenario: Path, engine: str) -> list[str]:
        words = ["compare", str(scenario), "--original", self.original.engine, "--remake", engine]
        words += ["--tuning", self.options.tuning] if self.options.tuning else []
        return words + [
            word for path, value in self.options.overrides.items() for word in ("--set", f"{path}={json.dumps(value)}")
        ]

    def focus(self, trial: StreamResult) -> CommandStream:
        """The stream with only those generated measures that differ."""
        checks = trial.stream.checks
        if trial.stream.given.get("measure") or not checks.get("measure"):
            return trial.stream
        measures = {name: text for name, text in checks["measure"].items() if name in trial.faults}
        return replace(trial.stream, checks={**checks, "measure": measures or checks["measure"]})

    def _source_pair(self, engine: LoadedEngine, report: ReportProgress) -> SourcePair:
        return SourcePair(self.original.load(), engine, self.options, report)


def _generate_measures(kinds: list[str], original: Experiment, remake: Experiment) -> Iterator[tuple[str, str]]:
    """Measures of everything that both engines report.

    Ids are left out, since each engine chooses its own, and so are positions, which timelines cover.
    """
    subjects = remake.description.subjects
    is_same_tick = original.description.frame.tick_s == remake.description.frame.tick_s
    for kind in kinds:
        yield f"count of {kind}", f"count({kind!r})"
        if is_same_tick:
            yield f"time of the last {kind}", f"last({kind!r})"
        for name, field in _shared(remake.description.events[kind], original.description.events[kind]):
            if field.kind in ("number", "decimal") and field.axis is None and name != (subjects and subjects.id):
                yield f"total of {kind}.{name}", f"total({f'{kind}.{name}'!r})"
    for name, _ in _shared(remake.plan.gauges, original.plan.gauges):
        first, *parts = name.split(".")
        if first.isidentifier():
            yield f"final {name}", first + "".join(f"[{part!r}]" for part in parts)


def _shared(ours: Mapping[str, Field], theirs: Mapping[str, Field]) -> list[tuple[str, Field]]:
    return [(name, field) for name, field in ours.items() if name in theirs]
