"""Reads each seed's traces, and judges and describes each kind of event."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from lastro.compare.diagnosis.formatting import show, show_both
from lastro.compare.events.gap import EventDifference, EventsGap, first_difference
from lastro.compare.events.matching import ORDER, EventMatch, match_events
from lastro.compare.events.noise import find_noise
from lastro.compare.events.rules import TIME, EventRules, describe_uncompared, find_rules
from lastro.compare.events.table import EventCollector, EventTable, with_common_labels
from lastro.compare.gaps.measures import describe_one_sided, kinds_that_measures_report
from lastro.compare.gaps.record_differences import CHANGED, EXTRA, MISSING, NAMED_MAX
from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.record_index import RecordIndex
from lastro.compare.inputs.recorded_trace import RecordedTrace
from lastro.compare.inputs.trace_reader import TraceSummary, read_trace
from lastro.core import fast_json
from lastro.core.lazy_imports import np
from lastro.core.names import abridge
from lastro.lab.run.measures import EVENT

DIGEST_CHARACTERS = 12


class EventComparer:
    """Compares the events of one scenario, over all its seeds."""

    def __init__(self, terms: CommonTerms) -> None:
        self.terms, self._rules = terms, find_rules(terms)
        self._summaries: tuple[list[TraceSummary], list[TraceSummary]] = ([], [])
        self._tables: tuple[list[dict[str, EventTable]], list[dict[str, EventTable]]] = ([], [])
        self.loosenings: list[str] = []
        self.notes: list[str] = []

    @property
    def has_rules(self) -> bool:
        """Whether both sides record any kind of event that is compared one by one."""
        return bool(self._rules)

    def read(
        self, side: int, recorded: RecordedTrace, terms: CommonTerms, *, with_records: bool = True
    ) -> tuple[TraceSummary, dict[str, RecordIndex]]:
        """As `read_trace`, for the next seed of the original (side 0) or of the remake (1)."""
        collector = EventCollector(self._rules, terms)
        summary, indexes = read_trace(recorded, terms, with_records=with_records, listener=collector.add)
        self._summaries[side].append(summary)
        self._tables[side].append(collector.tables(summary.end))
        return summary, indexes

    def gaps(self, seeds: Sequence[int]) -> list[EventsGap]:
        """One for each kind that happened, the first to differ first. It can be called once."""
        reported, gaps = kinds_that_measures_report(*self._summaries, self.terms), []
        for kind, rules in self._rules.items():
            ours, theirs = ([summary.counts[kind] for summary in side] for side in self._summaries)
            is_one_sided = (all(ours) and not any(theirs)) or (all(theirs) and not any(ours))
            if not any((*ours, *theirs)) or (is_one_sided and kind in reported):
                continue
            gap = EventsGap(what=EVENT + kind, within=None, original=sum(ours), remake=sum(theirs))
            self.loosenings += dict.fromkeys(rules.loosenings)
            if rules.is_judged:
                self._judge(gap, rules, seeds, is_one_sided=is_one_sided)
            gaps.append(gap)
        return sorted(gaps, key=lambda each: each.first.t if each.first else np.inf)

    def _judge(self, gap: EventsGap, rules: EventRules, seeds: Sequence[int], *, is_one_sided: bool) -> None:
        tables = with_common_labels([each.pop(rules.kind) for side in self._tables for each in side])
        matches = [match_events(*pair, rules) for pair in zip(tables[: len(seeds)], tables[len(seeds) :], strict=True)]
        gap.allowed, gap.excused = rules.allowed, sum(each.excused for each in matches)
        # That both sides set the scenario up alike shows nothing, and samples are the timeline's evidence.
        gap.is_evidence = not rules.is_sampled and any(
            each.paired and not each.original.is_only_setup for each in matches
        )
        self.notes += [*describe_uncompared(rules, self.terms), *self._unidentified(rules, tables)]
        differing = [(seed, match) for seed, match in zip(seeds, matches, strict=True) if match.differing]
        noise = find_noise(matches, rules) if differing and not is_one_sided else None
        gap.within = not differing or bool(noise and not noise.beyond)
        for _, match in differing:
            gap.counts.update({MISSING: len(match.missing), EXTRA: len(match.extra), CHANGED: len(match.changed[0])})
            gap.by_field.update({name: int(flags.sum()) for name, flags in match.changes.items()})
        if noise:
            gap.noise, varying = noise.varying, abridge(noise.varying, shown=NAMED_MAX)
            self.notes.append(
                f"{gap.what} varies between the original's seeds in {varying}, so distributions are compared"
            )
        if gap.within:
            return
        gap.first = min(
            (first_difference(match, seed, rules.subject) for seed, match in differing), key=lambda each: each.t
        )
        gap.digest, gap.sizes = _digest(matches), _sizes(matches, rules)
        gap.diagnosis = list(self._describe(gap, rules, noise.beyond if noise else (), has_seeds=len(seeds) > 1))

    def _unidentified(self, rules: EventRules, tables: Sequence[EventTable]) -> Iterator[str]:
        subjects = self.terms.declared.subjects
        # The unknown subject sorts first among the labels. Timelines have a note of their own.
        if (
            subjects
            and rules.subject
            and not rules.is_sampled
            and any((each.columns[rules.subject] == 0).any() for each in tables)
        ):
            kinds = [kind for kind in subjects.introduced_by if kind not in self.terms.kinds]
            remedy = f"; record {abridge(kinds)} on both sides" if kinds else ""
            yield f"no event identifies some subjects of {rules.kind!r} events, so their ids are not compared{remedy}"

    def _describe(self, gap: EventsGap, rules: EventRules, beyond: Sequence[str], *, has_seeds: bool) -> Iterator[str]:
        events, first = f"{rules.kind!r} events", gap.first
        assert first
        if not (gap.original and gap.remake):
            yield describe_one_sided(events, f"{gap.original or gap.remake:,}", is_in_original=bool(gap.original))
            return
        fields = abridge([f"{name} in {times:,}" for name, times in gap.by_field.most_common()], shown=NAMED_MAX)
        parts = {
            CHANGED: f"of {gap.original:,} changed ({fields})",
            MISSING: "missing from the remake",
            EXTRA: "extra in the remake",
        }
        yield f"{events}: " + ", ".join(
            f"{gap.counts[sort]:,} {text}" for sort, text in parts.items() if gap.counts[sort]
        )
        if beyond:
            yield f"{events} differ by more than the original's seeds do, in {abridge(beyond, shown=NAMED_MAX)}"
        for name in (
            name for name in gap.by_field if name in rules.fields and not self.terms.has_field(1, rules.kind, name)
        ):
            yield f"the remake's {events} have no field {name}, and the original's do"
        where = (
            f" of {first.subject}" * bool(first.subject)
            + f" at {show(first.t)} s"
            + f" on seed {first.seed}" * has_seeds
        )
        yield f"the first to differ is the {rules.kind!r}{where}: {_describe_difference(first)}"


def _describe_difference(difference: EventDifference) -> str:
    original, remake = difference.original.event, difference.remake.event
    if original is None or remake is None:
        return f"only the {'remake' if original is None else 'original'} has it"
    return "; ".join(
        f"{name} is {show_both(original[name], remake[name])}"
        if name in original
        else "it is out of order in the remake"
        for name in difference.fields[:NAMED_MAX]
    )


def _sizes(matches: Sequence[EventMatch], rules: EventRules) -> dict[str, float]:
    """An absent event counts against every field, so that dropping a wrong one is no improvement."""
    sizes = dict.fromkeys([TIME if rules.time else ORDER, *rules.fields], float(sum(each.unpaired for each in matches)))
    for match in matches:
        for name, flags in match.changes.items():
            if name in match.original.labels or (name == ORDER and name not in rules.fields):
                sizes[name] += int(flags.sum())
                continue
            ours, theirs = (
                (table.times_s if name == TIME else table.columns[name])[rows[flags]]
                for table, rows in zip((match.original, match.remake), match.changed, strict=True)
            )
            off = np.abs(ours - theirs)
            sizes[name] += float(np.nan_to_num(0.5 + 0.5 * off / (off + np.abs(ours) + 1), nan=1).sum())
    return {name: size for name, size in sizes.items() if size}


def _digest(matches: Sequence[EventMatch]) -> str:
    """It depends neither on the engines' ids nor on their order within a tick."""
    digest = sha256()
    for match in matches:
        for table, *parts in (
            (match.original, match.missing, match.changed[0]),
            (match.remake, match.extra, match.changed[1]),
        ):
            rows = np.concatenate(parts)
            digest.update(fast_json.dumps([len(each) for each in parts]) + table.times_s[rows].round(6).tobytes())
            for name in sorted(table.columns, key=str.casefold):
                values = table.columns[name][rows]
                if name in table.labels:
                    codes, values = np.unique(values, return_inverse=True)
                    digest.update(fast_json.dumps([table.labels[name][code] for code in codes]))
                digest.update(np.nan_to_num(values.astype("<f8"), nan=np.inf).tobytes())
    return digest.hexdigest()[:DIGEST_CHARACTERS]
