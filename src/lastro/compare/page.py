"""One self-contained HTML page for a comparison, or for many. It has no script, and fetches nothing."""

import base64
from pathlib import Path

import jinja2

from lastro.compare.plots import draw
from lastro.compare.records import RecordsGap
from lastro.compare.suite import Fidelity
from lastro.compare.tables import GAP, aspect_tables, fidelity_table, record_table, remarks
from lastro.compare.timelines import TimelineGap
from lastro.core.atomic import atomic_write


def write_page(fidelity: Fidelity, path: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or "", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(
        fidelity=fidelity,
        summary=fidelity_table(fidelity.comparisons),
        aspect_tables=aspect_tables,
        record_table=record_table,
        remarks=remarks,
        picture=_picture,
        GAP=GAP,
        RecordsGap=RecordsGap,
        TimelineGap=TimelineGap,
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))


def _picture(timeline: TimelineGap) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(draw(timeline)).decode()}"
