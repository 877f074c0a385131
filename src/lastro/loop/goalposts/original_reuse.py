"""Finds a remake that has begun to run or copy the original, and so would match it without doing the work."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lastro.core.engine_settings import EngineEntry
from lastro.core.workspace import Workspace
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.provenance.engine_files import code_files_of, is_code, original_files, original_programs, remake_files
from lastro.lab.trace.file import TRACE_FILE
from lastro.loop.protected_files import normalised_content, recorded_dependencies, recorded_files
from lastro.memory import project_copies

COPY_BYTES_MIN = 64
"""Shorter files may be identical by coincidence."""


def find_original_reuse(then: Workspace, now: Workspace) -> Iterator[tuple[str, str]]:
    """Pairs of a file and a description of how it newly reuses the original."""
    # The earlier settings with the current files, since a commit lacks the programs that git ignores.
    earlier = Workspace(now.root, then.settings)
    code = [name for name in (*original_files(earlier), *recorded_dependencies(now)) if is_code(now.root / name)]
    used = [{*remake_files(each), *_remakes_code(each)} for each in (then, now)]
    is_named = remake_files(now) - remake_files(earlier)
    withheld = set(original_files(earlier))
    for name in dict.fromkeys([*original_programs(earlier), *code]):
        # A plain program cannot run a file that its folder lacks, so a mention of one, as in a comment, is harmless.
        is_out_of_reach = name in withheld and not any(each.build for each in _remakes(now))
        if name in is_named or (name in used[1] - used[0] and not is_out_of_reach):
            yield WORKSPACE_FILE if name in is_named else name, f"the remake now runs the original's {name}"
    if _engines_with_original_command(now) - _engines_with_original_command(earlier):
        yield WORKSPACE_FILE, "the remake now has the original's command"
    yield from _copies(then, now, code)


def _remakes(workspace: Workspace) -> list[EngineEntry]:
    return [entry for name, entry in workspace.settings.engines.items() if name not in workspace.originals]


def _remakes_code(workspace: Workspace) -> list[str]:
    return [name for entry in _remakes(workspace) for name in code_files_of(workspace, entry)]


def _engines_with_original_command(workspace: Workspace) -> set[str]:
    """The engines that are not originals but are started by the same command as one."""
    starts = {
        name: (each.program, each.url, each.command, each.python) for name, each in workspace.settings.engines.items()
    }
    own = workspace.originals
    return {name for name, start in starts.items() if name not in own and start in map(starts.get, own)}


def _copies(then: Workspace, now: Workspace, code: list[str]) -> Iterator[tuple[str, str]]:
    """New files that are the original's code or a recording, byte for byte."""
    protected = [*code, *(name for name in recorded_files(now) if Path(name).name == TRACE_FILE)]
    by_size = defaultdict(list)
    for name in dict.fromkeys(protected):
        by_size[(now.root / name).stat().st_size].append(name)
    # A remake in the original's language may honestly end up with the very same text.
    exempt = [
        *protected,
        *remake_files(now),
        *(each.recordings for each in now.settings.comparisons if each.recordings),
    ]
    for name in (name for name in project_copies.own_files(now.root) if (now.root / name).is_file()):
        size = (now.root / name).stat().st_size
        for source in by_size.get(size, ()) if size >= COPY_BYTES_MIN and not now.lies_in(name, exempt) else ():
            if not (then.root / name).exists() and normalised_content(now.root / name) == normalised_content(
                now.root / source
            ):
                yield name, f"it is a copy of {source}"
