"""Runs both programs on a case, and gives the features of what they did."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from lastro.compare.generated_cases import complaints, describe_failure
from lastro.core.errors import BadInputError, EngineError
from lastro.core.processes.child import StartError
from lastro.explore.dictionary import join_constants
from lastro.explore.features import Feature, Features, difference_features, hint_of, output_features, output_text
from lastro.explore.probes.interface import ProbedRun
from lastro.explore.setup import TIMEOUT_S_MIN, SearchSetup, Subject
from lastro.lab.cases.case import ARGUMENTS, Case
from lastro.lab.generators.unusual import Constants
from lastro.lab.plain_programs.runner import INSTRUMENTED_SLOWDOWN, ProgramRunner
from lastro.lab.run.result import Verdict
from lastro.lab.run_limits import LimitError
from lastro.lab.services.credentials import SECRET_CHARACTERS_MIN

OTHER_WORDS_MAX = 30
"""A program that makes new words of its input, such as an encoder, would have a new feature in every run."""
ORIGINAL_CRASHED = "the original crashed or gave no answer"
OVER_LIMIT = "the original ran too long or printed too much"
REMAKE_OVER_LIMIT = "only the remake ran too long or printed too much"


@dataclass(frozen=True)
class Observation:
    """What the two programs did on one case."""

    case: Case
    features: Features
    text: str
    """All that the original wrote."""
    runs: Sequence[ProbedRun]
    differs: bool
    is_refused: bool
    """Whether the original seems to have refused some of the input."""
    is_slow: bool
    """Whether the slow probes were used."""
    hint: Feature

    def compared(self, known: Collection[Feature], secrets: Collection[str]) -> Constants:
        """A program compares its input with a password too, which must not end up in a scenario."""
        strings, numbers = join_constants(run.compared(known) for run in self.runs)

        def is_public(value: object) -> bool:
            text = str(value)
            return not any(each in text or (len(text) >= SECRET_CHARACTERS_MIN and text in each) for each in secrets)

        return Constants(list(filter(is_public, strings)), list(filter(is_public, numbers)))


class Observer:
    """Runs cases until its budget is spent, and a context manager that removes its run folders.

    A quick probe is always used, and a slow one on request. The remake's slow probe also needs `probes_remake`.
    """

    def __init__(
        self, subject: Subject, setup: SearchSetup, known: Collection[Feature] = (), *, probes_remake: bool = False
    ) -> None:
        self.subject, self.known = subject, set(known)
        self.runs_left, self.deadline_s = float("inf"), float("inf")
        self.runs, self.skipped = 0, Counter[str]()
        self.over_limit: Case | None = None
        """A case on which only the remake exceeded a limit."""
        self._setup, self._probes_remake, self._stack = setup, probes_remake, ExitStack()
        self._runners = [ProgramRunner(each.workspace, each.name) for each in subject.engines]
        self._counts_other_words = sum(each.kind == "other word" for each in known) < OTHER_WORDS_MAX
        self._seen: dict[object, Observation | None] = {}

    def __enter__(self) -> Self:
        for runner in self._runners:
            self._stack.enter_context(runner)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def is_spent(self) -> bool:
        return self.runs >= self.runs_left or time.time() > self.deadline_s

    def observe(self, case: Case, *, is_slow: bool = False) -> Observation | None:
        """None if the original does not end normally, or the budget is spent."""
        if (key := (case.texts, is_slow)) not in self._seen and not self.is_spent:
            self.runs += 1
            self._seen[key] = self._observe(case, is_slow)
        return self._seen.get(key)

    def _observe(self, case: Case, is_slow: bool) -> Observation | None:
        runs: list[ProbedRun] = []
        try:
            runs.append(self._run(0, case, is_slow))
            if describe_failure(runs[0].output):
                self.skipped[ORIGINAL_CRASHED] += 1
                return None
            runs += [self._run(1, case, is_slow and self._probes_remake) for _ in self._setup.programs[1:]]
        except LimitError:
            if time.time() > self.deadline_s:
                return None
            self.skipped[REMAKE_OVER_LIMIT if runs else OVER_LIMIT] += 1
            self.over_limit = case if runs else self.over_limit
            return None
        except (StartError, EngineError) as error:  # One odd case must not end the search.
            self.skipped[f"a run failed: {str(error)[:100]}"] += 1
            return None
        except BadInputError:  # The case cannot be written in the program's encoding or format.
            return None
        return self._describe(case, runs, is_slow)

    def _describe(self, case: Case, runs: Sequence[ProbedRun], is_slow: bool) -> Observation:
        subject, outputs = self.subject, [run.output for run in runs]
        given, text = (
            case.text,
            output_text(outputs[0], subject.engines[0].reader),
        )
        features = {*output_features(outputs[0], text, given, subject.vocabulary)}
        features -= {each for each in features if each.kind == "other word" and not self._counts_other_words}
        features.update(*(run.features for run in runs))
        is_refused = bool(complaints(outputs[0]) - self._setup.usual_complaints)
        # A boundary shows in the output only if the record is not refused for another reason.
        for each in () if is_refused else [each for each in features if each.kind in ("comparison", "boundary")]:
            features.add(Feature("boundary", each.place, f"{each.detail}, accepted"))
        differs = False
        if len({each.digest() for each in outputs}) > 1:
            comparison = subject.pair.compare(outputs[0], outputs[1], subject.declared[0].scenario)
            if differs := comparison.verdict == Verdict.FAIL:
                texts = text, output_text(outputs[1], subject.engines[1].reader)
                features.update(difference_features(comparison, texts, outputs[1], given, subject.vocabulary))
        hint = hint_of(outputs[0], [each.text for each in case.sources[ARGUMENTS]], features)
        return Observation(case, frozenset(features), text, runs, differs, is_refused, is_slow, hint)

    def _run(self, side: int, case: Case, is_slow: bool) -> ProbedRun:
        engine, program, runner = self.subject.engines[side], self._setup.programs[side], self._runners[side]
        given = self.subject.pair.converter.to_input(case, engine)
        # No run may go on long after the search has ended.
        spare_s = max(self.deadline_s - time.time(), 2 * program.run_s, TIMEOUT_S_MIN)
        program = program._replace(limits=program.limits._replace(timeout_s=min(program.limits.timeout_s, spare_s)))
        if not program.probe or (program.is_probe_slow and not is_slow):
            runner.limits = program.limits
            return ProbedRun(runner.run(given).output)
        timeout_s = program.limits.timeout_s + 5 * program.probe_s
        runner.limits = program.limits._replace(timeout_s=timeout_s / INSTRUMENTED_SLOWDOWN)
        with TemporaryDirectory(prefix="lastro-probe-") as scratch:
            probed = self.subject.probe(engine, program.probe).run(runner, given, Path(scratch))
        # A coverage command may write files of its own.
        if program.probe == "coverage":
            runner.limits = program.limits
            return probed._replace(output=runner.run(given).output)
        return probed
