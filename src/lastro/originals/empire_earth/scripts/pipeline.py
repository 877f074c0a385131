"""Checks a script with its includes, and exports its state machine."""

from collections.abc import Iterator, Mapping

from lastro.core.names import nearest
from lastro.originals.empire_earth.scripts.flattening import StateMachine
from lastro.originals.empire_earth.scripts.graph import as_dot
from lastro.originals.empire_earth.scripts.names import known_names
from lastro.originals.empire_earth.scripts.syntax import ParsedScript, read_script, write_script
from lastro.pipelines import File, Output, Parsed, Pipeline
from lastro.pipelines.batch.round_trip import WARNINGS_MAX


class TaiPipeline(Pipeline):
    """Unit AI scripts: their transitions with includes resolved, to JSON and Graphviz."""

    name = "tai"
    patterns = ("*.tai",)

    def parse(self, file: File) -> Parsed:
        return read_script(file.data)

    def write(self, value: ParsedScript) -> bytes:
        return write_script(value)

    def validate(self, file: File) -> Iterator[str]:
        yield from StateMachine(file).warnings
        yield from _unknown_names(file.value)

    def count(self, file: File) -> Mapping[str, int]:
        return {"scripts": 1, "transitions": len(StateMachine(file).transitions)}

    def export(self, file: File, out: Output) -> None:
        machine, own_rules = StateMachine(file), [rule for rule in file.value.rules if rule.targets]
        counts = {
            "transitions": len(machine.transitions),
            "rules": len({(each.state, each.rule) for each in machine.transitions}),
            "own_transitions": sum(len(rule.targets) for rule in own_rules),
            "own_rules": len(own_rules),
        }
        includes = {"includes": machine.includes, "missing_includes": [*machine.missing_includes]}
        document = {"format": 1, "counts": counts, **includes, "states": machine.states}
        out.json(".json", document | {"transitions": [each._asdict() for each in machine.transitions]})
        out.write(".dot", as_dot(machine, file.path.rpartition("/")[2]))


def _unknown_names(script: ParsedScript) -> Iterator[str]:
    """One warning for each unknown name. Names in included files are reported with those files."""
    uses = [("state", state.name) for state in script.states]
    for rule in script.rules:
        uses += [("trigger", each) for each in rule.triggers] + [("state", each) for each in rule.targets.values()]
    lines: dict[tuple[str, str], int] = {}
    for kind, token in sorted(uses, key=lambda use: use[1].offset):
        if token.word not in known_names()[kind]:
            lines.setdefault((kind, token.word), token.line)
    for index, ((kind, name), line) in enumerate(lines.items()):
        # The search is slow, and the report shows only the first warnings.
        close = nearest(name, known_names()[kind]) if index < WARNINGS_MAX else None
        yield f"line {line}: {name} is not a known {kind}" + (f"; did you mean {close}?" if close else "")
