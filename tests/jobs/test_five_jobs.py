"""The jobs of docs/jobs.md, by that page's own commands and formulas. Expected values are scipy's and statsmodels'."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import optimize, stats

from tests.jobs import users
from tests.jobs.users import follow_the_manual, formula_for, response
from tests.support.calc import array, profile_with_extension, report, row_of
from tests.support.libreoffice import Office

TIGHT = {"xtol": 1e-14, "ftol": 1e-14, "gtol": 1e-14}


@pytest.fixture(scope="module")
def calc():
    with profile_with_extension() as profile, Office(profile=profile) as office:
        yield office


def typed_into(calc, table):
    book = calc.new()
    book.set("A1", table())
    return book


def frame(table, *names):
    return pd.DataFrame(table()[1:], columns=names)


def shown_text(book, sheet=""):
    return " ".join(cell for row in book.used(sheet) for cell in row if isinstance(cell, str))


def test_a_teacher_prints_a_worksheet_and_its_key(tmp_path, calc):
    follow_the_manual(users.points, tmp_path)
    x, y = np.transpose(users.points()[1:])
    best, (least,), *_ = np.polyfit(x, y, 1, full=True)
    with calc.open(tmp_path / "worksheet.xlsx") as book:
        assert len(re.findall(rb"/Type\s*/Page\b", book.save(tmp_path / "class.pdf").read_bytes())) == 2
        key, first = book.used("Key"), row_of(book, "Worksheet", "row 1")
        line = key[row_of(book, "Key", "Line 1") - 1][1:3]
        misses = y - np.polyval(line, x)
        assert key[row_of(book, "Key", "Best line") - 1][1:3] == approx(best)
        assert key[row_of(book, "Key", "Totals") - 1][5:9:3] == approx([misses @ misses, least])
        assert book.values(f"Worksheet!D{first}:I{first + 7}") == [[""] * 6] * 8


def test_a_physics_student_gets_g_and_chi_squared_with_error_bars(tmp_path, calc):
    follow_the_manual(users.pendulum, tmp_path)
    lengths, length_errors, periods, period_errors = np.transpose(users.pendulum()[1:])

    def misses(unknowns):  # g, and each pendulum's true length.
        true_periods = 2 * np.pi * np.sqrt(unknowns[1:] / unknowns[0])
        return np.r_[(unknowns[1:] - lengths) / length_errors, (true_periods - periods) / period_errors]

    theirs = optimize.least_squares(misses, [9.8, *lengths], "3-point", **TIGHT)
    g, error, chi_squared = theirs.x[0], np.linalg.inv(theirs.jac.T @ theirs.jac)[0, 0] ** 0.5, 2 * theirs.cost
    with calc.open(tmp_path / "g.xlsx") as book:
        assert [book.value("Residuals!p_g"), book.value("Residuals!fit_rss")] == approx([g, chi_squared], rel=1e-6)
        assert f"g = {g:.2f} ± {error:.2f}" in shown_text(book)
        plot = book.sheet().Charts.getByIndex(0).EmbeddedObject.FirstDiagram.CoordinateSystems[0].ChartTypes[0]
        assert any(each.ErrorBarX and each.ErrorBarY for each in plot.DataSeries)
    with typed_into(calc, users.pendulum) as book:
        rows = array(book, "F1:L12", formula_for(users.pendulum))
    assert rows[2][1:3] == approx([g, error], rel=1e-5)
    assert {row[3]: row[4] for row in rows}["reduced χ²"] == approx(chi_squared / 7)


def read_back(standards, readings):
    """A concentration, and where the 95% band for the mean of two readings crosses theirs, under weights of 1/y²."""
    x, y = standards.conc.astype(float).repeat(2).to_numpy(), standards[["first", "second"]].to_numpy().ravel()
    terms = [0.06, 3, 400, 1]
    for _ in range(12):
        terms, covariance = optimize.curve_fit(response, x, y, terms, response(x, *terms), **TIGHT)
    variance = np.square(y / response(x, *terms) - 1).sum() / (len(x) - 4)

    def beyond_edge(at, side, reading):
        slopes = optimize.approx_fprime(terms, lambda each: response(at, *each))
        spread = np.sqrt(slopes @ covariance @ slopes + variance * response(at, *terms) ** 2 / 2)
        return response(at, *terms) + side * stats.t.ppf(0.975, len(x) - 4) * spread - reading

    return np.array([[optimize.brentq(beyond_edge, 0, 1e4, (side, y)) for side in (0, 1, -1)] for y in readings])


def test_a_biologist_reads_diluted_unknowns_from_an_elisa_plate(tmp_path, calc):
    follow_the_manual(users.plate, tmp_path)
    plate = frame(users.plate, "sample", "conc", "first", "second", "dilution")
    unknowns = plate[plate.conc == ""]
    wanted = read_back(plate[plate.conc != ""], (unknowns["first"] + unknowns.second) / 2)
    wanted *= unknowns[["dilution"]].to_numpy(float)

    def check(book):
        first = row_of(book, "Calibration", "Serum 1")
        assert np.array(book.values(f"Calibration!G{first}:I{first + 5}")) == approx(wanted, rel=1e-4)
        checks = book.column(f"Calibration!K{first}:K{first + 5}")
        assert checks == [*["in range"] * 3, "above range", "below range", "in range"]

    with calc.open(tmp_path / "elisa.xlsx") as book:
        check(book)
        book.recalculate()
        check(book)
    with typed_into(calc, users.plate) as book:
        report(book, "B3", "calibration", model="4pl", weights="1/y^2")
        check(book)


def test_a_biologist_asks_whether_a_treatment_changed_the_ec50(tmp_path, calc):
    (printed,) = follow_the_manual(users.doses, tmp_path)
    wells = frame(users.doses, "treatment", "dose", "first", "second").melt(["treatment", "dose"])
    treated, dose = (wells.treatment == "Treated").to_numpy(int), wells.dose.to_numpy()

    def least_squares(ec50_of):
        def misses(terms):
            start, end, steepness = terms[:6].reshape(3, 2)[:, treated]
            return response(dose, start, end, terms[6:][ec50_of], steepness) - wells.value

        return 2 * optimize.least_squares(misses, [8, 8, 96, 96, 1, 1, 3, 3][: 7 + ec50_of.max()], **TIGHT).cost

    shared, separate = least_squares(0 * treated), least_squares(treated)
    p = stats.f.sf((shared - separate) / (separate / 28), 1, 28)
    assert re.search(rf"shared against separate .* {p:.5g} +The values of ec50 differ", printed)
    with typed_into(calc, users.doses) as book:
        assert array(book, "F1", formula_for(users.doses)) == [[approx(p, rel=1e-6)]]


def test_a_screener_gets_200_ec50s_with_the_doubtful_ones_flagged(tmp_path, calc):
    follow_the_manual(users.screen, tmp_path)
    with calc.open(tmp_path / "ec50s.xlsx") as book:
        rows = book.used()[row_of(book, "", "Compound") - 1 :]
    ec50s, flags = ([row[rows[0].index(title)] for row in rows[1:201]] for title in ("ec50", "flag"))
    kinds = [users.KINDS.get(number % 10, "active") for number in range(200)]
    found = pd.DataFrame({"kind": kinds, "ec50": ec50s, "flag": flags})
    assert (found.flag[found.kind != "active"] != "").all()
    assert (found.flag[found.kind == "active"] == "").mean() > 0.9
    inactive = found[found.kind == "inactive"]
    assert (inactive.flag == "flat").mean() > 0.8  # The rest are chance, at the 95% level.
    assert not any(isinstance(ec50, float) for ec50 in inactive.ec50[inactive.flag == "flat"])

    limits = [0, -50, 0, 0], 200
    for (_, wells), kind, ec50 in zip(frame(users.screen, "id", "x", "y").groupby("id"), kinds, ec50s, strict=True):
        if kind == "active":
            theirs = optimize.curve_fit(response, wells.x, wells.y, [100, 5, 0.1, 1], bounds=limits, **TIGHT)[0]
            assert ec50 == approx(theirs[2], rel=1e-5)
    with typed_into(calc, users.screen) as book:
        cells = [cell for (cell,) in array(book, "E1:E200", formula_for(users.screen))]
    assert [cells[number] for number in found.index[found.kind == "active"]] == approx(
        found.ec50[found.kind == "active"].tolist()
    )


def test_an_analyst_finds_the_typo_and_forecasts_a_year(tmp_path, calc):
    first, second = follow_the_manual(users.sales, tmp_path)
    assert re.findall(r"outlier in row (\d+)", first) == [str(users.TYPO_ROW)]
    sales = frame(users.sales, "Year", "Quarter", "Region", "Sales").drop(users.TYPO_ROW - 2)
    ahead, wanted = pd.DataFrame({"Year": 2027, "Quarter": ["Q1", "Q2", "Q3", "Q4"]}), {}
    for region, rows in sales.groupby("Region", sort=False):
        theirs = smf.ols("Sales ~ Year + Quarter", rows).fit().get_prediction(ahead)
        wanted[region] = np.c_[theirs.predicted_mean, theirs.conf_int(obs=True)]

    with calc.open(tmp_path / "forecast.xlsx") as book:
        cells = np.array([cell for row in book.used() for cell in row if isinstance(cell, float)])
    for region, figures in wanted.items():
        printed = re.findall(rf"^{region} +2027 +Q\d +(\S+) +(\S+) +(\S+)$", second, re.MULTILINE)
        assert np.array(printed, float) == approx(figures, rel=1e-6)
        assert np.isclose(figures.reshape(-1, 1), cells, rtol=1e-8).any(axis=1).all()
    with typed_into(calc, users.sales) as book:
        book.set("F2", ahead.to_numpy().tolist())
        assert np.array(array(book, "H2:S5", formula_for(users.sales))) == approx(np.hstack(list(wanted.values())))
