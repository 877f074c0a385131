"""Finds the recordings that have changed since an earlier state, and tells a changed original from tampering."""

from collections.abc import Collection, Iterator
from contextlib import chdir, suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from lastro.compare.declared import find_declared
from lastro.compare.inputs.recorded_trace import RecordedTrace
from lastro.compare.inputs.sources import Recordings
from lastro.compare.inputs.staleness import read_dependencies
from lastro.compare.pairing import SourcePair
from lastro.compare.suite import compare_file
from lastro.core import fast_json
from lastro.core.errors import LastroError
from lastro.core.names import abridge
from lastro.core.workspace import Workspace
from lastro.lab.engine import TIMING_KIND
from lastro.lab.provenance.engine_files import original_files
from lastro.lab.registry import load_engine
from lastro.lab.run.experiment import RunOptions
from lastro.lab.run.runner import report_nothing
from lastro.lab.trace.file import TRACE_FILE
from lastro.loop.protected_files import normalised_content, recorded_dependencies, recorded_files


def changed_recordings(then: Workspace, now: Workspace) -> Iterator[tuple[str, str]]:
    """Pairs of a recording's file and a description of how it has changed."""
    traces = [name for name in recorded_files(then) if Path(name).name == TRACE_FILE]
    added = [name for name in recorded_files(now) if Path(name).name == TRACE_FILE and name not in traces]
    for name in traces:
        candidates = [name] if (now.root / name).is_file() else added
        if not any(_is_same_recording(then.root / name, now.root / candidate) for candidate in candidates):
            yield name, _why_it_differs(then, now, name) if candidates == [name] else "the recording is removed"
    recorded = {each.recording for each in find_declared(then).values() if (then.root / str(each.recording)).is_dir()}
    for name in (name for name in added if now.lies_in(name, filter(None, recorded))):
        yield name, "a recording is added to a scenario that had one"


def unreproducible_recordings(then: Workspace, now: Workspace) -> Iterator[tuple[str, str]]:
    """New and changed recordings that the original does not reproduce, if it is a plain program that runs here."""
    for each in find_declared(now).values():
        name, original = f"{each.recording}/{TRACE_FILE}", each.entry.original
        is_new = (now.root / name).is_file() and normalised_content(then.root / name) != normalised_content(
            now.root / name
        )
        if not (is_new and original and now.plain_program(original)):
            continue
        with suppress(LastroError), chdir(now.root):
            sides = Recordings(now.root / str(each.recording)), load_engine(original, now)
            found = compare_file(
                Path(each.scenario), each.name, SourcePair(*sides, RunOptions(now), report_nothing), (), None
            )
            if not found.problems and (gaps := [aspect.what for aspect in found.aspects if aspect.is_gap]):
                yield name, f"the recording is not what {original} does here: they differ in {abridge(gaps)}"


def _why_it_differs(then: Workspace, now: Workspace, name: str) -> str:
    files = dict.fromkeys([*original_files(then), *recorded_dependencies(then)])
    changes = [each for each in files if normalised_content(then.root / each) != normalised_content(now.root / each)]
    with suppress(LastroError):
        old, new = (RecordedTrace.open(each.root / name) for each in (then, now))
        if old.header.engine != new.header.engine:
            return f"the recording is replaced by one that {new.header.engine} made"
        if (first := read_dependencies(old)) and (second := read_dependencies(new)):
            parts = [{**each.settings, **each.files, **each.folders, **each.parts} for each in (first, second)]
            changes = [what for what in {**parts[0], **parts[1]} if parts[0].get(what) != parts[1].get(what)]
        if changes:
            return f"the original has changed ({abridge(changes)}), and is recorded again"
        if old.header.scenario_hash != new.header.scenario_hash:
            return "the scenario has changed, and the original is recorded again"
    return "the recording differs, although the original has not changed: it was edited, or the original varies"


def _is_same_recording(old: Path, new: Path) -> bool:
    """Whether both have the same outcome. Timings may differ, and the new one may record more."""
    if normalised_content(old) == normalised_content(new):
        return True
    with suppress(LastroError, ValueError, KeyError):
        recordings = RecordedTrace.open(old), RecordedTrace.open(new)
        then, now = (each.header for each in recordings)
        outputs = [each.output and each.output.digest() for each in recordings]
        if (outputs[0] and outputs[0] != outputs[1]) or (
            read_dependencies(recordings[0]) and not read_dependencies(recordings[1])
        ):
            return False
        facts = [(each.frame, each.tuning, each.declares.records, each.engine, each.imported) for each in (then, now)]
        if facts[0] == facts[1]:
            added = {*(now.kinds or ())} - {*(then.kinds or ())} | ({"gauges"} if then.gauges != now.gauges else set())
            sides = (_events(path, {"header", TIMING_KIND, *added}) for path in (old, new))
            return all(one == other for one, other in zip_longest(*sides))
    return False


def _events(trace: Path, left_out: Collection[str]) -> Iterator[Any]:
    with trace.open("rb") as lines:
        for event in (event for event in map(fast_json.loads, lines) if event["event"] not in left_out):
            is_end = event["event"] == "end"
            yield {key: value for key, value in event.items() if not (is_end and key in ("output", "dependencies"))}
