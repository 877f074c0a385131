"""The `name` command: lists, sets and removes the user's names for addresses."""

from lastro.binary.analysis import Binary
from lastro.binary.labels import labels_path, set_label
from lastro.binary.queries.results import QueryResult
from lastro.core.errors import BadInputError


def list_names(binary: Binary) -> QueryResult:
    names = [{"address": address, "name": name} for address, name in sorted(binary.labels.items())]
    return QueryResult(
        {"names": names}, [f"{each['address']:#x} {each['name']}" for each in names] or ["Nothing is named."]
    )


def give_name(binary: Binary, address: int, label: str | None) -> QueryResult:
    """Names an address, or removes its name if `label` is None."""
    if label is None and address not in binary.labels:
        raise BadInputError(f"{address:#x} has no name of yours to remove; omit the address to list your names")
    earlier = set_label(binary.sha256, binary.path.name, address, label)
    line = f"{address:#x} is {label or 'unnamed'}" + (f"; it was {earlier}" if earlier else "")
    document = {"address": address, "name": label, "earlier": earlier, "file": str(labels_path(binary.sha256))}
    return QueryResult(document, [line])
