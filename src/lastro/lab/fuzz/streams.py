"""Generates command streams: a starting point, then random commands that are advised, arbitrary or malformed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from random import Random
from typing import Any

from lastro.lab.engine import Advice
from lastro.lab.generators.command_shapes import CommandTypes, Schema, SchemaAlternatives
from lastro.lab.generators.hints import Hints
from lastro.lab.generators.schema_sampling import Sampler
from lastro.lab.scenario.model import Scenario
from lastro.lab.trace.clock import Clock
from lastro.lab.trace.declarations import Declarations

Command = dict[str, Any]
DrawCommand = Callable[[Sequence[Command], Random], Any]
"""Draws a command, given those of the starting point."""
COMMANDS_MAX = 1_000
STREAM_TICKS = 600
"""The ticks over which commands are spread, unless the engine advises a time."""
SWARM_SHARE = 0.5
"""The share of streams that use only half of the command types (swarm testing).

With all at once, each command undoes another's work.
"""
BURST_SHARE = 0.2
"""The share of commands that come in the same tick as the one before."""
ODD_VALUES: Sequence[Any] = (
    None,
    True,
    "",
    " ",
    "é\n'\"",
    "x" * 300,
    0,
    -1,
    0.5,
    2**31,
    2**63 - 1,
    -1e300,
    [],
    [[]],
    {},
)


@dataclass(frozen=True)
class CommandStream:
    """One test case of the fuzzer: a generated scenario."""

    seed: int
    tuning: str
    overrides: Mapping[str, Any]
    setup: Mapping[str, Any]
    commands: Sequence[Command] = ()
    """With `t`, if the engine has ticks."""
    calm_from_s: float = 0
    """When the calm begins: the time after which there are no more commands."""
    checks: Mapping[str, Any] = field(default_factory=dict)
    """The rest of the scenario, such as `stop_when` and `assert`."""
    given: Mapping[str, Any] = field(default_factory=dict)
    """The checks of the scenario that it starts from, which an oracle may take over."""
    is_seeded: bool = True
    """Whether the engine is given the seed too. Otherwise that only names the stream."""

    def document(self) -> dict[str, Any]:
        """The content of its scenario file."""
        parts = {"tuning": self.tuning, "set": dict(self.overrides), "setup": self.setup}
        parts |= {"commands": list(self.commands), **self.checks}
        seed = {"seed": self.seed} if self.is_seeded else {}
        return {**seed, **{key: part for key, part in parts.items() if part}}

    def scenario(self) -> Scenario:
        return Scenario.model_validate(self.document())


class StreamGenerator:
    """Draws the commands of one stream. Those of the starting point stay, and serve as examples."""

    def __init__(
        self,
        start: CommandStream,
        schema: Schema,
        declared: Declarations,
        advice: Advice,
        draw: DrawCommand | None = None,
    ) -> None:
        """`draw` replaces the schemas."""
        self._start, self._advice, self._draw = start, advice, draw
        self._random = Random(f"stream {start.seed}")
        self._examples = list(map(_untimed, start.commands))
        self._hints = Hints()
        self._hints.learn([start.setup, *self._examples])
        self._hints.learn_names(declared)
        published, advised = SchemaAlternatives(schema), SchemaAlternatives(advice.command or {"not": {}})
        self._verb_key = CommandTypes.of(published).key or ""
        self._schema_sampler = Sampler(published, self._hints, self._random)
        self._advice_sampler = Sampler(advised, Hints(), self._random)
        self._published, self._advised = self._swarm(published.top), self._swarm(advised.top)

    def generate(self, tick_s: float | None) -> CommandStream:
        if tick_s is None:
            return replace(self._start, commands=[*self._start.commands, *self._commands()])
        return self._assign_times(self._commands(), Clock(tick_s))

    def _commands(self) -> list[Command]:
        most = min(self._advice.commands_max, COMMANDS_MAX)
        drawn = [self._command() for _ in range(self._random.randint(min(most, 1), most))]
        return [_untimed(each) for each in drawn if isinstance(each, dict)]

    def _assign_times(self, commands: Sequence[Command], clock: Clock) -> CommandStream:
        stream_s = self._advice.stream_s
        last_tick = STREAM_TICKS if stream_s is None else clock.ticks_until(stream_s)
        last_tick = max([last_tick, *(clock.ticks_until(each["t"]) for each in self._start.commands)])
        timed, tick = list(self._start.commands), 0
        for command in commands:
            tick = tick if self._random.random() < BURST_SHARE else self._random.randint(0, last_tick)
            timed.append({"t": clock.time_s(tick), **command})
        return replace(self._start, commands=sorted(timed, key=itemgetter("t")), calm_from_s=clock.time_s(last_tick))

    def _swarm(self, forms: Sequence[Schema]) -> Sequence[Schema]:
        if self._random.random() < SWARM_SHARE:
            return [form for form in forms if self._random.random() < 0.5] or forms
        return forms

    def _command(self) -> Any:
        if self._draw:
            return self._draw(self._examples, self._random)
        has_examples = bool(self._examples)
        weights = {
            self._draw_from_advice: 30 * bool(self._advised),
            self._draw_from_schema: 5 * any("properties" in form for form in self._published),
            self._vary_example: 2 * has_examples,
            self._corrupt_example: has_examples,
        }
        return self._random.choices(list(weights), list(weights.values()))[0]() if any(weights.values()) else None

    def _draw_from_advice(self) -> Any:
        command = self._advice_sampler.draw(self._advised)
        self._hints.learn(command)
        return self._keep_as_example(command)

    def _draw_from_schema(self) -> Any:
        return self._keep_as_example(self._schema_sampler.draw(self._published))

    def _keep_as_example(self, command: Any) -> Any:
        if command and isinstance(command, dict):
            self._examples.append(command)
        return command

    def _vary_example(self) -> Command:
        example = self._random.choice(self._examples)
        verb = {self._verb_key: example[self._verb_key]} if self._verb_key in example else {}
        return {**self._schema_sampler.vary(example, ""), **verb}

    def _corrupt_example(self) -> Command:
        example = self._random.choice(self._examples)
        key = self._random.choice(list(example) or ["x"])
        odd = self._random.choice(ODD_VALUES)
        if isinstance(example.get(key), list) and self._random.random() < 0.5:
            odd = [odd, *example[key][1:]]
        without = {name: value for name, value in example.items() if name != key}
        return self._random.choices([{**example, key: odd}, without, {**example, f"{key}_": odd}], [4, 1, 1])[0]


def _untimed(command: Command) -> Command:
    return {key: value for key, value in command.items() if key != "t"}
