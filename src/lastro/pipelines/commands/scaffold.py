"""`lastro pipeline new`: a working pipeline and its test, for the user to change."""

import re
from pathlib import Path
from string import Template

from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.core.workspace import Workspace
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.pipelines.registry import PIPELINES_FOLDER, find_pipelines

TEMPLATES = Path(__file__).with_name("templates")


def new_pipeline(name: str, workspace: Workspace | None) -> list[Path]:
    """Write the files, and return their paths. Outside a workspace, the current folder becomes one."""
    module = name.lower().replace("-", "_")
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", module) or module.startswith(("test_", "conftest")):
        raise BadInputError(f"{quote(name)} is not a valid name; use a letter, then letters, digits and hyphens")
    if any(step.name.casefold() == name.casefold() for step in find_pipelines(workspace).steps):
        raise BadInputError(f"there is already a pipeline named {name!r}; choose another name")
    root = workspace.root if workspace else Path.cwd()
    words = {
        "NAME": name.lower(),
        "MODULE": f"{module}_pipeline",
        "CLASS": module.title().replace("_", "") + "Pipeline",
    }
    texts = {
        root / PIPELINES_FOLDER / f"{prefix}{words['MODULE']}.py": _filled(
            TEMPLATES / f"{prefix}pipeline.py.txt", words
        )
        for prefix in ("", "test_")
    } | ({} if workspace else {root / WORKSPACE_FILE: "format = 1\n"})
    if present := next((path for path in texts if path.exists()), None):
        raise BadInputError("already exists; choose another name", file=present)
    for path, text in texts.items():
        with atomic_write(path) as file:
            file.write(text.encode())
    return list(texts)


def _filled(template: Path, words: dict[str, str]) -> str:
    return Template(template.read_text(encoding="utf-8")).substitute(words)
