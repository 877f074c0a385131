"""harbour.cpp, built for 32-bit Windows."""

from pathlib import Path

from building import Built, build_pe

HERE = Path(__file__).parent
IMPORTS = "kernel32.dll Sleep@4 GetCommandLineA@0", "msvcrt.dll strstr _except_handler3"


def build_harbour(link_options: tuple[str, ...] = ()) -> Built:
    return build_pe((HERE / "harbour.cpp",), imports=IMPORTS, link_options=link_options)
