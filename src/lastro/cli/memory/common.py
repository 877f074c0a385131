"""The options and output that the memory's commands share. They print plain lines, which cost the fewest tokens."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lastro.cli.common.output import print_answer
from lastro.core.errors import in_file
from lastro.core.names import counted
from lastro.mcp.declarations import (
    BODY,
)

if TYPE_CHECKING:
    from lastro.memory.store import FileProblem

topic_option = click.option(
    "--topic", "topics", metavar="TOPIC", multiple=True, help="A topic, such as billing. Repeatable."
)
body_option = click.option("--body", type=BODY, metavar="TEXT|@FILE", default="", help="The details, in Markdown.")


def read_body(given: str) -> str:
    from lastro.memory.store import read_text

    if not given.startswith("@"):
        return given
    with in_file(given[1:]):
        return read_text(Path(given[1:]))


def print_problems(problems: Sequence[FileProblem], checked: str, *, as_json: bool) -> int:
    """Returns the exit status."""
    verdict = "fail" if problems else "pass"
    document = {"verdict": verdict, "problems": [each._asdict() for each in problems]}
    summary = f"{verdict.upper()} {counted(len(problems), 'problem')} in {checked}"
    print_answer(document, [*map(str, problems), summary], as_json=as_json)
    return 1 if problems else 0


def note_lines(note: dict[str, Any]) -> Iterator[str]:
    """The lines for a finding, a question or a fix, from what `describe` returns."""
    advice = {True: "cite", False: "DO NOT CITE"}.get(note.get("cite", ""), note["status"])
    yield f"{note['id']} [{advice}] {note['title']}"
    files = [f"touches {', '.join(note['files'])}"] if note.get("files") else []
    answers = [f"answered by {', '.join(note['answered_by'])}"] if "answered_by" in note else []
    claims = [f"claim: {each}" for each in note.get("claims", ())]
    details = [note.get("reason"), note.get("excerpt"), *claims, *files, *answers]
    yield from (f"  {detail}" for detail in details if detail)
