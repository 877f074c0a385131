"""Limits the size of answers. An answer that is cut is saved whole in a file, and the tool `more` reads on in it."""

import json
import re
import secrets
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from lastro.core.atomic import write_json
from lastro.core.documents import WholeNumber
from lastro.core.errors import BadInputError
from lastro.core.names import match_name, quote
from lastro.mcp.arguments import ToolArguments
from lastro.mcp.catalogue import CatalogueEntry
from lastro.mcp.declarations import Offer
from lastro.mcp.tool import McpTool, ToolAction
from lastro.mcp.truncation import CUTS_BYTES_MAX, encode, encoded_size, failures_first, pointer_step, truncate
from lastro.memory.store import KnowledgeStore

ANSWER_BYTES_MAX = 20_000
INDIVISIBLE_BYTES_MAX = 60_000
VALUE_BYTES_MAX = ANSWER_BYTES_MAX - CUTS_BYTES_MAX - 500
ANSWERS_KEPT = 50
FOLDER = "answers"
_Count = Annotated[WholeNumber, Field(ge=0), WithJsonSchema({"type": "integer", "minimum": 0})]

MORE = CatalogueEntry(
    "more",
    "Read on in an answer that was cut, without running anything again. Pass the `answer` of its `left_out`, with the "
    "`at` and `skip` of one of its `cuts`. The part comes as `value`.",
    is_read_only=True,
)


class MoreArguments(ToolArguments):
    """The arguments of `more`, the one tool that runs no command."""

    answer: str = Field(description="The id that `left_out` gives.", pattern=r"^[0-9a-f]{8}$")
    at: str = Field("", description="A JSON Pointer into it, such as /results/3/measures. Default: the whole.")
    skip: _Count = Field(0, description="How many items, members or characters to skip.")


MORE_TOOL = McpTool(MORE, {"": ToolAction(Offer(MORE), summary="", model=MoreArguments, required=["answer"])})


def encode_within_limit(document: dict[str, Any], root: Path | None, *, is_indivisible: bool = False) -> str:
    if len(whole := encode(document)) <= (INDIVISIBLE_BYTES_MAX if is_indivisible else ANSWER_BYTES_MAX):
        return whole.decode()
    document = failures_first(document)
    kept, cuts = truncate(document, VALUE_BYTES_MAX)
    return encode({**kept, "left_out": _describe_cuts(cuts, _save_whole(document, root) if root else None)}).decode()


def read_more(request: MoreArguments, root: Path) -> str:
    try:
        value = json.loads((_folder(root) / f"{request.answer}.json").read_bytes())
    except (OSError, ValueError):
        problem = (
            f"{request.answer} is not among the last {ANSWERS_KEPT} answers of this workspace; "
            "pass the `workspace` that gave it, or make the call again"
        )
        raise BadInputError(problem, ("answer",)) from None
    at = ""
    for step in request.at.removeprefix("/").split("/") if request.at else ():
        value, step = _member(value, step)
        at += f"/{step}"
    kept, cuts = truncate(value, VALUE_BYTES_MAX, at, request.skip)
    return encode({"value": kept} | ({"left_out": _describe_cuts(cuts, request.answer)} if cuts else {})).decode()


def _member(value: Any, step: str) -> tuple[Any, str]:
    if isinstance(value, dict):
        members = {pointer_step(key): each for key, each in value.items()}
        step = match_name("key", step, members, ("at",))
        return members[step], step
    if isinstance(value, list) and re.fullmatch(r"[0-9]{1,9}", step) and int(step) < len(value):
        return value[int(step)], step
    raise BadInputError(f"there is no {quote(step)} in {quote(value)}; take `at` from the answer's cuts", ("at",))


def _describe_cuts(cuts: list[dict[str, Any]], name: str | None) -> dict[str, Any]:
    listed = sum(total <= CUTS_BYTES_MAX for total in accumulate(encoded_size(cut) + len(",") for cut in cuts))
    listing = {"cuts": cuts[:listed], **({"cuts_not_listed": len(cuts) - listed} if cuts[listed:] else {})}
    if name is None:
        return {**listing, "how": "The whole answer could not be kept in a file. Ask for less."}
    how = f"Call `more` with this answer and a cut's at and skip, or read .lastro/{FOLDER}/{name}.json."
    return {"answer": name, **listing, "how": f"{how} What has not passed comes first."}


def _save_whole(document: dict[str, Any], root: Path) -> str | None:
    name = secrets.token_hex(4)
    try:
        folder = _folder(root)
        write_json(folder / f"{name}.json", document)
    except (OSError, BadInputError):
        return None
    with suppress(OSError):  # Another call may be deleting them too.
        for old in sorted(folder.glob("*.json"), key=lambda file: file.stat().st_mtime_ns)[:-ANSWERS_KEPT]:
            old.unlink()
    return name


def _folder(root: Path) -> Path:
    return KnowledgeStore(root).cache() / FOLDER
