"""Digests of what decides a profile's proofs and runs. Comments, descriptions and file paths do not count."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lastro.binary.wire.layouts import Layouts
from lastro.core.documents import StrictModel
from lastro.core.errors import BadInputError
from lastro.live.profile.expressions import parse_expression
from lastro.live.profile.message_layouts import read_layouts
from lastro.live.profile.model import Profile, UnknownValue
from lastro.live.proofs.source_digests import ScriptDigests, canonical, digest, file_digest, words_in

_COMMENT_KEYS = {"description", "notes", "confidence", "reason", "type_id_from"}
_IGNORED_KEYS = {*_COMMENT_KEYS, "program", "layouts", "timeout_s", "proof"}
"""The program is known by its hash and the layouts by their content. A proof counts only for its own command."""
_TABLES = ("constants", "values", "structures", "functions", "commands")
"""Those whose entries count for a proof only if it uses them."""


def digests_of(profile: Profile, commands: Sequence[str], settings: Mapping[str, Any] | None = None) -> dict[str, str]:
    """For each command, a digest of all that its proof depends on. `settings` are the session's, if there is one."""
    sources, layouts = _sources(profile), read_layouts(profile)
    shared = _Normaliser()
    basis = [shared.basis(profile, settings), *_listed(sources)]
    entries = {(table, name): _Entry(value) for table, name, value in (*_entries(profile), *_declared_entries(profile))}
    digests = {}
    for name in commands:
        proof = _Entry(profile.commands[name].proof)
        used = _used(entries, {name.lower(), *shared.words, *proof.words}, sources)
        sent = {each.message for table, key in used if table == "commands" for each in profile.commands[key].send}
        parts = [[key, entries[key].content] for key in used]
        digests[name] = digest([name, basis, proof.content, parts, _layouts(layouts, sent)])
    return digests


def run_dependencies(profile: Profile) -> dict[str, str]:
    """A digest of each thing that decides the runs of the profile's engine, by a name that holds on any machine."""
    sources, reader = _sources(profile), _Normaliser()
    entries = sorted(digest([table, name, reader.read(value)]) for table, name, value in _entries(profile))
    marks = (build.model_dump(exclude={"constants"}, exclude_defaults=True) for build in profile.builds.values())
    whole = [reader.basis(profile, None), sorted(map(digest, marks)), entries, reader.read(profile.engine)]
    found = {f"profile {profile.name}": digest(whole)}
    # Only those in use, or naming one more function would make every recording stale.
    declared = {(table, name): _Entry(value) for table, name, value in _declared_entries(profile)}
    if used := _used(declared, reader.words, sources):
        found["names"] = digest([[key, declared[key].content] for key in used])
    if layouts := read_layouts(profile):
        found["message layouts"] = digest(_layouts(layouts, layouts.messages))
    scripts = zip((Path(script).name for script in profile.scripts), sources.scripts, strict=True)
    for name, each in (*scripts, *sorted(sources.used.items())):
        # A profile's script may have the name of the one that it extends.
        found[name] = digest([found[name], each]) if name in found else each
    return found


def script_digests(profile: Profile) -> list[Any]:
    return _listed(_sources(profile))


def _listed(sources: ScriptDigests) -> list[Any]:
    return [sources.scripts, sorted(sources.used.items())]


class _Normaliser:
    """Turns parts of a profile into JSON, and notes the words in their expressions."""

    def __init__(self) -> None:
        self.words: set[str] = set()

    def basis(self, profile: Profile, settings: Mapping[str, Any] | None) -> list[Any]:
        """The parts that every session uses. Of the settings given for one session, only the files count."""
        files = {name: _setting_file(value) for name, value in (settings or profile.settings).items()}
        values = sorted((name, files.get(name) or value) for name, value in profile.settings.items())
        launch = profile.launch.model_dump(include={"arguments", "environment", "headless"}, exclude_defaults=True)
        parts = [profile.tunings, profile.guards, profile.launch.hooks, profile.clock, profile.messages]
        return [profile.pointer_bytes, values, launch, self.read(parts)]

    def read(self, value: Any) -> Any:
        if isinstance(value, UnknownValue):
            return None
        if isinstance(value, StrictModel):
            # Without the defaults, so that a key which a later Lastro adds changes no digest.
            given = value.model_dump(exclude=_IGNORED_KEYS, exclude_defaults=True)
            return {key: given[key] if key == "default" else self.read(getattr(value, key)) for key in sorted(given)}
        if isinstance(value, dict):
            # In order, which decides among parameters and among tunings.
            return {key: self.read(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.read(inner) for inner in value]
        if isinstance(value, str):
            with suppress(SyntaxError, ValueError):
                target, tree = parse_expression(value)
                self.words |= words_in(tree)
                return [target, canonical(tree)]
        return value


class _Entry(_Normaliser):
    """One part of a profile as JSON, with its own words."""

    def __init__(self, value: Any) -> None:
        super().__init__()
        self.content = self.read(value)


def _entries(profile: Profile) -> Iterable[tuple[str, str, Any]]:
    for table in _TABLES:
        yield from ((table, name, value) for name, value in getattr(profile, table).items())
    for build, entry in profile.builds.items():
        yield from ((f"build {entry.sha256 or build}", name, value) for name, value in entry.constants.items())


def _declared_entries(profile: Profile) -> Iterable[tuple[str, str, Any]]:
    for build, declared in profile.declared.items():
        for table, entries in declared:
            yield from ((f"{table} of {profile.builds[build].sha256}", name, value) for name, value in entries.items())


def _used(entries: Mapping[tuple[str, str], _Entry], words: set[str], sources: ScriptDigests) -> list[tuple[str, str]]:
    """The entries that these words lead to. A script can compute a name, so a call of one uses all but commands."""
    used: set[tuple[str, str]] = set()
    while True:
        calls_a_script = not words.isdisjoint(sources.offered)
        words = words | sources.words if calls_a_script else words
        found = {key for key in entries if key[1].lower() in words or (calls_a_script and key[0] != "commands")}
        if found == used:
            return sorted(used)
        used, words = found, words.union(*(entries[key].words for key in found))


def _sources(profile: Profile) -> ScriptDigests:
    return ScriptDigests([Path(script) for script in profile.scripts])


def _setting_file(value: Any) -> str | None:
    """The digest of the file whose full path a setting gives, such as a script's own message layouts."""
    if not (isinstance(value, str) and Path(value).is_absolute() and os.path.isfile(value)):  # noqa: PTH113
        return None
    if value.lower().endswith(".json"):
        with suppress(BadInputError):
            layouts = Layouts.read(Path(value))
            return digest(_layouts(layouts, layouts.messages))
    return file_digest(Path(value))


def _layouts(layouts: Layouts | None, names: Iterable[str]) -> Any:
    if layouts is None:
        return None
    messages = [[name, layouts.message(name).model_dump(exclude_defaults=True)] for name in sorted(names)]
    return [layouts.sha256, layouts.pointer_bytes, layouts.image_base, _without_comments(messages)]


def _without_comments(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_comments(inner) for key, inner in sorted(value.items()) if key not in _COMMENT_KEYS}
    return [_without_comments(inner) for inner in value] if isinstance(value, list) else value
