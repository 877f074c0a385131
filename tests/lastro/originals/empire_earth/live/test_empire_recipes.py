"""The manual's recipes, followed as an owner would, find what the stand-in hides."""

import json
import re
from contextlib import contextmanager

import pytest

CAPITOL, CITIZEN = 0x1000001, 0x1000002


@contextmanager
def held(owner):
    owner.run("live", "start", "empire-earth")
    try:
        yield lambda *arguments, status=0: owner.run("live", *arguments, status=status)
    finally:
        owner.run("live", "stop")


@pytest.fixture(scope="module")
def owner(new_owner):
    return new_owner()


@pytest.fixture(scope="module")
def allocator(owner):
    installer = owner.run("binary", "which", owner.game.path, "EEMPathTo::vftable")["vtable"]["installed_by"][0]
    code = json.dumps(owner.run("binary", "disasm", owner.game.path, hex(installer["function"])))
    return int(re.search(r"push.*?call\W+(?:operands\W+)?(0x[0-9a-f]+)", code)[1], 16)


def test_the_allocator_is_found(owner, allocator):
    assert allocator == owner.game.address("??2@YAPAXI@Z")


def test_the_shipped_profile_reads_but_names_its_gaps(owner):
    owner.write_profile()
    with held(owner) as live:
        assert [each["id"] for each in live("scan", "units")["value"] if each["owner"] == 1] == [CITIZEN, CAPITOL]
        assert "allocator is not known" in live("inject", "game_speed", 2, status=3)["error"]["message"]
        assert live("scan", "Unit(unit_from_id(world, 0x1000001))")["value"]["name"] == "Capitol"
        assert live("inject", "find_site_id")["value"] == ["0x14"]

        show_dialog = f"function({owner.game.address('show_dialog')}, 'cdecl', 'void', 'i32')"
        for is_open in 1, 0, 1, 0, 1:
            live("scan", f"[{show_dialog}({is_open}), step(3)]")
            found = live("find", is_open, "--type", "u8")
        assert [each["address"] for each in found["candidates"] if each["address"] < 0xA82000] == [0x91996F]


def test_the_selection_and_the_numbers_are_found(owner, allocator):
    owner.write_profile(constants={"allocator": allocator})
    with held(owner) as live:
        live("inject", "select", CITIZEN)
        live("step", 45)
        live("find", 1, "--within", "me.selected_group", "--size", 256)
        live("inject", "select", CAPITOL, CITIZEN)
        live("step", 45)
        assert [each["place"] for each in live("find", 2)["candidates"]] == ["this + 0xc"]
        assert live("scan", "array('u32', ptr(me.selected_group + 0x10), 2)")["value"] == [CAPITOL, CITIZEN]

        tries = "[[formation(n), settle(), thing(0x1000002).x][2] for n in range(6)]"
        assert [round(x) for x in live("scan", tries)["value"]] == [58, 58, 58, 58, 61, 61]


def test_a_layout_file_and_a_guess_at_the_point_are_proved(owner, allocator):
    game, file = owner.game.path, owner.root / "layouts.json"
    base = owner.run("binary", "classes", game, "EEMPathTo")["classes"][0]["bases"][0]["name"]
    advice = owner.run("binary", "messages", game, "--base", base, "--slot", 1, status=2)["error"]["message"]
    slot = re.search(r"try slot (\d+)", advice)[1]
    layouts = owner.run("binary", "messages", game, "--base", base, "--slot", slot, "--out", file)["messages"]
    assert layouts["EEMAddPatrolPoint"]["fields"][-1]["size"] == 12

    for kind, status, verdict in ("i32", 3, "inconclusive"), ("f32", 0, "proved"):
        tables = {"constants": {"allocator": allocator}, "settings": {"message_layouts": str(file)}}
        owner.write_profile(values={"point_form": str([kind] * 3)}, **tables)
        answer = owner.run("live", "prove", "empire-earth", "spawn", status=status)
        assert answer["commands"]["spawn"]["verdict"] == verdict
    assert (owner.root / "knowledge/proofs/empire-earth.json").exists()
