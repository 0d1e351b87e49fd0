"""The worker's life in a live Calc: started once, killed, frozen, missing, and ended with the office."""

import contextlib
import csv
import os
import signal
import sys
import threading
from pathlib import Path

import pytest

from lsqsheet.hosts.calc.extension import connection
from lsqsheet.hosts.calc.extension.connection import Connection, Refusal, WorkerFailure
from tests.support.calc import (
    array,
    eventually,
    office_with_windows,
    profile_with_extension,
    run_command,
    select,
    workers,
)
from tests.support.examples import SLOPE, TEXTBOOK
from tests.support.groups import reference_file
from tests.support.libreoffice import ErrorValue, Office

SLOPE_FORMULA = '=LSQ_STAT("slope";B2:C6)'
SLOPE_JOB = ("function", "LSQ_STAT", ["slope", TEXTBOOK, None])


def running(process):
    status = Path(f"/proc/{process}/stat")
    return status.exists() and status.read_text().rpartition(")")[2].split()[0] != "Z"


def script(path, body):
    """A program to stand where Python should be."""
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_one_worker_serves_every_call_and_document(calc, book):
    book.enter("E2", SLOPE_FORMULA)
    assert book.value("E2") == pytest.approx(SLOPE)
    [worker] = workers(calc)
    with calc.new() as other:
        other.set("B2", [[0, 1], [1, 3], [2, 5]])
        other.enter("E2", SLOPE_FORMULA)
        assert other.value("E2") == pytest.approx(2)
    assert workers(calc) == [worker]


def test_killing_an_idle_worker_costs_no_recalculation(calc, book):
    book.enter("E2", SLOPE_FORMULA)
    book.value("E2")
    [worker] = workers(calc)
    os.kill(worker, signal.SIGKILL)
    book.set("C2", [[6], [20], [30], [38], [50]])
    assert book.value("E2") == pytest.approx(2)
    assert len(workers(calc)) == 1 and not running(worker)


def test_killing_the_worker_while_calc_waits_for_it_costs_no_recalculation(calc, book):
    book.enter("E2", SLOPE_FORMULA)
    book.value("E2")
    [worker] = workers(calc)
    os.kill(worker, signal.SIGSTOP)  # So that the call is certain to be under way when the worker dies.
    threading.Timer(0.5, os.kill, (worker, signal.SIGKILL)).start()
    book.set("C2", [[6], [20], [30], [38], [50]])
    assert book.value("E2") == pytest.approx(2)


def test_a_missing_worker_is_explained_and_calc_carries_on():
    with profile_with_extension(python="/nowhere/python") as profile, office_with_windows(profile) as office:
        book = office.new()
        book.set("B2", TEXTBOOK)
        [[error, sentence]] = array(book, "E2:F2", "=LSQ_FIT(B2:C6)")
        assert isinstance(error, ErrorValue)
        assert "/nowhere/python" in sentence and "lsqsheet install" in sentence
        eventually(lambda: book.document.CurrentController.hasInfobar("lsqsheet"))
        select(book, "B2")
        assert run_command(book, "table") == sentence
        assert book.sheet_names == ["Sheet1"]
        book.enter("E4", "=SUM(B2:B6)")
        assert book.value("E4") == 72


def test_a_hang_costs_one_wait_for_the_whole_recalculation_and_the_next_one_works(tmp_path):
    starts = tmp_path / "starts"
    python = script(tmp_path / "python", f'echo >> "{starts}"; exec sleep 600')
    with profile_with_extension(python=python, patience=2) as profile, Office(profile=profile) as office:
        book = office.new()
        book.set("B2", TEXTBOOK)
        book.document.enableAutomaticCalculation(False)
        for row in range(1, 21):
            book.range(f"E{row}:F{row}").setArrayFormula("=LSQ_FIT(B2:C6)")
        book.recalculate()
        assert all(error == "#VALUE!" and "gave no answer in" in text for error, text in book.values("E1:F20"))
        assert starts.read_text() == "\n"

        script(tmp_path / "python", f'exec "{sys.executable}" "$@"')

        def recovered():
            threading.Event().wait(2.5)  # A pause, such as there is between two recalculations by a user.
            book.recalculate()
            return all(equation.startswith("y = ") for equation in book.column("E1:E20"))

        eventually(recovered)


