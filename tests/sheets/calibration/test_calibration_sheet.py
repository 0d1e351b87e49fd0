"""The Calibration sheet in LibreOffice. Unknowns are pasted before anything is read, as a user does."""

from contextlib import contextmanager

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lsqsheet
from lsqsheet.analysis.plates import Unknown
from lsqsheet.sheets.addresses import corners
from lsqsheet.sheets.calibration import calibration_sheets
from lsqsheet.sheets.description import DefinedName
from tests.support.shared import shared_json
from tests.support.sheets.reports import (
    TEXTBOOK,
    analysed,
    copy_row,
    dated_rows,
    first_row,
    predictor_rows,
    preset_rows,
    press_refit,
    scattered,
    strayed,
    weighted_rows,
)
from tests.support.workbooks import recalculated, saved, stale_cells, structural_faults

ELISA = {"rows": preset_rows("4pl"), "model": "4pl"}
FALLING = [("dose", "signal"), *((x, round(100 - y, 4)) for x, y in preset_rows("4pl")[1:])]
MANY = np.tile(np.geomspace(0.05, 50, 10), 15)  # Enough rows for LibreOffice to calculate in threads.
MANY_ROWS = [("x", "y"), *zip(MANY.tolist(), scattered(MANY, lambda x: 1 + 9 * x / (3 + x)).tolist(), strict=True)]
CASES = {
    "150 standards": {"rows": MANY_ROWS, "model": "4pl", "weights": "1/y^2"},
    "4pl": ELISA,
    "falling 4pl": {"rows": FALLING, "model": "4pl", "level": 0.9},
    "5pl weighted by itself": {"rows": preset_rows("4pl"), "model": "5pl", "weights": "1/y"},
    "fixed term": ELISA | {"fixed": "bottom=5"},
    "quadratic": {"rows": preset_rows("quadratic"), "model": "quadratic", "weights": "1/x"},
    "michaelis-menten": {"rows": preset_rows("michaelis-menten"), "model": "michaelis-menten", "sigma": "0.1"},
    "logarithmic": {"rows": preset_rows("logarithmic"), "model": "logarithmic"},
    "typed weights": {"rows": weighted_rows("w", lambda x: 3 * x**0.6), "model": "power", "weights": "w"},
    "line": {"rows": preset_rows("origin"), "weights": "1/x^2"},
    "falling line with sigmas": {"rows": weighted_rows("s", lambda x: 40 - 2 * x), "sigma": "s"},
    "robust origin": {"rows": strayed(preset_rows("origin")), "model": "origin", "robust": "TRUE"},
}


def reference(name):
    case = next(case for case in shared_json("reference/methods.json") if case["id"] == name)
    return [("x", "y"), *zip(case["data"]["x"], case["data"]["y"], strict=True)], case["expected"]


@contextmanager
def opened(office, folder, case):
    """The book, with the first rows of its standards and of its unknowns."""
    (sheet,) = sheets = calibration_sheets(analysed(**case))
    unknowns = corners(next(name.area for name in sheet.each(DefinedName) if name.name == "unknowns"))[0]
    with office.open(saved(sheets, folder / "calibration.xlsx")) as book:
        yield book, first_row(sheet), unknowns


def in_python(fit, readings, dilution=1):
    """Concentration, limits and CV, as the cells should show them."""
    limits, each = fit.inverse_limits([np.mean(readings)], readings=len(readings)), fit.inverse(readings)
    cv = each.std(ddof=1) / abs(each.mean()) if len(readings) > 1 else np.nan
    found = [*(dilution * float(each[0]) for each in (limits.value, limits.lower, limits.upper)), cv]
    return ["" if np.isnan(x) else "none" if np.isinf(x) else pytest.approx(x, rel=1e-6) for x in found]


def test_a_4pl_reads_back_as_r_does(libreoffice, tmp_path):
    rows, expected = reference("inversion_dnase_4pl")
    with opened(libreoffice, tmp_path, {"rows": rows, "model": "4pl"}) as (book, _, row):
        book.set(f"B{row}", [[each["y0"]] for each in expected])
        wanted = [[each[key] for key in ("x", "lower", "upper")] for each in expected]
        assert_allclose(book.values(f"G{row}:I{row + 2}"), wanted, rtol=1e-6)


