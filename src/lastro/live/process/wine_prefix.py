"""The Wine prefix that Windows programs run in, and the environment that selects it."""

import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from lastro.binary.cache import FOLDER_VARIABLE
from lastro.core.errors import BadInputError, EngineError
from lastro.core.processes.child import Child, describe_tail

INSTALL_WINE = (
    "install Wine with its 32-bit half "
    "(on Debian: dpkg --add-architecture i386; apt-get update; apt-get install wine wine32:i386)"
)
CREATING_S_MAX = 300
LINGER_S = 4
"""How long Wine's server and services outlast the last program. A launch within that time need not boot them."""

# After a crash the debugger would wait for a click, and the menu builder writes to the user's desktop.
_QUIET = "winedbg.exe=d;winemenubuilder.exe=d"
# Errors only, but not the one at each boot about the missing menu builder, which would be blamed for any failure.
_LOGGED = "fixme-all,err-wineboot"
# These two make a new prefix offer to download .NET and a browser engine.
_NO_DOWNLOADS = "mscoree,mshtml="


def wine_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """The environment with the user's `WINEPREFIX`, or else with Lastro's own, which is created if need be."""
    if not shutil.which("wine", path=environment.get("PATH")):
        raise BadInputError(f"a Windows program needs Wine, and `wine` is not on PATH; {INSTALL_WINE}")
    prefix = environment.get("WINEPREFIX")
    if not prefix:
        cache = Path(environment.get(FOLDER_VARIABLE) or user_cache_path("lastro", appauthor=False))
        prefix = str(make_prefix(cache.absolute() / "wine", environment))
    overrides = ";".join(filter(None, (_QUIET, environment.get("WINEDLLOVERRIDES"))))
    return {"WINEDEBUG": _LOGGED, **environment, "WINEPREFIX": prefix, "WINEDLLOVERRIDES": overrides}


def make_prefix(prefix: Path, environment: Mapping[str, str]) -> Path:
    """Create it once, however many processes call this. An interrupted one has no marker file, and is made again."""
    mark = prefix / "made-by-lastro"
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.with_name(f"{prefix.name}.lock")):
            if not mark.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                _boot(prefix, environment)
                mark.touch()
    except OSError as error:
        raise BadInputError(f"cannot be made ({error.strerror}); set WINEPREFIX to a prefix", file=prefix) from None
    return prefix


def start_server(environment: Mapping[str, str]) -> None:
    """Start wineserver. All that runs in the prefix shares it, so it is never ended: it exits when it is idle."""
    if server := shutil.which("wineserver", path=environment.get("PATH")):
        # This fails at once if there is a server already.
        nowhere = subprocess.DEVNULL
        command = [server, f"-p{LINGER_S}"]
        subprocess.run(command, env=environment, stdin=nowhere, stdout=nowhere, stderr=nowhere, check=False)


def _boot(prefix: Path, environment: Mapping[str, str]) -> None:
    unseen = {name: value for name, value in environment.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
    unseen |= {"WINEPREFIX": str(prefix), "WINEDLLOVERRIDES": f"{_QUIET};{_NO_DOWNLOADS}"}
    # Waiting for the server also waits for the registry to be written, and for the desktop without a display to go.
    with Child(["sh", "-c", "wine wineboot --init && wineserver --wait"], env=unseen) as child:
        if child.wait(CREATING_S_MAX) != 0:
            raise EngineError(f"Wine could not make a prefix in {prefix}.{describe_tail(child, 'output')}")
