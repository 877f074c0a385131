"""Reads the requests of an access log in the common or the combined format."""

import re
from typing import Any

from lastro.core.errors import BadInputError
from lastro.core.names import counted
from lastro.lab.traffic.sanitising import Sanitiser

_REQUEST = re.compile(r'(?:"|\s|^)([A-Z]{3,10}) (?:https?://[^/\s]+)?(/\S*) HTTP/[\d.]+')
_HAS_NO_BODY = ("GET", "HEAD", "OPTIONS", "DELETE")


def read_access_log(text: str) -> tuple[list[dict[str, Any]], list[str]]:
    """Each different request once, in order, and notes on what is left out."""
    lines = [line for line in text.splitlines() if line.strip()]
    found = [(match[1], _unescaped(match[2])) for line in lines if (match := _REQUEST.search(line))]
    if not found:
        raise BadInputError('is not a HAR file, an OpenAPI document, or a log with lines such as "GET / HTTP/1.1"')
    kept = [each for each in dict.fromkeys(found) if each[0] in _HAS_NO_BODY]
    sanitiser = Sanitiser(is_one_user=False)
    paths = [sanitiser.path(path) for _, path in kept]
    requests = dict.fromkeys(zip((method for method, _ in kept), paths, strict=True))
    with_body, others = sum(method not in _HAS_NO_BODY for method, _ in found), len(lines) - len(found)
    notes = [f"{counted(with_body, 'request')} left out, as a log does not have a request's body"] * bool(with_body)
    notes += [f"{counted(others, 'line')} without a request left out"] * bool(others)
    return [{"method": method, "path": path} for method, path in requests], notes


def _unescaped(path: str) -> str:
    """Servers log a quote or a byte that is not ASCII as an escape."""
    return re.sub(r"\\x([0-9A-Fa-f]{2})", r"%\1", path).replace('\\"', "%22").replace("\\\\", "%5C")
