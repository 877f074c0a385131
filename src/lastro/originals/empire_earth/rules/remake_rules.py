"""Reads the installed Epochal's rules, and finds which changes it accepts. This only plans, so nothing is compiled."""

from collections.abc import Mapping, Sequence
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.lab import Plan, Request, TuningReader
from lastro.lab.registry import engine_guard, load_engine

ENGINE = "epochal"
SETUP = {"map": {"size": [16, 16]}}
SHARED_KEY = "footprint_tiles"
"""The one value that is checked across types: a building and its successor must agree on it."""


class RemakeRules:
    """Epochal's rules under one tuning."""

    def __init__(self, tuning: str) -> None:
        self._tuning = tuning
        self._engine = load_engine(ENGINE, None).engine

    def shipped(self, paths: Sequence[str]) -> dict[str, float | None]:
        plan = self._plan({})
        if not isinstance(plan, TuningReader):
            raise EngineError(f"the engine {ENGINE!r} cannot report its rules; reinstall Epochal")
        with engine_guard():
            return dict(zip(paths, plan.read_tuning(paths), strict=True))

    def refusals(self, values: Mapping[str, Any]) -> dict[str, str]:
        """The paths to leave out so that the rest load, each with the reason."""
        groups: dict[str, dict[str, Any]] = {}
        for path, value in values.items():
            groups.setdefault(_group_of(path), {})[path] = value
        refused: dict[str, str] = {}
        while groups and (
            error := self._load_error({path: value for each in groups.values() for path, value in each.items()})
        ):
            # A plan takes a tenth of a second and there may be a thousand groups, so the one that is blamed goes first.
            blamed = (_group_of(step) for step in error.place if isinstance(step, str) and step in values)
            refused |= self._check_group(groups.pop(next((name for name in blamed if name in groups), min(groups))))
        return refused

    def _check_group(self, group: Mapping[str, Any]) -> dict[str, str]:
        """Adds values one at a time. Refused ones are retried, since an attack, say, needs a later weapon."""
        kept: dict[str, Any] = {}
        while True:
            refused, kept_before = {}, len(kept)
            for path in [path for path in group if path not in kept]:
                if error := self._load_error(kept | {path: group[path]}):
                    refused[path] = error.problem
                else:
                    kept[path] = group[path]
            if len(kept) == kept_before:
                return refused

    def _load_error(self, values: Mapping[str, Any]) -> BadInputError | None:
        try:
            self._plan(values)
        except BadInputError as error:
            return error
        return None

    def _plan(self, values: Mapping[str, Any]) -> Plan:
        with engine_guard():
            return self._engine.plan(Request(seed=0, tuning=self._tuning, setup=SETUP, overrides=values))


def _group_of(path: str) -> str:
    """Values in different groups are accepted or refused independently."""
    return SHARED_KEY if path.endswith(SHARED_KEY) else ".".join(path.split(".")[:2])
