"""The record of which commands are proved on which build: `knowledge/proofs/PROFILE.json`."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from lastro.core.atomic import atomic_write
from lastro.core.documents import Document, Model
from lastro.core.places import find_root


class Outcome(Model):
    verdict: Literal["proved", "failed", "inconclusive"]
    reason: str | None = None
    tuning: str | None = None
    control: str
    date: str
    digest: str
    """Of the command as it was then."""


class BuildProofs(Model):
    build: str
    commands: dict[str, Outcome]


class Proofs(Document):
    builds: dict[str, BuildProofs] = {}
    """By sha256."""


def proofs_folder() -> Path:
    return (find_root() or Path.cwd()) / "knowledge" / "proofs"


def read_proofs(profile: str) -> Proofs:
    path = proofs_folder() / f"{profile}.json"
    return Proofs.read(path) if path.exists() else Proofs()


def proved_commands(profile: str, sha256: str, digests: Mapping[str, str]) -> list[str]:
    """Of these commands, those that were proved on this build as they are now."""
    record = read_proofs(profile).builds.get(sha256)
    outcomes = record.commands if record else {}
    return [name for name, each in outcomes.items() if each.verdict == "proved" and each.digest == digests.get(name)]


def record_proofs(answer: Mapping[str, Any]) -> Path:
    """An inconclusive try says nothing, so it does not replace what an earlier one found of the same command."""
    builds = dict(read_proofs(answer["profile"]).builds)
    outcomes = dict(builds[answer["sha256"]].commands) if answer["sha256"] in builds else {}
    shared = {"tuning": answer["tuning"], "control": answer["control"], "date": datetime.date.today().isoformat()}
    for name, tried in answer["commands"].items():
        earlier = outcomes.get(name)
        if tried["verdict"] != "inconclusive" or not earlier or earlier.digest != tried["digest"]:
            outcomes[name] = Outcome(**{key: tried[key] for key in ("verdict", "reason", "digest")}, **shared)
    builds[answer["sha256"]] = BuildProofs(build=answer["build"], commands=outcomes)
    path = proofs_folder() / f"{answer['profile']}.json"
    with atomic_write(path) as file:
        file.write(Proofs(builds=builds).model_dump_json(indent=2, exclude_none=True).encode() + b"\n")
    return path
