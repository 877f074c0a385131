"""What the memory's commands share. Their output is plain lines, which cost an agent the fewest tokens."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lastro.cli.common.output import say
from lastro.core.errors import in_file
from lastro.core.names import counted

if TYPE_CHECKING:
    from lastro.memory.store import Problem

topic_option = click.option(
    "--topic", "topics", metavar="TOPIC", multiple=True, help="A subject, such as billing. Repeatable."
)
body_option = click.option("--body", metavar="TEXT", default="", help="Markdown, or @FILE for a file's text.")


def read_body(given: str) -> str:
    from lastro.memory.store import read_text

    if not given.startswith("@"):
        return given
    with in_file(given[1:]):
        return read_text(Path(given[1:]))


def say_problems(problems: Sequence[Problem], checked: str, *, as_json: bool) -> int:

    verdict = "fail" if problems else "pass"
    document = {"verdict": verdict, "problems": [each._asdict() for each in problems]}
    summary = f"{verdict.upper()} {counted(len(problems), 'problem')} in {checked}"
    say(document, [*map(str, problems), summary], as_json=as_json)
    return 1 if problems else 0


def note_lines(note: dict[str, Any]) -> Iterator[str]:
    """A finding, a question or a fix, as `describe` gives it."""
    advice = {True: "cite", False: "DO NOT CITE"}.get(note.get("cite", ""), note["status"])
    yield f"{note['id']} [{advice}] {note['title']}"
    files = [f"touches {', '.join(note['files'])}"] if note.get("files") else []
    answers = [f"answered by {', '.join(note['answered_by'])}"] if "answered_by" in note else []
    claims = [f"claim: {each}" for each in note.get("claims", ())]
    details = [note.get("reason"), note.get("excerpt"), *claims, *files, *answers]
    yield from (f"  {detail}" for detail in details if detail)
