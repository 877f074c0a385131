import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture
def services(pair):
    """A function that sets up two mock services, each with a script that changes its answers."""

    def set_up(old, new, commands, settings="", **options):
        pair.set_up(old, new, settings, setup={}, commands=commands, **options)
        shutil.copy(Path(__file__).with_name("mock_service.py.txt"), pair.root / "service.py")
        pair.replace("lastro.toml", 'run = "sh', f'serve = "{sys.executable} -S service.py')
        pair.replace("lastro.toml", '.sh"', '.sh {port}"')
        return pair

    return set_up
