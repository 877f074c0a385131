"""Compares two runs of plain programs: how they ended, what they printed, and the files that they wrote."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lastro.compare.gaps.aspect import Aspect
from lastro.compare.gaps.record_differences import EXTRA, FURTHEST, MISSING, DifferenceCollector, FieldChange
from lastro.compare.plain_programs.sides import Loosenings, ProgramSide
from lastro.compare.plain_programs.stream_comparer import (
    PARSED_LINES_MAX,
    STDERR,
    STDOUT,
    StreamComparer,
    TooManyLinesError,
    ignore_rules,
    open_stream,
)
from lastro.compare.plain_programs.stream_matching import compare_streams
from lastro.compare.plain_programs.streams import EventStream, IgnoreRules, OutputStream
from lastro.compare.plain_programs.values import MASKED
from lastro.core.file_tree import digest_of
from lastro.core.names import abridge, counted, field_name, find_name
from lastro.core.processes.child import describe_exit
from lastro.core.workspace import AcceptedDifference
from lastro.lab.importing.exports import AS_JSON
from lastro.lab.plain_programs.crashes import SEARCHED_BYTES, describe_crash, expected_crash_advice
from lastro.lab.plain_programs.environment import INPUT_WORD
from lastro.lab.plain_programs.output_layout import FAILURE, LINE, RESPONSE, OutputLayout
from lastro.lab.program_output import (
    EASTERN_TIME_ZONE,
    FOLDER_MODIFIED,
    FOLDER_PERMISSIONS,
    HIDDEN_FILES,
    IF_ABSENT,
    IF_BESIDE,
    IF_GROWN,
    IF_LINKED,
    IF_PRESENT,
    IF_SAME,
    IF_SAME_SIZE,
    LINKS,
    MODIFIED,
    NARROW_TERMINAL,
    OPTIONAL_FILES,
    ORIGINAL_FILES,
    OTHER_TIME_ZONE,
    OTHER_XDG_FOLDERS,
    OWN_CODE,
    OWNER,
    TERMINAL,
    USED_DATABASE,
    WITH_UMASK,
    ProgramOutput,
    WrittenFile,
)
from lastro.lab.provenance.engine_files import describe_withheld, matches_any
from lastro.lab.run.expected_crashes import is_status_expected, unexpected_crash
from lastro.lab.run.measures import RECORD, ScenarioChecks

COUNTED_BYTES_MAX = 2**20
"""Equal bytes are parsed only to count their records for the report, and only up to this size."""
MASKED_BYTES_MAX = 2**24
"""Or up to this size with masks, to see that they leave something to compare."""
FILE, CRASH, EXIT = "file", "crash", "the exit status"
SECOND_RUN, SECOND_RUN_FILES = "second run", "the files of a second run"
REPEAT = "repeated run"
_IGNORED_ATTRIBUTES = {
    "times": [MODIFIED, FOLDER_MODIFIED, IF_SAME],
    "existing_files": [IF_PRESENT, IF_SAME_SIZE, IF_BESIDE, IF_ABSENT, IF_SAME, IF_LINKED, IF_GROWN],
    "umask": [WITH_UMASK],
    "owners": [OWNER],
    "permissions": [IF_ABSENT, FOLDER_PERMISSIONS, WITH_UMASK],
}
CONDITIONS = {
    TERMINAL: "a run on a terminal",
    NARROW_TERMINAL: "a run on a narrow terminal",
    OTHER_TIME_ZONE: "a run in another time zone",
    EASTERN_TIME_ZONE: "a run in a time zone east of UTC",
    ORIGINAL_FILES: "a run in which the remake finds files with the names of the original's",
    OTHER_XDG_FOLDERS: "a run with the XDG variables set to other folders",
    HIDDEN_FILES: "a run with files in folders such as .git",
    LINKS: "a run in which links out of the workspace are links, and not copies",
    USED_DATABASE: "a second run, on the database that the first left",
}
_IGNORED_WITH = {NARROW_TERMINAL: TERMINAL, EASTERN_TIME_ZONE: OTHER_TIME_ZONE}
_SYSTEM_COMPLAINT = b": File exists"
"""From a tool such as `mkdir`, in a later run. Those are not the program's own words."""


