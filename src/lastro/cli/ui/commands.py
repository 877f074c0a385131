"""`lastro ui`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from lastro.cli.common.options import FOLDER, PATH, Amount, Page, engine_option
from lastro.cli.common.output import json_option, print_json, say

if TYPE_CHECKING:
    from lastro.lab.ui_model import Button, Size
    from lastro.ui.screens import Guide


class _SizeType(click.ParamType):  # type: ignore[type-arg]
    name = "WxH"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Size:
        from lastro.lab.ui_model import SIDE_PIXELS_MAX

        written = re.fullmatch(r"([1-9][0-9]{0,4})[xX]([1-9][0-9]{0,4})", value)
        if not written or max(map(int, written.groups())) > SIDE_PIXELS_MAX:
            self.fail(f"{value!r} is not a size; write one like 1280x720, up to {SIDE_PIXELS_MAX} a side")
        return int(written[1]), int(written[2])


screens_argument = click.argument("screens", metavar="[SCREEN...]", nargs=-1)
size_option = click.option("--size", type=_SizeType(), metavar="WxH", help="The window's. Default: the screen's own.")


@click.group()
def ui() -> None:
    """Check an engine's user interface, with no display.

    A SCREEN is one of the engine's, which `lastro ui tree` lists, or a scenario file that leads to one.
    """


@ui.command()
@screens_argument
@engine_option
@click.option("--reference", type=PATH, metavar="PATH", help="Exported tables, or their folder.")
@click.option("--rename", "renames", metavar="THEIRS=OURS", multiple=True, help="For FORM or FORM/CONTROL. Repeatable.")
@click.option(
    "--size",
    "sizes",
    type=_SizeType(),
    metavar="WxH",
    multiple=True,
    help="The window's. Default: the engine's several. Repeatable.",
)
@click.option("--tolerance", type=Amount(min=0), default=2, metavar="PIXELS", help="For each edge. Default: 2.")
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
    """Hold the controls as drawn against reference tables, and find overlaps, clipped text and dead buttons.

    \b
    Examples:
      lastro ui lint
      lastro ui lint menu --reference export/ --size 800x600
    """
    from lastro.cli.ui.output import print_lint
    from lastro.ui.lint import lint as run

    with _guide(engine) as guide:
        found = run(
            guide, screens, reference=reference, renames=renames, sizes=sizes, tolerance_pixels=tolerance, press=press
        )
    if as_json:
        print_json(found.to_json())
    else:
        print_lint(found)
    return found.verdict.exit_status


@ui.command("click")
@click.argument("controls", metavar="CONTROL...", nargs=-1, required=True)
@click.option("--screen", metavar="SCREEN", help="Default: the first that offers the first control.")
@engine_option
@size_option
@click.option(
    "--button", type=click.Choice(["left", "middle", "right"]), default="left", help="Of the mouse. Default: left."
)
@click.option(
    "--wait",
    type=Amount(0, 3_600, min_open=True),
    default=1,
    metavar="SECONDS",
    help="The engine's time after it. Default: 1.",
)
@click.option("--assert", "assertions", metavar="CONDITION", multiple=True, help="As in a scenario. Repeatable.")
@click.option(
    "--out",
    type=FOLDER,
    default="runs/click",
    metavar="DIR",
    help="For the trace. Default: runs/click.",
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
    from lastro.cli.common.overwrite_guard import Guard
    from lastro.cli.ui.output import print_clicked
    from lastro.ui.clicking import click as run

    is_default = click.get_current_context().get_parameter_source("out") is ParameterSource.DEFAULT
    with _guide(engine) as guide:
        Guard().check_run(out, guide.name, is_default=is_default)
        done = run(
            guide, controls, out=out, screen=screen, size=size, button=button, wait_s=wait, assertions=assertions
        )
    if as_json:
        print_json(done.to_json())
    else:
        print_clicked(done)
    return done.verdict.exit_status


@ui.command()
@click.argument("reference", type=PATH)
@screens_argument
@engine_option
@click.option(
    "--mask", "masks", metavar="MASK", multiple=True, help="Leave out FORM, FORM/CONTROL or X,Y,W,H. Repeatable."
)
@click.option("--threshold", type=click.IntRange(0, 254), default=16, metavar="N", help="For a channel. Default: 16.")
@click.option(
    "--tolerance",
    type=Amount(0, 100, max_open=True),
    default=0.1,
    metavar="PERCENT",
    help="Of a control's pixels. Default: 0.1.",
)
@click.option(
    "--html",
    type=Page(),
    default="runs/ui-diff.html",
    metavar="FILE",
    help="The page to write. Default: runs/ui-diff.html.",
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
    from lastro.cli.common.overwrite_guard import PAGE, Guard
    from lastro.cli.ui.output import print_diff
    from lastro.ui.diff import diff as run
    from lastro.ui.page import write_page

    Guard([reference] if reference.is_file() else []).check_file(html, "--html", PAGE)
    with _guide(engine) as guide:
        found = run(guide, reference, screens, masks=masks, threshold=threshold, tolerance_percent=tolerance)
    write_page(found, html)
    if as_json:
        print_json({**found.to_json(), "page": str(html)})
    else:
        print_diff(found, html)
    return found.verdict.exit_status


@ui.command()
@screens_argument
@click.option("--out", type=FOLDER, required=True, metavar="DIR", help="For the pictures.")
@engine_option
@size_option
@click.option("--whole", is_flag=True, help="With what lies behind the forms.")
@json_option
def screenshot(
    screens: tuple[str, ...], out: Path, engine: str | None, size: Size | None, whole: bool, as_json: bool
) -> None:
    """Write DIR/<screen>.png for each screen. The folder is a baseline for `lastro ui diff`.

    \b
    Example:
      lastro ui screenshot --out baseline/
    """
    from lastro.cli.common.overwrite_guard import BASELINE, Guard
    from lastro.ui.pictures import file_of, keep_pictures

    guard = Guard()
    with _guide(engine) as guide:
        for screen in guide.screens(screens):
            guard.check_file(file_of(screen, out), kind=BASELINE)
        files = list(map(str, keep_pictures(guide, screens, out, size=size, whole=whole)))
    say({"files": files}, files, as_json=as_json)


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

    from lastro.cli.ui.output import print_views

    with _guide(engine) as guide:
        views = {screen.name: guide.look(screen, size) for screen in guide.screens(screens)}
    if as_json:
        print_json({"screens": {name: asdict(view) for name, view in views.items()}})
    else:
        print_views(views)


@contextmanager
def _guide(engine: str | None) -> Iterator[Guide]:
    from lastro.cli.common.progress import show_progress
    from lastro.core.workspace import find_workspace
    from lastro.lab.run.experiment import Options
    from lastro.ui.screens import Guide

    with show_progress() as report:
        yield Guide(Options(find_workspace(), engine), report)
