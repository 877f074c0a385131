"""One self-contained HTML page for a comparison, or for many. It has no script, and fetches nothing."""

import base64
from pathlib import Path
from typing import Any

from lastro.compare.events.gap import EventsGap
from lastro.compare.gaps.record_differences import RecordsGap
from lastro.compare.gaps.timelines import TimelineGap
from lastro.compare.report.charts import chart_measures, chart_records
from lastro.compare.report.tables import GAP, aspect_tables, event_table, fidelity_table, record_table, remarks
from lastro.compare.suite import FidelityReport
from lastro.core.html_pages import write_html

FOR_MACROS: dict[str, Any] = {
    "aspect_tables": aspect_tables,
    "event_table": event_table,
    "record_table": record_table,
    "remarks": remarks,
    "chart_measures": chart_measures,
    "chart_records": chart_records,
    "GAP": GAP,
    "EventsGap": EventsGap,
    "RecordsGap": RecordsGap,
    "TimelineGap": TimelineGap,
}
"""The names that `comparison.html` uses. It also needs `picture`, which returns a timeline's image URL or None."""


def write_page(fidelity: FidelityReport, path: Path) -> None:
    summary = fidelity_table(fidelity.comparisons)
    write_html(path, __package__ or "", fidelity=fidelity, summary=summary, picture=picture, **FOR_MACROS)


def picture(timeline: TimelineGap) -> str:
    """The timeline's plot, as a data URL."""
    from lastro.compare.report.plots import draw  # A page without timelines does not wait for Matplotlib.

    return f"data:image/svg+xml;base64,{base64.b64encode(draw(timeline)).decode()}"