@dataclass(kw_only=True)
class BooleanAspect(Aspect):
    """An aspect with no size, such as a crash. It matches or it does not, and no `[[accept]]` entry can excuse it."""

    def accept_values(self) -> dict[str, Any]:
        return {}

    def matches(self, entry: AcceptedDifference) -> bool:
        return False


@dataclass
class ProgramComparer:
    """Collects the differences between two plain programs on one scenario."""

    entries: Sequence[AcceptedDifference]
    collectors: dict[str, DifferenceCollector] = field(default_factory=dict)
    facts: dict[str, BooleanAspect] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """The reasons why agreement would not be a pass."""
    notes: list[str] = field(default_factory=list)
    loosenings: list[str] = field(default_factory=list)
    waived: set[str] = field(default_factory=set)
    has_original_crashed: bool = False
    has_options: bool = False
    """Whether the scenario gives the programs an option."""
    names_input: bool = False
    """Whether one of the scenario's arguments names its input."""

    def add(self, sides: Sequence[ProgramSide], checks: ScenarioChecks, withheld: Sequence[str]) -> None:
        """Compare one pair of runs. `withheld` are the original's files that were kept out of the remake's folder."""
        self._sides, self._checks = sides, checks
        self._loosenings = Loosenings([side.reader.entry for side in sides])
        self._is_imported = any(side.recorded and side.recorded.header.imported for side in sides)
        # An import cannot contain stray lines or a failure, so waiving those would only hide the remake's.
        always = {RECORD + LINE, RECORD + FAILURE} if self._is_imported else set()
        self.waived = {name for name in checks.tolerances if name.startswith(RECORD)} - always
        self.loosenings = [
            *self._loosenings.sentences(),
            *(f'{name} has the tolerance "any"' for name in sorted(self.waived)),
        ]
        self._compare_endings()
        original, remake = (side.output for side in sides)
        if original and remake:
            self._compare_systems(original, remake)
            if original.responses is None or remake.responses is None:
                self._compare_bytes(STDOUT, original.stdout, remake.stdout)
            if "stderr" not in self._loosenings.listed("ignore"):
                self._compare_bytes(STDERR, original.stderr, remake.stderr)
            self._compare_files(original.files, remake.files)
            self._compare_input_use(original, remake)
            self._compare_redirection(original, remake)
            self._compare_later_runs(original, remake)
            self._compare_variant(original, remake)
            self._compare_conditions(original, remake)
            self._compare_optional_reads(original, remake)
            self._check_writes_outside(original, remake)
            self.doubts += self._find_doubts(original, remake)
        else:
            self._compare_with_events()
        self.notes += self._find_notes(withheld)

    def aspects(self) -> list[Aspect]:
        gaps = [
            collector.finish(is_judged=collector.gap.what not in self.waived) for collector in self.collectors.values()
        ]
        if (failure := self.collectors.get(FAILURE)) and failure.gap.counts:
            ends = [describe_exit(side.ending.status) for side in self._sides]
            names = abridge([each.record for listed in failure.gap.listed.values() for each in listed])
            failure.gap.diagnosis = [f"the original ended with {ends[0]}, and the remake with {ends[1]} ({names})"]
        return [*self.facts.values(), *gaps]

    def _collector(self, kind: str, *, what: str = "", lines_of: str = "") -> DifferenceCollector:
        if kind not in self.collectors:
            self.collectors[kind] = DifferenceCollector(kind, self.entries, what=what, lines_of=lines_of)
        return self.collectors[kind]

    def _compare_endings(self) -> None:
        original, remake = endings = [side.ending for side in self._sides]
        crashes = [unexpected_crash(each, self._checks) for each in endings]
        # Without the original's stderr, the same status may be the same crash.
        may_be_both = crashes[1] and remake.status and remake.status == original.status and not self._sides[0].output
        if crashes[0] or may_be_both:
            self.has_original_crashed = True
            who = f"the original crashed: {crashes[0]}" if crashes[0] else "the original ended with the same status"
            who = f"the remake crashed: {crashes[1]}, and {who}" if crashes[1] else who
            self.problems.append(
                f"{who}; a crash proves nothing, so fix its cause, or {expected_crash_advice(original)}"
            )
        elif crashes[1]:
            self.facts[CRASH] = BooleanAspect(what=CRASH, within=False, diagnosis=[f"the remake crashed: {crashes[1]}"])
        if all(side.output for side in self._sides) and "background" not in self._loosenings.listed("ignore"):
            if original.left_running and remake.left_running:
                remedy = 'wait for it in the command, or if it is only a service, add `ignore = ["background"]`'
                self.problems.append(f"both programs left a process running, whose work is unknown; {remedy}")
            elif original.left_running or remake.left_running:
                sentence = f"only the {'original' if original.left_running else 'remake'} left a process running"
                self.facts["processes"] = BooleanAspect(what="processes", within=False, diagnosis=[sentence])
        statuses = [each.status for each in endings]
        for index, side in enumerate(self._sides):
            if not side.has_recorded(FAILURE) and is_status_expected(statuses[1 - index], self._checks):
                statuses[index] = statuses[1 - index]
        collector = self._collector(FAILURE)
        collector.begin(bool(statuses[0]), bool(statuses[1]))
        for kind, status in zip((MISSING, EXTRA), statuses, strict=True):
            if status and statuses[0] != statuses[1]:
                collector.note_unmatched(kind, {"status": status}, str(status))
        if statuses[0] != statuses[1] and collector.gap.counts and collector.gap.mismatches is not None:
            # To succeed where the original fails, or the reverse, is further off than to fail with another status.
            collector.gap.mismatches = {EXIT: 1 if all(statuses) else 2}

    def _layouts(self, name: str) -> tuple[list[OutputLayout], list[str]]:
        """Each side's layout and encoding. A side without a layout takes the other's."""
        readers = [side.reader for side in self._sides]
        if name in (STDOUT, STDERR):
            found = [
                (each.stdout, each.stdout_encoding) if name == STDOUT else (OutputLayout(None), each.entry.encoding)
                for each in readers
            ]
        else:
            found = [each.of_file(name.removesuffix(":")) for each in readers]
        layouts = [layout for layout, _ in found]
        fullest = max(layouts, key=lambda each: (bool(each.fields), bool(each.declared.model_fields_set)))
        return [each if each.fields else fullest for each in layouts], [encoding for _, encoding in found]

    def _collectors_of(self, name: str, layout: OutputLayout) -> tuple[DifferenceCollector | None, DifferenceCollector]:
        """The collectors for a stream's records and for its other lines. A file's `name` ends with a colon."""
        if name == STDERR:
            return None, self._collector(STDERR, what=STDERR, lines_of=STDERR)
        prefix, record = "" if name == STDOUT else name, layout.declared.record
        records = self._collector(prefix + record, what=prefix and prefix + record) if layout.fields else None
        return records, self._collector(prefix + LINE, what=prefix and prefix + LINE, lines_of=name.removesuffix(":"))

    def _compare_bytes(self, name: str, original: bytes, remake: bytes) -> None:
        layouts, encodings = self._layouts(name)
        comparer, what = StreamComparer(name, layouts, encodings, self._loosenings), name.removesuffix(":")
        self.notes += comparer.find_misfits((original, remake))
        is_large = len(original) > (MASKED_BYTES_MAX if self._loosenings.masks else COUNTED_BYTES_MAX)
        if is_large and original == remake:
            self.facts[name] = BooleanAspect(what=what, within=True)
        elif original or remake or name == STDOUT:
            try:
                comparer.compare((original, remake), *self._collectors_of(name, layouts[0]))
            except TooManyLinesError as error:
                sentence = f"{error}; over {PARSED_LINES_MAX:,} lines are left to compare one by one, so use less input"
                if comparer.is_exact:
                    self.facts[name] = BooleanAspect(what=what, within=False, diagnosis=[sentence])
                else:
                    self.problems.append(sentence)

    def _compare_systems(self, *outputs: ProgramOutput) -> None:
        has_responses, has_database = (
            any(each.responses is not None for each in outputs),
            any(each.database for each in outputs),
        )
        if not (has_responses or has_database):
            return
        from lastro.compare.plain_programs.system_comparer import SystemComparer

        comparer = SystemComparer(
            outputs, self._loosenings, lambda kind: self._collector(kind, what=kind * (kind != RESPONSE))
        )
        self.problems += comparer.compare_responses(self._layouts(STDOUT)[0]) if has_responses else ()
        self.problems += comparer.compare_databases() if has_database else ()

    def _compare_files(self, original: Mapping[str, WrittenFile], remake: Mapping[str, WrittenFile]) -> None:
        original, remake = self._compared_files(original), self._compared_files(remake)
        names = sorted({*original, *remake})
        if not names:
            return
        collector = self._collector(FILE, what=FILE)
        collector.begin(*(sum(name in side for name in names) for side in (original, remake)))
        for name in names:
            ours, theirs = original.get(name), remake.get(name)
            if ours and theirs:
                if found := list(self._file_changes(ours, theirs)):
                    collector.note_changed({"name": name}, found)
                if any(each[0] == MODIFIED for each in found):
                    self.notes.append('a moved file keeps its time, unlike a copy; `ignore = ["times"]` allows that')
                if ours.is_new and not theirs.is_new and ours.content != theirs.content:
                    remedy = "if the programs add to it, delete it or run `lastro lab record --again`"
                    self.notes.append(f"{name} is in the workspace, and was not when the original ran; {remedy}")
            else:
                # To destroy a file that the original leaves alone is worse than to write to it.
                size = FURTHEST * (2 if theirs and theirs.kind == "removed" else 1)
                if not collector.note_unmatched(
                    MISSING if ours else EXTRA, {"name": name}, _summary(ours or theirs), size
                ):
                    continue
                if any(each and each.kind == "removed" for each in (ours, theirs)):
                    self.notes.append(f"only the {'original' if ours else 'remake'} removed {name}")
            contents = [each.content if each and each.kind == "file" else b"" for each in (ours, theirs)]
            if contents[0] != contents[1] or (contents[0] and self._layouts(f"{name}:")[0][0].fields):
                self._compare_bytes(f"{name}:", *contents)

    def _compare_input_use(self, original: ProgramOutput, remake: ProgramOutput) -> None:
        """The input is on stdin as well as in its file, but it would not be for a real user."""
        names_file = all(INPUT_WORD in " ".join(side.reader.entry.program) for side in self._sides)
        if (names_file or self.names_input) and original.has_read_stdin is False and remake.has_read_stdin:
            sentence = f"the remake read stdin, and the original only the file {INPUT_WORD}"
            self.facts["input"] = BooleanAspect(what="input", within=False, diagnosis=[sentence])
        opened = [name for name in remake.sources_read or () if name not in (original.sources_read or ())]
        is_known = original.sources_read is not None or (original.has_read_stdin and not remake.has_read_stdin)
        if opened and is_known and not original.input_unread:
            sentence = f"the remake opened {opened[0]} by its name, but that only holds this scenario's input"
            self.facts["input"] = BooleanAspect(what="input", within=False, diagnosis=[sentence])

    def _compare_redirection(self, original: ProgramOutput, remake: ProgramOutput) -> None:
        if (
            remake.depends_on_redirection
            and original.has_read_stdin is not None
            and not original.depends_on_redirection
        ):
            sentence = (
                "the remake fails or loses output when stdin is a pipe and it prints to files; the original does not"
            )
            self.facts["redirection"] = BooleanAspect(what="redirection", within=False, diagnosis=[sentence])

    def _compare_later_runs(self, original: ProgramOutput, remake: ProgramOutput) -> None:
        """Compares what agrees in the first runs, up to the first later run that differs."""
        is_compared = (original.again or remake.again) and original.status == remake.status
        if not is_compared or "existing_files" in self._loosenings.listed("ignore"):
            return
        differing = [kind for kind, each in self.collectors.items() if each.gap.counts or each.matched]
        # A file's attributes are no part of a later run.
        differing = [kind for kind in differing if kind != FILE or original.files.keys() != remake.files.keys()]
        for number, runs in enumerate(zip(original.later_runs(), remake.later_runs(), strict=False), 2):
            # A name with the time in it may or may not come up again.
            has_masked_name = any(mask.search(name) for mask in self._loosenings.masks for name in runs[0].files)
            if describe_crash(runs[0]) or has_masked_name or self.facts.keys() & {SECOND_RUN, SECOND_RUN_FILES}:
                return
            when = "a second run, on the files that the first left" if number == 2 else f"run {number} in a row"
            if all(map(is_about_files, differing)):
                has_stderr = _SYSTEM_COMPLAINT not in runs[0].stderr
                outputs = [ProgramOutput(each.status, each.stdout, each.stderr * has_stderr) for each in runs]
                self._compare_again(SECOND_RUN, when, outputs)
            if not any(map(is_about_files, differing)):
                self._compare_again(SECOND_RUN_FILES, when, [ProgramOutput(0, files=each.files) for each in runs])

    def _compare_variant(self, original: ProgramOutput, remake: ProgramOutput) -> None:
        if remake.variant and not self._has_differences():
            # Changes to files that a copy lacks come from another run. A new file's name may vary, and be masked.
            files = {name: each for name, each in original.files.items() if each.is_new or name in remake.variant.files}
            outputs = [replace(original, files=files).without_details(), remake.variant]
            self._compare_again(REPEAT, "another run of the remake, whose output varies", outputs)

    def _has_differences(self) -> bool:
        return any(each.gap.counts or each.matched for each in self.collectors.values())

    def _compare_conditions(self, original: ProgramOutput, remake: ProgramOutput) -> None:
        """A side that has no output for a condition does what it did in its first run."""
        if original.conditions is None and (untried := [CONDITIONS[name] for name in remake.conditions or ()]):
            remedy = "`lastro lab record --again` adds it, unless the original is slow"
            self.notes.append(f"the original's output lacks {untried[0]}, so that was not compared; {remedy}")
        if original.conditions is None or remake.conditions is None or self._has_differences():
            return
        # Output that varies by itself would be blamed on whichever condition it came up in.
        for name, when in () if REPEAT in self.facts else CONDITIONS.items():
            subject = _IGNORED_WITH.get(name, name)
            is_settled = subject in self._loosenings.listed("ignore") or subject in self.facts
            if is_settled or name not in {*original.conditions, *remake.conditions}:
                continue
            ours = original.conditions.get(name, original.without_details())
            theirs = remake.conditions.get(name, remake.without_details())
            if not (ours and theirs) or describe_crash(ours):
                continue
            if name == USED_DATABASE and not (ours.database and theirs.database):
                continue
            if self._loosenings.listed("generated"):
                # What the first run has generated is now each side's own seed.
                ours, theirs = replace(ours, database=None), replace(theirs, database=None)
            self._compare_again(subject, when, [ours, theirs])
            if subject in self.facts:
                self.notes.append(f'if {when} does not matter, add `ignore = ["{subject}"]`')
                if name not in original.conditions and name != ORIGINAL_FILES:
                    remedy = "if the remake is right, `lastro lab record --again` shows it"
                    self.notes += [f"the original is taken to do as in its first run; {remedy}"]

    def _compare_optional_reads(self, original: ProgramOutput, remake: ProgramOutput) -> None:
        sentences = [
            f"only the {'original' if is_read else 'remake'} reads {name}, if there is such a file"
            for name, is_read in original.optional_reads.items()
            if remake.optional_reads.get(name, is_read) != is_read
        ]
        if sentences and OPTIONAL_FILES not in self._loosenings.listed("ignore"):
            self.facts[OPTIONAL_FILES] = BooleanAspect(what=OPTIONAL_FILES, within=False, diagnosis=sentences)

    def _check_writes_outside(self, *outputs: ProgramOutput) -> None:
        """Any process may have changed a file that is not the workspace's, so that alone decides no verdict."""
        for side, output in zip(("original", "remake"), outputs, strict=True):
            for name in output.written_outside:
                if matches_any(name, self._loosenings.listed("ignore_files")) or name in (output.doubts or ()):
                    continue
                if name.startswith("/"):
                    self.notes.append(f"the {side} seems to write {name}, which is not in its copy and is not compared")
                else:
                    remedy = "give it a relative path to a plain file, or list the file in `ignore_files`"
                    self.problems.append(f"the {side} changed your own {name}, and not its copy; {remedy}")

    def _find_doubts(self, original: ProgramOutput, remake: ProgramOutput) -> Iterator[str]:
        ignored, ignored_files = self._loosenings.listed("ignore"), self._loosenings.listed("ignore_files")
        for side, output, settled in (("original", original, [*ignored, OWN_CODE]), ("remake", remake, ignored)):
            for subject, doubt in (output.doubts or {}).items():
                if subject not in settled and not (subject.startswith("/") and matches_any(subject, ignored_files)):
                    yield f"the {side} {doubt}"
        is_settled = OPTIONAL_FILES in (*ignored, *(original.doubts or ()))
        for name, is_read in () if is_settled else original.optional_reads.items():
            if is_read and name.startswith("~/") and Path(name).expanduser().is_file():
                remedy = f'give it in a scenario\'s `setup.files`, or add `ignore = ["{OPTIONAL_FILES}"]`'
                yield f"the original reads {name}, which you have and its private home folder lacks; {remedy}"

    def _compare_again(self, what: str, when: str, outputs: Sequence[ProgramOutput]) -> None:
        comparer = ProgramComparer(())
        comparer.add(
            [replace(side, output=each) for side, each in zip(self._sides, outputs, strict=True)], self._checks, ()
        )
        if gaps := [each for each in comparer.aspects() if each.is_gap]:
            ends = [describe_exit(each.status) for each in outputs]
            details = [f"the original ended with {ends[0]}, and the remake with {ends[1]}"] * (ends[0] != ends[1])
            sentences = [f"in {when}: {text}" for text in details or [text for each in gaps for text in each.diagnosis]]
            self.facts[what] = BooleanAspect(what=what, within=False, diagnosis=sentences)

    def _compared_files(self, files: Mapping[str, WrittenFile]) -> dict[str, WrittenFile]:
        """The files that are not ignored, by their masked names. Names that become equal are numbered in order."""
        rules, ignored, found, seen = (
            IgnoreRules(self._loosenings.masks),
            self._loosenings.listed("ignore_files"),
            {},
            Counter[str](),
        )
        for name in sorted(name for name in files if not matches_any(name, ignored)):
            masked = re.sub(f"[{MASKED}]", "<masked>", rules.mask(name))
            seen[masked] += 1
            found[masked if seen[masked] == 1 else f"{masked} ({seen[masked]})"] = files[name]
        return found

    def _file_changes(self, original: WrittenFile, remake: WrittenFile) -> Iterator[FieldChange]:
        if original.kind != remake.kind:
            yield FieldChange("kind", original.kind, remake.kind)
        elif original.kind == "link" and original.content != remake.content:
            ours, theirs = (each.content.decode(errors="backslashreplace") for each in (original, remake))
            yield FieldChange("target", ours, theirs)
        elif remake.is_kept and not original.is_kept and original.content == remake.content:
            yield FieldChange("content", "written by the run", "left from before the run")
        are_known = (
            original.permissions and remake.permissions and "permissions" not in self._loosenings.listed("ignore")
        )
        if are_known and original.kind == remake.kind and original.permissions != remake.permissions:
            yield FieldChange("permissions", original.permissions, remake.permissions)
        ignored = {name for each in self._loosenings.listed("ignore") for name in _IGNORED_ATTRIBUTES.get(each, ())}
        # What follows from a difference is not another one.
        ignored |= {WITH_UMASK} if original.permissions != remake.permissions else set()
        ignored |= {IF_SAME, IF_GROWN} if original.content != remake.content and not self._loosenings.masks else set()
        for name, value in original.attributes.items():
            if name not in ignored and remake.attributes.get(name, value) != value:
                yield FieldChange(name, value, remake.attributes[name])

    def _compare_with_events(self) -> None:
        """Compare a side's output with a trace that has only events, as far as those events go."""
        at = 0 if self._sides[0].output else 1
        output, other = self._sides[at].output, self._sides[1 - at]
        assert output and other.recorded
        contents = {STDOUT: output.stdout}
        for name, file in output.files.items():
            layout = self._sides[at].reader.of_file(name)[0]
            if (
                file.kind == "file"
                and "record" in layout.declared.model_fields_set
                and other.has_recorded(layout.declared.record)
            ):
                contents[f"{name}:"] = file.content
        for name, content in contents.items():
            layouts, encodings = self._layouts(name)
            layout, record = layouts[at], layouts[at].declared.record
            rows = other.events(record) if layout.fields else []
            has_lines = name == STDOUT and other.has_recorded(LINE)
            is_typed = layout.is_json and bool(rows) and all(AS_JSON in row for row in rows)
            rules = ignore_rules(self._loosenings, [layout], by_value=not is_typed, has_bytes=False)
            text = content.decode(encodings[at], "backslashreplace")
            own = open_stream(content, text, layout, rules, across_lines=not has_lines)
            if not (has_lines or layout.declared.copybook):
                _drop_heading(own, other.recorded.header.declares.events.get(record, {}))
            texts = [each.get("text") or "" for each in other.events(LINE)] if has_lines else []
            streams: list[OutputStream] = [own, EventStream(rows, texts, layout, rules)]
            if layout.declared.copybook:
                from lastro.compare.plain_programs.record_streams import streams_of_import

                streams = streams_of_import(content, rows, layout, replace(rules, by_value=False)) or streams
            declared_keys = other.recorded.header.declares.records
            key = layout.declared.key or (
                [] if has_lines else declared_keys.get(find_name(record, declared_keys) or "", ())
            )
            compare_streams(streams[:: -1 if at else 1], *self._collectors_of(name, layout), key)
        if other.has_recorded(LINE):
            consequence = "so stderr, written files, line ends and the spaces around cells were not compared"
            self.notes.append(
                f"the recording has events but no raw output, {consequence}; `lastro lab record --again` renews it"
            )
        elif unseen := [
            *[STDERR] * bool(output.stderr),
            *(name for name in output.files if f"{name}:" not in contents),
        ]:
            self.notes.append(f"{abridge(unseen)} could not be compared: the other side has only records")

    def _find_notes(self, withheld: Sequence[str]) -> Iterator[str]:
        original, remake = (side.output for side in self._sides)
        # A program that is given an option such as --help has no need of its input.
        if original and original.input_unread and not (self.has_options or self.names_input):
            yield "the original never read the scenario's input, so the input has no effect on it"
        if remake and ((remake.status and remake.status != self._sides[0].ending.status) or CRASH in self.facts):
            yield from describe_withheld(withheld, remake.stderr[-SEARCHED_BYTES:].decode(errors="replace"))


def is_about_files(what: str) -> bool:
    """Whether an aspect or a gap of this name is in a written file."""
    return ":" in what or what.partition(",")[0] == FILE


def _drop_heading(stream: OutputStream, columns: Mapping[str, object]) -> None:
    """Remove a first line that names the columns, since an import drops its own heading."""
    layout, firsts = stream.layout, [items for items in (stream.lines, stream.records) if items]
    if firsts and not layout.is_json:
        items = min(firsts, key=lambda each: each[0].start)
        names = {field_name(cell or "") for cell in (layout.cells(items[0].text) or {}).values()}
        # The layout's own names in another order would label the wrong columns.
        is_other_naming = names == set(map(field_name, columns)) != set(map(field_name, layout.fields))
        if layout.is_heading(items[0].text) or is_other_naming:
            del items[0]


def _summary(file: WrittenFile | None) -> str:
    assert file
    return f"{counted(len(file.content), 'byte')}, digest {digest_of(file.content)}" if file.content else file.kind
