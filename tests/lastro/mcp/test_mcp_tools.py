"""Every tool, over stdio."""

import base64
import io
import json
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from executable_builder import sample_executable
from live_workspace import ExampleGameWorkspace, build_example_game
from PIL import Image


def test_the_tools_are_described_briefly_and_as_the_page_says(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    page = (Path(__file__).parents[3] / "docs" / "lastro/how-to/mcp.md").read_text(encoding="utf-8")
    assert len(tools) == 16
    assert 0 < len(agent.client.instructions.encode()) < 2_000
    for tool in tools:
        assert 0 < len(tool.description.encode()) < 2_000
        (row,) = [line for line in page.splitlines() if line.startswith(f"| `{tool.name}` |")]
        properties = dict(tool.input_schema["properties"])
        assert all(f"`{action}`" in row for action in properties.pop("do", {}).get("enum", ()))
        assert all(each["description"] and each["type"] for each in properties.values())


def test_a_whole_lap_sees_each_edit_at_once(agent):
    assert agent.call("lab", do="record")["verdict"] == "pass"
    assert "scenarios/heat.json" in agent.call("next")["items"][0]["command"]
    gap = agent.call("compare", scenarios=["scenarios/heat.json"], original="recordings")
    assert (gap["verdict"], gap["measures"]["heat"]["original"], gap["measures"]["heat"]["remake"]) == ("fail", 50, 40)

    fitted = agent.call("fit", scenarios="scenarios", original="recordings", vary="power=1:5", out="runs/fitted.toml")
    assert fitted["values"]["power"]["after"] == pytest.approx(3, rel=0.01)

    engine = agent.root / "heater.py"
    engine.write_text(engine.read_text().replace("_S = 2", "_S = 3"))
    fix = agent.call("fix", scenario="scenarios/heat.json", measure="heat", want=50, seeds=1, title="Heat faster")
    assert fix["verdict"] == "accepted"
    gate = agent.call("check", since="HEAD")
    assert (gate["verdict"], {"comparison", "regression"} <= {each["sort"] for each in gate["checks"]}) == (
        "pass",
        True,
    )


def test_a_run_takes_its_options_and_a_long_schema_comes_whole(agent):
    run = agent.call("lab", do="run", scenarios="scenarios/heat.json", set={"power": -1}, seed=7, out="../outside/cold")
    assert (run["verdict"], run["seed"], run["measures"]) == ("fail", 7, {"heat": 10})
    assert (agent.root.parent / "outside" / "cold" / "events.jsonl").is_file()
    schema = agent.call("lab", do="schema", engine="epochal")
    assert "attack_move" in json.dumps(schema) and "left_out" not in schema


def test_the_fuzzer_shrinks_a_failure(agent):
    found = agent.call("fuzz", engine="old", runs=1, calm=0, **{"assert": ["celsius >= 20 + 3 * t"]})
    (failure,) = found["failures"]
    assert len(json.loads((agent.root / failure["scenario"]).read_text())["commands"]) == 1


def test_the_memory_keeps_text_that_looks_like_an_option_or_a_file(agent):
    question = agent.call("remember", do="ask", question="--help?", topic="lids")["id"]
    fact = {"do": "add", "topic": ["lids"], "evidence": ["runtime: seen"]}
    old = agent.call("remember", **fact, title="--json", body="@lastro.toml")["id"]
    new = agent.call("remember", **fact, title="Lids rattle", answers=[question])["id"]
    assert agent.call("remember", do="supersede", id=old, by=[new], reason="-x")["cite"] is False
    shown = agent.call("recall", do="show", id=old)
    assert (shown["title"], shown["superseded_by"]) == ("--json", [new])
    assert "@lastro.toml" in shown["text"] and "engines" not in shown["text"]
    assert new in [each["id"] for each in agent.call("recall", do="query", words="--rattle")["findings"]]
    (agent.root / "knowledge" / "canon").mkdir(exist_ok=True)
    (agent.root / "knowledge" / "canon" / "lids.md").write_text(f"# Lids\n\nThey rattle ({new}).\n")
    assert "They rattle" in agent.call("recall", do="canon", page="lids")["text"]


def test_a_rule_is_added_with_its_example_and_checked(agent):
    rule = {"rule": "No drafts", "check": "test ! -e draft.txt", "example": {"draft.txt": "soon\n"}}
    name = agent.call("rules", do="add", **rule)["name"]
    assert agent.call("rules", do="check", names=name)["verdict"] == "pass"


def test_a_new_pipeline_exports_a_file_of_a_declared_folder(agent):
    agent.call("pipeline", do="new", name="menu")
    file = agent.root.parent / "outside" / "one.menu"
    file.write_bytes(b"DEMO" + struct.pack("<II", 1, 3) + b"tea" + struct.pack("<f", 2.5))
    assert agent.call("pipeline", do="run", path=str(file), out="runs/menu")["verdict"] == "pass"
    assert agent.call("pipeline", do="survey", path=str(file), limit=1)["groups"][0]["pipeline"] == "menu"
    (cut := file.with_name("cut.menu")).write_bytes(file.read_bytes()[:6])
    assert agent.call("pipeline", do="inspect", path=str(cut))["stopped"]["offset"] == 4
    assert "tea,2.5" in (agent.root / "runs" / "menu" / "one.menu.csv").read_text(encoding="utf-8-sig")


def test_a_binary_is_read_a_page_at_a_time(agent):
    shutil.copy(sample_executable().path, agent.root.parent / "outside" / "sample.exe")
    page = agent.call("binary", do="classes", file="../outside/sample.exe", limit=2)
    assert (len(page["classes"]), page["omitted"]) == (2, page["total"] - 2)
    assert page["evidence"].startswith("static")


def test_a_live_program_is_driven_and_seen_and_its_lease_ends_with_the_server(connect, tmp_path, need):
    need("Xvfb")
    pytest.importorskip("Xlib")
    ferry, window = ExampleGameWorkspace(tmp_path), tmp_path / "window.so"
    (tmp_path / "profiles").mkdir()
    (tmp_path / "lastro.toml").write_text("format = 1\n")
    build_example_game(tmp_path / "profiles")
    source = Path(__file__).with_name("preloaded_x11_window.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", window, source, "-l:libX11.so.6"], check=True)
    profile = ferry.extend(f'[launch]\nenvironment = {{ LD_PRELOAD = "{window}" }}\nwindow = {{ size = [240, 160] }}')
    try:
        with connect(tmp_path, cwd=tmp_path.parent, CLAUDE_PROJECT_DIR=str(tmp_path)) as agent:
            held = agent.call("live", do="start", profile=profile, set={"seed": 9}, display="virtual")
            assert held["holder"] and held["settings"] == {"seed": 9}
            assert agent.call("live", do="call", function="scale", arguments=[-1.5, "-2"])["value"] == 3
            text, image = agent.begin("live", do="screenshot").result().content
            assert json.loads(text.text)["verdict"] == "pass"
            picture = Image.open(io.BytesIO(base64.b64decode(image.data)))
            assert (image.mime_type, picture.size, picture.getpixel((30, 30))) == ("image/png", (240, 160), (0, 0, 255))
        assert ferry.live("status")["holder"] is None
    finally:
        ferry.lastro("live", "stop")
    ferry.wait_until_none_is_left()
