"""Asks the installed Epochal what it ships and what it accepts. Planning checks the rules and compiles nothing."""

from collections.abc import Mapping, Sequence
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.lab import Plan, Request, TuningReader
from lastro.lab.registry import engine_guard, load_engine

ENGINE = "epochal"
SETUP = {"map": {"size": [16, 16]}}
SHARED_KEY = "footprint_tiles"
"""The one value that is checked across types: a building and its successor must agree on it."""


class Remake:
    def __init__(self, tuning: str) -> None:
        self._tuning = tuning
        self._engine = load_engine(ENGINE, None).engine

    def shipped(self, paths: Sequence[str]) -> dict[str, float | None]:
        plan = self._plan({})
        if not isinstance(plan, TuningReader):
            raise EngineError(f"the engine {ENGINE!r} does not tell its rules")
        with engine_guard():
            return dict(zip(paths, plan.read_tuning(paths), strict=True))

    def refusals(self, values: Mapping[str, Any]) -> dict[str, str]:
        """The paths to leave out so that the rest load, each with the reason."""
        groups: dict[str, dict[str, Any]] = {}
        for path, value in values.items():
            groups.setdefault(_group_of(path), {})[path] = value
        return self._sift(list(groups.values()))

    def _sift(self, groups: Sequence[Mapping[str, Any]]) -> dict[str, str]:
        """By halves, since a plan takes milliseconds and there may be thousands of values."""
        if not groups or not self._complaint({path: value for group in groups for path, value in group.items()}):
            return {}
        middle = len(groups) // 2
        return self._sift(groups[:middle]) | self._sift(groups[middle:]) if middle else self._admit(groups[0])

    def _admit(self, group: Mapping[str, Any]) -> dict[str, str]:
        """One at a time. A value may need a later one, as an attack needs a weapon, so the refused are tried again."""
        kept: dict[str, Any] = {}
        while True:
            refused, kept_before = {}, len(kept)
            for path in [path for path in group if path not in kept]:
                if complaint := self._complaint(kept | {path: group[path]}):
                    refused[path] = complaint
                else:
                    kept[path] = group[path]
            if len(kept) == kept_before:
                return refused

    def _complaint(self, values: Mapping[str, Any]) -> str:
        try:
            self._plan(values)
        except BadInputError as error:
            return error.problem
        return ""

    def _plan(self, values: Mapping[str, Any]) -> Plan:
        with engine_guard():
            return self._engine.plan(Request(seed=0, tuning=self._tuning, setup=SETUP, overrides=values))


def _group_of(path: str) -> str:
    """Values in different groups are accepted or refused apart from each other."""
    return SHARED_KEY if path.endswith(SHARED_KEY) else ".".join(path.split(".")[:2])
