"""The tools are derived from the click commands. No command runs here."""

import re

import click
import pytest

from lastro.cli import lastro
from lastro.cli.common.options import FILE, jobs_option, tuning_option
from lastro.core.errors import BadInputError
from lastro.core.workspace import Settings, Workspace
from lastro.mcp import catalogue
from lastro.mcp.command_tools import derive_tools, walk_commands
from lastro.mcp.declarations import Offer
from lastro.mcp.workspace_paths import PathGuard

TOOLS = derive_tools(lastro)
COMMANDS = dict(walk_commands(lastro))
ACTIONS = [
    pytest.param(tool, action, id=f"{name} {do}") for name, tool in TOOLS.items() for do, action in tool.actions.items()
]
PATH_METAVAR = re.compile("DIR|^FILE|TUNING|SCENARIO|ARCHIVE")


@pytest.fixture
def guard(tmp_path):
    return PathGuard(Workspace(tmp_path.resolve(), Settings.model_validate({})))


def derive(*decorators, **offer):
    """The tool of a new command that has these options and arguments."""

    def brew():
        """Brew CUPS of tea. See --leaf-kind.

        \b
        Example:
          lastro brew 2
        """

    for decorator in reversed(decorators):
        decorator(brew)
    return derive_tools(click.Group(commands=[Offer(catalogue.FIT, **offer)(click.command()(brew))]))["fit"]


def test_a_new_option_becomes_an_argument_with_its_type_help_and_guard(guard):
    tool = derive(
        click.argument("cups", type=click.IntRange(min=1), help="How many."),
        click.option("--leaf-kind", type=click.Choice(["green", "black"]), multiple=True, help="A leaf. Repeatable."),
        click.option("--iced", is_flag=True, help="Cool the CUPS."),
        click.option("--log", type=FILE, help="The log."),
        click.option("--secret", help="For the shell."),
        tuning_option,
        jobs_option,
        withheld=["secret"],
    )
    properties = tool.schema["properties"]
    assert tool.description == "Brew `cups` of tea. See `leaf_kind`."
    assert list(properties) == ["workspace", "wait_s", "cups", "leaf_kind", "iced", "log", "tuning"]
    assert tool.schema["required"] == ["cups"]
    assert properties["cups"] == {"type": "integer", "minimum": 1, "description": "How many."}
    assert properties["iced"] == {"type": "boolean", "description": "Cool the `cups`."}
    assert properties["leaf_kind"]["items"]["enum"] == ["green", "black"]
    assert properties["leaf_kind"]["description"] == "A leaf."
    call = tool.prepare({"cups": 2, "leaf_kind": "green", "iced": True, "log": "a.txt"}, guard, guard.root)
    assert call.words == ["brew", "--json", "--leaf-kind=green", "--iced", "--log=a.txt", "--", "2"]
    with pytest.raises(BadInputError, match=r"^log: .* leads outside"):
        tool.prepare({"cups": 2, "log": "../a.txt"}, guard, guard.root)


@pytest.mark.parametrize(
    ("option", "offer", "message"),
    [
        (click.option("--secret"), {"withheld": ["secert"]}, "'secert', which the command does not take"),
        (click.option("--pair", nargs=2), {}, "cannot express --pair"),
        (click.option("--milk/--no-milk"), {}, "cannot express --milk"),
        (click.option("--recipe", type=click.File()), {}, "no type for --recipe"),
    ],
)
def test_an_offer_that_does_not_fit_its_command_is_refused(option, offer, message):
    with pytest.raises(TypeError, match=message):
        derive(option, **offer)


@pytest.mark.parametrize(("tool", "action"), ACTIONS)
def test_each_action_fits_its_command_and_confines_its_paths(tool, action, guard):
    parameters = COMMANDS[action.command].params
    by_name = {
        name: next(each for each in parameters if option in each.opts) for name, option in action.options.items()
    }
    arguments = [
        each for each in parameters if isinstance(each, click.Argument) and each.name not in action.offer.withheld
    ]
    by_name |= dict(zip(action.positional, arguments, strict=True))
    assert {each for each in parameters if each.required} <= {by_name[name] for name in action.required}
    for name, parameter in by_name.items():
        assert parameter.help, name
        if isinstance(parameter.type, click.Path) or PATH_METAVAR.search(parameter.metavar or ""):
            with pytest.raises(ValueError, match="leads outside"):
                action.model.model_validate({name: "../away.toml"}, context=guard)


def test_agents_get_no_option_that_leaves_the_machine_or_takes_a_lease_for_another():
    names = {name for tool in TOOLS.values() for name in tool.schema["properties"]}
    for_the_shell = {"host", "host_lastro", "host_shell", "host_timeout", "ssh_config", "cluster", "as", "while"}
    assert not names & {*for_the_shell, "json", "jobs", "junit", "metadata", "held"}


def test_an_action_can_fix_a_flag_and_a_default(guard):
    held = TOOLS["live"].prepare({"do": "prove_held", "commands": "sail"}, guard, guard.root)
    assert held.words == ["live", "prove", "--held", "--json", "--", "sail"]
    assert "--limit=50" in TOOLS["binary"].prepare({"do": "classes", "file": "a"}, guard, guard.root).words


def test_an_argument_of_several_actions_has_the_description_of_each():
    description = TOOLS["live"].schema["properties"]["ticks"]["description"]
    assert re.fullmatch(r"(?s)step: .* Default: 1\.\nkey, click: .*\nwatch: .* Default: 20\.", description)
