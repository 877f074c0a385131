"""Describes the HUD to `lastro ui`: its forms, their mapping to the original's, and a scenario for each screen."""

import tomllib
from pathlib import Path
from typing import Any

from epochal.client.host.game import GUIDED_TAG
from epochal.client.hud.tables import ControlSpec, FormSpec, LayoutSpec, load_forms
from epochal.data.fields import LAST_EPOCH
from lastro.lab import Interface

Document = dict[str, Any]
SIZES = ((800, 600), (1280, 720), (1920, 1080), (2560, 1440))
EDGES = ("left", "top", "right", "bottom")
EARLY_EPOCH, LATE_EPOCH = 2, 10
CAPITOL, BARRACKS, GATE, CITIZENS, ARMY = [16.5, 16.5], [20.5, 12.5], [12.5, 20.5], [20.5, 17.5], [17.5, 21.5]
GRANARY, PRIEST, PROPHET = [14.0, 14.0], [19.0, 15.0], [23.0, 16.5]
AIRPORT, DOCK, TRANSPORT, CARRIER = [19.0, 22.0], [24.0, 12.0], [25.5, 18.5], [28.5, 22.5]
QUICK_ADVANCE = {"set": {"epochs.*.time_s": 1, "advancing.buildings_required": 0}}


def interface() -> Interface:
    mapping = tomllib.loads(Path(__file__).with_name("ui_mapping.toml").read_text(encoding="utf-8"))
    forms = [_form_row(form) for form in load_forms().values()]
    return Interface({"forms": forms, "mapping": mapping}, _screens(), SIZES)


def _form_row(form: FormSpec) -> Document:
    return _row(form) | {"controls": [_control_row(control) for control in form.controls]}


def _control_row(control: ControlSpec) -> Document:
    return _row(control) | control.model_dump(include={"kind", "text", "hotkey"}) | {"visible": not control.optional}


def _row(placed: LayoutSpec) -> Document:
    return {
        "label": placed.name,
        "edges": {name: edge._asdict() for name, edge in zip(EDGES, placed.edges, strict=True)},
    }


def _screens() -> dict[str, Document]:
    town, late_town = _town(EARLY_EPOCH, ["Spearman", "Short Sword"]), _town(LATE_EPOCH, ["Doughboy"])
    citizens, options = _at(CITIZENS, do="double_click"), _click("clock/options")
    queue = [_at(CAPITOL), _click("commands/Citizen", holding=["shift"]), _see("selection/queue_1", t=0.5)]
    advancing = [_at(CAPITOL), _click("commands/Bronze Age")]
    resigning = [options, _click("options/resign", t=1), _click("options/resign", t=2)]
    port, faith = _port(), _faith()
    guided = {"player": "Blue", "type": "Settlement", "at": [8.0, 24.0], "tag": GUIDED_TAG}
    casting = [_at(PROPHET), _click("commands/Hurricane"), _at(TRANSPORT)]
    boarding = [citizens, _at(TRANSPORT) | {"button": "right"}, _at(TRANSPORT) | {"t": 1.5}]
    return {
        "menu": _screen({}, _see("menu/title")),
        "guide": _screen({}, _click("menu/guide"), _see("guide/title")),
        "large-armies": _screen({}, _click("menu/guide"), _click("guide/large_armies"), _see("large_armies/keys")),
        "setup": _screen({}, _click("menu/skirmish"), _see("setup/title")),
        "epic": _screen({}, _click("menu/epic"), _see("setup/title")),
        "battle": _screen({}, _click("menu/battle"), _see("battle/type_1")),
        "civilisations": _screen({}, _click("menu/skirmish"), _click("setup/seat_browse_1"), _see("civilisations/use")),
        "builder": _screen({}, _click("menu/civilisations"), _click("civilisations/new"), _see("builder/bonus_1")),
        "settings": _screen({}, _click("menu/settings"), _see("settings/title")),
        "keys": _screen({}, _click("menu/settings"), _click("settings/keys"), _see("keys/list")),
        "question": _screen({}, _click("menu/load"), _click("files/delete"), _see("question/yes")),
        "loading": _screen({}, _click("menu/skirmish"), _click("setup/start"), _see("loading/title")),
        "load": _screen({}, _click("menu/load"), _see("files/list")),
        "replays": _screen({}, _click("menu/replays"), _see("files/note")),
        "notice": _screen({}, _click("menu/load"), _click("files/use"), _see("notice/message", t=1)),
        "town": _screen(town, _see("commands/hint")),
        "citizens": _screen(town, citizens, _see("commands/House")),
        "late-citizens": _screen(late_town, citizens, _see("commands/House")),
        "capitol": _screen(town, *queue),
        "barracks": _screen(town, _at(BARRACKS), _see("commands/Rally")),
        "repeating": _screen(
            town, _at(BARRACKS), _click("commands/Spearman"), _click("commands/Repeat", t=0.5), _click("map/work", t=1)
        ),
        "placing": _screen(
            town, citizens, _click("commands/House"), {"do": "hover", "at": CAPITOL}, _see("prompt/text")
        ),
        "gate": _screen(town, _at(GATE), _see("commands/Lock")),
        "dock": _screen(port, _at(DOCK), _see("commands/Rally")),
        "transport": _screen(port, *boarding, _see("cargo/Citizen", t=2)),
        "carrier": _screen(port, _at(CARRIER), _see("commands/Launch")),
        "airport": _screen(port, _at(AIRPORT), _see("commands/Rally bombers")),
        "army": _screen(town, _click("map/army"), _key("ctrl+1"), _see("messages/line_1")),
        "granary": _screen(town, _at(GRANARY), _see("commands/All farms")),
        "lesson": _screen(town | {"units": [*town["units"], guided]}, _see("lesson/show")),
        "advancing": _screen(town, *queue[:2], advancing[1], _key("escape"), _see("top/advance", t=0.1))
        | QUICK_ADVANCE,
        "arrival": _screen(town, *advancing, _see("arrival/epoch", t=1.1)) | QUICK_ADVANCE,
        "diplomacy": _screen(town, _click("map/players"), _see("diplomacy/player_2")),
        "priest": _screen(faith, _at(PRIEST), _see("selection/status_1", t=1.1)),
        "storm": _screen(faith, *casting, _see("production/Steer the Hurricane", t=1)),
        "improving": _screen(
            _town(LAST_EPOCH, ["Pandora II"]),
            _click("map/army"),
            _click("unit/Improve attack"),
            _see("unit/improving", t=0.1),
        ),
        "messages": _screen(
            town,
            _click("map/army"),
            *(_key(f"ctrl+{each}") for each in range(1, 8)),
            _key("escape"),
            _see("messages/line_7"),
        ),
        "options": _screen(town, options, _see("options/title")),
        "save": _screen(town, options, _click("options/save"), _see("files/name")),
        "end": _screen(town, *resigning, _see("end/graph", t=2)),
        "totals": _screen(town, *resigning, _click("end/series_7", t=3), _see("end/total_1", t=3)),
    }


