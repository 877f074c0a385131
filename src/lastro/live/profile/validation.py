"""Validates a profile's names and expressions when it is read, so that mistakes do not appear during a run."""

from collections.abc import Collection, Iterable, Mapping
from string import Formatter
from typing import get_args

from lastro.core.errors import BadInputError, KeyPath, in_file
from lastro.core.names import unknown
from lastro.live.profile.arguments import PARAMETER_TYPES
from lastro.live.profile.built_in_names import BUILT_IN, REPLACEABLE
from lastro.live.profile.expressions import compile_expression
from lastro.live.profile.message_layouts import read_layouts
from lastro.live.profile.model import (
    CommandSpec,
    EngineTable,
    EventRule,
    GaugeSpec,
    NumberType,
    Parameter,
    Profile,
    UnknownValue,
)
from lastro.live.profile.scripts import script_functions

KEY_TYPES = ("int", "number", "bool", "text", "any", "place", "subjects", "tag")
_ARGUMENTS = ("argument", "float_argument", "double_argument")
_NAMES_BY_TRIGGER = {
    "setup": ("now",),
    "appeared": ("now",),
    "tick": ("now", "before"),
    "gone": ("before",),
    "call": (*_ARGUMENTS, "now", "before"),
}


def validate_profile(profile: Profile) -> None:
    validator = _Validator(profile)
    validator.readings()
    validator.launch()
    validator.functions()
    validator.messages()
    for name, command in profile.commands.items():
        with in_file(None, ("commands", name)):
            validator.command(command)
    if profile.engine:
        with in_file(None, ("engine",)):
            validator.engine(profile.engine)


def _defined_names(profile: Profile) -> set[str]:
    constants = {*profile.constants, *(name for build in profile.builds.values() for name in build.constants)}
    tables: dict[str, Iterable[str]] = {"constants": constants, "script": script_functions(profile)}
    tables |= {key: getattr(profile, key) for key in ("settings", "values", "structures", "functions", "commands")}
    tables["keep"] = {name for hook in profile.launch.hooks for name in hook.keep}
    owners = dict.fromkeys(BUILT_IN, "the built-in names")
    for table, names in tables.items():
        for name in names:
            if owners.setdefault(name, table) != table:
                raise BadInputError(f"this name is among {owners[name]} too; rename one", (table, name))
    return set(owners)


def _check_choice(what: str, name: str, choices: Collection[str], place: KeyPath) -> None:
    if name not in choices:
        raise BadInputError(unknown(what, name, choices), place)


