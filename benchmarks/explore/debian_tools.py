"""Explores three of Debian's tools from one scenario each, beside unguided fuzzing that has the same time.

python benchmarks/explore/debian_tools.py [SECONDS [TOOL...]]

Each gets one core and the options that `--help` lists. The unguided fuzzer makes the same changes, but always to the
first scenario, and without the program's constants. It runs only the original, and all that it reaches counts.
`explore` also runs the remake, and only the scenarios that it files count. It needs QEMU, Valgrind and `ncal`.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random

from workspaces import lastro, one_scenario

from lastro.compare.generated_cases import PlainPair
from lastro.core.errors import LastroError
from lastro.core.workspace import read_workspace
from lastro.explore.setup import Subject
from lastro.lab.cases.mutation import Mutator
from lastro.lab.plain_programs.crashes import describe_crash
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.plain_programs.runner import INSTRUMENTED_SLOWDOWN, ProgramRunner
from lastro.lab.run_limits import RunLimits

TOOLS = {
    "fold": {"arguments": ["-w", "20"], "input": ["The quick brown fox jumps over the lazy dog.", "Short line."]},
    "cal": {"arguments": ["2", "2024"]},
    "expr": {"arguments": ["17", "+", "25"]},
}


def fuzz_unguided(root, seconds):
    """Files each case that reached a new block, so that `lastro coverage` counts them in the same way."""
    workspace, random = read_workspace(root), Random(1)
    subject = Subject(PlainPair(*(PlainProgramEngine(name, workspace) for name in ("original", "remake"))))
    (first,), converter, original = subject.cases.values(), subject.pair.converter, subject.pair.original
    mutator, probe = Mutator(random, subject.columns, options=subject.read_options()), subject.probe(original, "qemu")
    reached, runs, deadline_s = set(), 0, time.monotonic() + seconds
    with ProgramRunner(workspace, "original") as runner, tempfile.TemporaryDirectory() as scratch:
        runner.limits = RunLimits(1 / INSTRUMENTED_SLOWDOWN, 2**16)
        while time.monotonic() < deadline_s:
            case, runs = mutator.mutate_case(first, first), runs + 1
            with suppress(LastroError):
                output, features, _ = probe.run(runner, converter.to_input(case, original), Path(scratch))
                if features - reached and not describe_crash(output):
                    reached |= features
                    converter.write(case, root / "scenarios", "unguided", "")
    return runs


def measure(tool, seconds):
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as threads:
        roots = [one_scenario(Path(scratch, name), tool, f"env {tool}", TOOLS[tool]) for name in ("guided", "unguided")]
        first = lastro(roots[0], "coverage")
        exploring = threads.submit(lastro, roots[0], "explore", "--time", seconds, "--jobs", 1, "--options")
        runs, found = fuzz_unguided(roots[1], seconds), exploring.result()
        guided, unguided = (each["reached"] for each in threads.map(lambda root: lastro(root, "coverage"), roots))
    before, after, blind = (f"{count} ({count / first['total']:.1%})" for count in (first["reached"], guided, unguided))
    print(f"{tool}: of {first['total']:,} blocks, {before} before, {after} after, {blind} unguided")
    print(f"  {found['runs']:,} cases, {len(found['added'])} scenarios, {runs:,} unguided cases")
    return guided > unguided


def main(seconds="300", *tools):
    return int(not all([measure(tool, int(seconds)) for tool in tools or TOOLS]))  # noqa: C419 - each prints its result.


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
