"""Runs the comparisons and the regression scenarios on both states, to see what else a change does."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from lastro.compare.declared import find_declared
from lastro.compare.formatting import show
from lastro.core.names import some
from lastro.core.workspace import Workspace
from lastro.lab.scenario.tunings import parse_settings
from lastro.loop.checks.model import Check, Checks, Sort
from lastro.loop.checks.process import Order, measure_copy
from lastro.loop.checks.run_checks import read_scenario, regression_scenarios
from lastro.loop.checks.worsening import outcome, worsened
from lastro.loop.goalposts.recordings import text_of
from lastro.loop.project_states import Checkout
from lastro.loop.protected_files import impose_yardsticks, still_accepted

SORTS: tuple[Sort, ...] = ("comparison", "regression")


@dataclass(frozen=True)
class SideEffects:
    scenarios: int = 0
    comparisons: int = 0
    broken: Mapping[str, str] = field(default_factory=dict)
    """The scenarios in which something got worse, each with the reason."""
    allowed: Mapping[str, str] = field(default_factory=dict)
    mended: Sequence[str] = ()
    moved: Sequence[str] = ()
    """Other measures that changed."""


def run_suite(sides: Sequence[Checkout], tunings: Collection[str], engine: str | None) -> list[Checks]:
    """Both states are measured as the earlier was, so a change cannot pass by loosening or removing a check."""
    before, after = sides
    impose_yardsticks(before.workspace, after, accept=still_accepted(before.workspace, after))
    return run_all_but((), before.workspace, sides, tunings, engine)


def unchanged_checks(checks: Checks, then: Workspace, now: Workspace) -> Iterator[str]:
    """The ids of those that were measured, and whose scenario is still the same. The others need measuring anew."""
    for id_, check in checks.items():
        if check.is_measured and (scenario := read_scenario(now, check.subject)):
            names = [check.subject, *scenario.input_files]
            if all(text_of(then.root / name) == text_of(now.root / name) for name in names):
                yield id_


def run_all_but(
    ids: Collection[str], workspace: Workspace, sides: Sequence[Checkout], tunings: Collection[str], engine: str | None
) -> list[Checks]:
    """A state's tuning stands in for `tunings` only. Scenarios with others are run only if the files differ."""
    before, after = sides
    stated = {name: getattr(read_scenario(workspace, name), "tuning", "") for name in regression_scenarios(workspace)}
    used = {f"regression:{name}": tuning for name, tuning in stated.items()}
    for name, each in find_declared(workspace).items():
        used[f"comparison:{name}"] = each.entry.tuning or getattr(read_scenario(workspace, name), "tuning", "")
    used = {id_: tuning for id_, tuning in used.items() if id_ not in ids}
    retuned = [id_ for id_, tuning in used.items() if tuning.casefold() in {"", *map(str.casefold, tunings)}]
    others = sorted(set(used) - set(retuned)) if before.label != after.label else []
    if not any(side.state.options for side in sides):
        retuned, others = [], retuned + others
    return [
        {**measure_ids(side, retuned, engine), **measure_ids(side, others, engine, is_retuned=False)} for side in sides
    ]


def measure_ids(side: Checkout, ids: Sequence[str], engine: str | None, *, is_retuned: bool = True) -> Checks:
    tuned = {"tuning": side.state.tuning, "overrides": parse_settings(side.state.settings)} if is_retuned else {}
    order = Order(SORTS, ids=ids, keeps_unasserted=True, choices={"engine": engine, **tuned})
    return measure_copy(side, order) if ids else {}


def side_effects(suite: Sequence[Checks], today: Sequence[Sequence[Checks]], allowed: Collection[str]) -> SideEffects:
    """`suite` holds the checks before and after, and so does each pair in `today`, by the scenarios as they are now."""
    old, new = suite
    reasons: dict[str, list[str]] = {}
    for before, after in (suite, *today):
        for id_, worse in worsened(before, after).items():
            reasons.setdefault(before[id_].subject, []).extend(worse)
    broken = {name: some(list(dict.fromkeys(worse))) for name, worse in reasons.items()}
    return SideEffects(
        sum(each.sort == "regression" for each in old.values()),
        sum(each.sort == "comparison" for each in old.values()),
        {name: why for name, why in broken.items() if name not in allowed},
        {name: why for name, why in broken.items() if name in allowed},
        sorted(
            {each.subject for each in old.values() if each.is_wrong and not outcome(each, new).is_wrong} - {"(all)"}
        ),
        list(dict.fromkeys(line for each in old.values() for line in _moved(each, outcome(each, new)))),
    )


def _moved(old: Check, new: Check) -> Iterator[str]:
    for measure, value in old.particulars.measures.items():
        if (now := new.particulars.measures.get(measure, value)) != value:
            yield f"{old.subject}: {measure} from {show(value)} to {show(now)}"
