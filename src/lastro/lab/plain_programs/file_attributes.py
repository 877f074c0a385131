"""The attributes of what a run has written, other than its content and its own permissions."""

import os
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lastro.lab.program_output import EXTENDED, HARD_LINKS, OWNER, SPECIAL_TYPE

CLOCK_SKEW_S = 60
"""How far the clock of a network file system may be ahead."""
DURING_THE_RUN = "during the run"
_SPECIAL_TYPES = {stat.S_IFIFO: "named pipe", stat.S_IFSOCK: "socket"}


def describe_time(modified_ns: int, started_ns: int, earlier_ns: Iterable[int]) -> str:
    """A time is kept only if the program chose it, since any other differs from run to run."""
    modified_s = modified_ns // 10**9
    if started_ns <= modified_ns and modified_s <= time.time() + CLOCK_SKEW_S:
        return DURING_THE_RUN
    if any(each // 10**9 == modified_s for each in earlier_ns):
        return "that of an earlier file"
    return time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(max(modified_s, 0)))


def read_attributes(path: Path, usual: os.stat_result) -> dict[str, str]:
    """`usual` is the status of a file that has the owner and group that any new file gets."""
    status = path.lstat()
    is_usual = (status.st_uid, status.st_gid) == (usual.st_uid, usual.st_gid)
    found = {OWNER: "the user" if is_usual else f"{status.st_uid}:{status.st_gid}"}
    if stat.S_ISREG(status.st_mode):
        return {HARD_LINKS: str(status.st_nlink), **extended_attributes(path), **found}
    if stat.S_ISDIR(status.st_mode) or stat.S_ISLNK(status.st_mode):
        return found
    return {SPECIAL_TYPE: _SPECIAL_TYPES.get(stat.S_IFMT(status.st_mode), "device"), **found}


def extended_attributes(path: Path) -> dict[str, str]:
    """Only those that a program can set. Python reads them on Linux alone."""
    if sys.platform == "linux":
        with suppress(OSError):
            names = sorted(name for name in os.listxattr(path) if name.startswith("user."))
            return {EXTENDED: ", ".join(f"{name!a}={os.getxattr(path, name)!r}" for name in names) or "none"}
    return {}


def is_harmed_by_replacing(path: Path, root: Path) -> bool:
    """Whether a workspace's file has something that its copy lacks, and that a new file in its place would lose."""
    with suppress(OSError):
        is_link_out = path.is_symlink() and not path.resolve().is_relative_to(root.resolve())
        return is_link_out or path.stat().st_nlink > 1 or extended_attributes(path).get(EXTENDED, "none") != "none"
    return False
