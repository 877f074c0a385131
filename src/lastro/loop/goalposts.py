"""Finds the changes that make a check easier to pass, where the work should have made the remake better."""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

import orjson

from lastro.compare.declared import Declared, find_declared
from lastro.compare.recorded import Recorded
from lastro.core.errors import BadInputError, LastroError
from lastro.core.places import WORKSPACE_FILE
from lastro.core.workspace import Workspace, read_workspace
from lastro.lab.engine import TIMING_KIND
from lastro.lab.result import Verdict
from lastro.lab.trace import TRACE_FILE
from lastro.loop.checks import Check, command
from lastro.loop.loosening import loosened
from lastro.loop.setup.clients import HOOK_FILES, has_stop_hook
from lastro.loop.surveying import regression_scenarios
from lastro.loop.switching import switched
from lastro.loop.yardsticks import input_files, original_files, read_scenario, recorded_files, rule_scripts
from lastro.memory import claims, trees
from lastro.memory.fix.states import Checkout, State
from lastro.memory.index import Index, with_index
from lastro.memory.rules import read_rules
from lastro.memory.store import Knowledge

Moves = Iterator[tuple[str, str]]
"""Each a file, and what happened in it."""


def check_goalposts(workspace: Workspace, revision: str) -> list[Check]:
    if not trees.repository_of(workspace.root):
        problem = "is in no git repository, so it has no earlier goalposts; commit it, or leave out --since"
        raise BadInputError(problem, file=workspace.root)
    with tempfile.TemporaryDirectory(prefix="lastro-since-") as scratch:
        then = Checkout(workspace.root, State(revision), Path(scratch).resolve() / "then")
        return compare_goalposts(then.root, workspace, revision)


def fork_point(workspace: Workspace, revision: str) -> str:
    """What others have added to that branch since the work left it was not removed by the work."""
    fork = trees.git(workspace.root, "merge-base", "--end-of-options", revision, "HEAD")
    return fork if fork and fork != trees.find_commit(workspace.root, revision) else revision


def compare_goalposts(earlier_root: Path, now: Workspace, revision: str) -> list[Check]:
    moves = defaultdict(list)
    if (earlier_root / WORKSPACE_FILE).is_file():
        then = read_workspace(earlier_root)
        for find in (_in_settings, _in_scenarios, _in_originals, _in_notes, _in_rules, _in_hooks):
            for file, what in find(then, now):
                moves[file].append(what)
    again = command("check", "--since", revision, "--only", "goalpost")
    checks = [
        Check("goalpost", file, Verdict.FAIL, again, dict.fromkeys(what, 1), what) for file, what in moves.items()
    ]
    return checks or [Check("goalpost", f"since {revision}", Verdict.PASS, again)]


def _in_settings(then: Workspace, now: Workspace) -> Moves:
    old, new = then.settings, now.settings
    accepted = [each.model_dump(exclude={"reason"}) for each in old.accept]
    fresh = (each for each in new.accept if each.model_dump(exclude={"reason"}) not in accepted)
    moves = [f"a difference is newly accepted: {each.what} in {each.scenario}" for each in fresh]
    kept = {goal.title: goal for goal in new.goals}
    for goal in old.goals:
        if goal.title not in kept:
            moves.append(f"the goal {goal.title!r} is removed")
        elif kept[goal.title].priority > goal.priority:
            moves.append(f"the goal {goal.title!r} is put off, to priority {kept[goal.title].priority}")
    yield from ((WORKSPACE_FILE, move) for move in (*switched(then, now), *moves))


def _in_scenarios(then: Workspace, now: Workspace) -> Moves:
    compared = find_declared(then), find_declared(now)
    asserted = regression_scenarios(then), regression_scenarios(now)
    old = {name: read_scenario(then, name) for name in (*asserted[0], *compared[0])}
    new = {name: read_scenario(now, name) for name in (*asserted[1], *compared[1])}
    for name, scenario in old.items():
        if scenario is None:
            continue
        # A file that has only been moved or renamed is still there.
        twins = (other for other in new if other not in old and new[other] == scenario)
        heir = name if name in new else next(twins, None)
        if heir is None or (current := new[heir]) is None:
            yield name, "the scenario is removed, or can no longer be read"
            continue
        yield from ((heir, move) for move in (*loosened(scenario, current), *_in_goals(then, now, name, heir)))
        if name in asserted[0] and heir not in asserted[1]:
            yield heir, "it is no longer among the regressions"
        if name in compared[0] and (move := _in_comparison(compared[0][name], compared[1].get(heir))):
            yield heir, move


