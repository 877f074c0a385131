"""The tools that run scenarios: `lab`, `compare`, `fuzz`, `fit` and `fix`."""

from lastro.core.documents import WholeNumber
from lastro.mcp.arguments import Arguments, Body, Count, Many, Overrides, Place, Source, Tree, Tuning, Word, about
from lastro.mcp.tool import Action, Tool

_SEEDS = "5 (1 to 5), '11-15' or '3,7'."
_ENGINE = "The engine's name. Default: the workspace's remake."


class _Runs(Arguments):
    scenarios: Many[Tree] = about("Scenario files, or folders of them.")
    tuning: Tuning = about("A name or a file, in place of the scenario's.")
    set: Overrides = about('Tuning values to override, by path: {"pump.rate": 2}.')


class Lab(_Runs):
    engine: str = about(_ENGINE)
    seed: WholeNumber = about("In place of the scenario's.")
    out: Tree = about("The folder for result.json and events.jsonl. Default: runs/<file stem>.")
    again: bool = about("Also replace the recordings that still fit. That moves a goalpost if their outcome changes.")


class Compare(_Runs):
    original: Source = about("An engine's name, or a folder of recordings. Default: as lastro.toml says.")
    remake: Source = about("The same for the remake. Default: the workspace's.")
    seed: WholeNumber = about("In place of the scenario's.")
    seeds: Word = about(f"Run both sides on each: {_SEEDS}")
    out: Tree = about("A folder in which to keep the runs.")
    html: Place = about("Also write this page, with plots.")


class Fuzz(_Runs):
    engine: str = about(_ENGINE)
    original: str = about("Another engine's name. Each stream runs on both, and any difference is a failure.")
    assert_: Many[str] = about("Conditions that must hold at the end. Not with `original`.", alias="assert")
    seed: WholeNumber = about("Of the first stream; the rest count on. Default: 1.")
    runs: Count = about("Streams to run. Default: 100.")
    calm: float = about("The engine's seconds that work has to finish in. Default: as the engine advises.")
    timeout: float = about("Seconds for 100 ticks, after which the engine has hung. Default: 20.")
    out: Tree = about("The folder for the shrunk scenarios. Default: runs/fuzz.")


class Fit(_Runs):
    original: Source = about("An engine's name, or a folder of recordings.")
    vary: Many[str] = about("The values that may move: 'PATH', from a tenth to ten times itself, or 'PATH=LOW:HIGH'.")
    remake: str = about(_ENGINE)
    seeds: Word = about(_SEEDS)
    trials: Count = about("The optimiser's budget for each value, from 10. Default: 100.")
    out: Place = about("The tuning file to write. Default: fitted.toml among the workspace's tunings.")


class Fix(Arguments):
    scenario: Place = about("The scenario's file.")
    measure: str = about("Its measure that the change is meant to move. Default: its gap to the original.")
    want: Word = about("'higher', 'lower', or the number that it should come nearer to.")
    title: str = about("The change, in one line.")
    topic: Many[str] = about("For the record. Default: the scenario's folder.")
    body: Body = about("For the record, in Markdown.")
    before: str = about("A git revision. Default: the commit before `after`, or the same files if a tuning differs.")
    after: str = about("A git revision. Default: the working tree.")
    before_tuning: Tuning = about("Default: the scenario's.")
    after_tuning: Tuning = about("Default: the same as before.")
    set: Overrides = about('Tuning values for after, by path: {"pump.rate": 2}.')
    seeds: Word = about(f"{_SEEDS} Default: 5.")
    engine: str = about(_ENGINE)
    allow: Many[Tree] = about("Scenarios that the change is meant to make worse.")


LAB = Tool(
    "lab",
    "Run scenarios on one engine. With no `scenarios`, it takes the workspace's.",
    Lab,
    {
        "run": Action(
            "lab run",
            "scenarios?",
            "engine? seed? tuning? set? out?",
            "Gives each one's verdict, measures and assertions. The events are in events.jsonl, in its `out`.",
        ),
        "record": Action(
            "lab record",
            "scenarios?",
            "again?",
            "Run the original for the workspace's comparisons, where a recording is missing or stale.",
        ),
        "schema": Action(
            "lab schema",
            options="engine?",
            summary="The JSON Schema of a scenario, to write one by.",
            is_indivisible=True,
        ),
    },
)
COMPARE = Tool(
    "compare",
    "Hold the remake against the original. Gives each measure on both sides, whether it is within tolerance, and a "
    "`diagnosis` of where and why they differ. With no arguments, it makes the comparisons that lastro.toml declares.",
    Compare,
    Action("compare", "scenarios?", "original? remake? seed? seeds? tuning? set? out? html?"),
)
FUZZ = Tool(
    "fuzz",
    "Run random streams of commands, to find crashes, hangs, broken invariants or, with `original`, differences "
    "between two engines. Each failure is shrunk to a small scenario file. Streams start from `scenarios`, or else "
    "from what the engine invents, or else from the workspace's scenarios.",
    Fuzz,
    Action("lab fuzz", "scenarios?", "engine? original? assert? seed? runs? calm? timeout? tuning? set? out?"),
)
FIT = Tool(
    "fit",
    "Find the tuning values that bring the remake's measures nearest to the original's, and write them as a tuning. "
    "Its `diagnosis` says when no value closes a gap, which means that the mechanism is wrong.",
    Fit,
    Action("fit", "scenarios", "original vary remake? tuning? set? seeds? trials? out?"),
)
FIX = Tool(
    "fix",
    "Judge a change that you have made. It builds and measures two states, by default the last commit and the working "
    "tree, and runs the comparisons and regression scenarios on both. The verdict (accepted, no effect or rejected) "
    "is recorded in the memory either way. It changes no code: undo a rejected change yourself.",
    Fix,
    Action(
        "fix",
        "scenario",
        "measure? want? title? topic? body? before? after? before_tuning? after_tuning? set? seeds? engine? allow?",
    ),
)
