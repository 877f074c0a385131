"""The manual's recipes, followed as an owner would, find what the mock game hides."""

import json
import re
from contextlib import contextmanager

import pytest

CAPITOL, CITIZEN = 0x1000001, 0x1000002


@contextmanager
def started(workspace):
    workspace.run("live", "start", "empire-earth")
    try:
        yield lambda *arguments, status=0: workspace.run("live", *arguments, status=status)
    finally:
        workspace.run("live", "stop")


@pytest.fixture(scope="module")
def workspace(new_workspace):
    return new_workspace()


@pytest.fixture(scope="module")
def allocator(workspace):
    installer = workspace.run("binary", "which", workspace.game.path, "EEMPathTo::vftable")["vtable"]["installed_by"][0]
    code = json.dumps(workspace.run("binary", "disasm", workspace.game.path, hex(installer["function"])))
    return int(re.search(r"push.*?call\W+(?:operands\W+)?(0x[0-9a-f]+)", code)[1], 16)


def test_the_allocator_is_found(workspace, allocator):
    assert allocator == workspace.game.address("??2@YAPAXI@Z")


def test_the_shipped_profile_reads_but_names_its_gaps(workspace):
    workspace.write_profile()
    with started(workspace) as live:
        assert [each["id"] for each in live("scan", "units")["value"] if each["owner"] == 1] == [CITIZEN, CAPITOL]
        assert "allocator is not known" in live("inject", "game_speed", 2, status=3)["error"]["message"]
        assert live("scan", "Unit(unit_from_id(world, 0x1000001))")["value"]["name"] == "Capitol"
        assert live("inject", "find_site_id")["value"] == ["0x14"]

        show_dialog = f"function({workspace.game.address('show_dialog')}, 'cdecl', 'void', 'i32')"
        for is_open in 1, 0, 1, 0, 1:
            live("scan", f"[{show_dialog}({is_open}), step(3)]")
            found = live("find", is_open, "--type", "u8")
        assert [each["address"] for each in found["candidates"] if each["address"] < 0xA82000] == [0x91996F]


def test_the_selection_and_the_numbers_are_found(workspace, allocator):
    workspace.write_profile(constants={"allocator": allocator})
    with started(workspace) as live:
        live("inject", "select", CITIZEN)
        live("step", 45)
        live("find", 1, "--within", "me.selected_group", "--size", 256)
        live("inject", "select", CAPITOL, CITIZEN)
        live("step", 45)
        assert [each["place"] for each in live("find", 2)["candidates"]] == ["this + 0xc"]
        assert live("scan", "array('u32', ptr(me.selected_group + 0x10), 2)")["value"] == [CAPITOL, CITIZEN]

        tries = "[[formation(n), settle(), thing(0x1000002).x][2] for n in range(6)]"
        assert [round(x) for x in live("scan", tries)["value"]] == [58, 58, 58, 58, 61, 61]


def test_a_layout_file_and_a_guess_at_the_point_are_proved(workspace, allocator):
    game, file = workspace.game.path, workspace.root / "layouts.json"
    base = workspace.run("binary", "classes", game, "EEMPathTo")["classes"][0]["bases"][0]["name"]
    advice = workspace.run("binary", "messages", game, "--base", base, "--slot", 1, status=2)["error"]["message"]
    slot = re.search(r"try slot (\d+)", advice)[1]
    layouts = workspace.run("binary", "messages", game, "--base", base, "--slot", slot, "--out", file)["messages"]
    assert layouts["EEMAddPatrolPoint"]["fields"][-1]["size"] == 12

    for kind, status, verdict in ("i32", 3, "inconclusive"), ("f32", 0, "proved"):
        tables = {"constants": {"allocator": allocator}, "settings": {"message_layouts": str(file)}}
        workspace.write_profile(values={"point_form": str([kind] * 3)}, **tables)
        answer = workspace.run("live", "prove", "empire-earth", "spawn", status=status)
        assert answer["commands"]["spawn"]["verdict"] == verdict
    assert (workspace.root / "knowledge/proofs/empire-earth.json").exists()
