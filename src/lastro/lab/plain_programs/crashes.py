"""Distinguishes a plain program's crash from an exit status that it chose."""

import re
from collections import Counter

from lastro.core.names import abridge, counted, printable, quote
from lastro.core.processes.child import describe_exit
from lastro.lab.program_output import ProgramOutput

EXIT_STATUS = "exit_status"
SEARCHED_BYTES = 64 * 2**10
SHOWN_CHARACTERS_MAX = 200
_NOT_STARTED = {126: "a program could not be run", 127: "a program was not found"}
_SIGNALS_OF_A_CRASH = (4, 6, 7, 8, 9, 11)
"""A shell reports these as 128 plus the signal. Other such statuses are often a program's own choice."""
_WINDOWS_BREAKPOINT = 0x80000003
_WINDOWS_EXCEPTIONS = range(0xC0000000, 0xF0000000)
"""On Windows, a crash ends a process with its exception code, such as 0xC0000005, as a positive exit status."""
_TRACEBACK = re.compile(
    "|".join(
        (
            r"^Traceback(?: \(most recent call last\))?:",
            r'^  File ".*", line \d+\r?\n(?:.*\n){1,3}(?:Syntax|Indentation|Tab)Error\b',
            r"^\S*python[\w.]*: (?:can't open file|No module named|Error while finding module)",
            r'^Exception in thread "',
            r"^Error: (?:Could not find or load main class|Unable to access jarfile)",
            r"^Unhandled [Ee]xception[.:]",
            r"^Node\.js v\d+\.",
            r"^goroutine \d+ \[running\]:",
            r"^thread '.*'.* panicked at ",
            r"^\S+:\d+:in [`'].*\([A-Z][\w:]*(?:Error|Exception)\)\r?$",
            r"^ruby: .*\(LoadError\)",
            r"^(?:Can't open perl script|Can't locate \S+ in @INC|Undefined subroutine &|Execution of .* aborted due)",
            r"^Illegal (?:division by|modulus) zero at .* line \d+",
            r"^(?:PHP )?(?:Fatal|Parse) error: .* on line \d+|^(?:PHP )?Fatal error: +Uncaught ",
            r"^libcob: (?:.*: )?error: |^Fortran runtime error: ",
            r"^stack traceback:",
            r"^terminate called (?:after throwing|without an active)",
            r"^(?:.*: line \d+: +\d+ )?(?:Segmentation fault|Bus error|Illegal instruction|Floating point exception)\b",
            r"^\S*sh: (?:\d+: )?(?:cannot open|Can't open) ",
            r"^\S+: (?:line )?\d+: (?:.*: (?:command )?not found\r?$|[Ss]yntax error)",
            r"^[gm]?awk: .*(?:cannot open|can't open) .*(?:source|program) file",
        )
    ).encode(),
    re.MULTILINE,
)


def describe_crash(output: ProgramOutput) -> str | None:
    """How the program crashed or failed to start, or None if it did neither."""
    status, error_line = output.status, last_line(output.stderr)
    # A wrapper may send stderr to stdout, or go on after the program has died.
    streams = [output.stderr, *[output.stdout] * bool(status)]
    if status < 0:
        how = describe_exit(status)
    elif status in _NOT_STARTED:
        how = f"exit status {status}, {_NOT_STARTED[status]}"
    elif status - 128 in _SIGNALS_OF_A_CRASH:
        how = f"exit status {status}, which is how a shell reports {describe_exit(128 - status)}"
    elif status in _WINDOWS_EXCEPTIONS or status == _WINDOWS_BREAKPOINT:
        how = f"the Windows exception 0x{status:X}"
    elif traced := [stream for stream in streams if _has_traceback(stream)]:
        how, error_line = f"exit status {status}, with an uncaught error", last_line(traced[0])
    else:
        return None
    return f"{how} ({error_line})" if error_line else how


def _has_traceback(stream: bytes) -> bool:
    return any(_TRACEBACK.search(part) for part in {stream[:SEARCHED_BYTES], stream[-SEARCHED_BYTES:]})


def last_line(stream: bytes) -> str:
    """The last line that is not blank, shortened and made printable."""
    text = stream[-SEARCHED_BYTES:].decode(errors="replace").strip()
    return printable(text.rpartition("\n")[2].strip()[:SHOWN_CHARACTERS_MAX])


def expected_crash_advice(output: ProgramOutput) -> str:
    """What to tell a user whose program is meant to end with this status."""
    return f'if it is meant to end so, add "{EXIT_STATUS} == {output.status}" to the scenario\'s assertions'


def describe_refusal(output: ProgramOutput | None) -> str | None:
    """How a program ended that printed only an error, or nothing.

    None for a status beside records: batch programs often report rejected input that way.
    """
    if output and output.responses and all(each.is_error for each in output.responses):
        return f"answered {output.responses[0].request} with {output.responses[0].status}"
    if not (output and output.status and (output.stderr or not (output.stdout.count(b"\n") > 1 or output.files))):
        return None
    return f"ended with status {output.status}: {last_line(output.stderr or output.stdout) or 'no message'}"


def is_only_an_error(output: ProgramOutput) -> bool:
    """Whether a program ended with an error message or its usage, and did nothing else."""
    is_message = output.stdout.lstrip().lower().startswith((b"usage", b"error")) if output.stdout else output.stderr
    return bool(output.status and is_message and not output.files)


def summarise_output(output: ProgramOutput) -> str:
    """What a program did, in one line."""
    parts = [describe_exit(output.status)] * bool(output.status)
    if output.stdout:
        first = output.stdout[:SEARCHED_BYTES].partition(b"\n")[0].decode(errors="backslashreplace")
        more = output.stdout.count(b"\n", 0, -1)
        parts.append(f"stdout {quote(first)}" + f" and {counted(more, 'more line')}" * bool(more))
    parts += [f"stderr {quote(last_line(output.stderr))}"] * bool(output.stderr)
    if statuses := Counter(each.status for each in output.responses or ()):
        parts.append(abridge([f"{count:,} with status {status}" for status, count in statuses.items()], shown=5))
    tables = output.database.tables.items() if output.database else ()
    if changed := [name for name, each in tables if each.added or each.removed]:
        parts.append(f"changed the tables {abridge(changed)}")
    parts += [f"wrote {abridge(list(output.files))}"] * bool(output.files)
    return ", ".join(parts) or "no output"
