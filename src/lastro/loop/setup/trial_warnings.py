"""The warnings of `lastro init`, about what the trial run shows would make a comparison prove less."""

import os
import re
from collections.abc import Sequence

from lastro.core.file_tree import is_existing_file
from lastro.core.names import abridge
from lastro.core.workspace import Workspace
from lastro.lab.provenance.engine_files import is_code, is_installed, own_text
from lastro.loop.setup.engine_tables import is_compiled
from lastro.loop.setup.service_trials import find_databases
from lastro.loop.setup.trial_runs import TrialRun

_NO_BUILD = "the remake is compiled; give it a `build` in lastro.toml, or a change to its source will not be measured"
_NO_SOURCES = "the original is compiled; give it a `build` or `sources`, or a change to its source is not detected"
_OUTSIDE = re.compile(r"(?<![\w./])(?:\.\.|~|\$HOME)/[\w./-]+")


def find_warnings(
    workspace: Workspace, sample: TrialRun, sources: Sequence[str], read_by_remake: Sequence[str]
) -> list[str]:
    words, read = {side: each.program for side, each in workspace.settings.engines.items()}, sample.finished.read or []
    warnings = [*filter(None, [sample.warning]), *[_NO_BUILD] * is_compiled(workspace, words["remake"])]
    warnings += [_NO_SOURCES] * (is_compiled(workspace, words["original"]) and not sources)
    shared = [
        name for name in read if name in read_by_remake and not (workspace.lies_in(name, sources) or is_installed(name))
    ]
    if shared := [name for name in shared if is_code(workspace.root / name)]:
        remedy = "if that is the original's own code, add it to the original's `sources`"
        warnings.append(f"both programs run {abridge(shared)}, so comparing them proves nothing about it; {remedy}")
    if sample.finished.output.input_unread and "input_file" in sample.setup:
        warnings.append(
            "the original did not read its input; put {input} in both commands where they take a file's name"
        )
    for name in sorted({*_OUTSIDE.findall(own_text(workspace, "original", binaries=False))} - {*read}):
        if is_existing_file(workspace.root / os.path.expanduser(name.replace("$HOME", "~"))):  # noqa: PTH111
            remedy = "list it in `sources`" if name.startswith("..") else 'add `env = { HOME = "~" }`'
            warnings.append(f"the original names {name}, which its private folder lacks; if it reads that, {remedy}")
    for word in (each for each in sample.given.arguments if re.fullmatch(r"[\w./-]*\*[\w*./-]*\.\w+", each)):
        warnings.append(f"no shell runs the programs, so they get {word} as it is; list the files if it is a pattern")
    for name in find_databases(sample.finished.output)[:1]:
        warnings.append(f'{name} is compared as bytes; to compare its tables, add `database = "sqlite:///{name}"`')
    return warnings