def test_one_cell_fits_a_whole_screen_though_that_outlasts_calcs_patience():
    with reference_file("screen.csv").open(encoding="utf-8") as lines:
        headers, *rows = csv.reader(lines)
    with profile_with_extension(patience=3) as profile, Office(profile=profile) as office:
        book = office.new()
        book.set("A1", [headers, *([*row[:2], *map(float, row[2:])] for row in rows)])
        formula = '=LSQ_FIT(A:D;"dose-response";"by";"Cell_line";"by";"Compound")'
        top, *groups = array(book, "F1:AZ217", formula)
    assert [tuple(row[:2]) for row in groups] == list(dict.fromkeys(tuple(row[:2]) for row in rows))
    assert sum(isinstance(row[top.index("hill")], float) for row in groups) >= 210


def test_the_worker_ends_with_calc_and_imports_nothing_from_the_documents_folder(tmp_path):
    for module in ("lsqsheet", "numpy", "pickle", "queue", "json", "sitecustomize", "lsqsheet_calc"):
        (tmp_path / f"{module}.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'a').write(__name__)")
    with profile_with_extension() as profile, Office(profile=profile, folder=tmp_path) as office:
        with office.new() as book:
            book.set("B2", TEXTBOOK)
            path = book.save(tmp_path / "data.ods")
        book = office.open(path)
        book.enter("E2", SLOPE_FORMULA)
        assert book.value("E2") == pytest.approx(SLOPE)
        assert not (tmp_path / "imported").exists()
        [worker] = workers(office)
        os.kill(int(Path(f"/proc/{worker}/stat").read_text().split()[3]), signal.SIGKILL)  # Its parent, the office.
        eventually(lambda: not running(worker))


@pytest.fixture
def worker():
    worker = Connection(sys.executable, patience=60)
    yield worker
    worker.close()


def test_the_offices_python_settings_do_not_reach_the_worker(worker, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    assert worker.ask(*SLOPE_JOB) == ((pytest.approx(SLOPE),),)


def test_a_function_called_while_a_command_shows_progress_gets_its_own_answer(worker, tmp_path):
    area = {"rows": TEXTBOOK, "top": 2, "left": 2, "errors": [], "formats": [], "formulas": [], "first year": 1899}
    path, slopes = tmp_path / "report.xlsx", []
    worker.ask("report", "table", [area], {}, str(path), progress=lambda _: slopes.append(worker.ask(*SLOPE_JOB)))
    assert slopes and all(slope == ((pytest.approx(SLOPE),),) for slope in slopes)
    assert path.exists()


@pytest.mark.parametrize(("work", "waited_for"), [("pass", True), ("time.sleep(9)", False)])
def test_a_job_is_waited_for_as_long_as_it_is_computing(tmp_path, work, waited_for):
    (tmp_path / "slow.py").write_text(
        "import time\nfrom lsqsheet.hosts.calc import jobs, worker\n"
        f"def job(_, seconds):\n  end = time.time() + seconds\n  while time.time() < end: {work}\n  return 'done'\n"
        "jobs.JOBS['slow'] = job\nworker.main()"
    )
    worker = Connection(script(tmp_path / "python", f'exec "{sys.executable}" "{tmp_path}/slow.py"'), patience=60)
    assert worker.ask("slow", 0) == "done"
    worker._patience = 2
    with contextlib.closing(worker), contextlib.nullcontext() if waited_for else pytest.raises(WorkerFailure):
        assert worker.ask("slow", 3) == "done"


def test_an_extension_from_another_release_is_told_to_reinstall(worker, monkeypatch):
    monkeypatch.setattr(connection, "VERSION", connection.VERSION + 1)
    with pytest.raises(Refusal, match="run 'lsqsheet install' again"):
        worker.ask(*SLOPE_JOB)


@pytest.mark.parametrize("body", ["exit 1", "echo Traceback, not a message; sleep 1"])
def test_a_worker_that_cannot_run_is_tried_twice_and_no_more(tmp_path, body):
    starts = tmp_path / "starts"
    worker = Connection(script(tmp_path / "python", f'echo >> "{starts}"; {body}'), patience=60)
    for _ in range(10):
        with pytest.raises(WorkerFailure, match="lsqsheet doctor"):
            worker.ask(*SLOPE_JOB)
    assert starts.read_text() == "\n\n"


def test_a_frozen_worker_does_not_block_a_request_too_big_for_the_pipe(tmp_path):
    worker = Connection(script(tmp_path / "python", "exec sleep 600"), patience=0.1)
    with pytest.raises(WorkerFailure, match="no answer"):
        worker.ask("function", "LSQ_FIT", ["x" * 70_000])
