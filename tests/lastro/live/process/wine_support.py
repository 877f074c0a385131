"""What tests need to run Windows programs: one Wine prefix, which they all share and which is kept between runs."""

import os
import shutil
import sys
from functools import cache

import pytest
from platformdirs import user_cache_path

from lastro.live.process.wine_prefix import make_prefix


def needs_wine() -> dict[str, str]:
    """The variables to add to the environment. Skips the test where Wine is missing."""
    if sys.platform != "linux" or not shutil.which("wine"):
        pytest.skip("needs Wine, with its 32-bit half, on Linux")
    return {"WINEPREFIX": _prefix()}


@cache
def _prefix() -> str:
    return str(make_prefix(user_cache_path("lastro-tests", appauthor=False) / "wine", os.environ))
