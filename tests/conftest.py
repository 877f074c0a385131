import os

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "excused: needs what CI cannot install, so it may skip there")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs every program that a test needs, so there a skip is a failure, unless the test is excused."""
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("excused"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report
