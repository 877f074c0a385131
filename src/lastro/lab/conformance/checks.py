"""The conformance checks. Each returns a summary of what it saw, or raises `EngineError` with what to fix."""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from lastro.core.errors import BadInputError, EngineError
from lastro.core.names import counted, quote
from lastro.core.processes.child import describe_exit, describe_tail
from lastro.core.processes.tree import GRACE_S, POLL_S, ProcessTree, end_trees
from lastro.lab.conformance.samples import Observation, SampleScenario, choose_samples, first_difference
from lastro.lab.engine import Description, Request
from lastro.lab.protocol.client import ProgramEngine, ProgramPlan
from lastro.lab.protocol.connection import Connection
from lastro.lab.protocol.lines import excerpt, read_empty_answer
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.experiment import Experiment, RunOptions, load_experiment
from lastro.lab.run.runner import report_nothing, run_experiment
from lastro.lab.trace.declarations import in_group

UNKNOWN_NAME = "no_such_name"
EXIT_S_MAX = 10


class UntestableError(Exception):
    """A check cannot run, because there is no scenario to run it on."""


class ConformanceChecks:
    """The checks of one engine. Each method's name is the check's name in the report."""

    def __init__(
        self, engine: ProgramEngine, description: Description, paths: Sequence[Path], options: RunOptions
    ) -> None:
        self.samples: list[SampleScenario] = []
        self._engine, self._description = engine, description
        self._paths, self._options = paths, options

    def description(self) -> str:
        """A second process must give the same description. Loading the engine has checked the rest."""
        with closing(self._engine.clone()) as fresh, fresh.connected():
            tick_s = self._description.frame.tick_s
        ticks = "no ticks" if tick_s is None else f"ticks of {tick_s:g} s"
        return f"{ticks}, {counted(len(self._description.events), 'kind')} of event"

    def plans(self) -> str:
        self.samples = choose_samples(self._paths, LoadedEngine(self._engine, self._description), self._options)
        if not self.samples:
            raise UntestableError(
                "the engine accepts none of the scenarios found; give a scenario file after the engine's name"
            )
        with closing(self._engine.clone()) as fresh:
            for sample in self.samples:
                first, second = sample.experiment, self._plan_again(sample, fresh)
                if (first.scenario_hash, first.declarations) != (second.scenario_hash, second.declarations):
                    raise _scenario_error(
                        sample, "a second process planned it differently; let only the request decide a plan"
                    )
        return f"{counted(len(self.samples), 'scenario')}, planned alike by two processes"

    def runs(self) -> str:
        self._engine.prepare(report_nothing)
        for sample in self.samples:
            with _in_scenario(sample), tempfile.TemporaryDirectory(prefix="lastro-check-") as folder:
                result = run_experiment(sample.experiment, Path(folder))
                if result.problem:
                    raise EngineError(result.problem)
            sample.ticks = result.end.tick
        return f"{counted(sum(sample.ticks for sample in self.samples), 'step')}, and each run came to its end"

    def events(self) -> str:
        for sample in self.samples:
            with _in_scenario(sample):
                sample.observations = sample.observe(self._description.events)
        seen = Counter(each["event"] for sample in self.samples for each in sample.observations[:-1])
        unseen = ", ".join(kind for kind in self._description.events if kind not in seen)
        return f"{counted(seen.total(), 'event')} as declared" + (f"; never seen: {unseen}" if unseen else "")

    def kinds(self) -> str:
        declared = list(self._description.events)
        for sample in self.samples:
            for kinds in (declared[::2], declared[1::2], []):
                with _in_scenario(sample):
                    _require_only(kinds, sample.observe(kinds), sample.observations)
        return "only those asked for, and asking changes nothing"

    def keys(self) -> str:
        """Records must have distinct keys, and subjects must be introduced.

        One subject without an introduction is only left out of comparisons. If none has one, the ids are wrong.
        """
        followed: Counter[bool] = Counter()
        for sample in self.samples:
            with _in_scenario(sample):
                _require_distinct_records(self._description, sample.observations)
            followed.update(_are_introduced(self._description, sample.observations))
        if followed[False] and not followed[True]:
            raise EngineError(
                "no subject on a timeline is ever introduced, so none can be compared; "
                "print an event of 'introduced_by' for each, with the id that its later events have"
            )
        return f"no two records share a key; {followed[True]:,} of {followed.total():,} subjects are introduced"

    def gauges(self) -> str:
        for sample in self.samples:
            with _in_scenario(sample):
                sample.observe((), gauges=True)
        names = {name for sample in self.samples for name in sample.experiment.plan.gauges}
        for name, timeline in self._description.timelines.items():
            if timeline.gauges is not None and not any(in_group(gauge, timeline.gauges) for gauge in names):
                raise EngineError(
                    f"the timeline {name!r} follows {timeline.gauges!r}, which is not a gauge; correct the name"
                )
        return f"{counted(len(names), 'gauge')} as declared"

    def determinism(self) -> str:
        """Compares a process that has already run scenarios with a fresh one, to reveal state kept between runs."""
        kinds = self._description.events
        with closing(self._engine.clone()) as fresh:
            for sample in self.samples:
                with _in_scenario(sample):
                    again = sample.observe(kinds, gauges=True, on=self._plan_again(sample, fresh))
                    if difference := first_difference(sample.observe(kinds, gauges=True), again):
                        raise EngineError(
                            f"two runs with one seed differ: {difference}; "
                            "derive all randomness from the seed, read no clock, and reset everything at 'start'"
                        )
        return "one seed gives the same events, gauges and hash in a used process and a fresh one"

    def values(self) -> str:
        request = self._request()
        values = self._engine.ask_plan(request, read=()).values or {}
        numbers = {path: value for path, value in values.items() if value is not None}
        for path, value in numbers.items():
            try:
                planned = self._engine.ask_plan(replace(request, overrides={path: value + 1}), read=[path])
            except BadInputError:
                continue  # It may be at its limit.
            if (planned.values or {}).get(path) == value:
                raise EngineError(f"{path!r} still reads {value:g} when it is overridden; give 'values' as overridden")
        return f"{counted(len(numbers), 'tuning value')}, each as overridden" if numbers else "the plan lists none"

    def refusals(self) -> str:
        request, unknown_key = self._request(), {UNKNOWN_NAME: [[UNKNOWN_NAME]]}
        for part, schema, wrong in (
            ("setup", "setup", replace(request, setup={**request.setup, **unknown_key})),
            (
                "commands",
                "command",
                replace(request, commands=[*request.commands, {"do": UNKNOWN_NAME, **unknown_key}]),
            ),
            ("overrides", "overrides", replace(request, overrides={UNKNOWN_NAME: 1})),
        ):
            self._require_refusal(wrong, part, schema)
        try:
            self._engine.plan(request)
        except BadInputError as error:
            raise EngineError(f"after those, it refused a good scenario ({error}); keep nothing from a plan") from None
        return "unknown keys, commands and tuning values are refused"

    def unknown_asks(self) -> str:
        with self._engine.connected() as connection:
            try:
                connection.ask(UNKNOWN_NAME, {}, read_empty_answer)
            except EngineError as error:
                raise EngineError(f"it must answer {{}} to an ask that it does not know, but {error}") from None
        return "answered with {}"

    def exit(self) -> str:
        """The process that has done all the work so far must exit cleanly when its stdin closes."""
        with closing(self._engine.acquire()) as connection:
            tree = ProcessTree(connection.child.pid)
            tree.living_members()
            try:
                _require_exit(connection, min(EXIT_S_MAX, self._engine.program.timeout_s))
                _require_no_survivors(tree)
            finally:
                end_trees([tree])
        return "ends when stdin closes, and leaves no process behind"

    def _plan_again(self, sample: SampleScenario, engine: ProgramEngine) -> Experiment:
        return load_experiment(sample.experiment.path, LoadedEngine(engine, self._description), self._options)

    def _request(self) -> Request:
        plan = self.samples[0].experiment.plan
        assert isinstance(plan, ProgramPlan)
        return plan.request

    def _require_refusal(self, request: Request, part: str, schema: str) -> None:
        try:
            self._engine.plan(request)
        except BadInputError as error:
            if error.place[:1] != (part,):
                raise EngineError(
                    f"it refused a mistake in {part!r} at {quote(error.place)}; start 'place' with {part!r}"
                ) from None
        else:
            raise EngineError(
                f"it accepted {UNKNOWN_NAME!r} in {part!r}, so a misspelling there would go unnoticed; "
                f"refuse it in 'plan', or put \"additionalProperties\": false in schemas.{schema}"
            )


