"""The stored proofs, which say which commands work on which build: `knowledge/proofs/PROFILE.json`."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from lastro.core.atomic import atomic_write
from lastro.core.documents import Document, StrictModel
from lastro.core.workspace_root import find_root

_COMMAND_ONLY_DIGEST_CHARACTERS = 16
"""Old files have digests of this length, which cover only the command and its messages."""


class ProofOutcome(StrictModel):
    """The stored result of trying to prove one command."""

    verdict: Literal["proved", "failed", "inconclusive"]
    reason: str | None = None
    tuning: str | None = None
    control: str
    date: str
    digest: str
    """A digest of all that the proof depended on."""

    def why_stale(self, digest: str) -> str | None:
        """Why this proof does not apply to the command that has this digest, or None if it does."""
        if len(self.digest) == _COMMAND_ONLY_DIGEST_CHARACTERS:
            return "its proof is from an earlier Lastro, which did not record all that it depends on"
        return None if self.digest == digest else "it, or something that it uses, has changed since it was tried"


class BuildProofs(StrictModel):
    """The proofs for one build."""

    build: str
    commands: dict[str, ProofOutcome]


class ProofsFile(Document):
    """The proofs for one profile."""

    builds: dict[str, BuildProofs] = {}
    """By sha256."""


def proofs_folder() -> Path:
    return (find_root() or Path.cwd()) / "knowledge" / "proofs"


def read_proofs(profile: str) -> ProofsFile:
    path = proofs_folder() / f"{profile}.json"
    return ProofsFile.read(path) if path.exists() else ProofsFile()


def proof_status(answer: Mapping[str, Any]) -> dict[str, Any]:
    """Which commands of a session's answer are `proved` and `unproved`, and why each `stale` proof no longer counts."""
    record, digests = read_proofs(answer["profile"]).builds.get(answer["sha256"]), answer["digests"]
    proved, stale = [], {}
    for name, outcome in record.commands.items() if record else ():
        if name not in digests or outcome.verdict != "proved":
            continue
        if reason := outcome.why_stale(digests[name]):
            stale[name] = reason
        elif outcome.tuning != answer["tuning"]:
            stale[name] = f"it was proved under another tuning ({outcome.tuning or 'unknown'})"
        else:
            proved.append(name)
    return {"proved": proved, "unproved": [name for name in digests if name not in proved], "stale": stale}


def record_proofs(answer: Mapping[str, Any]) -> Path:
    """Store the results. An inconclusive one does not replace an earlier result for the same digest."""
    builds = dict(read_proofs(answer["profile"]).builds)
    outcomes = dict(builds[answer["sha256"]].commands) if answer["sha256"] in builds else {}
    shared = {"tuning": answer["tuning"], "control": answer["control"], "date": datetime.date.today().isoformat()}
    for name, tried in answer["commands"].items():
        earlier = outcomes.get(name)
        if tried["verdict"] != "inconclusive" or not earlier or earlier.digest != tried["digest"]:
            outcomes[name] = ProofOutcome(**{key: tried[key] for key in ("verdict", "reason", "digest")}, **shared)
    builds[answer["sha256"]] = BuildProofs(build=answer["build"], commands=outcomes)
    path = proofs_folder() / f"{answer['profile']}.json"
    with atomic_write(path) as file:
        file.write(ProofsFile(builds=builds).model_dump_json(indent=2, exclude_none=True).encode() + b"\n")
    return path
