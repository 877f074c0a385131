"""An x86 interpreter that tracks where each byte came from."""
