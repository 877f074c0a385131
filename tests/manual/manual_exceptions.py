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
        "lastro next": "measures all that `make check` does",
        "lastro lab run benchmarks/ai/": MINUTES,
        "lastro lab fuzz": "tests/epochal/test_fuzzing.py",
        "lastro pipeline sample": "tests/pipelines/empire_earth/test_install.py",
        "lastro ui lint": "tests/ui/test_ui_epochal.py",
        "epochal bench": MINUTES,
    },
    "docs/assets.md": {"lastro pipeline run": "tests/epochal/client/test_exported_screenshot.py", "epochal": WINDOW},
    "docs/empire-earth-live.md": {"lastro": OWN_GAME},
    "docs/live.md": {"lastro live": "needs a program that is held, and a value that the reader sees in it"},
    "docs/live-remote.md": {"": "needs another machine"},
    "docs/pipelines.md": {"lastro pipeline": "tests/pipelines/empire_earth/test_install.py"},
    "docs/playing.md": {
        "python3 play.py": WINDOW,
        "epochal  ": WINDOW,
        "epochal play": WINDOW,
        "epochal --assets": WINDOW,
        "epochal screenshot benchmarks/": "plays 15 minutes of a game first",
        'epochal screenshot "My war"': "needs the reader's own save",
    },
    "docs/rendering.md": {"EPOCHAL_QUALITY": WINDOW},
    "docs/saves.md": {"epochal": "tests/epochal/test_epochal_command.py"},
    "docs/seven-kingdoms.md": {
        "lastro live": "tests/seven_kingdoms/test_kingdoms_live.py",
        "lastro lab run": "launches the game for each of 11 scenarios",
        "lastro compare scenarios/seven-kingdoms --original seven": "launches the game for each of 11 scenarios",
        "lastro compare scenarios/seven-kingdoms --original rec": "tests/seven_kingdoms/test_kingdoms_recordings.py",
        "make fit": MINUTES,
    },
    "docs/sweeps.md": {"lastro lab sweep scenarios/morning-round.json --seeds 1000": CLUSTER, "dask": CLUSTER},
    "docs/ui.md": {"lastro ui lint": "tests/ui/test_ui_epochal.py"},
    "docs/zero-ad.md": {"apt-get": ZERO_AD, "lastro lab run": ZERO_AD, "python ": ZERO_AD, "make fit": MINUTES},
}

SCRIPTS = {"docs/protocol.md": "tests/lastro/protocol", "examples/billing/README.md": "tests/billing"}
"""Pages whose `sh` blocks are scripts and not single lines, with the tests that run them."""
