"""Finds the installed game, and starts it in isolation from the user's own settings, mods and replays."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from lastro.core.errors import EngineError
from lastro.core.processes.child import Child
from lastro.originals.zero_ad.declarations import VERSION
from lastro.originals.zero_ad.messages import Message
from lastro.originals.zero_ad.network_namespace import NetworkNamespace

PROGRAM_VARIABLE = "LASTRO_ZERO_AD"
INSTALL_ADVICE = (
    f"install 0 A.D. {VERSION} (on Debian 12, `apt-get install --no-install-recommends 0ad 0ad-data`), "
    f"or set {PROGRAM_VARIABLE} to its `pyrogenesis` program"
)
NOBODY = 65534
"""The user and group to run as in place of root, since the game refuses to run as root."""
FILES = Path(__file__).parent


def find_program() -> str | None:
    """The game's path, or None. Only Linux is supported, as elsewhere the game is not known to respect HOME."""
    # Debian's games are not on root's PATH.
    names = (
        [os.environ[PROGRAM_VARIABLE]]
        if os.environ.get(PROGRAM_VARIABLE)
        else ["pyrogenesis", "/usr/games/pyrogenesis"]
    )
    found = next(filter(None, map(shutil.which, names)), None)
    return str(Path(found).absolute()) if found and sys.platform == "linux" else None


def prepare_home(home: Path, barriers: Sequence[Message]) -> None:
    """Copies the settings and the mod into an empty home folder, owned by the user who will run the game."""
    mod = home / ".local/share/0ad/mods/lastro"
    shutil.copytree(FILES / "mod", mod)
    _write(home / ".config/0ad/config/user.cfg", (FILES / "user.cfg").read_text(encoding="utf-8"))
    # An obstacle's size cannot be set at run time, so each size needs a template.
    template = (FILES / "barrier.xml").read_text(encoding="utf-8")
    for barrier in barriers:
        _write(mod / f"simulation/templates/{barrier['template']}.xml", template.format_map(barrier))
    if user := _unprivileged_user():
        for path in (home, *home.rglob("*")):
            shutil.chown(path, user, user)


def launch(program: str, arguments: Sequence[str], home: Path, namespace: NetworkNamespace | None = None) -> Child:
    environment = {"HOME": str(home), "PATH": os.defpath, "LC_ALL": "C.UTF-8"}
    try:
        if namespace:
            command = namespace.command([program, *arguments], NOBODY)
            return Child(command, cwd=home, env=environment, shared_handle=namespace.descriptor)
        return Child(
            [program, *arguments], cwd=home, env=environment, user=_unprivileged_user(), group=_unprivileged_user()
        )
    except OSError as error:
        who = " by the user nobody (the game refuses to run as root)" if _unprivileged_user() else ""
        raise EngineError(f"{program} cannot be started in {home.parent}{who}: {error.strerror}") from None


def _unprivileged_user() -> int | None:
    return NOBODY if sys.platform == "linux" and os.geteuid() == 0 else None


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
