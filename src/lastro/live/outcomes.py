"""An answer or an error as JSON, so that it can pass between processes and machines."""

from collections.abc import Callable
from typing import Any

from lastro.core.errors import BadInputError, EngineError, LastroError

Message = dict[str, Any]


def outcome_of(work: Callable[[], Message]) -> Message:
    """Its answer or its error, as a message."""
    try:
        return {"answer": work()}
    except BadInputError as error:
        return {"error": {**error.to_json(), "kind": "bad_input", "message": error.problem}}
    except LastroError as error:
        return {"error": {"kind": "engine", "message": str(error)}}


def answer_in(outcome: Message) -> Message:
    """The inverse of `outcome_of`."""
    if error := outcome.get("error"):
        if error["kind"] == "bad_input":
            raise BadInputError(error["message"], error["place"], error["file"])
        raise EngineError(error["message"])
    answer: Message = outcome["answer"]
    return answer
