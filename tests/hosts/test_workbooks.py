import io
import math
import re
import zipfile

import pytest

from lsqsheet.errors import LsqError
from lsqsheet.hosts.workbooks import write_all
from tests.support.shared import ROOT

# What a machine works out: a formula's cached value, a chart's cache, and estimates stored as constants.
VALUE = re.compile(r"(<(?:c:)?v>[^<]*</(?:c:)?v>|<t[ >][^<]*</t>)")
SIGNED = re.compile(r"((?:(?<=>)-)?\d+\.?\d*(?:[eE][-+]?\d+)?)")


def same_value(ours, theirs):
    """Equal but for the last digits of their numbers, or for rounding noise about zero."""
    first, second = SIGNED.split(ours), SIGNED.split(theirs)
    numbers = zip(map(float, first[1::2]), map(float, second[1::2]), strict=False)
    return first[::2] == second[::2] and all(math.isclose(*pair, rel_tol=2e-9, abs_tol=1e-10) for pair in numbers)


def differences(ours, theirs):
    """How two xlsx files differ. Their packing may, since zlib's does, and so may the last digits of values."""
    with zipfile.ZipFile(ours) as first, zipfile.ZipFile(theirs) as second:
        if first.namelist() != second.namelist():
            return ["the list of parts"]
        found = []
        for part in first.namelist():
            old, new = (VALUE.split(archive.read(part).decode()) for archive in (first, second))
            if old[::2] != new[::2]:
                found.append(f"{part}: its formulas, styles or layout")
            else:
                pairs = zip(old[1::2], new[1::2], strict=True)
                found += [
                    f"{part}: {was} is now {now}" for was, now in pairs if was != now and not same_value(was, now)
                ]
        return found


def repacked(path, old=b"", new=b""):
    copy, changed = io.BytesIO(), False
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w", zipfile.ZIP_STORED) as target:
        for part in source.namelist():
            changed |= old in source.read(part)
            target.writestr(part, source.read(part).replace(old, new, 1))
    assert changed
    return copy


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    return write_all(tmp_path_factory.mktemp("generated") / "new" / "folder")


def test_the_committed_workbooks_are_what_the_generator_writes(generated):
    """If this fails, run: lsqsheet template --all -o workbooks --force"""
    committed = ROOT / "workbooks"
    assert sorted(path.name for path in committed.glob("[!.~]*")) == sorted(path.name for path in generated)
    for path in generated:
        if path.suffix == ".csv":
            assert (committed / path.name).read_bytes() == path.read_bytes()
        else:
            assert differences(committed / path.name, path)[:5] == [], path.name


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        (b"", b"", False),
        (b"<v>0.728107344632768", b"<v>0.728107344632771", False),
        (b"<v>0.728107344632768", b"<v>0.728107354632768", True),
        (b"<v>0.728107344632768", b"<v>-0.728107344632768", True),
        (b"<v>22</v>", b"<v>23</v>", True),
        (b"TINV(0.05,", b"TINV(0.0500000000001,", True),
        (b"Which line", b"What line", True),
        (b'customWidth="1"', b'customWidth="0"', True),
    ],
)
def test_the_comparison_forgives_only_packing_and_last_digits(old, new, differs):
    path = ROOT / "workbooks" / "line.xlsx"
    assert bool(differences(path, repacked(path, old, new))) == differs


def test_writing_again_gives_the_same_bytes_and_needs_force(tmp_path):
    paths = write_all(tmp_path, rows=20)
    before = [path.read_bytes() for path in paths]
    paths[0].unlink()
    with pytest.raises(LsqError, match="force"):
        write_all(tmp_path, rows=20)
    assert sorted(tmp_path.iterdir()) == sorted(paths[1:])
    assert [path.read_bytes() for path in write_all(tmp_path, rows=20, force=True)] == before


def test_a_bad_size_or_folder_is_refused(tmp_path):
    with pytest.raises(LsqError, match="rows"):
        write_all(tmp_path / "new", rows=0)
    assert not (tmp_path / "new").exists()
    (tmp_path / "file").touch()
    with pytest.raises(LsqError, match="cannot be used as a folder"):
        write_all(tmp_path / "file")