def _in_goals(then: Workspace, now: Workspace, name: str, heir: str) -> Iterator[str]:
    titles = {goal.title for goal in then.settings.goals if then.lies_in(name, goal.scenarios)}
    for goal in now.settings.goals:
        if goal.title in titles and not now.lies_in(heir, goal.scenarios):
            yield f"it no longer counts for the goal {goal.title!r}"


def _in_comparison(old: Declared, new: Declared | None) -> str | None:
    if new is None:
        return "it is no longer compared"
    if (old.entry.recordings or old.entry.original) != (new.entry.recordings or new.entry.original):
        return f"it is compared with another original, {new.entry.recordings or new.entry.original}"
    if old.entry.original not in (None, new.entry.original):
        return f"{old.entry.original} is no longer the original that records it"
    return "its gaps no longer fail the gate" if new.is_open and not old.is_open else None


def _in_originals(then: Workspace, now: Workspace) -> Moves:
    traces = [name for name in recorded_files(then) if Path(name).name == TRACE_FILE]
    added = [name for name in recorded_files(now) if Path(name).name == TRACE_FILE and name not in traces]
    for name in traces:
        heirs = [name] if (now.root / name).is_file() else added
        if not any(_is_same_recording(then.root / name, now.root / heir) for heir in heirs):
            yield name, "the original is recorded again" if heirs == [name] else "the recording is removed"
    recorded = {each.recording for each in find_declared(then).values() if (then.root / str(each.recording)).is_dir()}
    for name in (name for name in added if now.lies_in(name, filter(None, recorded))):
        yield name, "a recording is added to a scenario that had one"
    yield from _edited(then, now, original_files(then), "the original")
    yield from _edited(then, now, input_files(then), "a scenario's input")


def _edited(then: Workspace, now: Workspace, names: Iterable[str], what: str) -> Moves:
    return ((name, f"{what} is changed") for name in names if _text(then.root / name) != _text(now.root / name))


def _is_same_recording(old: Path, new: Path) -> bool:
    """Running the original again to the same end moves nothing, though it takes other times or more is recorded."""
    if _text(old) == _text(new):
        return True
    with suppress(LastroError, ValueError, KeyError):
        then, now = (Recorded.open(path).header for path in (old, new))
        if (then.frame, then.tuning, then.declares.records) == (now.frame, now.tuning, now.declares.records):
            added = {*(now.kinds or ())} - {*(then.kinds or ())} | ({"gauges"} if then.gauges != now.gauges else set())
            sides = (_events(path, {"header", TIMING_KIND, *added}) for path in (old, new))
            return all(one == other for one, other in zip_longest(*sides))
    return False


def _events(trace: Path, left_out: Collection[str]) -> Iterator[Any]:
    with trace.open("rb") as lines:
        yield from (event for event in map(orjson.loads, lines) if event["event"] not in left_out)


def _text(path: Path) -> bytes | None:
    return path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else None


def _in_notes(then: Workspace, now: Workspace) -> Moves:
    def read(index: Index) -> dict[str, tuple[str, list[Mapping[str, str]]]]:
        return {id_: (file.path, index.graph.links(id_).get("claims", [])) for id_, file in index.notes.items()}

    old, new = (with_index(Knowledge(each.root), read) for each in (then, now))
    for id_, (path, claimed) in old.items():
        if id_ not in new:
            yield path, f"{id_} is deleted; what turned out wrong is superseded or refuted, and stays"
            continue
        for claim in claimed:
            if not any(_is_as_strict(claim, other) for other in new[id_][1]):
                yield path, f"the claim {claims.describe(claim)} is loosened, changed or removed; supersede it instead"


def _is_as_strict(old: Mapping[str, str], new: Mapping[str, str]) -> bool:
    if any(new.get(key) != value for key, value in old.items() if key != "tolerance"):
        return False
    return claims.allowance(new["value"], new["tolerance"]) <= claims.allowance(old["value"], old["tolerance"])


def _in_rules(then: Workspace, now: Workspace) -> Moves:
    old, new = (read_rules(Knowledge(each.root))[0] for each in (then, now))
    for name, rule in old.items():
        if not any(each.check == rule.check and rule.example.items() <= each.example.items() for each in new.values()):
            yield (
                f"knowledge/rules/{name}.toml",
                "its check or its example is changed" if name in new else "the rule is removed",
            )
    yield from _edited(then, now, dict.fromkeys(rule_scripts(then)), "a script that checks a rule")


def _in_hooks(then: Workspace, now: Workspace) -> Moves:
    for name in HOOK_FILES:
        if has_stop_hook(then.root / name) and not has_stop_hook(now.root / name):
            yield name, "the hook that runs the gate is removed or switched off"
