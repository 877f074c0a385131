"""Prints what the commands of `lastro ui` found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from lastro.cli.common.console import make_console, table, tally, text, verdict_text
from lastro.cli.lab.output import print_assertions
from lastro.core.names import counted, quote, some
from lastro.lab.ui_driver.hit_testing import Shown, list_shown
from lastro.lab.ui_driver.windowed_run import PROMISES
from lastro.lab.ui_model import View
from lastro.ui.reference_check import describe
from lastro.ui.screens import size_name

if TYPE_CHECKING:
    from lastro.ui.clicking import Clicked
    from lastro.ui.diff import Diff
    from lastro.ui.lint import Lint


def print_lint(lint: Lint) -> None:
    console = make_console()
    against = f"against {lint.reference}" if lint.reference else "with no reference"
    console.print(verdict_text(lint.verdict), text(counted(len(lint.problems), "problem"), "bold"), text(against))
    extent = f"{counted(lint.controls, 'control')} on {counted(len(lint.screens), 'screen')}"
    console.print(text(f"  {extent} at {', '.join(lint.sizes)}; {lint.presses:,} clicks and hotkeys tried"))
    rows = [
        (
            text(each.kind, "red"),
            text(each.control, "bold"),
            *map(text, (each.detail, some(each.screens), some(each.sizes))),
        )
        for each in lint.problems
    ]
    if rows:
        console.print(table(("problem", "control", "detail", "screens", "sizes"), rows))
    if lint.unseen:
        console.print(text(f"  optional, and never shown: {some(lint.unseen)}", "dim"))
    _print_doubts(console, lint.doubts)


def print_clicked(clicked: Clicked) -> None:
    console = make_console()
    console.print(
        verdict_text(clicked.verdict), text(", ".join(clicked.controls), "bold"), text(f"on {clicked.screen}")
    )
    for effect in clicked.effects or ["nothing differs from a run without the click"]:
        console.print(text(f"  {effect}"), soft_wrap=True)
    _print_doubts(console, (clicked.result.problem or "").splitlines())
    unkept = [each for each in clicked.result.assertions if each.expression not in PROMISES or each.verdict != "pass"]
    print_assertions(console, unkept)
    console.print(text(f"  written to {clicked.out}", "dim"), soft_wrap=True)


def print_diff(diff: Diff, page: Path) -> None:
    console = make_console()
    for screen in diff.screens:
        console.print(verdict_text(screen.verdict), text(screen.screen, "bold"), text(f"({screen.file})"))
        rows = [
            (text(each.control), text(f"{each.percent:.1f}%"), text(f"{each.differing:,}")) for each in screen.problems
        ]
        if rows:
            console.print(table(("control", "differs", "pixels"), rows))
    _print_doubts(console, diff.doubts)
    if diff.screens:
        console.print(tally([each.verdict for each in diff.screens]))
    console.print(text(f"  written to {page}", "dim"), soft_wrap=True)


def print_views(views: Mapping[str, View]) -> None:
    console = make_console()
    for name, view in views.items():
        console.print(text(name, "bold"), text(size_name(view.size)))
        rows = [list(map(text, _cells(each))) for each in list_shown(view)]
        console.print(table(("control", "kind", "rectangle", "hotkey", "state", "text or title"), rows))


def _cells(shown: Shown) -> Sequence[str]:
    control, caption = shown.control, shown.control.text or shown.control.title
    states = {"covered": not shown.reachable, "disabled": not control.enabled, "checked": control.checked}
    state = ", ".join(name for name, holds in {**states, "clipped": control.clipped}.items() if holds)
    return (
        shown.path,
        control.kind,
        describe(control.rectangle),
        control.hotkey,
        state,
        quote(caption) if caption else "",
    )


def _print_doubts(console: Console, doubts: Sequence[str]) -> None:
    for doubt in doubts:
        console.print(text(f"  {doubt}", "yellow"), soft_wrap=True)
