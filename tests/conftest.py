import os

import pytest

from tests.support.libreoffice import libreoffice
from tests.support.shared import SHARED

__all__ = ["libreoffice"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skips((yield))


def _without_skips(report):
    """With the reference data beside it, CI has all that the tests need, so a skip leaves something unchecked."""
    if report.skipped and os.environ.get("CI") and SHARED.is_dir():
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI: {report.longrepr}"
    return report
