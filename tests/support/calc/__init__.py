"""A live LibreOffice with the built extension, installed by the real `unopkg` in a scratch profile."""

import contextlib
import os
import pwd
import subprocess
import tempfile
import time
from pathlib import Path

from lsqsheet.hosts.calc.build import build
from tests.support.libreoffice import Office, find_office

RATINGS = [2, 3, 4, 6, 6, 8, 11, 12, 14, 17, 21, 24, 33, 36, 48, 52, 71, 83]
PASTA = [["#", "Water volume", "Rating"], *([n + 1, f"{500 + 100 * n} ml", y] for n, y in enumerate(RATINGS))]


def ordinary_user():
    """Arguments for `subprocess`. `unopkg` installs only for an ordinary user, so root hands that step to nobody."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextlib.contextmanager
def scratch_home():
    """A folder that the ordinary user owns. pytest's own are closed to other users."""
    with tempfile.TemporaryDirectory(prefix="calc-", dir="/tmp") as name:
        if user := ordinary_user():
            os.chown(name, user["user"], user["group"])
        yield Path(name)


@contextlib.contextmanager
def profile_with_extension(**build_options):
    unopkg = Path(find_office()[0]).resolve().with_name("unopkg")
    with scratch_home() as home:
        extension, profile = home / "lsqsheet.oxt", home / "profile"
        with extension.open("wb") as stream:
            build(stream, **build_options)
        extension.chmod(0o644)
        command = [unopkg, "add", extension, f"-env:UserInstallation={profile.as_uri()}"]
        subprocess.run(command, env={"HOME": str(home), "PATH": os.defpath}, cwd=home, check=True, **ordinary_user())
        yield profile


def office_with_windows(profile, **environment):
    """The "svp" plugin gives the office its toolbars and dialogs without any screen. Headless, it cancels dialogs."""
    return Office(profile=profile, display="none", environment={"SAL_USE_VCLPLUGIN": "svp", **environment})


def run_command(book, command, **fields):
    """Dispatch the command that a button holds, as a macro does. Returns the refusal, or ""."""
    office, frame = book.office, book.document.CurrentController.Frame
    dispatcher = office.service("com.sun.star.frame.DispatchHelper")
    return dispatcher.executeDispatch(frame, f"org.lsqsheet:{command}", "", 0, office.properties(**fields)).Result


def select(book, *places):
    selection = book.range(places[0])
    if len(places) > 1:
        selection = book.document.createInstance("com.sun.star.sheet.SheetCellRanges")
        selection.addRangeAddresses([book.range(place).RangeAddress for place in places], False)
    book.document.CurrentController.select(selection)


def filter_out(book, place, number):
    """Filter a table with headers, to hide the rows whose first cell is this number."""
    office = book.office
    other_than = office.ask("enum", "com.sun.star.sheet.FilterOperator", "NOT_EQUAL")
    rule = office.struct(
        "com.sun.star.sheet.TableFilterField", Operator=other_than, IsNumeric=True, NumericValue=number
    )
    choice = book.range(place).createFilterDescriptor(True)
    choice.ContainsHeader = True
    choice.setFilterFields([rule])
    book.range(place).filter(choice)


def report(book, places, command="table", **fields):
    """Select on the first sheet, run a command, and return the name of the sheet that is then showing."""
    book.document.CurrentController.setActiveSheet(book.sheet())
    select(book, *([places] if isinstance(places, str) else places))
    assert run_command(book, command, **fields) == ""
    return book.document.CurrentController.ActiveSheet.Name


def row_of(book, sheet, label):
    return [row[0] for row in book.used(sheet)].index(label) + 1


def array(book, place, formula):
    book.enter(place, formula, array=True)
    return book.values(place)


def workers(office):
    """The process ids of this office's workers. They are in its session, which no other process shares."""
    session, found = office.ask("pid"), []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.getsid(int(process.name)) == session and b"calc.worker" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
    return found


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return outcome
