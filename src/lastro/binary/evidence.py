"""Formats a query as evidence for a finding: the command that repeats it, tied to the file's hash."""

import shlex
from collections.abc import Sequence

from lastro.binary.analysis import Binary
from lastro.core.workspace_root import find_root

HASH_DIGITS_CITED = 16


def evidence(binary: Binary, command: str, words: Sequence[str]) -> str:
    """The text for `lastro findings add --evidence`. A file outside the workspace is cited by its name alone."""
    path, root = binary.path.absolute(), find_root()
    name = path.relative_to(root).as_posix() if root and path.is_relative_to(root) else path.name
    name = f"./{name}" if name.startswith("-") else name
    check = ["--sha256", binary.sha256[:HASH_DIGITS_CITED]]
    return "static: " + shlex.join(["lastro", "binary", command, name, *check, *words])
