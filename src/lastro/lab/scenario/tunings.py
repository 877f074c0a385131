"""Resolves a tuning's name or file to one of the engine's tunings and a list of overrides, each with its source."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from lastro.core.documents import BadSyntaxError, Document, parse
from lastro.core.errors import BadInputError, in_file
from lastro.core.file_tree import is_existing_file
from lastro.core.names import find_name, quote, unknown
from lastro.lab.engine import Tuning
from lastro.lab.trace.events import flatten

SET_OPTION = "--set"
SUFFIXES = (".toml", ".json")
BASES_MAX = 32


class TuningFile(Document):
    """A tuning file: a base tuning, and values that override it."""

    description: str = ""
    base: str = Field(description="A tuning of the engine, or another tuning file.")
    imitates: str | None = Field(None, description="The original's tuning that this one was fitted to.")
    overrides: dict[str, Any] = Field({}, alias="set")


@dataclass(frozen=True)
class _Override:
    path: str
    value: Any
    source: Path | str


@dataclass(frozen=True)
class ResolvedTuning:
    """One of the engine's tunings, with the overrides from tuning files, the scenario and `--set`."""

    name: str
    base: Tuning
    imitates: str | None
    _by_folded_path: Mapping[str, _Override]

    @property
    def is_real(self) -> bool:
        return self.base.real and not self._by_folded_path

    @property
    def overrides(self) -> dict[str, Any]:
        return {each.path: each.value for each in self._by_folded_path.values()}

    def overridden(self, values: Mapping[str, Any], source: Path | str) -> "ResolvedTuning":
        merged = dict(self._by_folded_path)
        for path, value in flatten(values).items():
            # Moved to the end, because the engine applies overrides in order and paths may overlap.
            merged.pop(path.casefold(), None)
            merged[path.casefold()] = _Override(path, value, source)
        return dataclasses.replace(self, _by_folded_path=merged)

    def relocate_error(self, error: BadInputError) -> BadInputError:
        """Relocates an engine's error about an override to the file or option in which the user wrote it."""
        match error.place:
            case ("overrides", str() as path, *rest) if path.casefold() in self._by_folded_path:
                override = self._by_folded_path[path.casefold()]
                table = () if override.source == SET_OPTION else ("set",)
                return BadInputError(error.problem, (*table, override.path, *rest), override.source)
        return error


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """Overrides from `path=value` options. A value is JSON if it can be, and text otherwise."""
    overrides: dict[str, Any] = {}
    for setting in settings:
        path, equals, text = (part.strip() for part in setting.partition("="))
        if not path or not equals:
            raise BadInputError(f"{quote(setting)} sets nothing; write PATH=VALUE", file=SET_OPTION)
        overrides.pop(path, None)
        with in_file(SET_OPTION, (path,)):
            try:
                overrides[path] = parse(text)
            except BadSyntaxError:
                overrides[path] = text
    return overrides


@dataclass(frozen=True)
class TuningFinder:
    """Looks a tuning up among the engine's own and the workspace's tuning files."""

    declared: Mapping[str, Tuning]
    folder: Path | None
    """The workspace's folder of tunings."""

    def resolve(self, reference: str, relative_to: Path, chain: tuple[Path, ...] = ()) -> ResolvedTuning:
        """`chain` lists the files that are built on this tuning, so that a cycle can be detected."""
        if name := find_name(reference, self.declared):
            return ResolvedTuning(name, self.declared[name], self.declared[name].imitates, {})
        path = self._find_file(reference, relative_to)
        if path.resolve() in chain:
            circle = " -> ".join(each.name for each in (*chain, path))
            raise BadInputError(f"the bases go round in a circle ({circle}); end them with a tuning of the engine")
        if len(chain) >= BASES_MAX:
            raise BadInputError(f"more than {BASES_MAX} tuning files build on each other; merge some")
        file = TuningFile.read(path)
        with in_file(path, ("base",)):
            base = self.resolve(file.base, path.parent, (*chain, path.resolve()))
        renamed = dataclasses.replace(base, name=path.stem, imitates=file.imitates or base.imitates)
        return renamed.overridden(file.overrides, path)

    def _find_file(self, reference: str, relative_to: Path) -> Path:
        files = [path for path in sorted(self.folder.glob("*")) if path.suffix in SUFFIXES] if self.folder else []
        if reference.lower().endswith(SUFFIXES) and reference.isprintable():
            path = relative_to / reference
            namesake = next((file for file in files if file.name.casefold() == reference.casefold()), None)
            return namesake if namesake and not path.exists() else path
        matches = [file for file in files if file.stem.casefold() == reference.casefold()]
        if not matches:
            if is_existing_file(relative_to / (name := f"{reference}.toml")):
                raise BadInputError(f"unknown tuning {reference!r}; did you mean the file {name!r}?")
            raise BadInputError(unknown("tuning", reference, [*self.declared, *(file.stem for file in files)]))
        if len(matches) > 1:
            raise BadInputError(f"{reference!r} could be {matches[0]} or {matches[1]}; rename one")
        return matches[0]
