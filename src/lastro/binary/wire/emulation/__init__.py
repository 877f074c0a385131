"""An x86 emulator with taint tracking: it records where each byte came from."""
