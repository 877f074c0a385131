"""Whether a recording is of this scenario, and whether two sides run under the same tuning."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from lastro.compare.recorded import InconclusiveError, Recorded
from lastro.core.errors import LastroError
from lastro.core.workspace import Workspace
from lastro.lab.checks import Checks
from lastro.lab.engine import Plan, Request
from lastro.lab.events import flatten
from lastro.lab.experiment import hash_scenario, make_request
from lastro.lab.registry import LoadedEngine, engine_guard, load_engine
from lastro.lab.scenario import Scenario


def check_same_tuning(original: str | None, remake: str | None) -> None:
    for side, tuning in (("original", original), ("remake", remake)):
        if not tuning:
            raise InconclusiveError(f"the {side} declares no tuning, so its numbers could mean anything; declare one")
    if str(original).casefold() != str(remake).casefold():
        raise InconclusiveError(
            f"the original has the tuning {original!r} and the remake {remake!r}; run both with one tuning, "
            f"or give the remake a tuning file with imitates = {original!r}"
        )


def check_fresh(recorded: Recorded, scenario: Scenario, seed: int, checks: Checks, workspace: Workspace | None) -> None:
    header = recorded.header
    if header.seed != seed:
        raise InconclusiveError(
            f"{recorded.path} was recorded with seed {header.seed}, not {seed}; record it again, or pass --seed"
        )
    # A system that cannot be run again was never stopped by the lab.
    stop_when = None if header.imported else checks.stop_when
    hashes = (hash_scenario(scenario, each, stop_when) for each in _spellings(recorded, scenario, workspace))
    if not _has_overrides(recorded, scenario) or (header.scenario_hash or "") not in hashes:
        remedy = "import it again if it still holds" if header.imported else "record it again"
        raise InconclusiveError(
            f"{recorded.path} has another scenario_hash: the scenario's setup, commands, set or stop_when "
            f"have changed since it was recorded; {remedy}"
        )


def plans_of(
    recorded: Recorded, scenario: Scenario, workspace: Workspace | None
) -> Iterator[tuple[LoadedEngine, Plan]]:
    """The recorded run as its own engine plans it, and then as the default engine does, if they are here and can."""
    for name in () if recorded.header.imported else (recorded.header.engine, None):
        with suppress(LastroError):
            engine = load_engine(name, workspace)
            with engine_guard():
                plan = engine.engine.plan(_request(recorded, scenario))
            yield engine, plan


def _spellings(recorded: Recorded, scenario: Scenario, workspace: Workspace | None) -> Iterator[Request]:
    """An engine may hash the request in a spelling of its own. Most hash it as written, and need not be asked."""
    written = _request(recorded, scenario)
    yield written
    for _, plan in plans_of(recorded, scenario, workspace):
        yield replace(plan.canonical, tuning=written.tuning)


def _request(recorded: Recorded, scenario: Scenario) -> Request:
    header = recorded.header
    overrides = flatten(scenario.overrides) if header.overrides is None else header.overrides
    return make_request(scenario, header.seed or 0, header.tuning_base or header.tuning or "", overrides)


def _has_overrides(recorded: Recorded, scenario: Scenario) -> bool:
    """The hash is checked with the header's own overrides, so it cannot show a change in the scenario's."""
    used = {path.casefold(): value for path, value in _request(recorded, scenario).overrides.items()}
    return all(used.get(path.casefold()) == value for path, value in flatten(scenario.overrides).items())
