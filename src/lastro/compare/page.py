"""One self-contained HTML page for a comparison, or for many. It has no script, and fetches nothing."""

import base64
from pathlib import Path

from lastro.compare.plots import draw
from lastro.compare.records import RecordsGap
from lastro.compare.suite import Fidelity
from lastro.compare.tables import GAP, aspect_tables, fidelity_table, record_table, remarks
from lastro.compare.timelines import TimelineGap
from lastro.core.pages import write_html


def write_page(fidelity: Fidelity, path: Path) -> None:
    write_html(
        path,
        __package__ or "",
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


def _picture(timeline: TimelineGap) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(draw(timeline)).decode()}"
