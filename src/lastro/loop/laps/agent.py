"""Gives the user's agent its task, and runs it within a time limit."""

import os
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.core.atomic import atomic_write, write_json
from lastro.core.errors import BadInputError
from lastro.core.processes.child import Child
from lastro.loop.ranking import brief_lines
from lastro.loop.setup.instructions import instructions

RECORD_CHARACTERS_MAX = 3_000
_TASK = """\
Work on this one item:

{item}
{tried}
You are in your own git worktree, and have {minutes:g} minutes. Leave your change in the files. You need not commit,
and must not merge or push. Lastro then measures the change with the scenarios, recordings and checks as they are now.
It is accepted only if this item's gap shrinks, nothing gets worse, not even an open gap, and no goalpost has moved.

{instructions}
### Rules

{rules}
"""


@dataclass(frozen=True)
class CodingAgent:
    """The user's coding agent: a command line, and its time limit for one lap."""

    words: Sequence[str]
    timeout_s: float

    def run(self, folder: Path, environment: Mapping[str, str], task: Path, log: Path) -> int | None:
        """Returns the exit status, or None on a timeout. Every process that the agent started ends with it."""
        prompt = task.read_text("utf-8")
        words = [word.replace("{prompt_file}", str(task)) if word != "{prompt}" else prompt for word in self.words]
        variables = {**environment, "LASTRO_PROMPT": str(task), "LASTRO_ITEM": str(task.with_suffix(".json"))}
        with task.open("rb") as source, log.open("ab") as sink:
            try:
                child = Child(
                    [_resolve_argument(word, folder) for word in words],
                    cwd=folder,
                    env=variables,
                    source=source,
                    sink=sink,
                )
            except OSError as error:
                problem = f"{words[0]!r} cannot be started ({error.strerror}); name a program on PATH, or its path"
                raise BadInputError(problem, file="--agent") from None
            with child:
                status = child.wait(self.timeout_s)
            sink.write(child.tail().encode())
        return status

    def write_task(self, task: Path, brief: dict[str, Any], records: Mapping[str, str], rules: Sequence[str]) -> None:
        """Writes the prompt. `records` are the texts of rejected fixes, which the worktree may not have."""
        tried = "".join(
            f"\nWhat {id_} tried:\n\n{_quote_record(text)}\n" for id_, text in records.items() if text.strip()
        )
        item = "\n".join(brief_lines({**brief, "goals": [], "goals_omitted": 0})).removeprefix("1. ")
        minutes = round(self.timeout_s / 60, 2)
        text = _TASK.format(
            item=item, tried=tried, minutes=minutes, instructions=instructions(), rules="\n".join(rules)
        )
        with atomic_write(task) as file:
            file.write(text.encode(errors="backslashreplace"))
        write_json(task.with_suffix(".json"), brief["items"][0])


def _quote_record(record: str) -> str:
    """Truncates and indents a record, so that an unclosed code fence in it cannot swallow the rest of the task."""
    more = "\n(The rest is left out.)" * (len(record) > RECORD_CHARACTERS_MAX)
    return textwrap.indent(record[:RECORD_CHARACTERS_MAX].strip() + more, "    ")


def _resolve_argument(word: str, folder: Path) -> str:
    """Makes a path absolute if the file is not in the worktree, as the agent's own script need not be committed."""
    # Unlike Path.is_file, this does not raise for a word that is too long for a file name, such as a prompt.
    is_only_here = os.path.isfile(word) and not os.path.isfile(folder / word)  # noqa: PTH113
    return str(Path(word).absolute()) if is_only_here else word
