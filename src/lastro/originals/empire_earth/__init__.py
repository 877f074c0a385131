"""Pipelines for Empire Earth's file formats, and the live profile of the game.

docs/case-studies/empire-earth-formats.md says which formats have been tested on real files.
"""

from pathlib import Path

from lastro.originals.empire_earth import (
    archives,
    art,
    interface,
    language,
    models,
    rules,
    scenarios,
    scripts,
    tables,
    textures,
)
from lastro.pipelines import Suite

_PARTS = archives, models, textures, tables, scripts, scenarios, language, interface, rules, art


def _write_sample(folder: Path, is_full: bool) -> None:
    from lastro.originals.empire_earth.sample_install import write_install

    write_install(folder, is_full)


SUITE = Suite(
    steps=[step for part in _PARTS for step in part.STEPS],
    write_sample=_write_sample,
    reference="Retail, classic edition",
    reference_counts={
        "archives": 6,
        "files in archives": 4940,
        "models": 730,
        "scripts": 58,
        "transitions": 3115,
        "strings": 3398,
    },
)
