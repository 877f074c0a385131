"""Runs the regression scenarios on both states, to see what else a change does."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastro.compare.wording import show
from lastro.core.documents import read_document
from lastro.core.errors import BadInputError
from lastro.core.places import WORKSPACE_FILE
from lastro.core.workspace import Settings, Workspace
from lastro.lab.discovery import find_scenarios
from lastro.memory.fix.states import Checkout

Results = Mapping[str, Mapping[str, Any]]
BATCH_SCENARIOS_MAX = 200
"""A command line on Windows has 32,767 characters."""


@dataclass(frozen=True)
class SideEffects:
    scenarios: int = 0
    broken: Mapping[str, str] = field(default_factory=dict)
    """Those in which something held before and does not now, each with the reason."""
    allowed: Mapping[str, str] = field(default_factory=dict)
    mended: Sequence[str] = ()
    moved: Sequence[str] = ()
    """Other measures that changed."""


def find_suite(before: Checkout, after: Checkout) -> list[str]:
    """Both states get the scenarios as they were before, so a change cannot pass by loosening or removing one."""
    file = before.root / WORKSPACE_FILE
    workspace = Workspace(before.root, Settings.read(file) if file.is_file() else Settings.model_validate({}))
    files = [path for path in find_scenarios([workspace.scenarios], workspace) if path.is_file()]
    names = [path.relative_to(before.root).as_posix() for path in files if path.is_relative_to(before.root)]
    for name in names:
        after.put(name, before.root / name)
    return names


def run_suite(
    names: Sequence[str],
    sides: Sequence[Checkout],
    tunings: Collection[str],
    options: Sequence[str],
    allowed: Collection[str],
    also_broken: Mapping[str, str],
) -> SideEffects:
    """A state's tuning stands in for `tunings` only. Scenarios with others are run only if the files differ."""
    before, after = sides
    retuned = [name for name in names if _tuning_of(before.root / name) in map(str.casefold, tunings)]
    others = sorted(set(names) - set(retuned)) if before.label != after.label else []
    old, new = (
        {**_run(side, retuned, [*options, *side.state.options]), **_run(side, others, options)} for side in sides
    )
    passed = [{name for name, result in results.items() if result["verdict"] == "pass"} for results in (old, new)]
    broken = {name: why for name in old if (why := regression(old[name], new[name]))} | dict(also_broken)
    return SideEffects(
        len(old),
        {name: why for name, why in broken.items() if name not in allowed},
        {name: why for name, why in broken.items() if name in allowed},
        sorted(passed[1] - passed[0]),
        list(_moved(old, new)),
    )


def regression(old: Mapping[str, Any], new: Mapping[str, Any]) -> str | None:
    """What held before and does not now, even in a scenario that was failing already."""
    held = {each["expression"] for each in old.get("assertions", ()) if each["verdict"] == "pass"}
    if new.get("error") or new["problem"]:
        return why_not(new) if held or old["verdict"] == "pass" else None
    return why_not({"assertions": [each for each in new["assertions"] if each["expression"] in held]}) or None


def why_not(result: Mapping[str, Any]) -> str:
    failed = [each for each in result.get("assertions", ()) if each["verdict"] != "pass"]
    seen = (
        f"{each['expression']} ({', '.join(f'{name} = {show(value)}' for name, value in each['values'].items())})"
        for each in failed
    )
    return str(result.get("error", {}).get("message") or result.get("problem") or "; ".join(seen))


def _tuning_of(path: Path) -> str:
    try:
        return str(read_document(path).get("tuning")).casefold()
    except BadInputError:
        return ""


def _run(side: Checkout, names: Sequence[str], options: Sequence[str]) -> Results:
    results: dict[str, Mapping[str, Any]] = {}
    for start in range(0, len(names), BATCH_SCENARIOS_MAX):
        batch = names[start : start + BATCH_SCENARIOS_MAX]
        answers = side.run(batch, options)
        # An error that comes before any scenario is read, such as a failed build, is one answer for all.
        results.update(zip(batch, answers if len(answers) == len(batch) else answers[:1] * len(batch), strict=True))
    return results


def _moved(old: Results, new: Results) -> Iterator[str]:
    for name, result in old.items():
        for measure, value in result.get("measures", {}).items():
            if (now := new[name].get("measures", {}).get(measure, value)) != value:
                yield f"{name}: {measure} from {show(value)} to {show(now)}"
