"""The command and the environment with which a plain program runs in its private folder."""

import os
import re
import site
import sys
from collections.abc import Mapping
from pathlib import Path

from lastro.lab.plain_programs.background_processes import RUN_VARIABLE
from lastro.lab.plain_programs.run_folder import HOME, INPUT, SHOWN_TOP, SHOWN_WORKSPACE, TMP, XDG_FOLDERS, RunFolder

INPUT_WORD = "{input}"
_FIXED_PATH = re.compile(SHOWN_TOP + rb"(?=\\*/(?:workspace|work|home|tmp|in)\b)")
_TOOLS_IN_HOME = {
    "ASDF_DATA_DIR": ".asdf",
    "CARGO_HOME": ".cargo",
    "DOCKER_CONFIG": ".docker",
    "GOPATH": "go",
    "MISE_DATA_DIR": ".local/share/mise",
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "RUSTUP_HOME": ".rustup",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
    "XAUTHORITY": ".Xauthority",
    "UV_CACHE_DIR": ".cache/uv",
    "GOCACHE": ".cache/go-build",
    "npm_config_cache": ".npm",
}
"""Installed tools and their caches, which stay where they are although the run has a home of its own."""
STARTS_WINE = re.compile(rb"^(\S*/)?wine(64)?\s|\bwine(64)?\s[^\n]{0,200}\.(?i:exe)\b")
_DROPPED = ("OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class PathRewriter:
    """Rewrites absolute paths: from the workspace to its copy before a run, and from the copy to fixed ones after."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder, contents = folder, folder.contents
        self._roots = {str(contents.root), str(contents.root.resolve())}
        roots = "|".join(map(re.escape, self._roots))
        not_copied = "|".join(re.escape(str(Path(name))) for name in (".git", *contents.environments))
        self._pattern = re.compile(rf"(?<![\w.-])(?:{roots})(?![\w.-])(?![/\\](?:{not_copied})(?![\w.-]))")

    def into_copy(self, text: str) -> str:
        has_root = any(root in text for root in self._roots)
        return self._pattern.sub(lambda _: str(self._folder.current), text) if has_root else text

    def expand(self, word: str, input_name: str | None = None) -> str:
        file = self._folder.plain_path / input_name if input_name else self._folder.top / INPUT
        return self.into_copy(word).replace(INPUT_WORD, str(file))

    def normalise_output(self, content: bytes) -> bytes:
        """A program that prints one of the fixed paths itself gets a backslash in it, to keep the two apart."""
        top = os.fsencode(self._folder.top)
        content = top.join(_FIXED_PATH.sub(rb"\g<0>\\", part) for part in content.split(top))
        if top not in content:
            return content
        current = self._folder.current
        content = content.replace(os.fsencode(current), SHOWN_WORKSPACE)
        for level, folder in enumerate(current.parents[: self._folder.contents.inside.count("/")]):
            content = content.replace(os.fsencode(folder), SHOWN_TOP + b"/work" + b"/.." * level)
        return content.replace(top, SHOWN_TOP)

    def environment(self, declared: Mapping[str, str], *, uses_wine: bool) -> dict[str, str]:
        """Lastro's own variables with their paths rewritten, overridden by those that the engine declares."""
        top, home = self._folder.top, Path.home()
        variables = {name: str(home / path) for name, path in _TOOLS_IN_HOME.items() if (home / path).exists()}
        variables["PYTHONUSERBASE"] = site.getuserbase()
        # Wine would otherwise set up Windows and desktop menus in every run's home, and add its own log to stderr.
        variables |= {
            "WINEPREFIX": str(home / ".wine"),
            "WINEDLLOVERRIDES": "winemenubuilder.exe=d",
            "WINEDEBUG": "-all",
        }
        variables |= {name: self.into_copy(value) for name, value in os.environ.items() if name not in _DROPPED}
        # A package that is installed in editable mode would otherwise come from the user's own files.
        entries = [entry for entry in sys.path[1:] if not Path(entry).is_relative_to(sys.prefix)]
        editable = [moved for entry in entries if (moved := self.into_copy(entry)) != entry]
        if paths := dict.fromkeys(filter(None, [*variables.get("PYTHONPATH", "").split(os.pathsep), *editable])):
            variables["PYTHONPATH"] = os.pathsep.join(paths)
        variables |= dict.fromkeys(("HOME", *["USERPROFILE"] * (sys.platform == "win32")), str(top / HOME))
        # Debian's Wine finds its server through TMPDIR, and two servers on one prefix overwrite each other's registry.
        variables |= dict.fromkeys(("TEMP", "TMP", *["TMPDIR"] * (not uses_wine)), str(top / TMP))
        variables[RUN_VARIABLE] = str(top)
        variables |= {name: str(top / folder) for name, folder in XDG_FOLDERS.items() if name in variables}
        variables["PWD"] = str(self._folder.current)
        for name, value in declared.items():
            variables[name] = str(home) + value[1:] if re.match(r"~(/|$)", value) else self.expand(value)
        return variables