def test_the_limits_of_detection_are_those_of_din_32645_and_ich(libreoffice, tmp_path):
    rows, expected = reference("din32645")
    names = {"fit_lod": "ich_lod_3.3", "fit_loq": "ich_loq_10"}
    names |= {f"din_{kind}": f"{kind}_limit" for kind in ("decision", "detection", "quantification")}
    with opened(libreoffice, tmp_path, {"rows": rows}) as (book, first, _):
        assert_allclose([book.value(name) for name in names], [expected[key] for key in names.values()], rtol=1e-9)
        x, y = np.transpose(rows[1:])
        back = (y - expected["intercept"]) / expected["slope"]
        assert_allclose(book.values(f"G{first}:H{first + 9}"), np.column_stack([back, back / x]), rtol=1e-9)
        book.set("fit_tolerance", 0.1)
        assert book.column(f"I{first}:I{first + 9}") == np.where(abs(back / x - 1) > 0.1, "outside", "within").tolist()


@pytest.mark.parametrize("name", CASES)
def test_pasted_unknowns_match_python_across_the_range_and_beyond(libreoffice, tmp_path, name):
    fit, random = analysed(**CASES[name]).fit, np.random.default_rng(1)
    levels = fit.y.min() + np.ptp(fit.y) * np.linspace(-0.1, 1.15, 26)
    readings = [level + 0.005 * np.ptp(fit.y) * random.normal(size=1 + index % 4) for index, level in enumerate(levels)]
    with opened(libreoffice, tmp_path, CASES[name]) as (book, _, row):
        book.set(f"B{row}", [[*each.tolist(), *[None] * (4 - len(each)), 10] for each in readings])
        wanted = [in_python(fit, each, 10) for each in readings]
        assert book.values(f"G{row}:J{row + 25}") == wanted
        book.recalculate()
        assert book.values(f"G{row}:J{row + 25}") == wanted
        assert book.value("fit_status") == "OK"


@pytest.mark.parametrize("name", ["4pl", "typed weights", "line"])
def test_the_file_is_legal_and_its_cached_values_are_those_of_its_formulas(tmp_path, name):
    analysis = analysed(**CASES[name])
    readings = np.linspace(-0.2, 1.3, 12) * analysis.fit.y.max()
    path = saved(
        calibration_sheets(analysis, [Unknown("", (y,)) for y in readings.tolist()]), tmp_path / "calibration.xlsx"
    )
    assert stale_cells(path, recalculated(path).get_cell_value, rel=1e-7) == []
    assert name != "line" or structural_faults(path) == []


@pytest.mark.parametrize("rows", [ELISA["rows"], FALLING], ids=["rising", "falling"])
def test_each_unknown_is_flagged(libreoffice, tmp_path, rows):
    fit = analysed(rows, "4pl").fit
    at = dict(zip("abcde", fit.predict([fit.lod / 2, (fit.lod + fit.loq) / 2, 1, 3, 300]).tolist(), strict=True))
    beyond = fit.predict([0])[0] + 1.5 * (fit.predict([100])[0] - fit.predict([0])[0])
    unknowns = {
        "below LOD": [at["a"]],
        "below LOQ": [at["b"]],
        "in range": [at["c"], None, at["c"]],
        "above range": [at["e"]],
        "below range": [2 * fit.predict([0])[0] - beyond],
        "readings disagree": [at["c"], at["d"]],
        "not a number": [at["c"], "OVRFLW"],
        "dilution below 1": [at["c"], None, None, None, 0.0486],  # Excel takes 1:10 for a time.
        "": [],
    }
    with opened(libreoffice, tmp_path, {"rows": rows, "model": "4pl"}) as (book, _, row):
        book.set(f"B{row}", [[*each, *[None] * (5 - len(each))] for each in unknowns.values()])
        assert book.column(f"K{row}:K{row + 8}") == list(unknowns)
        assert book.column(f"G{row + 6}:G{row + 8}") == [""] * 3


