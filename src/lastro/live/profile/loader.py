"""Reads a profile with those it extends, and packs it for another process or machine."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from lastro.binary.labels import labels_path
from lastro.core.atomic import atomic_write
from lastro.core.documents import check_format, read_document
from lastro.core.errors import BadInputError, in_file
from lastro.core.names import match_name, quote
from lastro.core.validation import validated
from lastro.live.profile.declared_names import read_declarations
from lastro.live.profile.discovery import installed_names, installed_profile, workspace_profiles
from lastro.live.profile.model import Profile
from lastro.live.profile.validation import validate_profile

EXTENSIONS_MAX = 8


def find_profile(given: Profile | Path | str) -> Profile:
    """Load a profile by name or from a file."""
    if isinstance(given, Profile):
        return given
    name, path = _locate(str(given), Path.cwd())
    content = _read_with_bases(path, 0)
    with in_file(path):
        profile = validated(Profile, {**content, "name": name})
    profile = _with_declarations(profile)
    with in_file(path):
        validate_profile(profile)
    return profile


def _with_declarations(profile: Profile) -> Profile:
    hashes = {name: build.sha256.lower() for name, build in profile.builds.items() if build.sha256}
    files = {name: labels_path(sha256) for name, sha256 in hashes.items()}
    declared = {name: read_declarations(hashes[name], profile.pointer_bytes) for name in files if files[name].exists()}
    return profile.model_copy(update={"declared": declared, "sources": [*profile.sources, *map(str, files.values())]})


def pack(profile: Profile) -> dict[str, Any]:
    """The profile as JSON, with the text of the files that it names."""
    layouts = [profile.messages.layouts] if profile.messages and profile.messages.layouts else []
    files = {path: Path(path).read_text("utf-8-sig") for path in (*profile.scripts, *layouts) if Path(path).is_file()}
    return {"profile": profile.model_dump(exclude_unset=True), "files": files}


def unpack(bundle: Mapping[str, Any], folder: Path) -> Profile:
    """The inverse of `pack`. A file that this machine has too is used in place. Others are written to `folder`."""
    moved = {}
    for index, (name, text) in enumerate(bundle["files"].items()):
        if not (Path(name).is_file() and Path(name).read_text("utf-8-sig") == text):
            moved[name] = str(folder / f"{index}-{PureWindowsPath(name).name}")
            with atomic_write(Path(moved[name])) as file:
                file.write(text.encode())
    content = dict(bundle["profile"])
    content["scripts"] = [moved.get(name, name) for name in content.get("scripts", ())]
    if (layouts := content.get("messages", {}).get("layouts")) in moved:
        content["messages"] = {**content["messages"], "layouts": moved[layouts]}
    profile = validated(Profile, content)
    validate_profile(profile)
    return profile


def _locate(given: str, folder: Path, extending: Path | None = None) -> tuple[str, Path]:
    if given.lower().endswith(".toml"):
        return Path(given).stem, (folder / given).resolve()
    own = {name: path for name, path in workspace_profiles().items() if path.resolve() != extending}
    name = match_name("profile", given, [*own, *(name for name in installed_names() if name not in own)])
    return name, (own.get(name) or installed_profile(name)).resolve()


def _read_with_bases(path: Path, depth: int) -> dict[str, Any]:
    content = read_document(path)
    with in_file(path):
        check_format(content)
        _resolve_paths(content, path.parent)
    content["sources"] = [str(path)]
    if "extends" not in content:
        return content
    with in_file(path, ("extends",)):
        if depth >= EXTENSIONS_MAX:
            raise BadInputError(f"profiles extend each other in a circle, or over {EXTENSIONS_MAX} deep; remove one")
        _, base_path = _locate(_text(content.pop("extends")), path.parent, path)
    base = _read_with_bases(base_path, depth + 1)
    return _merge(base, content) | {
        "scripts": base["scripts"] + content["scripts"],
        "sources": [str(path), *base["sources"]],
    }


def _resolve_paths(content: dict[str, Any], folder: Path) -> None:
    """Paths are relative to the file that gives them, so they are resolved before files are merged."""
    with in_file(None, ("script",)):
        content["scripts"] = [str(folder / _text(content.pop("script")))] if "script" in content else []
    match content.get("messages"):
        case {"layouts": str(name)}:
            content["messages"]["layouts"] = str(folder / name)
    match content.get("launch"):
        case {"program": str(name)} if (folder / name).is_file():
            content["launch"]["program"] = str(folder / name)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise BadInputError(f"expected text, but found {quote(value)}")
    return value


def _merge(base: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in own.items():
        is_table = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if is_table else value
    return merged
