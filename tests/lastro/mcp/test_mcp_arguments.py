"""From a tool's arguments to a command's words. No command runs here."""

import typing

import click
import pytest

from lastro.cli import lastro
from lastro.core.errors import BadInputError
from lastro.mcp import arguments as types
from lastro.mcp.answers import MORE
from lastro.mcp.tool import Action
from lastro.mcp.tools import TOOLS
from lastro.mcp.workspace_paths import PROJECT_VARIABLE, Bounds, served_workspace

ACTIONS = [
    pytest.param(tool, action, id=action.command)
    for tool in TOOLS.values()
    if tool is not MORE
    for action in ([tool.actions] if isinstance(tool.actions, Action) else tool.actions.values())
]
FIX = {"scenario": "a.json", "measure": "m", "want": 1}


@pytest.fixture
def root(tmp_path, monkeypatch):
    """`home/shelf` is declared. `away` is not, and several links lead there."""
    root = tmp_path.resolve() / "work"
    for folder in ("work/tunings", "work/profiles", "work/cases/deep", "work/hop", "home/shelf", "away/inner"):
        (tmp_path / folder).mkdir(parents=True)
    (root / "lastro.toml").write_text('folders = ["~/shelf"]\nengines.legacy.run = "true"\n')
    for link in ("door", "legacy", "cases/deep/a.json", "tunings/far.toml", "profiles/far.toml"):
        (root / link).symlink_to(tmp_path / "away" / "inner")
    (root / "hop" / "on").symlink_to(root / "cases")
    (root / "circle").symlink_to("circle")
    (tmp_path / "home" / "shelf" / "itself").symlink_to(".")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.delenv(PROJECT_VARIABLE, raising=False)
    monkeypatch.chdir(root)
    return root


def words(tool, /, **arguments):
    bounds = Bounds(served_workspace())
    return TOOLS[tool].prepare(arguments, bounds, bounds.root).words


def find_command(action):
    command = lastro
    for word in action.command.split():
        command = command if word.startswith("--") else command.commands[word]
    return command


def is_bounded(annotation):
    bounded = (types.Place, types.Tree, types.Source, types.Tuning, types.Profile, types.Program)
    return annotation in bounded or any(map(is_bounded, typing.get_args(annotation)))


@pytest.mark.parametrize(("tool", "action"), ACTIONS)
def test_each_action_fits_its_command_and_bounds_its_paths(tool, action):
    parameters = find_command(action).params
    by_position = [each for each in parameters if isinstance(each, click.Argument)]
    by_name = {name[2:].replace("-", "_"): each for each in parameters for name in each.opts if name[:2] == "--"}
    by_name |= dict(zip(action.positional, by_position, strict=False))
    assert len(action.positional) <= len(by_position)
    assert {each for each in parameters if each.required} <= {by_name[name] for name in action.needed}
    hints = typing.get_type_hints(tool.model, include_extras=True)
    for name in [*action.names, *tool.shared]:
        parameter, kind = by_name[name], tool.schema["properties"][name]
        assert (kind["type"] == "boolean") == getattr(parameter, "is_flag", False)
        if isinstance(parameter.type, click.Choice):
            assert set(kind.get("items", kind)["enum"]) == set(parameter.type.choices)
        if isinstance(parameter.type, click.Path) or any(word in (parameter.metavar or "") for word in ("DIR", "TUN")):
            assert is_bounded(hints[name]), name


@pytest.mark.parametrize(
    "path",
    [
        "..",
        "../away",
        "../work-too",
        "cases/../../away",
        "door",
        "door/new",
        "door/../x",
        "circle/../door",
        "~",
        "{away}",
    ],
)
def test_no_spelling_leads_outside(root, path):
    with pytest.raises(BadInputError, match=r"^out: .* leads outside .* `folders`"):
        words("lab", do="run", out=path.format(away=root.parent / "away"))


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("lab", {"do": "run", "scenarios": ["cases"]}),
        ("lab", {"do": "run", "out": "hop"}),
        ("lab", {"do": "run", "tuning": "../t.TOML"}),
        ("lab", {"do": "run", "tuning": "FAR"}),
        ("compare", {"original": "door"}),
        ("compare", {"remake": "./legacy"}),
        ("compare", {"html": "../page.html"}),
        ("fix", {**FIX, "after_tuning": "../t.json"}),
        ("pipeline", {"do": "inspect", "path": "door/data.pak/member"}),
        ("binary", {"do": "classes", "file": "door/a.exe"}),
        ("live", {"do": "start", "profile": "../p.toml"}),
        ("live", {"do": "start", "profile": "far"}),
        ("live", {"do": "start", "profile": "p", "program": "~/a.exe"}),
        ("live", {"do": "start", "profile": "p", "set": {"save": "../away/slot"}}),
        ("live", {"do": "screenshot", "out": "../shot.png"}),
    ],
)
def test_every_sort_of_path_is_bounded(root, tool, arguments):
    with pytest.raises(BadInputError, match="leads outside"):
        words(tool, **arguments)


def test_paths_inside_and_names_pass(root):
    given = ["~/shelf", str(root / "a.json"), "tunings/../-b.json"]
    shelf = str(root.parent / "home" / "shelf")
    assert words("compare", scenarios=given, original="legacy")[2:] == [
        *("--original=legacy", "--", shelf, "a.json", "-b.json")
    ]
    assert f"--program={root / 'sh'}" in words("live", do="start", profile="p", program="sh")


def test_arguments_that_hold_nothing_are_not_given(root):
    assert words("lab", do="run", again=False, scenarios=[], engine=None, seed=0) == [
        *("lab", "run", "--json", "--seed=0", "--")
    ]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("lab", {}, "lab needs 'do'; choose from 'run'"),
        ("lab", {"do": "recrod"}, "did you mean 'record'"),
        ("lab", {"do": "record", "seed": 1}, "lab record takes no 'seed'; it takes scenarios, again"),
        ("lab", {"do": "run", "seed": "one"}, "seed: expected a whole number"),
        ("lab", {"do": "run", "set": {"a=b": 1}}, "without '='"),
        ("lab", {"do": "run", "out": ""}, "^out: "),
        ("check", {"only": ["claims"]}, "did you mean 'claim'"),
        ("check", {"wait_s": 1e9}, "^wait_s: .* 3600"),
        ("fix", {"measure": "sum"}, "fix needs 'scenario'"),
        ("binary", {"do": "name", "file": "a", "label": "x"}, "'label' has no effect without 'address'"),
        ("recall", {"do": "query", "words": "a\0"}, "NUL"),
        ("recall", {"do": "query", "words": "a" * 200_000}, "shorten"),
    ],
)
def test_a_mistake_is_named(root, tool, arguments, message):
    with pytest.raises(BadInputError, match=message):
        words(tool, **arguments)


def test_the_workspace_is_here_or_else_the_clients_but_never_a_bare_home(root, monkeypatch):
    monkeypatch.setenv(PROJECT_VARIABLE, str(root.parent / "away"))
    assert served_workspace().root == root
    monkeypatch.chdir(root.parent / "home")
    assert served_workspace().root == root.parent / "away"
    monkeypatch.setenv(PROJECT_VARIABLE, str(root / "cases"))
    assert served_workspace().root == root
    monkeypatch.delenv(PROJECT_VARIABLE)
    with pytest.raises(BadInputError, match="lastro init"):
        served_workspace()
