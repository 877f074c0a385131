"""Finds a profile's program and identifies its build. Addresses are valid for one build, so others are refused."""

import functools
import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from lastro.binary.image import Image
from lastro.core.errors import BadInputError, in_file
from lastro.core.file_reading import unreadable_error
from lastro.live.profile.model import BuildEntry, Profile


@dataclass(frozen=True)
class ProgramBuild:
    """An executable, and the name of the profile's build that it matches."""

    name: str
    sha256: str
    program: Path

    @property
    def image(self) -> Image:
        return _load(self.program, self.sha256)


def find_program(profile: Profile, program: Path | str | None = None) -> Path:
    name = str(program or profile.launch.program or "")
    if not name:
        raise BadInputError(f"the profile {profile.name!r} names no program; pass --program, or set launch.program")
    return find_executable(name)


def find_executable(name: str) -> Path:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises for an unknown user)
    if found := path if path.is_file() else shutil.which(name):
        return Path(found).resolve()
    raise BadInputError(f"the program {name!r} was not found; install it, or pass --program or set launch.program")


def hash_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise unreadable_error(path, error) from None


def identify(profile: Profile, path: Path) -> ProgramBuild:
    with in_file(path):
        sha256 = hash_file(path)
        # Builds with a hash come first, as it is the surest match.
        for name, entry in sorted(profile.builds.items(), key=lambda pair: pair[1].sha256 is None):
            if _matches(entry, build := ProgramBuild(name, sha256, path)):
                return build
        raise BadInputError(
            f"is not a build that the profile {profile.name!r} knows ({', '.join(profile.builds)}), so the addresses "
            f"may be wrong. Its sha256 is {sha256}; check the addresses with `lastro binary`, and add it under `builds`"
        )


def _matches(entry: BuildEntry, build: ProgramBuild) -> bool:
    if entry.sha256:
        return entry.sha256.lower() == build.sha256
    if entry.size_bytes not in (None, build.program.stat().st_size):
        return False
    if entry.image_size or entry.link_time:
        image_size, link_time = _pe_header_fields(build)
        if entry.image_size not in (None, image_size) or entry.link_time not in (None, link_time):
            return False
    marks = {int(address, 16): bytes.fromhex(data) for address, data in entry.bytes.items()}
    return all(build.image.read(address, len(data)) == data for address, data in marks.items())


def _pe_header_fields(build: ProgramBuild) -> tuple[int, int]:
    import pefile

    if build.image.format != "pe":
        return 0, 0
    headers = pefile.PE(data=build.program.read_bytes(), fast_load=True)
    return headers.OPTIONAL_HEADER.SizeOfImage, headers.FILE_HEADER.TimeDateStamp


@functools.lru_cache(maxsize=2)
def _load(program: Path, _sha256: str) -> Image:
    from lastro.binary.analysis import with_binary

    return with_binary(program, lambda binary: binary.image_alone)
