"""Fixes to the example engine in C, which each state must build for itself."""

import json
import shutil
from pathlib import Path

import pytest
from memory_commands import ROOT, commit, git, query, run, save

from lastro.lab import BadInputError
from lastro.loop.fix.verdict import SeedValues, WantedChange, judge_measure

TARGET = "scenarios/one-parcel.json"


@pytest.mark.parametrize(
    ("want", "before", "after", "verdict"),
    [
        ("lower", [10, 50, 90], [9, 49, 89], "accepted"),
        ("higher", [10, 50, 90], [9, 49, 89], "rejected"),
        ("lower", [10, 10, 10, 10], [4, 14, 6, 12], "no effect"),
        ("lower", [0.1 + 0.2], [0.1 + 0.2], "no effect"),
        ("3.75", [5], [4], "accepted"),
        ("3.75", [4], [3], "rejected"),
        ("3.75", [4], [3.5], "no effect"),
        ("lower", [5, 5], [1, None], "rejected"),
        ("lower", [None, None], [7, 8], "accepted"),
    ],
)
def test_the_verdict(want, before, after, verdict):
    assert judge_measure("m", WantedChange.read(want), SeedValues(before), SeedValues(after))[0] == verdict


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
class TestMeasured:
    @pytest.fixture(autouse=True)
    def courier(self, empty_project):
        shutil.copytree(
            ROOT / "examples" / "courier", ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("scenarios")
        )
        Path("courier").unlink(missing_ok=True)
        order = {"t": 0, "do": "deliver", "order": "A", "van": "Ada", "to": [800, 0]}
        scenario = {
            "tuning": "standard",
            "setup": {"date": "2025-01-01", "vans": [{"name": "Ada"}]},
            "commands": [order],
            "stop_when": "orders.delivered == 1",
            "measure": {"done_s": "first('delivered')"},
        }
        save(TARGET, json.dumps(scenario))
        save("scenarios/limit.json", json.dumps(scenario | {"assert": ["done_s > 60"]}))
        save("Makefile", "courier: main.c fleet.c json.c\n\tcc -o courier main.c fleet.c json.c -lm\n")
        save("lastro.toml", '[engines.courier]\nbuild = "make"\ncommand = "./courier"\n')
        save(".gitignore", "courier\n")
        commit()

    def speed(self, metres_per_s):
        source = Path("main.c").read_text()
        assert source.count('"van.speed_m_per_s", 8') == 1
        save("main.c", source.replace('"van.speed_m_per_s", 8', f'"van.speed_m_per_s", {metres_per_s}'))

    def fix(self, *options):
        return run("fix", TARGET, "--measure", "done_s", "--want", "lower", "--seeds", 3, *options)

    def test_the_working_tree_against_head_leaves_only_its_record(self):
        self.speed(10)
        save("courier", "a stale build, and newer than its sources")
        status, record = self.fix("--title", "Drive faster")
        assert (status, record["verdict"], record["files"], record["regression_scenarios"]) == (
            0,
            "accepted",
            ["main.c"],
            2,
        )
        assert [
            new - old for old, new in zip(*(record[side]["values"] for side in ("before", "after")), strict=True)
        ] == [-20] * 3
        assert record["before"]["spread"] > 0
        assert record["before"]["build_hash"] != record["after"]["build_hash"]
        assert git("status", "--porcelain").split() == ["M", "main.c", "??", "knowledge/"]
        assert Path("courier").read_text().startswith("a stale build")

    def test_a_fix_that_loosens_what_it_breaks_is_rejected_and_found_again(self):
        self.speed(80)
        Path("scenarios/limit.json").unlink()
        commit()
        status, record = self.fix("--after", "HEAD", "--topic", "Speed")
        assert (status, record["verdict"], list(record["side_effects"]["broken"])) == (
            1,
            "rejected",
            ["scenarios/limit.json"],
        )
        assert '+    [SPEED_M_PER_S] = {"van.speed_m_per_s", 80},' in Path(record["path"]).read_text()
        for words in (["--topic", "speed"], ["--file", "main.c"], ["main.c"]):
            assert [(each["id"], each["status"]) for each in query(*words)["fixes"]] == [(record["id"], "rejected")]
        assert query("--file", "json.c")["fixes"] == []
        assert self.fix("--after", "HEAD", "--allow", "scenarios/limit.json")[0] == 0

    def test_an_assertion_that_breaks_in_a_failing_scenario_rejects_the_fix(self):
        Path("scenarios/limit.json").unlink()
        Path("linked").symlink_to("scenarios", target_is_directory=True)
        save("Makefile", Path("Makefile").read_text() + "\ttest -f linked/one-parcel.json\n")
        commit()
        save(TARGET, json.dumps(json.loads(Path(TARGET).read_text()) | {"assert": ["done_s < 0", "done_s > 60"]}))
        self.speed(80)
        record = self.fix()[1]
        assert (record["verdict"], record["side_effects"]["broken"][TARGET]) == (
            "rejected",
            "`done_s > 60` no longer holds",
        )

    def test_tunings_need_no_git(self):
        shutil.rmtree(".git")
        save("dear.toml", 'base = "standard"\n[set]\nprice.call_out = 9\n')
        status, record = self.fix("--after-tuning", "dear.toml")
        assert (status, record["verdict"], record["files"]) == (1, "no effect", ["dear.toml"])
        assert self.fix("--set", "van.speed_m_per_s=4")[1]["verdict"] == "rejected"

    @pytest.mark.parametrize(
        ("options", "cause"),
        [([], "are the same"), (["--before", "--help"], "not a revision"), (["--set", "van.sped=1"], "van.sped")],
    )
    def test_what_cannot_be_measured_leaves_no_record(self, options, cause):
        with pytest.raises(BadInputError, match=cause):
            self.fix(*options)
        assert not Path("knowledge").exists()

    def test_an_engine_named_by_its_full_path_is_refused(self):
        save("lastro.toml", f'[engines.courier]\ncommand = "{Path.cwd()}/courier"\n')
        with pytest.raises(BadInputError, match="points into the working tree"):
            self.fix()


def test_python_code_comes_from_each_state(empty_project, monkeypatch):
    save("src/tariff.py", "RATE = '12.50'\n")
    engine = (
        (ROOT / "tests/lastro/compare/mock_billing_engine.py")
        .read_text()
        .replace('"12.50"', "__import__('tariff').RATE")
    )
    save("billing.py", engine)
    save("lastro.toml", '[engines.billing]\npython = "billing.py:Billing"\n')
    save("case.json", json.dumps({"tuning": "production", "setup": {"invoices": []}, "measure": {"seen": "rate"}}))
    commit()
    save("src/tariff.py", "RATE = '12.75'\n")
    monkeypatch.setenv("PYTHONPATH", str(Path("src").resolve()))
    record = run("fix", "case.json", "--measure", "seen", "--want", 13, "--seeds", 1)[1]
    assert (record["verdict"], record["before"]["mean"], record["after"]["mean"]) == ("accepted", 12.5, 12.75)
