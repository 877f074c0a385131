"""Limits on the size of the code index, so that a crafted file cannot exhaust the memory."""

from lastro.core.errors import BadInputError

LIMITS = {
    "bytes of code": 64 << 20,
    "jumps, references and pieces of code": 8_000_000,
    "possible pointers": 2_000_000,
    "strings": 2_000_000,
}


def check_limit(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise BadInputError(f"has more than {LIMITS[what]:,} {what}, which is too many to index; give a smaller module")
