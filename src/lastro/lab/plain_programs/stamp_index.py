"""An index of file stamps (mode, size and times). Each folder's are packed, so unchanged folders compare quickly."""

import marshal
from collections.abc import Iterator, Mapping, MutableMapping

Stamps = dict[str, tuple[int, ...]]
Packed = dict[str, tuple[int, bytes]]
"""By folder, the number of its entries and their stamps."""
_WITHOUT_REFERENCES = 2
"""The newest version of `marshal` that always gives equal bytes for equal values."""


class StampIndex(MutableMapping[str, tuple[int, ...]]):
    """A mapping from a file's path to its stamp. A folder's own path ends with a slash, or is empty for the top."""

    def __init__(self, packed: Packed | None = None) -> None:
        self._packed: Packed = packed or {}
        self._open: dict[str, Stamps] = {}

    def add_folder(self, folder: str, stamps: Mapping[str, tuple[int, ...]]) -> None:
        if stamps:
            self._packed[folder] = len(stamps), marshal.dumps(sorted(stamps.items()), _WITHOUT_REFERENCES)

    def pack(self) -> Packed:
        while self._open:
            self.add_folder(*self._open.popitem())
        return self._packed

    def differing(self, other: "StampIndex") -> list[str]:
        """The paths that only one has, or that have other stamps, in order."""
        ours, theirs = dict(self.pack()), dict(other.pack())
        folders = [folder for folder in {*ours, *theirs} if ours.get(folder) != theirs.get(folder)]
        changes = ((folder, self._entries(folder).items() ^ other._entries(folder).items()) for folder in folders)
        return sorted({folder + name for folder, items in changes for name, _ in items})

    def named(self, name: str) -> list[str]:
        """The paths of the entries of this name."""
        folders = [folder for folder, (_, packed) in self.pack().items() if name.encode() in packed]
        return [folder + name for folder in folders if name in self._entries(folder)]

    def below(self, path: str) -> list[str]:
        folders = [folder for folder in self.folders() if folder.startswith(f"{path}/")]
        return [folder + name for folder in folders for name in self._entries(folder)]

    def is_empty(self, path: str) -> bool:
        return not self._entries(f"{path}/")

    def folders(self) -> list[str]:
        return [*self._packed, *self._open]

    def __getitem__(self, path: str) -> tuple[int, ...]:
        folder, slash, name = path.rpartition("/")
        return self._entries(folder + slash)[name]

    def __setitem__(self, path: str, stamp: tuple[int, ...]) -> None:
        folder, slash, name = path.rpartition("/")
        self._entries(folder + slash)[name] = stamp

    def __delitem__(self, path: str) -> None:
        folder, slash, name = path.rpartition("/")
        del self._entries(folder + slash)[name]

    def __iter__(self) -> Iterator[str]:
        return iter([folder + name for folder in self.folders() for name in self._entries(folder)])

    def __len__(self) -> int:
        return sum(count for count, _ in self._packed.values()) + sum(map(len, self._open.values()))

    def _entries(self, folder: str) -> Stamps:
        if folder not in self._open:
            packed = self._packed.pop(folder, None)
            self._open[folder] = dict(marshal.loads(packed[1])) if packed else {}
        return self._open[folder]
