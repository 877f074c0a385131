"""Progress towards the goals in `lastro.toml`, worked out from the checks of their scenarios."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lastro.compare.declared import find_declared
from lastro.core.errors import BadInputError
from lastro.core.workspace import Goal, Workspace
from lastro.loop.checks.model import Check
from lastro.loop.checks.run_checks import regression_scenarios, unasserted_scenarios
from lastro.memory.notes.identifiers import slug


@dataclass(frozen=True)
class GoalProgress:
    """One goal, with the results of its scenarios."""

    goal: Goal
    checks: Sequence[Check]
    is_partial: bool
    """Whether some of its scenarios were not measured: time ran out, or an engine could not be loaded."""

    @property
    def scenarios(self) -> int:
        return len({each.subject for each in self.checks})

    @property
    def unmet(self) -> int:
        return len({each.subject for each in self.checks if each.is_wrong})

    @property
    def status(self) -> str:
        return "open" if self.unmet else "unmeasured" if self.is_partial or not self.checks else "met"

    def to_json(self) -> dict[str, Any]:
        counts = {"scenarios": self.scenarios, "unmet": self.unmet}
        return {"title": self.goal.title, "priority": self.goal.priority, "status": self.status, **counts}


def goal_progress(workspace: Workspace, checks: Sequence[Check]) -> list[GoalProgress]:
    """The progress of every goal, in order of priority."""
    missed = _scenarios_missed(workspace, checks)
    return [
        GoalProgress(
            goal,
            [each for each in checks if _measures(workspace, goal, each)],
            missed is None or any(workspace.lies_in(name, goal.scenarios) for name in missed),
        )
        for goal in _ordered(workspace)
    ]


def goal_of(workspace: Workspace, check: Check) -> Goal | None:
    """The most urgent goal that the check belongs to, by its scenario or by its topic."""
    goals = _ordered(workspace)
    return next(
        (goal for goal in goals if _measures(workspace, goal, check) or slug(goal.topic or "") in check.topics), None
    )


def _scenarios_missed(workspace: Workspace, checks: Sequence[Check]) -> set[str] | None:
    """The scenarios that have no check among these, or None if the scenarios cannot be listed."""
    try:
        asserting = set(regression_scenarios(workspace)) - unasserted_scenarios(workspace)
        due = {"regression": asserting, "comparison": set(find_declared(workspace))}
    except BadInputError:
        return None
    done = {(each.sort, each.subject) for each in checks}
    return {name for sort, names in due.items() for name in names if (sort, name) not in done}


def _ordered(workspace: Workspace) -> list[Goal]:
    return sorted(workspace.settings.goals, key=lambda goal: goal.priority)


def _measures(workspace: Workspace, goal: Goal, check: Check) -> bool:
    return check.sort in ("comparison", "fresh", "regression") and workspace.lies_in(check.subject, goal.scenarios)
