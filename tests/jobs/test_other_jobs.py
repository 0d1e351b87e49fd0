"""Jobs beyond the manual's five, each from its user's own kind of file to the answer that they came for."""

import numpy as np
import openpyxl
import pytest
from scipy import optimize

from tests.support.calc import row_of
from tests.support.command import run_json


def test_a_chemist_calibrates_drops_a_standard_and_reads_back_ten_unknowns(tmp_path, libreoffice):
    amounts = np.array([0.5, 1, 2, 5, 10, 20, 50, 100])
    areas = np.array([1021.4, 1987.2, 4102.9, 13950.1, 20110.7, 39870.3, 101250.8, 197300.5])
    lines = [
        f"Std {n};{x} µg/L;{y};ok".replace(".", ",") for n, (x, y) in enumerate(zip(amounts, areas, strict=True), 1)
    ]
    export = ["Instrument;LC-2", "Method;caffeine", "", "Sample;Amount;Area;Flag", *lines]
    (tmp_path / "run.csv").write_bytes("\r\n".join(export).encode("cp1252"))
    unknowns = [1500, 2600, 7000, 11000, 24000, 52000, 80000, 150000, 190000, 240000]
    options = ["--weights", "1/x^2", *(part for area in unknowns for part in ("--inverse", area))]
    record = run_json("fit", tmp_path / "run.csv", *options, "-o", tmp_path / "run.xlsx")
    assert (record["n"], record["x"], record["y"]) == (8, ["Amount"], "Area")
    assert any("Extrapolation" in note for note in record["notes"])

    kept = amounts != 5
    slope, intercept = np.polyfit(amounts[kept], areas[kept], 1, w=1 / amounts[kept])
    with libreoffice.open(tmp_path / "run.xlsx") as book:
        book.clear(f"Residuals!C{row_of(book, 'Residuals', 'Std 4')}")
        assert book.value("Residuals!fit_status") == "OK"
        found = np.array([row[1:5] for row in book.used("Residuals") if row[0] == "x for y"])
    assert found[:, 1] == pytest.approx((np.array(unknowns) - intercept) / slope)

    # Blanking the standard in the export itself gives the same, limits and all.
    (tmp_path / "run.csv").write_bytes("\r\n".join(export).replace("13950,1", "").encode("cp1252"))
    again = run_json("fit", tmp_path / "run.csv", *options)["inverses"]
    assert found == pytest.approx(np.array([list(each.values()) for each in again]))


def test_an_engineer_fits_a_damped_oscillation_to_50000_logged_rows(tmp_path):
    def ringing(t, size, decay, frequency, phase, level):
        return size * np.exp(-t / decay) * np.cos(2 * np.pi * frequency * t + phase) + level

    t, truth = np.arange(50_000) / 10_000, [0.8, 1.2, 47.3, -0.9, 0.05]
    signal = (ringing(t, *truth) + np.random.default_rng(3).normal(0, 0.05, len(t))).round(5)
    np.savetxt(tmp_path / "log.txt", np.c_[t, signal], "%.5f", "\t", header="Logger 7, 10 kHz\nt (s)\taccel (g)")
    record = run_json(
        "fit", tmp_path / "log.txt", "--model", "A e^(-t/τ) cos(2π f t + φ) + c", "-o", tmp_path / "log.xlsx"
    )
    estimates = optimize.curve_fit(ringing, t, signal, truth, xtol=1e-14, ftol=1e-14)[0]
    assert [term["estimate"] for term in record["parameters"].values()] == pytest.approx(estimates, rel=1e-7)
    assert openpyxl.load_workbook(tmp_path / "log.xlsx", read_only=True).active.max_row > 50_000
