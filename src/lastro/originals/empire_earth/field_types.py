"""The string and number types that the game's file formats share. Every number is little-endian."""

from lastro.pipelines import Text

STRING = Text(ending=b"\0")
STRING_BYTES_MIN = 5
FLOAT = "<f4"
