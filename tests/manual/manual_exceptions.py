"""The manual's commands that `test_manual_examples.py` only parses, by page and by how the line starts.

Each has the test that runs the same command, or the reason why none can.
"""

WINDOW = "opens a window, and waits for a player"
OWN_GAME = "needs the reader's own copy of Empire Earth, running"
ZERO_AD = "needs 0 A.D., which takes 1.4 GB"
CLUSTER = "needs a cluster"
MINUTES = "takes minutes"
SETS_UP = "installs an environment"

NOT_RUN = {
    "README.md": {
        "python3 play.py": WINDOW,
        "make ": SETS_UP,
    },
    "docs/epochal/tutorial.md": {"python3 play.py": WINDOW, "epochal play": WINDOW},
    "docs/epochal/reference/performance.md": {"epochal bench": MINUTES},
    "docs/installing.md": {"python3 bootstrap.py": SETS_UP},
    "docs/contributing.md": {"make ": SETS_UP},
    "docs/epochal/how-to/original-models.md": {
        "lastro pipeline run": "tests/epochal/client/art/test_exported_screenshot.py",
        "epochal": WINDOW,
    },
    "docs/case-studies/empire-earth-live.md": {"lastro": OWN_GAME},
    "docs/lastro/how-to/live.md": {"lastro live": "tests/lastro/live/analysis/test_unknown_game.py"},
    "docs/lastro/how-to/live-remote.md": {"": "needs another machine"},
    "docs/lastro/how-to/pipelines.md": {
        "lastro pipeline": "tests/lastro/originals/empire_earth/test_sample_install.py"
    },
    "docs/epochal/how-to/playing.md": {
        "python3 play.py": WINDOW,
        "epochal  ": WINDOW,
        "epochal play": WINDOW,
        "epochal --assets": WINDOW,
        "epochal screenshot benchmarks/": "plays 15 minutes of a game first",
        'epochal screenshot "My war"': "needs the reader's own save",
    },
    "docs/epochal/concepts/rendering.md": {"EPOCHAL_QUALITY": WINDOW},
    "docs/epochal/how-to/saves.md": {"epochal": "tests/epochal/cli/test_epochal_command.py"},
    "docs/case-studies/seven-kingdoms.md": {
        "lastro live": "tests/lastro/originals/seven_kingdoms/test_kingdoms_live.py",
        "lastro lab run": "launches the game for each of 11 scenarios",
        "lastro compare scenarios/seven-kingdoms --original seven": "launches the game for each of 11 scenarios",
        "lastro compare scenarios/seven-kingdoms --original rec": (
            "tests/lastro/originals/seven_kingdoms/test_kingdoms_recordings.py"
        ),
        "make fit": MINUTES,
    },
    "docs/lastro/how-to/sweeps.md": {
        "lastro lab sweep scenarios/morning-round.json --seeds 1000": CLUSTER,
        "dask": CLUSTER,
    },
    "docs/lastro/how-to/ui.md": {"lastro ui lint": "tests/lastro/ui/test_ui_epochal.py"},
    "docs/case-studies/zero-ad.md": {
        "apt-get": ZERO_AD,
        "lastro lab run": ZERO_AD,
        "python ": ZERO_AD,
        "make fit": MINUTES,
    },
}

SCRIPTS = {
    "docs/lastro/reference/protocol.md": "tests/lastro/lab/protocol",
    "examples/billing/README.md": "tests/examples/billing",
}
"""Pages whose `sh` blocks are scripts and not single lines, with the tests that run them."""
