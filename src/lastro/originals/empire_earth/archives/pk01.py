"""The PK01 compression wrapper: the signature, the u32 unpacked size, a u32 that is 0, and a stream as in `dcl.py`."""

from construct import GreedyBytes, Int32ul

from lastro.pipelines import Checked, Constant, Opaque, Wrapper, layout, record
from lastro.pipelines.entries import FILE_BYTES_MAX

SIGNATURE = b"PK01"
HEADER_BYTES = 12
LAYOUT = record(
    signature=Constant(SIGNATURE),
    size=Checked(Int32ul, lambda size, _: size <= FILE_BYTES_MAX, f"a size of at most {FILE_BYTES_MAX:,} bytes"),
    reserved=Opaque(Int32ul),
    stream=GreedyBytes,
)


def is_packed(stored: bytes) -> bool:
    return len(stored) > HEADER_BYTES and stored.startswith(SIGNATURE)


def unpack(stored: bytes) -> bytes:
    # Imported here, because Numba is slow to import.
    from lastro.originals.empire_earth.archives.dcl import explode

    packed, _ = layout.read(LAYOUT, stored)
    return explode(packed.stream, packed.size, HEADER_BYTES)


def pack(data: bytes) -> bytes:
    from lastro.originals.empire_earth.archives.dcl import implode

    return layout.write(LAYOUT, {"size": len(data), "reserved": 0, "stream": implode(data)})


class Pk01(Wrapper):
    """PK01 compression. A packed file of a known format counts under that format."""

    name = "pk01"
    layout = LAYOUT

    def wraps(self, head: bytes) -> bool:
        return is_packed(head)

    def unwrap(self, stored: bytes) -> bytes:
        return unpack(stored)

    def wrap(self, data: bytes) -> bytes:
        return pack(data)
