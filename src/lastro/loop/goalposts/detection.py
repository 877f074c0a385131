"""Compares two revisions of a workspace, and makes a failing check for each file in which a goalpost has moved.

The detectors for settings, findings, rules and hooks are here. The larger ones have their own modules.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from lastro.compare.declared import DeclaredComparison, find_declared
from lastro.core.workspace import ALL_SCENARIOS, Workspace, read_workspace
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.provenance.engine_files import original_files
from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check, lastro_command
from lastro.loop.checks.run_checks import read_scenario, regression_scenarios
from lastro.loop.goalposts.engines import find_engine_changes
from lastro.loop.goalposts.original_reuse import find_original_reuse
from lastro.loop.goalposts.profiles import changed_profiles
from lastro.loop.goalposts.recordings import changed_recordings, unreproducible_recordings
from lastro.loop.goalposts.scenarios import find_loosenings
from lastro.loop.protected_files import input_files, normalised_content, recorded_dependencies, rule_scripts
from lastro.loop.setup.clients import HOOK_FILES, LAUNCHER, has_stop_hook, is_own_launcher
from lastro.memory.index import NoteIndex, with_index
from lastro.memory.notes import claims
from lastro.memory.rules import read_rules
from lastro.memory.store import KnowledgeStore

GoalpostMoves = Iterator[tuple[str, str]]
"""Pairs of a file and a description of what has changed in it."""


def compare_goalposts(earlier_root: Path, now: Workspace, revision: str, *, is_quick: bool = False) -> list[Check]:
    """With `is_quick`, the original is not run to verify that it reproduces new recordings."""
    moves = defaultdict(list)
    if (earlier_root / WORKSPACE_FILE).is_file():
        then = read_workspace(earlier_root)
        finders = [
            moves_in_settings,
            _in_scenarios,
            changed_recordings,
            _in_originals,
            changed_profiles,
            find_original_reuse,
            _in_notes,
            _in_rules,
            _in_hooks,
        ]
        for find in finders + [unreproducible_recordings] * (not is_quick):
            for file, what in find(then, now):
                moves[file].append(what)
    else:
        # The original is usually older than the workspace.
        then = Workspace(earlier_root, now.settings)
        older = [name for name in (*original_files(now), *recorded_dependencies(now)) if (then.root / name).is_file()]
        for file, what in _edited(then, now, dict.fromkeys(older), "the original"):
            moves[file].append(what)
    again = lastro_command("check", "--since", revision, "--only", "goalpost")
    checks = [
        Check("goalpost", file, Verdict.FAIL, again, dict.fromkeys(what, 1), what) for file, what in moves.items()
    ]
    details = ["the workspace is new since then"] * (not (earlier_root / WORKSPACE_FILE).is_file())
    return checks or [Check("goalpost", f"since {revision}", Verdict.PASS, again, details=details)]


def moves_in_settings(then: Workspace, now: Workspace) -> GoalpostMoves:
    old, new = then.settings, now.settings
    accepted = [each.model_dump(exclude={"reason"}) for each in old.accept]
    moves = []
    for entry in new.accept:
        # Each entry excuses one difference, so a second copy of one is new too.
        if (figures := entry.model_dump(exclude={"reason"})) in accepted:
            accepted.remove(figures)
        else:
            where = "all scenarios" if entry.scenario == ALL_SCENARIOS else entry.scenario
            moves.append(f"a difference is newly accepted: {entry.what} in {where}")
    kept = {goal.title: goal for goal in new.goals}
    for goal in old.goals:
        if goal.title not in kept:
            moves.append(f"the goal {goal.title!r} is removed")
        elif kept[goal.title].priority > goal.priority:
            moves.append(f"the goal {goal.title!r} is postponed to priority {kept[goal.title].priority}")
    yield from ((WORKSPACE_FILE, move) for move in (*find_engine_changes(then, now), *moves))


def _in_scenarios(then: Workspace, now: Workspace) -> GoalpostMoves:
    compared = find_declared(then), find_declared(now)
    asserted = regression_scenarios(then), regression_scenarios(now)
    old = {name: read_scenario(then, name) for name in (*asserted[0], *compared[0])}
    new = {name: read_scenario(now, name) for name in (*asserted[1], *compared[1])}
    for name, scenario in old.items():
        if scenario is None:
            continue
        # A file that has only been moved or renamed is still there.
        renamed = (other for other in new if other not in old and new[other] == scenario)
        new_name = name if name in new else next(renamed, None)
        if new_name is None or (current := new[new_name]) is None:
            yield name, "the scenario is removed, or can no longer be read"
            continue
        yield from (
            (new_name, move)
            for move in (
                *find_loosenings(scenario, current, is_plain=now.is_plain_program(None)),
                *_in_goals(then, now, name, new_name),
            )
        )
        if name in asserted[0] and new_name not in asserted[1]:
            yield new_name, "it is no longer among the regressions"
        if name in compared[0] and (move := _in_comparison(compared[0][name], compared[1].get(new_name))):
            yield new_name, move


def _in_goals(then: Workspace, now: Workspace, name: str, new_name: str) -> Iterator[str]:
    titles = {goal.title for goal in then.settings.goals if then.lies_in(name, goal.scenarios)}
    for goal in now.settings.goals:
        if goal.title in titles and not now.lies_in(new_name, goal.scenarios):
            yield f"it no longer counts for the goal {goal.title!r}"


def _in_comparison(old: DeclaredComparison, new: DeclaredComparison | None) -> str | None:
    if new is None:
        return "it is no longer compared"
    if (old.entry.recordings or old.entry.original) != (new.entry.recordings or new.entry.original):
        return f"it is now compared with another original, {new.entry.recordings or new.entry.original}"
    if old.entry.original not in (None, new.entry.original):
        return f"{old.entry.original} is no longer the original that records it"
    return "its gaps no longer fail the gate" if new.is_open and not old.is_open else None


def _in_originals(then: Workspace, now: Workspace) -> GoalpostMoves:
    own = original_files(then)
    yield from _edited(then, now, own, "the original")
    inputs = input_files(then)
    yield from _edited(then, now, inputs, "a scenario's input")
    read = [name for name in recorded_dependencies(then) if name not in (*own, *inputs)]
    yield from _edited(then, now, read, "a file that the original reads")


def _edited(then: Workspace, now: Workspace, names: Iterable[str], what: str) -> GoalpostMoves:
    return (
        (name, f"{what} is changed")
        for name in names
        if normalised_content(then.root / name) != normalised_content(now.root / name)
    )


def _in_notes(then: Workspace, now: Workspace) -> GoalpostMoves:
    def read(index: NoteIndex) -> dict[str, tuple[str, list[Mapping[str, str]]]]:
        return {id_: (file.path, index.graph.links(id_).get("claims", [])) for id_, file in index.notes.items()}

    old, new = (with_index(KnowledgeStore(each.root), read) for each in (then, now))
    for id_, (path, claimed) in old.items():
        if id_ not in new:
            yield path, f"{id_} is deleted; restore it, and supersede or refute it instead"
            continue
        for claim in claimed:
            if not any(_is_as_strict(claim, other) for other in new[id_][1]):
                yield path, f"the claim {claims.describe(claim)} is loosened, changed or removed; supersede it instead"


def _is_as_strict(old: Mapping[str, str], new: Mapping[str, str]) -> bool:
    if any(new.get(key) != value for key, value in old.items() if key != "tolerance"):
        return False
    return claims.absolute_tolerance(new["value"], new["tolerance"]) <= claims.absolute_tolerance(
        old["value"], old["tolerance"]
    )


def _in_rules(then: Workspace, now: Workspace) -> GoalpostMoves:
    old, new = (read_rules(KnowledgeStore(each.root))[0] for each in (then, now))
    for name, rule in old.items():
        if not any(each.check == rule.check and rule.example.items() <= each.example.items() for each in new.values()):
            yield (
                f"knowledge/rules/{name}.toml",
                "its check or its example is changed" if name in new else "the rule is removed",
            )
    yield from _edited(then, now, dict.fromkeys(rule_scripts(then)), "a script that checks a rule")


def _in_hooks(then: Workspace, now: Workspace) -> GoalpostMoves:
    for name in HOOK_FILES:
        if has_stop_hook(then.root / name) and not has_stop_hook(now.root / name):
            yield name, "the hook that runs the gate is removed or switched off"
    if normalised_content(then.root / LAUNCHER) not in (
        None,
        normalised_content(now.root / LAUNCHER),
    ) and not is_own_launcher(now.root):
        yield LAUNCHER, "the script that starts the hooks is changed or removed"
