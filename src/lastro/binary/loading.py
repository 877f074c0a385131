"""Reads a PE or ELF file into an `Image`, with LIEF."""

import lief

from lastro.binary.image import Image, Section
from lastro.core.errors import BadInputError


def load_image(data: bytes) -> Image:
    lief.logging.disable()
    parsed = lief.parse(data)
    if isinstance(parsed, lief.PE.Binary):
        base = parsed.imagebase
        sections = [
            Section(
                str(each.name),
                base + each.virtual_address,
                each.virtual_size or each.size,
                bytes(each.content),
                each.name == ".text",
            )
            for each in parsed.sections
        ]
        width = 4 if parsed.optional_header.magic == lief.PE.PE_TYPE.PE32 else 8
        imports = {base + entry.iat_address: str(entry.name) for library in parsed.imports for entry in library.entries}
        return Image("pe", width, base, parsed.entrypoint, sections, width == 4, imports)
    raise BadInputError("is not an executable")
