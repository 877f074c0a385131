"""Runs the comparisons and the regression scenarios on both states, to see what else a change does."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from lastro.compare.declared import find_declared
from lastro.compare.diagnosis.formatting import show
from lastro.core.workspace import Workspace
from lastro.lab.scenario.tunings import parse_settings
from lastro.loop.checks.model import Check, Checks, CheckSort
from lastro.loop.checks.process import CheckRequest, measure_copy
from lastro.loop.checks.run_checks import read_scenario, regression_scenarios
from lastro.loop.checks.worsening import find_worsened, join_reasons, later_result
from lastro.loop.project_states import Checkout
from lastro.loop.protected_files import copy_protected_files, normalised_content, still_accepted

_SCENARIO_SORTS: tuple[CheckSort, ...] = ("comparison", "regression")


@dataclass(frozen=True)
class SideEffects:
    """What a change does besides its target. `scenarios` and `comparisons` count those that were run."""

    scenarios: int = 0
    comparisons: int = 0
    broken: Mapping[str, str] = field(default_factory=dict)
    """The scenarios in which something got worse, each with the reason."""
    allowed: Mapping[str, str] = field(default_factory=dict)
    mended: Sequence[str] = ()
    """The scenarios that failed before the change and pass after it."""
    moved: Sequence[str] = ()
    """Other measures that changed."""


def measure_both_states(sides: Sequence[Checkout], tunings: Collection[str], engine: str | None) -> list[Checks]:
    """Measures both states with the earlier checks, so that a change cannot pass by loosening or removing one."""
    before, after = sides
    copy_protected_files(before.workspace, after, accept=still_accepted(before.workspace, after))
    return measure_remaining((), before.workspace, sides, tunings, engine)


def unchanged_checks(checks: Checks, then: Workspace, now: Workspace) -> Iterator[str]:
    """The ids of the measured checks whose scenario has not changed since. The others must be run again."""
    for id_, check in checks.items():
        if check.is_measured and (scenario := read_scenario(now, check.subject)):
            names = [check.subject, *scenario.input_files]
            if all(normalised_content(then.root / name) == normalised_content(now.root / name) for name in names):
                yield id_


def measure_remaining(
    ids: Collection[str], workspace: Workspace, sides: Sequence[Checkout], tunings: Collection[str], engine: str | None
) -> list[Checks]:
    """Runs every comparison and regression scenario that is not among `ids`, on both states.

    A state's tuning replaces only `tunings`. Scenarios with another tuning are run only if the states' files differ.
    """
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
    order = CheckRequest(_SCENARIO_SORTS, ids=ids, keeps_unasserted=True, choices={"engine": engine, **tuned})
    return measure_copy(side, order) if ids else {}


def find_side_effects(
    suite: Sequence[Checks], current: Sequence[Sequence[Checks]], allowed: Collection[str]
) -> SideEffects:
    """`suite` is the pair of checks before and after the change, with the earlier scenarios.

    Each pair in `today` is the same with the current scenarios.
    """
    old, new = suite
    reasons: dict[str, list[str]] = {}
    for before, after in (suite, *current):
        for id_, worse in find_worsened(before, after).items():
            reasons.setdefault(before[id_].subject, []).extend(worse)
    broken = {name: join_reasons(list(dict.fromkeys(worse))) for name, worse in reasons.items()}
    return SideEffects(
        sum(each.sort == "regression" for each in old.values()),
        sum(each.sort == "comparison" for each in old.values()),
        {name: why for name, why in broken.items() if name not in allowed},
        {name: why for name, why in broken.items() if name in allowed},
        sorted(
            {each.subject for each in old.values() if each.is_wrong and not later_result(each, new).is_wrong}
            - {"(all)"}
        ),
        list(dict.fromkeys(line for each in old.values() for line in _changed_measures(each, later_result(each, new)))),
    )


def _changed_measures(old: Check, new: Check) -> Iterator[str]:
    for measure, value in old.particulars.measures.items():
        if (now := new.particulars.measures.get(measure, value)) != value:
            yield f"{old.subject}: {measure} from {show(value)} to {show(now)}"
