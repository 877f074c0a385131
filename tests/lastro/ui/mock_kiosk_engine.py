"""A mock engine with a user interface: a ticket machine. Its widgets are placed in code, not from its tables.

A fault changes only the widgets. `KIOSK_FAULT` names one when the engine runs in another process.
"""

import io
import itertools
import os
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from lastro.lab import Batch, Control, Description, Field, Form, Frame, Interface, Schemas, Tuning, View

START, END, OWN = "from_start", "from_end", "from_own_start"
_visits = itertools.count()


def row(label, left, top, right, bottom, **more):
    edges = {"left": left, "top": top, "right": right, "bottom": bottom}
    return {"label": label, "edges": {key: {"mode": mode, "value": n} for key, (mode, n) in edges.items()}, **more}


def box(label, kind, x, y, text=None, **more):
    return row(label, (START, x), (START, y), (OWN, 80), (OWN, 20), kind=kind, text=text, **more)


SALE = [
    row("total", (START, 10), (START, 10), ("fraction", 0.5), (OWN, 20), kind="label"),
    box("add", "button", 10, 40, "Add", hotkey="a"),
    box("pay", "button", 100, 40, "Pay", hotkey="Ctrl+P"),
    box("single", "radio_button", 10, 70, "Single"),
    box("return", "radio_button", 100, 70, "Return"),
    box("clear", "button", 190, 70, "Clear"),
    box("change", "label", 10, 100, visible=False),
    row("help", (END, 90), (END, 30), (END, 10), (END, 10), kind="button", text="Help", hotkey=""),
]
HELP = [box("advice", "label", 10, 10, "Pay first"), box("close", "button", 10, 50, "Close", hotkey="escape")]
TABLES = {
    "forms": [
        row("sale", (START, 0), (START, 0), (END, 0), (END, 0), controls=SALE),
        row("help", ("before_centre", 100), ("before_centre", 40), ("after_centre", 100), (OWN, 80), controls=HELP),
    ]
}
SCREENS = {
    "idle": {"tuning": "plain"},
    "basket": {"tuning": "plain", "steps": [{"do": "click", "control": "sale/add"}]},
    "help": {"tuning": "plain", "steps": [{"do": "click", "control": "sale/help"}], "assert": ["ui.form == 'help'"]},
}
CHANGES = {
    "wrong kind": ("return", {"kind": "check_box"}),
    "wrong text": ("pay", {"text": "Play"}),
    "wrong hotkey": ("pay", {"hotkey": "p"}),
    "misplaced": ("pay", {"rectangle": (105, 40, 80, 20)}),
    "overlap": ("single", {"rectangle": (40, 70, 80, 20)}),
    "covered": ("clear", {"rectangle": (100, 40, 80, 20)}),
    "clipped": ("advice", {"clipped": True}),
    "fixed place": ("help", {"rectangle": (550, 450, 80, 20)}),
}


class Kiosk:
    def __init__(self, fault=None):
        self.fault = fault or os.environ.get("KIOSK_FAULT")
        self.inputs = []

    def describe(self):
        events = {"sold": {"tickets": Field("number")}}
        return Description("kiosk", "1", Frame(tick_s=0.5), [Tuning("plain", real=True)], events)

    def schemas(self):
        return Schemas({"type": "object"}, {"type": "object"})

    def interface(self):
        return Interface(TABLES, SCREENS, [(640, 480), (400, 300)])

    def prepare(self, report):
        pass

    def plan(self, request):
        return Plan(self, request)


class Plan:
    vocabularies = {}
    gauges = {"tickets": Field("number")}

    def __init__(self, engine, request):
        self.engine, self.canonical = engine, request

    def start(self, kinds):
        return Machine(self.engine, kinds)


