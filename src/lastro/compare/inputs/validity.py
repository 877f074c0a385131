"""Checks that a recording is of this scenario and seed, and that both sides have the same tuning."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from lastro.compare.inputs.recorded_trace import InconclusiveError, RecordedTrace
from lastro.core.errors import BadInputError, LastroError
from lastro.core.workspace import Workspace
from lastro.lab.engine import Description, Plan, Request
from lastro.lab.registry import engine_guard, load_engine
from lastro.lab.run.experiment import hash_scenario, make_request
from lastro.lab.run.measures import ScenarioChecks, check_scenario
from lastro.lab.scenario.model import Scenario
from lastro.lab.trace.events import flatten


def check_same_tuning(original: str | None, remake: str | None) -> None:
    for side, tuning in (("original", original), ("remake", remake)):
        if not tuning:
            raise InconclusiveError(
                f"the {side} declares no tuning, so the sides may have different rules; declare one"
            )
    if str(original).casefold() != str(remake).casefold():
        raise InconclusiveError(
            f"the original has the tuning {original!r} and the remake {remake!r}; run both with one tuning, "
            f"or give the remake a tuning file with imitates = {original!r}"
        )


@dataclass(frozen=True)
class RecordingValidator:
    """Checks that recordings match a scenario. It may ask any installed engine to normalise the scenario."""

    scenario: Scenario
    workspace: Workspace | None
    engines: Sequence[str]
    """The names of the two sides' engines."""

    def check_fresh(self, recorded: RecordedTrace, seed: int, checks: ScenarioChecks) -> None:
        header = recorded.header
        if header.seed != seed:
            raise InconclusiveError(
                f"{recorded.path} was recorded with seed {header.seed}, not {seed}; record it again, or pass --seed"
            )
        if not self._has_hash(recorded, checks):
            self._check_engine_loads(header.engine)
            remedy = "import it again if the export is still valid" if header.imported else "record it again"
            raise InconclusiveError(
                f"{recorded.path} has another scenario_hash: the scenario's setup, commands, set or stop_when "
                f"have changed since it was recorded; {remedy}"
            )

    def _check_engine_loads(self, name: str | None) -> None:
        """An engine whose file has a mistake cannot normalise the scenario, which then only seems to have changed."""
        try:
            load_engine(name, self.workspace)
        except LastroError as error:
            if isinstance(error, BadInputError) and error.file:
                raise

    def is_of_scenario(self, recorded: RecordedTrace) -> bool:
        return self._has_hash(recorded, check_scenario(self.scenario, recorded.header.declares))

    def _has_hash(self, recorded: RecordedTrace, checks: ScenarioChecks) -> bool:
        # An import was not run by the lab, so stop_when played no part in it.
        stop_when = None if recorded.header.imported else checks.stop_when
        hashes = (hash_scenario(self.scenario, request, stop_when) for request in self._request_forms(recorded))
        return _has_overrides(recorded, self.scenario) and (recorded.header.scenario_hash or "") in hashes

    def plans(self, recorded: RecordedTrace) -> Iterator[tuple[Description, Plan]]:
        """The recorded run as planned by its own engine, the other side's and the default one, if each accepts it."""
        for name in () if recorded.header.imported else dict.fromkeys((recorded.header.engine, *self.engines, None)):
            with suppress(LastroError):
                engine = load_engine(name, self.workspace)
                with engine_guard():
                    plan = engine.engine.plan(_request(recorded, self.scenario))
                yield engine.description, plan

    def _request_forms(self, recorded: RecordedTrace) -> Iterator[Request]:
        """The forms in which the request may have been hashed. Most engines hash it as written, so that comes first."""
        yield _request(recorded, self.scenario)
        yield from (plan.canonical for _, plan in self.plans(recorded))


def _request(recorded: RecordedTrace, scenario: Scenario) -> Request:
    header = recorded.header
    overrides = flatten(scenario.overrides) if header.overrides is None else header.overrides
    return make_request(scenario, header.seed or 0, header.tuning_base or header.tuning or "", overrides)


def _has_overrides(recorded: RecordedTrace, scenario: Scenario) -> bool:
    """Whether the recording has the scenario's `set`. The hash cannot tell, as it uses the header's overrides."""
    used = {path.casefold(): value for path, value in _request(recorded, scenario).overrides.items()}
    return all(used.get(path.casefold()) == value for path, value in flatten(scenario.overrides).items())