def test_mistakes_among_the_unknowns_are_noticed_and_moves_are_followed(libreoffice, tmp_path):
    fit = analysed(**ELISA).fit
    with opened(libreoffice, tmp_path, ELISA) as (book, _, row):
        book.set(f"A{row}", [["first", 40, 42]])
        book.sheet().moveRange(book.range(f"A{row + 2}").CellAddress, book.range(f"A{row}:F{row}").RangeAddress)
        assert book.values(f"G{row}:J{row + 2}") == [[""] * 4, [""] * 4, in_python(fit, [40, 42])]
        book.set(f"G{row + 2}", 7)
        assert "typed over" in book.value("fit_status")
        book.delete_rows("", row + 2)
        book.insert_rows("", row + 1)
        book.set(f"B{row + 1}", 50)
        assert "no formulas" in book.value("fit_status")
        book.sheet().copyRange(book.range(f"A{row + 1}").CellAddress, book.range(f"A{row}:DZ{row}").RangeAddress)
        book.set(f"B{row + 1}", 50)
        assert [book.value("fit_status"), book.values(f"G{row + 1}:J{row + 1}")] == ["OK", [in_python(fit, [50])]]
        book.set(f"B{row + 96}", 50)
        assert "no formulas" in book.value("fit_status")


@pytest.mark.parametrize("name", ["4pl", "line"])
def test_after_random_edits_the_status_is_never_ok_beside_a_stale_number(libreoffice, tmp_path, name):
    case, random = CASES[name], np.random.default_rng(len(name))
    count, reading = len(case["rows"]) - 1, case["rows"][9][1]
    with opened(libreoffice, tmp_path, case) as (book, first, row):
        book.set(f"B{row}", [[reading, 1.02 * reading]])
        book.set(f"C{first + 5}", 1.1 * case["rows"][6][1])
        assert "Refit" in book.value("fit_status")
        assert book.values(f"G{row}:K{row}") == [[""] * 5]
        path = book.save(tmp_path / "saved.xlsx")
    with libreoffice.open(path) as book:
        for turn in range(9):
            at = first + int(random.integers(count))
            [
                lambda at=at: book.set(f"C{at}", (book.value(f"D{at}") or 20) * random.uniform(0.95, 1.05)),
                lambda at=at: book.clear(f"C{at}"),
                lambda at=at: book.sort(f"A{first}:C{first + count - 1}", ascending=bool(at % 2)),
                lambda at=at: copy_row(book, "", first, at),
                lambda: book.set("B6", 1.5),
                book.recalculate,
            ][random.integers(6)]()
            if turn % 3 == 2:
                press_refit(book)
                assert book.value("fit_status") == "OK"
            if book.value("fit_status") == "OK":
                points = [each for each in book.values(f"B{first}:C{first + count - 1}") if "" not in each]
                fit = analysed(**case | {"rows": [("x", "y"), *points]}).fit
                assert book.values(f"G{row}:J{row}") == [in_python(fit, [reading, 1.02 * reading])]
                assert book.value("fit_lod") == pytest.approx(fit.lod, rel=1e-6)


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ({"rows": preset_rows("gaussian"), "model": "gaussian"}, "rises and falls"),
        ({"rows": TEXTBOOK, "model": "mean"}, "is flat"),
        ({"rows": predictor_rows()}, "one column of concentrations"),
        ({"rows": dated_rows(lambda x: x)}, "one column of concentrations"),
        ({"rows": preset_rows("cubic")}, "not logarithms or negative"),
        ({"rows": TEXTBOOK[:3]}, "more standards than terms"),
        ({"rows": TEXTBOOK, "model": "2x + 1"}, "a model to fit"),
    ],
)
def test_what_cannot_be_read_back_is_refused(case, words):
    with pytest.raises(lsqsheet.LsqError, match=words):
        calibration_sheets(analysed(**case))


def test_readings_is_refused_as_each_row_counts_its_own():
    with pytest.raises(lsqsheet.LsqError, match="own readings"):
        calibration_sheets(analysed(**ELISA, readings=3))
