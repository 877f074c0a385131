"""The person's goals, against what was measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lastro.core.names import counted
from lastro.core.workspace import Goal, Workspace
from lastro.loop.checks import Check
from lastro.memory.words import slug


@dataclass(frozen=True)
class Progress:
    goal: Goal
    checks: Sequence[Check]
    """Of its scenarios."""

    @property
    def scenarios(self) -> int:
        return len({each.subject for each in self.checks})

    @property
    def unmet(self) -> int:
        return len({each.subject for each in self.checks if each.is_wrong})

    @property
    def status(self) -> str:
        return "unmeasured" if not self.checks else "open" if self.unmet else "met"

    def __str__(self) -> str:
        held = f"{self.scenarios - self.unmet} of {counted(self.scenarios, 'scenario')} hold"
        return f"{self.goal.title} (priority {self.goal.priority}): {held if self.checks else 'nothing measures it'}"

    def to_json(self) -> dict[str, Any]:
        counts = {"scenarios": self.scenarios, "unmet": self.unmet}
        return {"title": self.goal.title, "priority": self.goal.priority, "status": self.status, **counts}


def progress(workspace: Workspace, checks: Sequence[Check]) -> list[Progress]:
    """By priority."""
    return [
        Progress(goal, [each for each in checks if _measures(workspace, goal, each)]) for goal in _ordered(workspace)
    ]


def goal_of(workspace: Workspace, check: Check) -> Goal | None:
    """The most urgent that it bears on, by its scenario or by its topic."""
    goals = _ordered(workspace)
    return next(
        (goal for goal in goals if _measures(workspace, goal, check) or slug(goal.topic or "") in check.topics), None
    )


def _ordered(workspace: Workspace) -> list[Goal]:
    return sorted(workspace.settings.goals, key=lambda goal: goal.priority)


def _measures(workspace: Workspace, goal: Goal, check: Check) -> bool:
    return check.sort in ("comparison", "regression") and workspace.lies_in(check.subject, goal.scenarios)
