"""Synthetic interface tables: a menu, a game screen, a dialog, and pages of options."""

from typing import Any, NamedTuple

import numpy as np

from lastro.originals.empire_earth.tables.samples import as_files, table_of
from lastro.ui.rectangles import EDGES

FORMS, CONTROL_ROWS, CONTROLS = 40, 3401, 1372
START, AFTER_CENTRE, BEFORE_CENTRE, END, FRACTION, OWN = range(6)
BUTTON, CHECK_BOX, COMBO_BOX, LABEL, SLIDER, NUMBER, MINIMAP = 1, 2, 3, 15, 17, 20, 1001
CLICK = 1008
OPTIONS_PER_COLUMN = 13

Edge = tuple[int, float]
WHOLE = (START, 0), (START, 0), (END, 0), (END, 0)


class SampleForm(NamedTuple):
    """A form of the sample, before it is split into tables."""

    label: str
    edges: tuple[Edge, ...]
    controls: list[dict[str, Any]]


def samples(generator: np.random.Generator, *, is_full: bool) -> dict[str, bytes]:
    forms = [_menu(), _game(), _dialog()]
    spare = CONTROLS - sum(len(form.controls) for form in forms)
    pages = np.array_split(range(spare), FORMS - len(forms)) if is_full else [np.arange(18)]
    forms += [_options(number + 1, len(page), generator) for number, page in enumerate(pages)]
    listed = [
        control | {"form": number, "slot_in_form": slot}
        for number, form in enumerate(forms)
        for slot, control in enumerate(form.controls)
    ]
    count = CONTROL_ROWS if is_full else 2 * len(listed)
    controls = dict(zip(sorted(generator.choice(count, len(listed), replace=False).tolist()), listed, strict=True))
    buttons = {position: each["label"] for position, each in controls.items() if each["kind"] == BUTTON}
    small_tables: dict[str, list[dict[str, Any]]] = {
        "dbuiforms": [
            _row_with_edges(
                form.label, *form.edges, design_width=800, design_height=600, control_slots=len(form.controls)
            )
            for form in forms
        ],
        "dbuiback": [
            _row_with_edges(f"{form.label} back", *WHOLE, form=at, visible=1, opacity=1)
            for at, form in enumerate(forms)
        ],
        "dbuifonts": [{"label": f"Size {size}", "face_string": 1, "size": size} for size in (12, 16, 24)],
        "dbuicontrolevents": [{"label": f"On {name}", "control": at, "trigger": CLICK} for at, name in buttons.items()],
        "dbuiformevents": [{"label": f"Open {form.label}", "form": at} for at, form in enumerate(forms)],
        "dbuihotkey": [{"label": letter, "key": ord(letter)} for letter in "ABCENT"],
    }
    tables = [table_of(name, dict(enumerate(rows))) for name, rows in small_tables.items()]
    return as_files([*tables, table_of("dbuicontrols", controls, count)])


def _menu() -> SampleForm:
    title = _control("Title", LABEL, (FRACTION, 0.2), (FRACTION, 0.1), (FRACTION, 0.8), (OWN, 60))
    buttons = [
        _control(name, BUTTON, (BEFORE_CENTRE, 120), (AFTER_CENTRE, 50 * line - 80), (AFTER_CENTRE, 120), (OWN, 36))
        for line, name in enumerate(("New game", "Load game", "Editor", "Options", "Quit"))
    ]
    return SampleForm("Main menu", WHOLE, [title, *buttons])


def _game() -> SampleForm:
    stocks = [
        _control(name, NUMBER, (START, 10 + 100 * column), (END, 28), (OWN, 90), (END, 6))
        for column, name in enumerate(("Food", "Wood", "Stone", "Gold", "Iron"))
    ]
    orders = [
        _control(name, BUTTON, (START, 130 + 66 * (at % 3)), (END, 140 - 52 * (at // 3)), (OWN, 60), (OWN, 46))
        for at, name in enumerate(("Move", "Stop", "Attack", "Patrol", "Build", "Repair"))
    ]
    others = [
        _control("Epoch", LABEL, (BEFORE_CENTRE, 100), (START, 4), (AFTER_CENTRE, 100), (OWN, 24)),
        _control("Portrait", 0, (START, 10), (END, 140), (OWN, 110), (END, 42)),
        _control("Minimap", MINIMAP, (END, 230), (END, 140), (END, 10), (END, 6)),
        _control("Paused", LABEL, (FRACTION, 0.4), (FRACTION, 0.4), (FRACTION, 0.6), (OWN, 40)) | {"visible": 0},
    ]
    return SampleForm("Game", WHOLE, [*stocks, *orders, *others])


def _dialog() -> SampleForm:
    controls = [
        _control("Leave the game?", LABEL, (START, 20), (START, 20), (END, 20), (OWN, 60)),
        _control("Yes", BUTTON, (BEFORE_CENTRE, 130), (END, 56), (BEFORE_CENTRE, 10), (END, 20)),
        _control("No", BUTTON, (AFTER_CENTRE, 10), (END, 56), (AFTER_CENTRE, 130), (END, 20)),
    ]
    return SampleForm("Question", ((BEFORE_CENTRE, 200), (BEFORE_CENTRE, 90), (OWN, 400), (OWN, 180)), controls)


def _options(page: int, count: int, generator: np.random.Generator) -> SampleForm:
    controls = [_control("Done", BUTTON, (END, 140), (END, 50), (END, 20), (END, 14))]
    for number, kind in enumerate(generator.choice([CHECK_BOX, COMBO_BOX, SLIDER], count - 1).tolist()):
        column, line = divmod(number, OPTIONS_PER_COLUMN)
        edges = (FRACTION, 0.03 + 0.32 * column), (START, 24 + 34 * line), (FRACTION, 0.32 * (column + 1)), (OWN, 26)
        controls.append(_control(f"Option {number + 1}", kind, *edges))
    return SampleForm(f"Options {page}", ((START, 40), (START, 30), (END, 40), (END, 30)), controls)


def _control(label: str, kind: int, *edges: Edge) -> dict[str, Any]:
    return _row_with_edges(label, *edges, kind=kind, visible=1, font=1)


def _row_with_edges(label: str, *edges: Edge, **fields: Any) -> dict[str, Any]:
    row = {"label": label, **fields}
    for name, (mode, value) in zip(EDGES, edges, strict=True):
        row |= {name: value, f"{name}_mode": mode}
    return row