def _require_only(kinds: Sequence[str], observations: Sequence[Observation], whole: Sequence[Observation]) -> None:
    allowed = {*kinds, "end"}
    if stray := next((each for each in observations if each["event"] not in allowed), None):
        raise EngineError(f"it printed {stray['event']!r} unasked; print only the 'kinds' that 'start' lists")
    if difference := first_difference([each for each in whole if each["event"] in allowed], observations):
        raise EngineError(
            f"asking for {quote(kinds)} instead of all kinds changed the run: {difference}; "
            "do the same work whatever is printed, and never drop an event"
        )


def _are_introduced(description: Description, observations: Sequence[Observation]) -> list[bool]:
    """Whether each subject on a timeline has been introduced."""
    if (subjects := description.subjects) is None:
        return []
    kinds = {kind for timeline in description.timelines.values() for kind in timeline.events}
    introduced = {each[subjects.id] for each in observations if each["event"] in subjects.introduced_by}
    return [subject in introduced for subject in {each[subjects.id] for each in observations if each["event"] in kinds}]


def _require_distinct_records(description: Description, observations: Sequence[Observation]) -> None:
    for kind, key in description.records.items():
        uses = Counter(tuple(each[name] for name in key) for each in observations if each["event"] == kind)
        for value, times in uses.most_common(1):
            if times > 1:
                raise EngineError(f"{times:,} {kind!r} records have the key {quote(value)}; add a field to the key")


def _require_exit(connection: Connection, timeout_s: float) -> None:
    child = connection.child
    assert child.stdin
    child.stdin.close()
    if (status := child.wait(timeout_s)) is None:
        raise EngineError(f"it was still running {timeout_s:g} s after its stdin closed; exit at the end of the input")
    if status:
        raise EngineError(
            f"it ended with {describe_exit(status)} when stdin closed; exit with 0{describe_tail(child, 'stderr')}"
        )
    if leftovers := connection.pipes.read_leftovers():
        raise EngineError(
            f"it printed {excerpt(leftovers)} after its last answer; print one answer an ask, and no more"
        )


def _require_no_survivors(tree: ProcessTree) -> None:
    deadline_s = time.monotonic() + GRACE_S
    while survivors := tree.living_members():
        if time.monotonic() > deadline_s:
            raise EngineError(
                f"it left {len(survivors):,} of its processes running; end what it started before it exits"
            )
        time.sleep(POLL_S)


@contextmanager
def _in_scenario(sample: SampleScenario) -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        raise _scenario_error(sample, error) from None


def _scenario_error(sample: SampleScenario, problem: object) -> EngineError:
    return EngineError(f"{sample.experiment.path.name}: {problem}")
