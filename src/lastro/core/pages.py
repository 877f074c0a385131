"""HTML pages, in which users' text stays text."""

from pathlib import Path
from typing import Any

import jinja2

from lastro.core.atomic import atomic_write


def write_html(path: Path, package: str, **values: Any) -> None:
    """From the package's `page.html`, which may include the `page.css` that lies here."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(each, ".") for each in (package, __package__ or "")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with atomic_write(path) as file:
        file.write(environment.get_template("page.html").render(values).encode(errors="backslashreplace"))
