"""What `lastro init` does for a service: its first requests, and the lines that would allow for what it generates."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from lastro.core.engine_settings import PORT_WORD
from lastro.core.names import as_toml
from lastro.lab.databases.interface import SQLITE_SIGNATURE
from lastro.lab.program_output import ProgramOutput, Response
from lastro.lab.services.credentials import HTML_FIELD, named_scalars

FIRST_REQUESTS = [{"method": "GET", "path": "/"}]
_TIME = re.compile(r"\d\d:\d\d|^1\d{9}(\d{3}|\.\d+)?$")


def engine_key(command: str) -> str:
    """The key under which a command of `lastro init` goes into the engine's table."""
    if re.fullmatch(r"https?://\S+", command):
        return "url"
    return "serve" if PORT_WORD in command else "run"


def suggest_for_service(first: ProgramOutput, second: ProgramOutput) -> list[str]:
    """Lines for the original's table, for the values in which two of its runs differ."""
    generated, ignored, headers = list[str](), list[str](), list[str]()
    for pair in zip(first.responses or (), second.responses or (), strict=False):
        ours, theirs = (dict(_values(each)) for each in pair)
        for (part, *steps), value in ours.items():
            if theirs.get((part, *steps), value) == value:
                continue
            keys = [each for each in steps if not each.isdigit()]
            if part == "json" and keys and _TIME.search(str(value)):
                ignored.append(".".join(keys))
            elif keys:
                (headers if part == "headers" and keys != ["location"] else generated).append(keys[-1])
    lists = {"generated": generated, "output.ignore": ignored, "ignore_headers": headers}
    return [f"{key} = [{', '.join(map(as_toml, dict.fromkeys(each)))}]" for key, each in lists.items() if each]


def _values(response: Response) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in response.headers:
        cookie = value.partition(";")[0].partition("=")
        yield (("cookies", cookie[0]), cookie[2]) if name == "set-cookie" else (("headers", name), value)
    yield from ((("field", name), value) for name, value in HTML_FIELD.findall(response.body.decode(errors="replace")))
    with suppress(ValueError, RecursionError):
        yield from named_scalars(json.loads(response.body), ("json",))


def find_databases(output: ProgramOutput) -> Sequence[str]:
    """The SQLite files that a run has written, whose bytes would differ where their tables do not."""
    names = (name for name, each in output.files.items() if each.content.startswith(SQLITE_SIGNATURE))
    return [name for name in names if not name.startswith(("~", "$", "..", "{"))]
