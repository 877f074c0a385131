"""Turns fresh cases and held-out scenarios into checks of the gate."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from lastro.compare.generated_cases import PlainPair, without_keys
from lastro.core.errors import BadInputError
from lastro.core.names import counted
from lastro.core.workspace import Workspace
from lastro.lab.execution.suite import DEFAULT_OUT
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check, Particulars, lastro_command
from lastro.loop.fresh.held_out import OPTION, summarise_held_out
from lastro.loop.fresh.results import FreshResult, FreshRun

DIFFERING = "fresh cases that differ"
HELD_OUT = "held-out"


def scenarios_without_fresh_cases(comparisons: Sequence[Check], declared: Collection[str]) -> dict[str, str]:
    """Each with the reason. While a recorded scenario fails the gate, fresh cases would only repeat that."""
    if len(comparisons) < len(declared) or any(each.stops_the_gate for each in comparisons):
        return dict.fromkeys(declared, "the recorded scenarios do not pass yet")
    return {each.subject: "the scenarios are open work" for each in comparisons if each.is_wrong}


def checks_from_fresh_run(workspace: Workspace, run: FreshRun, comparisons: Sequence[Check]) -> Iterator[Check]:
    """A failing check for each scenario whose fresh cases differ, or one that passes if none does."""
    by_scenario: dict[str, list[FreshResult]] = defaultdict(list)
    for result in run.results:
        by_scenario[result.fresh.scenario].append(result)
    known = {without_keys(entry.what) for entry in workspace.settings.accept}
    known |= {without_keys(what) for each in comparisons for what in (*each.gaps, *(each.particulars.mismatches or ()))}
    for scenario, results in sorted(by_scenario.items()):
        if any(each.wrong for each in results):
            yield _failing_check(workspace, run.original, scenario, results, known)
    if run.results and not any(each.wrong for each in run.results):
        yield Check("fresh", run.original, Verdict.PASS, lastro_command("check", "--only", "fresh"))


def _failing_check(
    workspace: Workspace, original: str, scenario: str, results: Sequence[FreshResult], known: Collection[str]
) -> Check:
    """It is open if it may be a known gap: in the same fields, and not in every case, as memorised answers would be."""

    def is_known(result: FreshResult) -> bool:
        return all(name in known for fields in result.wrong.values() for name in fields)

    differing = [each for each in results if each.wrong]
    is_open = all(map(is_known, differing)) and (len(differing) < len(results) or len(results) < 3)
    shown = min(differing, key=lambda each: (is_known(each), each.fresh.case.size))
    details = [f"{len(differing):,} of {counted(len(results), 'case')} with other values than this scenario's differ"]
    command = lastro_command("check", "--only", "fresh")
    with suppress(BadInputError):  # The workspace may be read-only.
        engines = (PlainProgramEngine(name, workspace) for name in (original, workspace.remake or ""))
        folder, description = workspace.root / DEFAULT_OUT / "fresh", f"{scenario} with other values"
        path = PlainPair(*engines).converter.write(shown.fresh.case, folder, "fresh", description)
        command = lastro_command("compare", workspace.name_of(path), "--original", original)
    gaps, counts = {DIFFERING: len(differing)}, Particulars(counts={DIFFERING: DIFFERING})
    return Check(
        "fresh",
        scenario,
        Verdict.FAIL,
        command,
        gaps,
        [*details, *shown.diagnosis],
        is_open=is_open,
        particulars=counts,
    )


def check_from_held_out(verdicts: Sequence[Verdict]) -> Check:
    gaps = {"held-out scenarios that differ": count} if (count := verdicts.count(Verdict.FAIL)) else {}
    verdict = Verdict.FAIL if gaps else Verdict.PASS if set(verdicts) == {Verdict.PASS} else Verdict.INCONCLUSIVE
    details = [summarise_held_out(verdicts)["summary"]]
    return Check("fresh", HELD_OUT, verdict, lastro_command("check", OPTION, "DIR"), gaps, details)
