"""The user's names for addresses, kept in the workspace as `knowledge/binaries/<sha256>.json`."""

import json
import re
from contextlib import suppress
from pathlib import Path

from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError
from lastro.core.names import printable, quote
from lastro.core.workspace_root import find_root

LABEL_CHARACTERS_MAX = 200
GENERATED_NAME = re.compile(
    r"function_(?P<start>[0-9a-f]{1,16})|(?P<class>.+)::(?:vftable|slot_(?P<slot>\d{1,6}))(?:_at_(?P<offset>\d{1,9}))?"
)


def labels_path(sha256: str) -> Path:
    return (find_root() or Path.cwd()) / "knowledge" / "binaries" / f"{sha256}.json"


def read_labels(sha256: str) -> dict[int, str]:
    if not (path := labels_path(sha256)).exists():
        return {}
    labels = _read_unedited(path)
    if labels is None:
        # Imported only for an edited file, since importing pydantic takes longer than a whole query.
        from lastro.binary.labels_schema import LabelsFile

        labels = {int(address, 16): label for address, label in LabelsFile.read(path).names.items()}
    return labels


def _read_unedited(path: Path) -> dict[int, str] | None:
    """The names, if the file is byte for byte what `set_label` would write for them."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        document = json.loads(content := path.read_bytes())
        labels = {int(address, 16): str(label) for address, label in document["names"].items()}
        if content == _encoded(document["file"], labels):
            return labels
    return None


def _encoded(file_name: str, labels: dict[int, str]) -> bytes:
    names = {hex(each): labels[each] for each in sorted(labels)}
    return json.dumps({"format": 1, "file": file_name, "names": names}, indent=2).encode() + b"\n"


def set_label(sha256: str, file_name: str, address: int, label: str | None) -> str | None:
    """Names an address, or removes its name if `label` is None. Returns the previous name."""
    from filelock import FileLock

    path = labels_path(sha256)
    try:
        with FileLock(path.parents[2] / ".lastro" / "binaries.lock"):
            labels = read_labels(sha256)
            earlier = labels.pop(address, None)
            if label is not None:
                _check_label(label, labels)
                labels[address] = label
            with atomic_write(path) as file:
                file.write(_encoded(printable(file_name), labels))
    except OSError as error:
        advice = "check the permissions of its folder and of .lastro"
        raise BadInputError(f"cannot be written ({error.strerror}); {advice}", file=path) from None
    return earlier


def _check_label(label: str, labels: dict[int, str]) -> None:
    is_word = label.isprintable() and not any(each in label for each in " +") and not label[:1].isdigit()
    if not (is_word and 0 < len(label) <= LABEL_CHARACTERS_MAX):
        raise BadInputError(
            f"{quote(label)} cannot be a name; use up to {LABEL_CHARACTERS_MAX} characters, with no space or '+', "
            "and no digit first"
        )
    if GENERATED_NAME.fullmatch(label):
        raise BadInputError(f"{quote(label)} has the form of the names that Lastro makes; choose another")
    if taken := [address for address, each in labels.items() if each == label]:
        raise BadInputError(f"{quote(label)} already names {taken[0]:#x}; choose another, or remove that one")
