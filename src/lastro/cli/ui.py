"""`lastro ui`: checks an engine's user interface."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from lastro.cli.common.console import make_console, print_assertions, table, tally, text, verdict_text
from lastro.cli.common.options import FOLDER, PATH, HtmlFile, NumberRange, engine_option
from lastro.cli.common.output import json_option, print_answer, print_json
from lastro.cli.common.progress import show_progress
from lastro.core.names import abridge, counted, quote

if TYPE_CHECKING:
    from rich.console import Console

    from lastro.lab.ui_driver.hit_testing import ShownControl
    from lastro.lab.ui_model import Button, Size, View
    from lastro.ui.clicking import ClickResult
    from lastro.ui.linting.lint import LintResult
    from lastro.ui.linting.mapping_check import MappingReport
    from lastro.ui.screens import ScreenNavigator
    from lastro.ui.screenshots.diff import DiffResult


class _SizeType(click.ParamType):  # type: ignore[type-arg]
    name = "WxH"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Size:
        from lastro.lab.ui_model import SIDE_PIXELS_MAX

        written = re.fullmatch(r"([1-9][0-9]{0,4})[xX]([1-9][0-9]{0,4})", value)
        if not written or max(map(int, written.groups())) > SIDE_PIXELS_MAX:
            self.fail(f"{value!r} is not a size; write one like 1280x720, up to {SIDE_PIXELS_MAX} a side")
        return int(written[1]), int(written[2])


screens_argument = click.argument(
    "screens",
    metavar="[SCREEN...]",
    nargs=-1,
    help="The engine's screens, or scenario files that lead to one. Default: all the engine's.",
)
size_option = click.option(
    "--size", type=_SizeType(), metavar="WxH", help="The window's size. Default: the screen's own."
)


@click.group()
def ui() -> None:
    """Check an engine's user interface, with no display.

    A SCREEN is one of the engine's, which `lastro ui tree` lists, or a scenario file that leads to one.
    """


@ui.command()
@screens_argument
@engine_option
@click.option("--reference", type=PATH, metavar="PATH", help="The original's exported tables, or their folder.")
@click.option(
    "--rename",
    "renames",
    metavar="THEIRS=OURS",
    multiple=True,
    help="Match the reference's FORM or FORM/CONTROL to the engine's name for it. Repeatable.",
)
@click.option(
    "--size",
    "sizes",
    type=_SizeType(),
    metavar="WxH",
    multiple=True,
    help="A window size to check at. Default: the sizes that the engine lists. Repeatable.",
)
@click.option(
    "--tolerance",
    type=NumberRange(min=0),
    default=2,
    metavar="PIXELS",
    help="How far each edge may be from the reference. Default: 2.",
)
@click.option("--press/--no-press", default=True, help="Whether to look for buttons that do nothing.")
@json_option
def lint(
    screens: tuple[str, ...],
    engine: str | None,
    reference: Path | None,
    renames: tuple[str, ...],
    sizes: tuple[Size, ...],
    tolerance: float,
    press: bool,
    as_json: bool,
) -> int:
    """Find overlaps, clipped text and buttons that do nothing, and compare the controls with reference tables.

    \b
    Examples:
      lastro ui lint
      lastro ui lint menu --reference export/ --size 800x600
    """
    from lastro.ui.linting.lint import lint as run

    with _guide(engine) as guide:
        found = run(
            guide, screens, reference=reference, renames=renames, sizes=sizes, tolerance_pixels=tolerance, press=press
        )
    if as_json:
        print_json(found.to_json())
    else:
        _print_lint(found)
    return found.verdict.exit_status


@ui.command("click")
@click.argument(
    "controls",
    metavar="CONTROL...",
    nargs=-1,
    required=True,
    help="The controls to click, in order, such as menu/help.",
)
@click.option(
    "--screen", metavar="SCREEN", help="The screen to start on. Default: the first that has the first control."
)
@engine_option
@size_option
@click.option(
    "--button", type=click.Choice(["left", "middle", "right"]), default="left", help="The mouse button. Default: left."
)
@click.option(
    "--wait",
    type=NumberRange(0, 3_600, min_open=True),
    default=1,
    metavar="SECONDS",
    help="Seconds of engine time to run after the click. Default: 1.",
)
@click.option(
    "--assert",
    "assertions",
    metavar="CONDITION",
    multiple=True,
    help="A condition that must hold afterwards, written as in a scenario. Repeatable.",
)
@click.option(
    "--out", type=FOLDER, default="runs/click", metavar="DIR", help="The folder for the trace. Default: runs/click."
)
@json_option
def click_(
    controls: tuple[str, ...],
    screen: str | None,
    engine: str | None,
    size: Size | None,
    button: Button,
    wait: float,
    assertions: tuple[str, ...],
    out: Path,
    as_json: bool,
) -> int:
    """Click controls in turn through the real input path, and say what the last click does.

    \b
    Example:
      lastro ui click menu/help --assert "ui.form == 'help'"
    """
    from lastro.cli.common.overwrite_guard import OverwriteGuard
    from lastro.ui.clicking import click as run

    is_default = click.get_current_context().get_parameter_source("out") is ParameterSource.DEFAULT
    with _guide(engine) as guide:
        OverwriteGuard().check_run(out, guide.name, is_default=is_default)
        done = run(
            guide, controls, out=out, screen=screen, size=size, button=button, wait_s=wait, assertions=assertions
        )
    if as_json:
        print_json(done.to_json())
    else:
        _print_clicked(done)
    return done.verdict.exit_status


@ui.command()
@click.argument("reference", type=PATH, help="A folder of pictures, or one picture.")
@screens_argument
@engine_option
@click.option(
    "--mask", "masks", metavar="MASK", multiple=True, help="Leave out FORM, FORM/CONTROL or X,Y,W,H. Repeatable."
)
@click.option(
    "--threshold",
    type=click.IntRange(0, 254),
    default=16,
    metavar="N",
    help="How much a colour channel may differ before its pixel counts as different. Default: 16.",
)
@click.option(
    "--tolerance",
    type=NumberRange(0, 100, max_open=True),
    default=0.1,
    metavar="PERCENT",
    help="The percentage of a control's pixels that may differ. Default: 0.1.",
)
@click.option(
    "--html",
    type=HtmlFile(),
    default="runs/ui-diff.html",
    metavar="FILE",
    help="The HTML file to write. Default: runs/ui-diff.html.",
)
@json_option
def diff(
    reference: Path,
    screens: tuple[str, ...],
    engine: str | None,
    masks: tuple[str, ...],
    threshold: int,
    tolerance: float,
    html: Path,
    as_json: bool,
) -> int:
    """Compare screens with a folder of pictures, or one screen with a picture, control by control.

    \b
    Examples:
      lastro ui diff baseline/
      lastro ui diff original.png menu --mask background --tolerance 5
    """
    from lastro.cli.common.overwrite_guard import PAGE, OverwriteGuard
    from lastro.ui.screenshots.diff import diff as run
    from lastro.ui.screenshots.page import write_page

    OverwriteGuard([reference] if reference.is_file() else []).check_file(html, "--html", PAGE)
    with _guide(engine) as guide:
        found = run(guide, reference, screens, masks=masks, threshold=threshold, tolerance_percent=tolerance)
    write_page(found, html)
    if as_json:
        print_json({**found.to_json(), "page": str(html)})
    else:
        _print_diff(found, html)
    return found.verdict.exit_status


@ui.command()
@screens_argument
@click.option("--out", type=FOLDER, required=True, metavar="DIR", help="The folder for the pictures.")
@engine_option
@size_option
@click.option("--whole", is_flag=True, help="Also draw what is behind the forms.")
@json_option
def screenshot(
    screens: tuple[str, ...], out: Path, engine: str | None, size: Size | None, whole: bool, as_json: bool
) -> None:
    """Write DIR/<screen>.png for each screen. The folder is a baseline for `lastro ui diff`.

    \b
    Example:
      lastro ui screenshot --out baseline/
    """
    from lastro.cli.common.overwrite_guard import BASELINE, OverwriteGuard
    from lastro.ui.screenshots.pictures import file_of, save_baseline

    guard = OverwriteGuard()
    with _guide(engine) as guide:
        for screen in guide.screens(screens):
            guard.check_file(file_of(screen, out), kind=BASELINE)
        files = list(map(str, save_baseline(guide, screens, out, size=size, whole=whole)))
    print_answer({"files": files}, files, as_json=as_json)


@ui.command()
@screens_argument
@engine_option
@size_option
@json_option
def tree(screens: tuple[str, ...], engine: str | None, size: Size | None, as_json: bool) -> None:
    """Print the forms and controls of each screen, as they are drawn.

    \b
    Example:
      lastro ui tree menu --size 800x600
    """
    from dataclasses import asdict

    with _guide(engine) as guide:
        views = {screen.name: guide.look(screen, size) for screen in guide.screens(screens)}
    if as_json:
        print_json({"screens": {name: asdict(view) for name, view in views.items()}})
    else:
        _print_views(views)


@contextmanager
def _guide(engine: str | None) -> Iterator[ScreenNavigator]:
    from lastro.core.workspace import find_workspace
    from lastro.lab.run.experiment import RunOptions
    from lastro.ui.screens import ScreenNavigator

    with show_progress() as report:
        yield ScreenNavigator(RunOptions(find_workspace(), engine), report)


def _print_lint(lint: LintResult) -> None:
    console = make_console()
    against = f"against {lint.reference}" if lint.reference else "with no reference"
    console.print(verdict_text(lint.verdict), text(counted(len(lint.problems), "problem"), "bold"), text(against))
    extent = f"{counted(lint.controls, 'control')} on {counted(len(lint.screens), 'screen')}"
    console.print(text(f"  {extent} at {', '.join(lint.sizes)}; {lint.presses:,} clicks and hotkeys tried"))
    rows = [
        (
            text(each.kind, "red"),
            text(each.control, "bold"),
            *map(text, (each.detail, abridge(each.screens), abridge(each.sizes))),
        )
        for each in lint.problems
    ]
    if rows:
        console.print(table(("problem", "control", "detail", "screens", "sizes"), rows))
    if lint.mapping:
        _print_mapping(console, lint.mapping)
    if lint.unseen:
        console.print(text(f"  optional controls that were never shown: {abridge(lint.unseen)}", "dim"))
    _print_warnings(console, lint.doubts)


def _print_mapping(console: Console, report: MappingReport) -> None:
    places = f", with centres allowed {report.within_percent:g}% of the window apart" * bool(report.within_percent)
    console.print(text(f"  compared {counted(report.compared, 'row')} through the engine's mapping{places}"))
    reasons: dict[tuple[str, str], list[str]] = {}
    for each in report.accepted:
        reasons.setdefault((each.kind, each.why), []).append(each.control)
    if rows := [(text(kind, "dim"), text(abridge(names)), text(why)) for (kind, why), names in reasons.items()]:
        console.print(table(("accepted", "controls", "why"), rows))
    if report.unmapped:
        console.print(text(f"  not in the mapping, and so not compared: {abridge(report.unmapped)}", "yellow"))


def _print_clicked(clicked: ClickResult) -> None:
    from lastro.lab.ui_driver.windowed_run import STEP_ASSERTIONS

    console = make_console()
    console.print(
        verdict_text(clicked.verdict), text(", ".join(clicked.controls), "bold"), text(f"on {clicked.screen}")
    )
    for effect in clicked.effects or ["nothing differs from a run without the click"]:
        console.print(text(f"  {effect}"), soft_wrap=True)
    _print_warnings(console, (clicked.result.problem or "").splitlines())
    shown = [
        each for each in clicked.result.assertions if each.expression not in STEP_ASSERTIONS or each.verdict != "pass"
    ]
    print_assertions(console, shown)
    console.print(text(f"  written to {clicked.out}", "dim"), soft_wrap=True)


def _print_diff(diff: DiffResult, page: Path) -> None:
    console = make_console()
    for screen in diff.screens:
        console.print(verdict_text(screen.verdict), text(screen.screen, "bold"), text(f"({screen.file})"))
        rows = [
            (text(each.control), text(f"{each.percent:.1f}%"), text(f"{each.differing:,}")) for each in screen.problems
        ]
        if rows:
            console.print(table(("control", "differs", "pixels"), rows))
    _print_warnings(console, diff.doubts)
    if diff.screens:
        console.print(tally([each.verdict for each in diff.screens]))
    console.print(text(f"  written to {page}", "dim"), soft_wrap=True)


def _print_views(views: Mapping[str, View]) -> None:
    from lastro.lab.ui_driver.hit_testing import shown_controls
    from lastro.ui.screens import size_name

    console = make_console()
    for name, view in views.items():
        console.print(text(name, "bold"), text(size_name(view.size)))
        rows = [list(map(text, _cells(each))) for each in shown_controls(view)]
        console.print(table(("control", "kind", "rectangle", "hotkey", "state", "text or title"), rows))


def _cells(shown: ShownControl) -> Sequence[str]:
    from lastro.ui.linting.reference_check import show_rectangle

    control, caption = shown.control, shown.control.text or shown.control.title
    states = {"covered": not shown.reachable, "disabled": not control.enabled, "checked": control.checked}
    state = ", ".join(name for name, holds in {**states, "clipped": control.clipped}.items() if holds)
    return (
        shown.path,
        control.kind,
        show_rectangle(control.rectangle),
        control.hotkey,
        state,
        quote(caption) if caption else "",
    )


def _print_warnings(console: Console, warnings: Sequence[str]) -> None:
    for warning in warnings:
        console.print(text(f"  {warning}", "yellow"), soft_wrap=True)