def _town(epoch: int, soldiers: list[str]) -> Document:
    own: list[Document] = [
        {"type": "Capitol", "at": CAPITOL},
        {"type": "Barracks", "at": BARRACKS},
        {"type": "Granary", "at": GRANARY},
        {"type": "Gate - Copper", "at": GATE},
        {"type": "Citizen", "count": 3, "at": CITIZENS},
        *({"type": name, "count": 4, "at": ARMY} for name in soldiers),
    ]
    stock = dict.fromkeys(("food", "wood", "stone", "gold", "iron"), 2000)
    return {
        "map": {"size": [48, 48]},
        "unit_limit": 200,
        "players": {"Blue": {"epoch": epoch, "stock": stock}, "Red": {"epoch": epoch}},
        "units": [
            *(each | {"player": "Blue"} for each in own),
            {"player": "Red", "type": "Capitol", "at": [42.5, 42.5]},
            {"type": "Tree", "count": 20, "at": [10, 12]},
        ],
    }


def _port() -> Document:
    town = _town(LATE_EPOCH, [])
    added = {"Airport": AIRPORT, "Dock": DOCK, "Transport - Atomic": TRANSPORT, "Carrier - Enterprise": CARRIER}
    return town | {
        "map": town["map"] | {"water": [[24, 0, 12, 48]]},
        "units": [*town["units"], *({"player": "Blue", "type": name, "at": at} for name, at in added.items())],
    }


def _faith() -> Document:
    town = _town(EARLY_EPOCH, [])
    added = {"Priest": PRIEST, "Temple": [16.0, 21.0], "Coliseum": [8.0, 24.0]}
    own: list[Document] = [{"type": name, "at": at} for name, at in added.items()]
    own.append({"type": "Prophet", "at": PROPHET, "power": 100})
    return town | {
        "map": town["map"] | {"water": [[24, 0, 12, 48]]},
        "wonders_to_win": 1,
        "units": [*town["units"], *(each | {"player": "Blue"} for each in own)],
    }


def _screen(setup: Document, *steps: Document) -> Document:
    return {"tuning": "tournament", "setup": setup, "steps": list(steps)}


def _click(control: str, **more: Any) -> Document:
    return {"do": "click", "control": control, **more}


def _at(position: list[float], do: str = "click") -> Document:
    return {"do": do, "at": position}


def _key(key: str) -> Document:
    return {"do": "key", "key": key}


def _see(control: str, t: float = 0) -> Document:
    return {"t": t, "do": "see", "control": control}
