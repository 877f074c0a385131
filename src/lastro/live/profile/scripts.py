"""The functions that a profile's scripts add to its expressions."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, in_file
from lastro.core.plugins import catch_plugin_errors, import_file
from lastro.live.profile.model import Profile


def script_functions(profile: Profile) -> dict[str, Callable[..., Any]]:
    functions: dict[str, Callable[..., Any]] = {}
    for path in map(Path, profile.scripts):
        with in_file(path), catch_plugin_errors("script", BadInputError):
            if not (path.is_file() and path.suffix == ".py"):
                raise BadInputError("no such Python file; correct the profile's `script`")
            module = import_file(path)
            if not hasattr(module, "__all__"):
                raise BadInputError("the script exports nothing; list its functions in `__all__`")
            functions |= {name: getattr(module, name) for name in module.__all__}
    return functions
