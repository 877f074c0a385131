"""From a tool's arguments to a command's words. No command runs here."""

import pytest

from lastro.cli import lastro
from lastro.core.errors import BadInputError
from lastro.mcp.command_tools import derive_tools
from lastro.mcp.workspace_paths import PROJECT_VARIABLE, PathGuard, served_workspace

TOOLS = derive_tools(lastro)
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
    guard = PathGuard(served_workspace())
    return TOOLS[tool].prepare(arguments, guard, guard.root).words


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
def test_every_sort_of_path_is_confined(root, tool, arguments):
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
