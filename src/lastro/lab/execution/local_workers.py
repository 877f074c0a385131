"""Worker processes for engines. They inherit the builds that are done, so that none is run again."""

from collections.abc import Generator
from functools import partial
from pathlib import Path

from lastro.core.errors import LastroError
from lastro.core.processes import worker_pool
from lastro.lab.builds import BuildHashes, finished_builds


def run_in_workers(
    jobs: worker_pool.JobQueue[worker_pool.Answer], count: int
) -> Generator[tuple[Path, worker_pool.Answer | LastroError], None, None]:
    return worker_pool.run_in_workers(jobs, count, partial(_inherit, finished_builds), "engine")


def _inherit(builds: BuildHashes) -> None:
    finished_builds.update(builds)
