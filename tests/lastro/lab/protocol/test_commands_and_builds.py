"""`command`, `build` and the other keys of a workspace's engine."""

import hashlib
import json
from pathlib import Path

import pytest

from lastro.lab import BadInputError, run_scenario
from lastro.lab.protocol.running_engines import close_programs


def digest(*files):
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()


def test_a_folder_is_built_once_and_has_one_process_for_each_worker(mock_engine):
    mock_engine.enter(build="sh -c 'echo built >>build.log'", built=["build.log", "kiln.py"])
    for index in range(6):
        mock_engine.write(f"scenarios/{index}.json")
    done = mock_engine.bench.lastro("lab", "run", "--jobs", 2, "--json", cwd="scenarios")
    assert Path("build.log").read_text() == "built\n"
    assert [each["build_hash"] for each in json.loads(done.stdout)["results"]] == [digest("build.log", "kiln.py")] * 6
    assert len(mock_engine.noted("started")) == 3
    assert sorted(mock_engine.noted("left")) == sorted(mock_engine.noted("started"))


def test_many_runs_in_one_process_share_one_engine(mock_engine):
    hashes = [mock_engine.run(seed=seed).end.state_hash for seed in (1, 2, 1)]
    assert hashes[0] == hashes[2] != hashes[1]
    assert len(mock_engine.noted("started")) == 1


def test_without_files_to_hash_the_engines_own_word_is_recorded(mock_engine):
    mock_engine.configure(describe={"build_hash": "abc"})
    assert mock_engine.run().identity["build_hash"] == "abc"


def test_a_failing_build_shows_the_end_of_its_output(mock_engine):
    mock_engine.enter(build=["sh", "-c", "seq 10000; echo 'kiln.c:3: oops' >&2; exit 2"])
    for command in (("lab", "run", mock_engine.write()), ("engine", "check", "kiln")):
        status, document = mock_engine.bench.lastro_json(*command)
        message = document["error"]["message"]
        assert (status, mock_engine.noted("started")) == (3, [])
        assert message.startswith("the engine's build failed (exit status 2)")
        assert message.endswith("10000\nkiln.c:3: oops")


def test_a_command_is_split_like_a_shells_but_nothing_is_expanded(mock_engine):
    mock_engine.enter(build="touch 'a b' $HOME *.py~")
    mock_engine.run()
    assert all(Path(name).exists() for name in ("a b", "$HOME", "*.py~"))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"command": "./absent"}, ".command: './absent' cannot be started (No such file or directory)"),
        ({"command": "./kiln.json"}, ".command: './kiln.json' cannot be started (Permission denied)"),
        ({"build": "no-such-compiler"}, ".build: 'no-such-compiler' cannot be started"),
        ({"build": "make && make install"}, ".build: '&&' needs a shell"),
        ({"command": "sh -c 'oops"}, "leaves a quote or a backslash open"),
        ({"command": " "}, ".command: [] is not a command"),
        ({"command": ["sh", 3]}, ".command[1]: expected text"),
        ({"built": ["absent"]}, ".built[0]: 'absent' is not a file"),
        ({"timeout_s": 0}, ".timeout_s: 0 is not allowed"),
        ({"python": "kiln.py:Kiln"}, "give one of 'command' and 'python'"),
        ({"tuning": "wood"}, ".tuning: 'wood' has no effect"),
    ],
)
def test_a_wrong_entry(mock_engine, entry, message):
    mock_engine.enter(**entry)
    with pytest.raises(BadInputError, match=r"lastro.toml: engines.kiln") as caught:
        mock_engine.run()
    assert message in str(caught.value)


def test_an_engine_needs_a_tuning_from_somewhere(mock_engine):
    mock_engine.configure(describe={"tunings": []})
    with pytest.raises(BadInputError, match="the engine declares no tuning; name its one here"):
        mock_engine.run()


def test_the_example_in_c_passes_and_its_hash_follows_its_source(courier):
    status, suite = courier.lastro_json("lab", "run")
    first = digest("courier")
    assert (status, [each["build_hash"] for each in suite["results"]]) == (0, [first, first])
    assert courier.lastro("engine", "check", "courier").returncode == 0
    courier.save("fleet.c", Path("fleet.c").read_text().replace("DAYS_TO_PAY 30", "DAYS_TO_PAY 31"))
    status, result = courier.lastro_json("lab", "run", "scenarios/one-parcel.json")
    assert status == 1
    assert result["build_hash"] == digest("courier") != first


def test_the_example_in_c_follows_its_seed_and_refuses_what_no_schema_can(courier):
    path = Path("scenarios/morning-round.json")
    assert len({run_scenario(path, out="out", seed=2**62 + seed).measures["done_s"] for seed in range(4)}) > 1
    for right, wrong, message in (
        ('"B-2"', '"B-1"', r"commands\[1\].order: 'B-1' names two orders"),
        ('"van": "Grace"', '"van": "Bob"', r"commands\[1\].van: 'Bob' is not a van"),
        ('"name": "Grace"', '"name": "Ada"', r"setup.vans\[1\].name: 'Ada' names two vans"),
    ):
        with pytest.raises(BadInputError, match=message):
            run_scenario(courier.save("wrong.json", path.read_text().replace(right, wrong)), out="out")


def test_ssh_reaches_an_engine_with_nothing_more(courier, ssh_config):
    def enter(remote):
        close_programs()
        courier.save("lastro.toml", f"[engines.courier]\ncommand = \"ssh -F {ssh_config} far '{remote}'\"")

    scenario = "scenarios/morning-round.json"
    run_scenario(scenario, out="near")
    enter(Path("courier").resolve())
    assert run_scenario(scenario, out="far").verdict == "pass"
    assert courier.trace("far")[1:] == courier.trace("near")[1:]
    enter("echo the disk is full >&2; exit 5")
    status, document = courier.lastro_json("lab", "run", scenario)
    assert status == 3
    assert "(exit status 5)\nThe end of its stderr:\nthe disk is full" in document["error"]["message"]
