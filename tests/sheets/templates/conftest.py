from contextlib import ExitStack
from functools import cache

import pytest

from lsqsheet.sheets.templates import write_template
from tests.support.sheets.templates import ROWS, IronBook


@pytest.fixture(scope="session")
def template_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")

    @cache
    def written(name, rows=ROWS):
        path = folder / f"{name}-{rows}.xlsx"
        with path.open("wb") as stream:
            write_template(name, stream, rows)
        return path

    return written


@pytest.fixture
def in_calc(libreoffice, template_file):
    """Opens a template plainly, so that only an edit makes LibreOffice calculate."""
    with ExitStack() as books:
        yield lambda *which: books.enter_context(libreoffice.open(template_file(*which)))


@pytest.fixture(params=["LibreOffice", "IronCalc"])
def opened(request, template_file):
    if request.param == "IronCalc":
        return lambda *which: IronBook(template_file(*which))
    return request.getfixturevalue("in_calc")
