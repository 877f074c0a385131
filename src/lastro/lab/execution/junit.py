"""JUnit XML: a suite for each scenario, with a case for the run itself and one for each assertion."""

from collections.abc import Iterator
from pathlib import Path

from junitparser import Error, Failure, JUnitXml, TestCase, TestSuite

from lastro.core.atomic import atomic_write
from lastro.core.names import printable
from lastro.lab.execution.suite import ScenarioOutcome, SuiteResult
from lastro.lab.run.result import Result, Verdict


def write_junit(suite: SuiteResult, path: Path) -> None:
    report = JUnitXml("lastro")
    for outcome in suite.outcomes:
        # Suites of the same name would be merged, so each is named by its file.
        cases = TestSuite(printable(str(outcome.path)))
        cases.add_testcases(list(_cases(outcome)))
        report.add_testsuite(cases)
    report.update_statistics()
    with atomic_write(path) as file:
        report.write(file)


def _cases(outcome: ScenarioOutcome) -> Iterator[TestCase]:
    result = outcome.answer
    if not isinstance(result, Result):
        yield _case(outcome.path.stem, "run", outcome.verdict, str(result))
        return
    yield _case(result.name, "run", Verdict.INCONCLUSIVE if result.problem else Verdict.PASS, result.problem or "")
    for assertion in result.assertions:
        yield _case(result.name, assertion.expression, assertion.verdict, assertion.evidence)


def _case(scenario: str, name: str, verdict: Verdict, message: str) -> TestCase:
    case = TestCase(printable(name), printable(scenario))
    if verdict is not Verdict.PASS:
        # An inconclusive run is an error and not a skip, which would leave a build green.
        case.result = [(Failure if verdict is Verdict.FAIL else Error)(printable(message), verdict.value)]
    return case
