"""Keeps answers within a size. The whole of one that was cut stays in a file, from which `more` goes on."""

import json
import re
import secrets
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

from pydantic import Field

from lastro.core.atomic import write_json
from lastro.core.errors import BadInputError
from lastro.core.names import match_name, quote
from lastro.mcp.arguments import Count, Located, about
from lastro.mcp.tool import Action, Tool
from lastro.mcp.truncation import CUTS_BYTES_MAX, cut_down, encode, pointer_step, size, trouble_first
from lastro.memory.store import Knowledge

ANSWER_BYTES_MAX = 20_000
INDIVISIBLE_BYTES_MAX = 60_000
VALUE_BYTES_MAX = ANSWER_BYTES_MAX - CUTS_BYTES_MAX - 500
ANSWERS_KEPT = 50
FOLDER = "answers"


class More(Located):
    answer: str = about("As `left_out` gives it.", pattern=r"^[0-9a-f]{8}$")
    at: str = Field("", description="A JSON Pointer into it, such as /results/3/measures. Default: the whole.")
    skip: Count = Field(0, description="The items, members or characters to pass over.")


MORE = Tool(
    "more",
    "Read on in an answer that was cut, without running anything again. Pass the `answer` of its `left_out`, with the "
    "`at` and `skip` of one of its `cuts`. The part comes as `value`.",
    More,
    Action("", options="answer at? skip?"),
    is_read_only=True,
)


def bounded(document: dict[str, Any], root: Path | None, *, is_indivisible: bool = False) -> str:
    if len(whole := encode(document)) <= (INDIVISIBLE_BYTES_MAX if is_indivisible else ANSWER_BYTES_MAX):
        return whole.decode()
    document = trouble_first(document)
    kept, cuts = cut_down(document, VALUE_BYTES_MAX)
    return encode({**kept, "left_out": _left_out(cuts, _keep(document, root) if root else None)}).decode()


def read_more(asked: More, root: Path) -> str:
    try:
        value = json.loads((_folder(root) / f"{asked.answer}.json").read_bytes())
    except (OSError, ValueError):
        problem = f"only the last {ANSWERS_KEPT} are kept, each in its `workspace`; pass that, or make the call again"
        raise BadInputError(problem, ("answer",)) from None
    at = ""
    for step in asked.at.removeprefix("/").split("/") if asked.at else ():
        value, step = _member(value, step)
        at += f"/{step}"
    kept, cuts = cut_down(value, VALUE_BYTES_MAX, at, asked.skip)
    return encode({"value": kept} | ({"left_out": _left_out(cuts, asked.answer)} if cuts else {})).decode()


def _member(value: Any, step: str) -> tuple[Any, str]:
    if isinstance(value, dict):
        members = {pointer_step(key): each for key, each in value.items()}
        step = match_name("key", step, members, ("at",))
        return members[step], step
    if isinstance(value, list) and re.fullmatch(r"[0-9]{1,9}", step) and int(step) < len(value):
        return value[int(step)], step
    raise BadInputError(f"there is no {quote(step)} in {quote(value)}; take `at` from the answer's cuts", ("at",))


def _left_out(cuts: list[dict[str, Any]], name: str | None) -> dict[str, Any]:
    listed = sum(total <= CUTS_BYTES_MAX for total in accumulate(size(cut) + len(",") for cut in cuts))
    told = {"cuts": cuts[:listed], **({"cuts_not_listed": len(cuts) - listed} if cuts[listed:] else {})}
    if name is None:
        return {**told, "how": "The whole could not be kept. Ask for less."}
    how = f"Call `more` with this answer and a cut's at and skip, or read .lastro/{FOLDER}/{name}.json."
    return {"answer": name, **told, "how": f"{how} What has not passed comes first."}


def _keep(document: dict[str, Any], root: Path) -> str | None:
    name = secrets.token_hex(4)
    try:
        folder = _folder(root)
        write_json(folder / f"{name}.json", document)
    except (OSError, BadInputError):
        return None
    with suppress(OSError):  # Another call may be clearing up too.
        for old in sorted(folder.glob("*.json"), key=lambda file: file.stat().st_mtime_ns)[:-ANSWERS_KEPT]:
            old.unlink()
    return name


def _folder(root: Path) -> Path:
    return Knowledge(root).cache() / FOLDER
