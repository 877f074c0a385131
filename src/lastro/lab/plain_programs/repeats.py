"""Repeats a remake's first run, since output that varies from run to run may be right by chance.

Every quick remake is repeated a few times. One whose code has a known cause of variation is repeated many times.
"""

import ast
import re
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from lastro.lab.plain_programs.first_run import FirstRun
from lastro.lab.program_output import ProgramOutput
from lastro.lab.provenance.engine_files import read_start


class Repeats(NamedTuple):
    """A number of runs, and the time after which no more of them start."""

    runs: int
    limit_s: float


ALWAYS = Repeats(4, 0.01)
SUSPECTED = Repeats(5, float("inf"))
HASH_ORDER = Repeats(16, 1)
"""The order of two elements is right in every other run."""
DRAWN = Repeats(24, 10)
RARE = Repeats(100, 1)
"""A lost race, or one value of many, takes more runs to see."""
HASH_SEEDS = ("PYTHONHASHSEED", "PERL_HASH_SEED", "PERL_PERTURB_KEYS")
"""Where one of these is set, every run has the same hashes, but they are not those of the program's users."""
USES_HASH_ORDER = re.compile(
    rb"\b(frozen)?set\(|(\bin|=)\s*\{[^{}:\n]*(,|\sfor\s)[^{}:\n]*\}|\b(keys|values|each)\W+%|Hash(Map|Set)|mapiter"
    rb"|\.(keys|items)\(\) *[-&|^]|[-&|^] *[\w.]+\.(keys|items)\(\)|\.(union|intersection|(symmetric_)?difference)\("
    rb"|\{\*\w|\bpairs\(|\b(Set|Map)\.of\b"
)
"""Sets in Python, and hash tables in Perl, Rust, Go, Lua and Java, whose order differs from run to run."""
_DRAWS_VALUES = re.compile(
    rb"(?<![\w.])(hash|id)\(|\.__hash__\(|[Rr]andom|RANDOM|[Ss]huffle|uuidgen"
    rb"|\b(s?rand|[dlm]rand48|shuf)\b|\bsort [^\n|;]*-[a-z]*R|\.sample\b"
)
"""Python's `hash` and `id`, and random numbers."""
_CALLS_RANDOM = re.compile(rb"\0(s?rand(om)?|[dlm]rand48|arc4random\w*)[\0@]|/dev/u?random|math/rand|util/Random")
"""The same in a binary, in which the mere word is usually the runtime's."""
_WORKS_IN_PARALLEL = re.compile(
    rb"&(?<![&|>]&)\s+(done|wait)\b|xargs [^\n|]*-P|\| *parallel |as_completed\(|imap_unordered\(|Thread\(target"
    rb"|Promise\.(race|any)\b|worker_threads"
)
_PYTHON_DRAWS = {"random", "secrets", "uuid", "urandom", "getrandom"}
_PYTHON_SETS = {"set", "frozenset"}


def find_variant(first: FirstRun, *, has_varied: bool) -> ProgramOutput | None:
    """The output of a run that is not like the first. `has_varied` is whether one under other conditions was not."""
    limits = {ALWAYS, *[SUSPECTED] * has_varied, *_repeats_for(first)}
    given, started_s = replace(first.given, unset=HASH_SEEDS), time.monotonic()
    for done in count():
        # A run that would end after the time is left out, or a slow program would pay most for `ALWAYS`.
        ends_s = time.monotonic() - started_s + first.result.duration_s
        if not any(done < each.runs and ends_s < each.limit_s for each in limits):
            break
        if first.is_repeated_by(first.run_with_used_files(given)):
            continue
        if (result := first.run_again(given)) and not first.is_repeated_by(result):
            return result.output.without_details()
    return None


def _repeats_for(first: FirstRun) -> Iterator[Repeats]:
    code, contents = first.code, {each: read_start(each) for each in first.code_files}
    scripts = [
        " ".join(first.runner.entry.program).encode(),
        *(each for each in contents.values() if b"\0" not in each),
    ]
    sources = [content for path, content in contents.items() if path.suffix == ".py" or b"python" in content[:100]]
    own = {part.removesuffix(".py") for each in first.code_files for part in each.parts}
    names = {name for source in sources for name in _python_names(source)}
    modules = {name.removeprefix("import ") for name in names if name.startswith("import ")}
    draws = _CALLS_RANDOM.search(code) or any(map(_DRAWS_VALUES.search, scripts))
    if draws or not _PYTHON_DRAWS.isdisjoint({*names, *modules}):
        yield from (SUSPECTED, DRAWN, RARE)
    if _WORKS_IN_PARALLEL.search(code):
        yield from (SUSPECTED, RARE)
    # An installed library may return a set.
    if USES_HASH_ORDER.search(code) or names & _PYTHON_SETS or modules - own - sys.stdlib_module_names:
        yield from (SUSPECTED, HASH_ORDER)


@lru_cache(256)
def _python_names(source: bytes) -> frozenset[str]:
    """The names that Python code uses, `set` however it makes one, and `import NAME` for each package."""
    names: set[str] = set()
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Set() | ast.SetComp():
                    names.add("set")
                case ast.Name(id=name) | ast.Attribute(attr=name):
                    names.add(name)
                case ast.Import(names=aliases):
                    names.update(f"import {each.name.partition('.')[0]}" for each in aliases)
                case ast.ImportFrom(module=str(module), level=0, names=aliases):
                    names.update([f"import {module.partition('.')[0]}", *(each.name for each in aliases)])
    return frozenset(names)
