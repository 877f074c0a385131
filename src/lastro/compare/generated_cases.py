"""Compares two plain programs on generated cases, which have neither a scenario file nor a recording."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from lastro.compare.comparison import Comparison
from lastro.compare.gaps.acceptance import AcceptEntries, apply_entries, entries_for
from lastro.compare.gaps.record_differences import RecordsGap
from lastro.compare.inputs.declared_comparison import DeclaredComparison
from lastro.compare.pairing import with_layouts_of
from lastro.compare.plain_programs.comparer import ProgramComparer
from lastro.compare.plain_programs.sides import ProgramSide
from lastro.core.engine_settings import LOOSENING_LISTS
from lastro.core.errors import LastroError
from lastro.core.workspace import Workspace
from lastro.lab.cases.case import Case, CaseConverter
from lastro.lab.plain_programs.crashes import describe_crash
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.plain_programs.output_events import OutputReader
from lastro.lab.program_output import SERVER_ERROR, ProgramOutput
from lastro.lab.run.measures import check_scenario
from lastro.lab.scenario.model import Scenario
from lastro.lab.trace.declarations import Declarations

WrongRecords = Mapping[str, Mapping[str, float]]
"""For each record or line that differs, the size of the error in each field, which is named without the key."""
_SHELL_ERROR = re.compile(rb"^\S+\.\w*sh: (?:line )?\d+: .*", re.MULTILINE)
_ERROR_WORDS = re.compile(
    rb"(?i)\b(err(or)?s?|invalid|reject(ed)?|bad|unknown|illegal|fail(ed|ure)?|warning|overflow|usage:|malformed"
    rb"|duplicate|denied|refused|cannot|no such|too (long|short|large|big|many|few)|not (found|valid|numeric))(?!\w)"
)


class PlainPair:
    """An original and its remake, both plain programs."""

    def __init__(self, original: PlainProgramEngine, remake: PlainProgramEngine) -> None:
        self.original, self.remake, self.workspace = original, remake, original.workspace
        self.converter = CaseConverter(original, remake)
        readers = original.reader, remake.reader
        self._readers = [with_layouts_of(own, other) or own for own, other in (readers, readers[::-1])]
        self._checks = check_scenario(Scenario.model_validate({}), Declarations({}, {}))

    def read_cases(self, declared: Sequence[DeclaredComparison]) -> tuple[dict[str, Case], dict[str, str]]:
        """The case of each scenario that generated ones can be made from, and for the others the reason why not."""
        cases, reasons = {}, {}
        for own in declared:
            name = own.scenario
            try:
                scenario = Scenario.read(self.workspace.root / name)
                accepted = entries_for(self.workspace.root / name, self.workspace)
                if accepted.own or any(each.digest for each in accepted.shared):
                    reasons[name] = "it has an accepted difference, which other values would not match"
                elif any(name.startswith("record.") for name in scenario.tolerance):
                    reasons[name] = "its records are not compared"
                else:
                    recorded = self.recorded_output(own)
                    cases[name] = self.converter.from_scenario(
                        scenario, is_input_unread=bool(recorded and recorded.input_unread)
                    )
            except (LastroError, UnicodeError) as error:
                reasons[name] = str(error)
        return cases, reasons

    def recorded_output(self, declared: DeclaredComparison) -> ProgramOutput | None:
        return declared.recorded_output(self.workspace)

    def compare(self, original: ProgramOutput, remake: ProgramOutput, scenario: str) -> Comparison:
        """The differences that are accepted for the folder of `scenario` are accepted here too."""
        entries = AcceptEntries(shared=entries_for(self.workspace.root / scenario, self.workspace).shared)
        comparer = ProgramComparer(entries.all)
        sides = [ProgramSide(None, *each) for each in zip(self._readers, (original, remake), strict=True)]
        comparer.add(sides, self._checks, ())
        found = Comparison("", Path(scenario), aspects=comparer.aspects(), problems=comparer.problems)
        found.stale = apply_entries(entries, found.aspects, comparer.collectors.values())
        found.has_plain_program = True
        return found

    def agrees_with_itself(self, first: ProgramOutput, second: ProgramOutput) -> bool:
        """Whether two runs of the original are equal, in all that is compared."""
        if first.digest() == second.digest():
            return True
        # The remake's loosenings count too, but not its own layout or encoding.
        own = self._readers[0].entry
        lenient = own.model_copy(update={key: getattr(self.remake.entry, key) for key in LOOSENING_LISTS})
        comparer = ProgramComparer(())
        comparer.add(
            [
                ProgramSide(None, self._readers[0], first),
                ProgramSide(None, OutputReader(lenient, self.workspace.root), second),
            ],
            self._checks,
            (),
        )
        return not any(each.is_gap for each in comparer.aspects())


def plain_originals(
    workspace: Workspace, declared: Sequence[DeclaredComparison]
) -> dict[str, list[DeclaredComparison]]:
    """The comparisons by their original, for those originals that are plain programs."""
    found = defaultdict(list)
    for each in declared:
        if each.entry.original and (entry := workspace.plain_program(each.entry.original)) and entry.program:
            found[each.entry.original].append(each)
    return dict(found)


def wrong_records(comparison: Comparison) -> WrongRecords:
    sizes: dict[str, float] = {}
    for aspect in (each for each in comparison.aspects if each.is_gap):
        sizes |= (aspect.mismatches if isinstance(aspect, RecordsGap) else None) or {aspect.what: 1}
    return group_by_record(sizes)


def group_by_record(mismatches: Mapping[str, float]) -> WrongRecords:
    wrong: dict[str, dict[str, float]] = defaultdict(dict)
    for what, size in mismatches.items():
        wrong["".join(what.partition("]")[:2])][without_keys(what)] = size
    return dict(wrong)


def without_keys(what: str) -> str:
    """`row[A17].total` as `row.total`."""
    return re.sub(r"\[.*?\]", "", what).casefold()


def describe_failure(output: ProgramOutput) -> str | None:
    """A crash, or an error of the shell that runs the program. That names a script and a line, as no remake can."""
    for response in (each for each in output.responses or () if not 0 < each.status < SERVER_ERROR):
        return f"{response.request} got {f'the status {response.status}' if response.status > 0 else 'no answer'}"
    found = _SHELL_ERROR.search(output.stderr)
    return describe_crash(output) or (found[0].decode(errors="replace") if found else None)


def complaints(output: ProgramOutput) -> set[bytes]:
    """The signs that a program has refused some input: its exit status, any stderr, and words such as `invalid`."""
    signs = {found[0].lower() for text in output.contents for found in _ERROR_WORDS.finditer(text)}
    signs |= {b"status %d" % each.status for each in output.responses or () if each.is_error}
    return signs | {*[b"status %d" % output.status] * bool(output.status), *[b"stderr"] * bool(output.stderr)}
