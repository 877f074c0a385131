"""An answer or an error as JSON, so that it can pass between processes and machines."""

from collections.abc import Callable
from typing import Any

from lastro.core.errors import BadInputError, EngineError, LastroError

Message = dict[str, Any]


def capture_outcome(work: Callable[[], Message]) -> Message:
    """Run the work, and return its answer or its error as a message."""
    try:
        return {"answer": work()}
    except BadInputError as error:
        return {"error": {**error.to_json(), "kind": "bad_input", "message": error.problem}}
    except LastroError as error:
        return {"error": {"kind": "engine", "message": str(error)}}


def unwrap_outcome(outcome: Message) -> Message:
    """Return the answer in a message from `capture_outcome`, or raise its error."""
    if error := outcome.get("error"):
        if error["kind"] == "bad_input":
            raise BadInputError(error["message"], error["place"], error["file"])
        raise EngineError(error["message"])
    answer: Message = outcome["answer"]
    return answer
