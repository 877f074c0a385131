"""Empire Earth's file formats. docs/empire-earth-formats.md says which have met a real file."""

from lastro.originals.empire_earth import (
    archives,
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

_PARTS = archives, models, textures, tables, scripts, scenarios, language, interface, rules

SUITE = Suite(
    steps=[step for part in _PARTS for step in part.STEPS],
    reference="A retail copy",
    reference_counts={
        "archives": 6,
        "files in archives": 4940,
        "models": 730,
        "scripts": 58,
        "transitions": 3115,
        "strings": 3398,
    },
)