class Machine:
    """Both the run and its window. Its clock and its tooltip change whatever is pressed."""

    finished = False

    def __init__(self, engine, kinds):
        self.fault, self.log, self.kinds = engine.fault, engine.inputs, kinds
        self.ticks = next(_visits) if self.fault == "nondeterministic" else 0
        self.tickets, self.fare, self.is_helping, self.sales = 0, "single", False, []
        self.pointer, self.held, self.hovered = (0, 0), [], None

    def step(self, commands):
        self.ticks += 1
        self.tickets += 10 * len(commands)

    def take_events(self):
        sales, self.sales = self.sales, []
        return [Batch("sold", {"tickets": np.array(sales)})] if sales and "sold" in self.kinds else []

    def read_gauges(self, names):
        return [self.tickets for _ in names]

    def state_hash(self):
        return f"{self.ticks} {self.tickets}"

    def close(self):
        pass

    def open_window(self, size):
        self.size = size
        return self

    def resize(self, size):
        self.size = size

    def locate(self, places):
        return [(10 * x, 10 * y) for x, y in places] if np.min(places) >= 0 else None

    def fingerprint(self):
        return f"{self.hovered} {self.fare}"

    def look(self):
        width, height = self.size
        sale = [
            Control("total", "label", (10, 10, width / 2 - 10, 20), f"{self.tickets} at {self.ticks}"),
            Control("add", "button", (10, 40, 80, 20), "Add", "a"),
            Control("pay", "button", (100, 40, 80, 20), "Pay", "ctrl+p", enabled=self.tickets > 0),
            Control("single", "radio_button", (10, 70, 80, 20), "Single", checked=self.fare == "single"),
            Control("return", "radio_button", (100, 70, 80, 20), "Return", checked=self.fare == "return"),
            Control("clear", "button", (190, 70, 80, 20), "Clear"),
            Control("help", "button", (width - 90, height - 30, 80, 20), "Help"),
        ]
        x, y = width / 2 - 100 + 400 * (self.fault == "misplaced form"), height / 2 - 40
        advice = [
            Control("advice", "label", (x + 10, y + 10, 80, 20), "Pay first"),
            Control("close", "button", (x + 10, y + 50, 80, 20), "Close", "escape"),
        ]
        if self.fault == "missing":
            del sale[4]
        if self.fault == "extra":
            sale.append(Control("advert", "picture", (280, 10, 40, 20)))
        if self.fault == "wrong parent":
            advice.append(replace(sale.pop(0), rectangle=(x + 100, y + 10, 80, 20)))
        forms = [Form("sale", (0, 0, width, height), self._with_fault(sale))]
        if self.is_helping:
            forms.append(Form("help", (x, y, 200, 80), self._with_fault(advice), modal=True))
        if self.fault == "extra form":
            forms.insert(0, Form("banner", (300, 40, 50, 20), [Control("slogan", "label", (300, 40, 50, 20))]))
        return View(self.size, forms)

    def send(self, inputs):
        self.log += inputs
        for each in inputs:
            controls = [control for control in self.look().forms[-1].controls if control.enabled]
            if each.kind == "move":
                self.hovered = next((one.name for one in controls[::-1] if contains(one.rectangle, each.point)), None)
            elif each.kind == "button_up" and each.button == "left" and self.fault != f"dead {self.hovered}":
                self._act(self.hovered)
            elif each.kind == "key_down":
                self.held.append(each.key)
                if self.fault != "dead keys" or each.key != "a":
                    self._act(next((one.name for one in controls if one.hotkey == "+".join(self.held)), None))
            elif each.kind == "key_up":
                self.held.remove(each.key)

    def screenshot(self, *, whole):
        image = Image.new("RGBA", self.size, "teal" if whole else (0, 0, 0, 0))
        draw = ImageDraw.Draw(image)
        for form in self.look().forms:
            if form.modal:
                draw.rectangle(corners(form.rectangle), "gray")
            for control in form.controls:
                is_off = (self.fault, control.name) in (("wrong colour", "clear"), ("faded", "clear"))
                draw.rectangle(
                    corners(control.rectangle), {"faded": "#f6f6f6"}.get(self.fault, "pink") if is_off else "white"
                )
                draw.text((control.rectangle[0] + 4, control.rectangle[1] + 4), control.text, "black")
        image.save(file := io.BytesIO(), "png")
        return file.getvalue()

    def _with_fault(self, controls):
        name, changes = CHANGES.get(self.fault, (None, {}))
        return [replace(each, **changes) if each.name == name else each for each in controls]

    def _act(self, name):
        if self.fault == f"crashing {name}":
            raise KeyError(name)
        if name == "pay":
            self.sales.append(self.tickets)
        self.tickets = {"add": self.tickets + 1, "pay": 0, "clear": 0}.get(name, self.tickets)
        self.fare = name if name in ("single", "return") else self.fare
        self.is_helping = {"help": True, "close": False}.get(name, self.is_helping)


def contains(rectangle, point):
    left, top, right, bottom = corners(rectangle)
    return left <= point[0] <= right and top <= point[1] <= bottom


def corners(rectangle):
    x, y, width, height = rectangle
    return x, y, x + width - 1, y + height - 1
