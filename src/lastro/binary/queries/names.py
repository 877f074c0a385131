"""`name`."""

from lastro.binary.analysis import Binary
from lastro.binary.labels import labels_path, set_label
from lastro.binary.queries.answers import Answer
from lastro.core.errors import BadInputError


def list_names(binary: Binary) -> Answer:
    names = [{"address": address, "name": name} for address, name in sorted(binary.labels.items())]
    return Answer({"names": names}, [f"{each['address']:#x} {each['name']}" for each in names] or ["Nothing is named."])


def give_name(binary: Binary, address: int, label: str | None) -> Answer:
    """With no label, take its name away."""
    if label is None and address not in binary.labels:
        raise BadInputError(f"{address:#x} has no name of yours to remove")
    earlier = set_label(binary.sha256, binary.path.name, address, label)
    line = f"{address:#x} is {label or 'unnamed'}" + (f"; it was {earlier}" if earlier else "")
    document = {"address": address, "name": label, "earlier": earlier, "file": str(labels_path(binary.sha256))}
    return Answer(document, [line])
