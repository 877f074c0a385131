"""The workspace's pipelines and proved commands, as the page shows them. Unused plugins are not loaded."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.plugins import catch_plugin_errors
from lastro.core.workspace import Workspace
from lastro.live.profile.discovery import installed_names, workspace_profiles
from lastro.live.profile.loader import find_profile
from lastro.live.profile.model import Profile
from lastro.live.proofs.dependencies import digests_of
from lastro.live.proofs.store import BuildProofs, ProofOutcome, proofs_folder, read_proofs
from lastro.memory.notes.identifiers import normalise_text
from lastro.memory.store import FileProblem
from lastro.pipelines.pipeline import Step
from lastro.pipelines.registry import installed_suites, own_files, steps_in
from lastro.pipelines.scripts import declared_pipeline

PROVED, UNPROVED = "proved", "unproved"


@dataclass(frozen=True)
class PipelineRow:
    """One pipeline on the page."""

    suite: str
    name: str
    patterns: str
    summary: str

    @classmethod
    def of(cls, step: Step, suite: str | None = None) -> "PipelineRow":
        return cls(suite or str(step.suite), str(step.name), " ".join(step.patterns), str(step.summary))


@dataclass(frozen=True)
class CommandRow:
    """One command of a live profile, and whether it is proved."""

    name: str
    status: str
    remark: str
    date: str = ""


@dataclass(frozen=True)
class BuildRow:
    """A profile's commands on one build of the original."""

    profile: str
    title: str
    name: str | None
    """None if no command has been tried on any build."""
    commands: list[CommandRow]

    @property
    def proved(self) -> int:
        return sum(each.status == PROVED for each in self.commands)


@dataclass
class Tooling:
    """The data for the report's sections on pipelines and proved commands."""

    pipelines: list[PipelineRow] = field(default_factory=list)
    builds: list[BuildRow] = field(default_factory=list)
    problems: list[FileProblem] = field(default_factory=list)


def read_tooling(workspace: Workspace, topics: Sequence[str]) -> Tooling:
    """An installed suite or profile is included if `lastro.toml`, a topic, a file of proofs or a pipeline names it."""
    found = Tooling()
    with chdir(workspace.root):
        own = [
            PipelineRow.of(declared_pipeline(*each, workspace.root)) for each in workspace.settings.pipelines.items()
        ]
        for file in own_files(workspace):
            with _collecting_problems(found, workspace, file), catch_plugin_errors("pipeline", BadInputError):
                own += map(PipelineRow.of, steps_in(file))
        found.pipelines += own
        profiles = [*workspace_profiles(), *(path.stem for path in sorted(proofs_folder().glob("[!.]*.json")))]
        named = _words(" | ".join([*_texts(workspace), *topics, *profiles, *(step.suite for step in own)]))
        for entry in (entry for entry in installed_suites() if _words(entry.name) in named):
            with _collecting_problems(found, workspace, entry.name), catch_plugin_errors("suite", BadInputError):
                steps = [step for step in entry.load().steps if all(step.name != each.name for each in own)]
                found.pipelines += [PipelineRow.of(step, entry.name) for step in steps]
        for name in dict.fromkeys([*profiles, *(name for name in installed_names() if _words(name) in named)]):
            found.builds += _read_builds(found, workspace, name)
    return found


@contextmanager
def _collecting_problems(found: Tooling, workspace: Workspace, source: Path | str) -> Iterator[None]:
    """Turns bad input into a problem to list on the page."""
    try:
        yield
    except BadInputError as error:
        file = error.file or source
        name = workspace.name_of(file) if isinstance(file, Path) and file.is_relative_to(workspace.root) else str(file)
        found.problems.append(FileProblem(name, str(BadInputError(error.problem, error.place))))


def _texts(workspace: Workspace) -> Iterator[str]:
    """The values of `lastro.toml` that say what the workspace is about."""
    settings = workspace.settings
    yield settings.remake or ""
    yield from (text for goal in settings.goals for text in (goal.title, goal.topic or "", *goal.scenarios))
    yield from (text for each in settings.comparisons for text in (each.original or "", *each.scenarios))


def _words(text: str) -> str:
    """The words between spaces, so that `in` finds whole words, whatever joined them."""
    return " ".join(["", *re.findall(r"[^\W_]+|[|]", normalise_text(text)), ""])


def _read_builds(found: Tooling, workspace: Workspace, name: str) -> Iterator[BuildRow]:
    records: list[BuildProofs] = []
    with _collecting_problems(found, workspace, name):
        records += read_proofs(name).builds.values()
    with _collecting_problems(found, workspace, proofs_folder() / f"{name}.json"):
        profile = find_profile(name)
        digests, title = digests_of(profile, profile.provable), profile.title or name
        yield from (
            BuildRow(name, title, each.build, list(_commands(profile, digests, each.commands))) for each in records
        )
        if not records:
            yield BuildRow(name, title, None, list(_commands(profile, digests, {})))


def _commands(
    profile: Profile, digests: Mapping[str, str], outcomes: Mapping[str, ProofOutcome]
) -> Iterator[CommandRow]:
    for name, digest in digests.items():
        outcome, description = outcomes.get(name), profile.commands[name].description
        if not outcome:
            yield CommandRow(name, UNPROVED, description)
        elif reason := outcome.why_stale(digest):
            yield CommandRow(name, UNPROVED, f"{reason[0].upper()}{reason[1:]}.", outcome.date)
        else:
            yield CommandRow(name, outcome.verdict, outcome.reason or description, outcome.date)
