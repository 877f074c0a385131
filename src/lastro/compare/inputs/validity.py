"""Whether a recording is of this scenario, and whether two sides run under the same tuning."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from lastro.compare.inputs.recorded_trace import InconclusiveError, Recorded
from lastro.core.errors import LastroError
from lastro.core.workspace import Workspace
from lastro.lab.engine import Description, Plan, Request
from lastro.lab.registry import engine_guard, load_engine
from lastro.lab.run.experiment import hash_scenario, make_request
from lastro.lab.run.measures import Checks
from lastro.lab.scenario.model import Scenario
from lastro.lab.trace.events import flatten


def check_same_tuning(original: str | None, remake: str | None) -> None:
    for side, tuning in (("original", original), ("remake", remake)):
        if not tuning:
            raise InconclusiveError(f"the {side} declares no tuning, so its numbers could mean anything; declare one")
    if str(original).casefold() != str(remake).casefold():
        raise InconclusiveError(
            f"the original has the tuning {original!r} and the remake {remake!r}; run both with one tuning, "
            f"or give the remake a tuning file with imitates = {original!r}"
        )


@dataclass(frozen=True)
class Examiner:
    """Holds recordings against a scenario, with the help of any engine here that knows it."""

    scenario: Scenario
    workspace: Workspace | None
    engines: Sequence[str]
    """The names of the two sides' engines."""

    def check_fresh(self, recorded: Recorded, seed: int, checks: Checks) -> None:
        header = recorded.header
        if header.seed != seed:
            raise InconclusiveError(
                f"{recorded.path} was recorded with seed {header.seed}, not {seed}; record it again, or pass --seed"
            )
        # A system that cannot be run again was never stopped by the lab.
        stop_when = None if header.imported else checks.stop_when
        hashes = (hash_scenario(self.scenario, request, stop_when) for request in self._spellings(recorded))
        if not _has_overrides(recorded, self.scenario) or (header.scenario_hash or "") not in hashes:
            remedy = "import it again if it still holds" if header.imported else "record it again"
            raise InconclusiveError(
                f"{recorded.path} has another scenario_hash: the scenario's setup, commands, set or stop_when "
                f"have changed since it was recorded; {remedy}"
            )

    def plans(self, recorded: Recorded) -> Iterator[tuple[Description, Plan]]:
        """The recorded run as planned by its own engine, the other side's and the default one, where they can."""
        for name in () if recorded.header.imported else dict.fromkeys((recorded.header.engine, *self.engines, None)):
            with suppress(LastroError):
                engine = load_engine(name, self.workspace)
                with engine_guard():
                    plan = engine.engine.plan(_request(recorded, self.scenario))
                yield engine.description, plan

    def _spellings(self, recorded: Recorded) -> Iterator[Request]:
        """An engine may hash the request in a spelling of its own. Most hash it as written, and need not be asked."""
        yield _request(recorded, self.scenario)
        yield from (plan.canonical for _, plan in self.plans(recorded))


def _request(recorded: Recorded, scenario: Scenario) -> Request:
    header = recorded.header
    overrides = flatten(scenario.overrides) if header.overrides is None else header.overrides
    return make_request(scenario, header.seed or 0, header.tuning_base or header.tuning or "", overrides)


def _has_overrides(recorded: Recorded, scenario: Scenario) -> bool:
    """The hash is checked with the header's own overrides, so it cannot show a change in the scenario's."""
    used = {path.casefold(): value for path, value in _request(recorded, scenario).overrides.items()}
    return all(used.get(path.casefold()) == value for path, value in flatten(scenario.overrides).items())
