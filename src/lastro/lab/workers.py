"""Worker processes for engines. They inherit the builds that are done, so that none is run again."""

from collections.abc import Callable, Generator, Mapping
from functools import partial
from pathlib import Path

from lastro.core import workers
from lastro.core.errors import LastroError
from lastro.lab.protocol.builds import Builds, finished_builds


def run_in_workers(
    jobs: Mapping[Path, Callable[[], workers.Answer]], count: int
) -> Generator[tuple[Path, workers.Answer | LastroError], None, None]:
    return workers.run_in_workers(jobs, count, partial(_inherit, finished_builds), "engine")


def _inherit(builds: Builds) -> None:
    finished_builds.update(builds)
