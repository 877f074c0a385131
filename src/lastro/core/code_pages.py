"""Checks the name of a text encoding. It adds the EBCDIC code pages that Python lacks, such as cp1047."""

from lastro.core.errors import BadInputError
from lastro.core.names import quote


def check_encoding(encoding: str) -> None:
    if encoding == "utf-8":
        return
    import ebcdic  # noqa: F401 - importing it registers them, which is slow enough to show in a short command.

    try:
        b"\0".decode(encoding, "backslashreplace")
    except (LookupError, ValueError):
        raise BadInputError(
            f"{quote(encoding)} is not an encoding; write one such as cp1252, or cp037 or cp1047 for EBCDIC",
            ("encoding",),
        ) from None