class _Validator:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._own_names = _defined_names(profile)
        declared = (name for each in profile.declared.values() for name in (*each.addresses, *each.structures))
        self._names = {*self._own_names, *REPLACEABLE, *declared}
        self._layouts = read_layouts(profile)

    def readings(self) -> None:
        profile = self._profile
        self._table(profile.values, ("values",))
        self._table(profile.tunings, ("tunings",))
        self._table(dict(profile.guards), ("guards",))
        self._table(profile.clock.model_dump(include={"ticks", "time_s"}), ("clock",))
        for key, addresses in profile.clock.addresses.items():
            for code in addresses:
                self._code(code, ("clock", "hook" if key == "hooks" else key))
        for name, fields in profile.structures.items():
            self._table(fields, ("structures", name), "this", *fields)

    def launch(self) -> None:
        launch = self._profile.launch
        for part in filter(None, (launch, launch.headless)):
            for text in (*part.arguments, *part.environment.values()):
                self._template(text, [*self._profile.settings, "scratch"], ("launch",))
        for index, hook in enumerate(launch.hooks):
            place = ("launch", "hooks", index)
            self._code(hook.address, (*place, "address"))
            seen = self._steps(hook.do, (*place, "do"), *_ARGUMENTS)
            self._table(hook.keep, (*place, "keep"), *seen)
            self._table(hook.set_arguments, (*place, "set_arguments"), *seen)

    def functions(self) -> None:
        for name, function in self._profile.functions.items():
            self._code(function.address, ("functions", name, "address"))
            choices = ["void", *get_args(NumberType), *self._profile.structures]
            _check_choice("type", function.returns, choices, ("functions", name, "returns"))
            pointer_bytes = 8 if function.convention in ("system-v", "win64") else 4
            if function.convention and pointer_bytes != self._profile.pointer_bytes:
                problem = f"{function.convention!r} needs pointers of {pointer_bytes} bytes; choose another convention"
                raise BadInputError(problem, ("functions", name, "convention"))

    def messages(self) -> None:
        if messages := self._profile.messages:
            self._code(messages.allocate, ("messages", "allocate"), "size")
            self._code(messages.build, ("messages", "build"), "name", "values")
            self._steps(messages.deliver, ("messages", "deliver"), "message", "name", "size")

    def command(self, command: CommandSpec) -> None:
        parameters = list(command.parameters)
        for name, key in command.parameters.items():
            choices = [each for each in PARAMETER_TYPES if each != "ints" or name == parameters[-1]]
            _check_choice("type", key.type, choices, ("parameters", name))
        if command.send and not self._profile.messages:
            raise BadInputError("nothing says how messages are made and delivered; add a `messages` table", ("send",))
        self._steps(command.do, ("do",), *parameters)
        for index, sending in enumerate(command.send):
            if self._layouts:
                with in_file(None, ("send", index, "message")):
                    self._layouts.message(sending.message)
            self._code(sending.each, ("send", index, "each"), *parameters)
            self._table(sending.values, ("send", index, "values"), *parameters, *["item"] * bool(sending.each))
        if proof := command.proof:
            seen = self._steps(proof.given, ("proof", "given"))
            self._steps(proof.arguments, ("proof", "arguments"), *seen)
            self._code(proof.observe, ("proof", "observe"), *seen)
            self._code(proof.effect, ("proof", "effect"), *seen, "before", "after")

    def engine(self, engine: EngineTable) -> None:
        given = set(self._steps(engine.given, ("given",)))
        for name in sorted(given & self._own_names):
            raise BadInputError(f"the name {name!r} is already defined by the profile; choose another", ("given",))
        self._names |= given
        self._code(engine.subjects, ("subjects",))
        self._table(engine.labels, ("labels",), "subject")
        for name in engine.labels:
            _check_choice("vocabulary", name, engine.vocabularies, ("labels", name))
        for name, section in engine.setup.items():
            self._keys(section.keys, engine, ("setup", name))
            extra = {"one": (), "named": (section.vocabulary or "",), "subjects": ("at",)}[section.shape]
            self._steps(section.do, ("setup", name, "do"), *section.keys, *extra)
        for name, verb in engine.commands.items():
            self._keys(verb.keys, engine, ("commands", name))
            self._steps(verb.do, ("commands", name, "do"), *verb.keys)
        for kind, rule in engine.events.items():
            self._event(rule, ("events", kind), has_subjects=bool(engine.subjects))
        for name, gauge in engine.gauges.items():
            self._gauge(name, gauge, engine)
        for name, timeline in engine.timelines.items():
            for kind in timeline.events:
                _check_choice("event", kind, engine.events, ("timelines", name, "events"))

    def _gauge(self, name: str, gauge: GaugeSpec, engine: EngineTable) -> None:
        place = ("gauges", name)
        self._steps(gauge.value, place, "followed", "numbers", *self._template(name, engine.vocabularies, place))
        if gauge.vocabulary:
            _check_choice("vocabulary", gauge.vocabulary, engine.vocabularies, (*place, "vocabulary"))

    def _event(self, rule: EventRule, place: KeyPath, *, has_subjects: bool) -> None:
        if (rule.subject or rule.others) and not has_subjects:
            raise BadInputError("this names a subject, and there are none; give the engine `subjects`", place)
        self._table({"address": rule.address, "subject": rule.subject, **rule.others}, place, *_ARGUMENTS)
        seen = _NAMES_BY_TRIGGER[rule.on]
        if not (rule.subject if rule.on == "call" else has_subjects):
            if rule.on not in ("call", "tick"):
                raise BadInputError(f"an event on {rule.on!r} is about a subject; give the engine `subjects`", place)
            seen = _ARGUMENTS if rule.on == "call" else ()
        self._code(rule.when, (*place, "when"), *seen)
        self._table(rule.fields, (*place, "fields"), *seen)

    def _keys(self, keys: Mapping[str, Parameter], engine: EngineTable, place: KeyPath) -> None:
        for name, key in keys.items():
            _check_choice("type", key.type, [*KEY_TYPES, *engine.vocabularies], (*place, "keys", name))

    def _template(self, text: str, choices: Collection[str], place: KeyPath) -> list[str]:
        try:
            names = [name for _, name, _, _ in Formatter().parse(text) if name is not None]
        except ValueError:
            raise BadInputError(f"{text!r} has a lone brace; write it twice", place) from None
        for name in names:
            _check_choice("name in braces", name, choices, place)
        return names

    def _table(self, table: Mapping[str, str | UnknownValue | None], place: KeyPath, *seen: str) -> None:
        for name, code in table.items():
            self._code(code, (*place, name), *seen)

    def _steps(self, steps: Iterable[str], place: KeyPath, *seen: str) -> list[str]:
        """Returns the names that are defined after the steps."""
        known = list(seen)
        for index, step in enumerate(steps):
            known += filter(None, [self._code(step, (*place, index), *known, is_step=True)])
        return known

    def _code(self, code: str | UnknownValue | None, place: KeyPath, *seen: str, is_step: bool = False) -> str | None:
        if not isinstance(code, str):
            return None
        with in_file(None, place):
            expression = compile_expression(code)
            if expression.target and not is_step:
                raise BadInputError("only a step can give a name a value; to compare, write ==")
            for name in sorted(expression.names):
                _check_choice("name", name, [*seen, *self._names], ())
        return expression.target
