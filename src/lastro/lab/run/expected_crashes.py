"""Whether a scenario expects the exit status with which a plain program crashed."""

import ast

from lastro.lab.plain_programs.crashes import EXIT_STATUS, describe_crash
from lastro.lab.program_output import ProgramOutput
from lastro.lab.run.measures import ScenarioChecks


def unexpected_crash(output: ProgramOutput, checks: ScenarioChecks) -> str | None:
    """Describes the program's crash. None if it did not crash, or if the scenario expects that exit status."""
    return None if is_status_expected(output.status, checks) else describe_crash(output)


def is_status_expected(status: int, checks: ScenarioChecks) -> bool:
    """Whether the scenario asserts `exit_status == STATUS`, alone or as one of several choices."""
    for assertion in checks.assertions:
        if any(isinstance(node, ast.Not) for node in ast.walk(assertion.tree)):
            continue
        for node in ast.walk(assertion.tree):
            if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq):
                sides = {ast.unparse(side) for side in (node.left, node.comparators[0])}
                if sides == {f"gauge:{EXIT_STATUS}", str(status)}:
                    return True
    return False
