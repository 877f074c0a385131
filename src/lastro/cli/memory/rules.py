"""`lastro rules`: the operating rules and their checks."""

import click

from lastro.cli.common.output import json_option, print_answer, print_error, warn
from lastro.cli.common.progress import show_progress
from lastro.mcp import catalogue
from lastro.mcp.declarations import (
    EXAMPLE_FILE,
    Offer,
)


@click.group()
def rules() -> None:
    """Keep operating rules, each with a check that is shown to catch its mistake."""


@Offer(
    catalogue.RULES,
    "add",
    descriptions={
        "example": "Files with the mistake: the text of each, by its path from the root. The rule keeps them."
    },
)
@rules.command()
@click.argument("rule", help="The rule, in one line.")
@click.option(
    "--check",
    "command",
    metavar="COMMAND",
    required=True,
    help="A shell command, run in the workspace, that fails if the rule is broken.",
)
@click.option(
    "--example",
    "examples",
    type=EXAMPLE_FILE,
    metavar="[PATH=]FILE",
    multiple=True,
    required=True,
    help="A file with the mistake, which the check is tried on at PATH. The rule keeps its text. Repeatable.",
)
@click.option("--why", default="", help="What the mistake cost.")
@click.option("--name", help="The rule's name. Default: its first words.")
@json_option
def add(rule: str, command: str, examples: tuple[str, ...], why: str, name: str | None, as_json: bool) -> None:
    """Add a rule. It runs nothing: try it with `lastro rules check`.

    \b
    Example:
      lastro rules add "Money is never a float" --check "! grep -rn float src" --example src/bad.py=../bad.py
    """
    from lastro.loop.setup.instructions import refresh_rules
    from lastro.memory.rules import Rule, add_rule
    from lastro.memory.store import KnowledgeStore

    knowledge = KnowledgeStore.find()
    path = add_rule(knowledge, {"rule": rule, "why": why, "check": command}, examples, name)
    refresh_rules(knowledge)
    print_answer(
        {"name": path.stem, "path": knowledge.relative(path)},
        [f"{path.stem} {knowledge.relative(path)}"],
        as_json=as_json,
    )
    for file, text in Rule.read(path).example.items():
        if (knowledge.root / file).is_file() and (knowledge.root / file).read_bytes() == text.encode():
            warn([f"{file} breaks the rule; the rule has a copy of it, so fix or remove the file"])


@Offer(catalogue.RULES, "list")
@rules.command("list")
@json_option
def list_(as_json: bool) -> int:
    """List the rules."""
    from lastro.memory.rules import read_rules
    from lastro.memory.store import KnowledgeStore

    found, problems = read_rules(KnowledgeStore.find())
    listed = [{"name": name, **each.model_dump(include={"rule", "why", "check"})} for name, each in found.items()]
    lines = [f"{name}: {each.rule}" for name, each in found.items()] or ["There is no rule yet."]
    print_answer({"rules": listed, "problems": [each._asdict() for each in problems]}, lines, as_json=as_json)
    for problem in problems:
        print_error(str(problem))
    return 2 if problems else 0


@Offer(catalogue.RULES, "check")
@rules.command()
@click.argument("names", metavar="[NAME...]", nargs=-1, help="The rules to check. Default: all.")
@json_option
def check(names: tuple[str, ...], as_json: bool) -> int:
    """Run each check on the project, where it must pass, and on its bad example, where it must fail.

    The checks are the workspace's own commands, trusted like a Makefile.
    """
    from lastro.lab.run.result import Verdict
    from lastro.memory.rule_checks import check_rules
    from lastro.memory.rules import read_rules
    from lastro.memory.store import KnowledgeStore

    knowledge = KnowledgeStore.find()
    found, problems = read_rules(knowledge, names)
    with show_progress() as report:
        trials = check_rules(knowledge, found, report)
    verdict = Verdict.BAD_INPUT if problems else Verdict.worst(each.verdict for each in trials)
    document = {"verdict": verdict, "rules": list(map(vars, trials)), "problems": [each._asdict() for each in problems]}
    lines = []
    for trial in trials:
        details = [trial.reason, *trial.output.splitlines()] if trial.reason else _example_output(trial.output)
        lines += [f"{trial.status.upper()} {trial.name}: {trial.rule}", *(f"  {line}" for line in details)]
    print_answer(document, lines or ["There is no rule to check."], as_json=as_json)
    for problem in problems:
        print_error(str(problem))
    return verdict.exit_status


def _example_output(output: str) -> list[str]:
    """The last line is shown, since a check that merely crashes on its example also counts as catching it."""
    return [f"on its example: {line}" for line in output.splitlines()[-1:]]
