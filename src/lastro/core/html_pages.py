"""Writes HTML pages from Jinja templates, with all values escaped."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jinja2

from lastro.core.atomic import atomic_write


def write_html(
    path: Path, package: str, *, shares: Sequence[str] = (), tidy: Callable[[Any], Any] | None = None, **values: Any
) -> None:
    """Render the package's `page.html`, which can include core's `page.css` and the files of the packages in `shares`.

    Each value that the page prints goes through `tidy` before it is escaped.
    """
    packages = (package, *shares, __package__ or "")
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(each, ".") for each in packages]),
        finalize=tidy,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # As globals, the values reach imported macros too.
    environment.globals.update(values)
    with atomic_write(path) as file:
        file.write(environment.get_template("page.html").render().encode(errors="backslashreplace"))
