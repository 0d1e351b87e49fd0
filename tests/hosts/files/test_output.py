import os
import subprocess
import sys

import pytest

from lsqsheet.errors import LsqError
from lsqsheet.hosts.files import writing


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "out.xlsx"
    path.write_bytes(b"old")
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_file_changes_only_when_all_of_it_is_written(old):
    old.chmod(0o600)
    mode = old.stat().st_mode
    with writing(old, force=True) as stream:
        stream.write(b"new")
        stream.flush()
        assert old.read_bytes() == b"old"
    assert (contents(old.parent), old.stat().st_mode) == ({"out.xlsx": b"new"}, mode)


@pytest.mark.parametrize(
    ("failure", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left on device"), LsqError)]
)
def test_a_failure_leaves_no_trace(old, failure, seen):
    for path in (old, old.with_name("other.xlsx")):
        with pytest.raises(seen), writing(path, force=True) as stream:
            stream.write(b"part")
            raise failure
    assert contents(old.parent) == {"out.xlsx": b"old"}


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without telling it")
def test_a_request_to_terminate_leaves_no_draft(old):
    program = (
        "import pathlib, sys, time; from lsqsheet.hosts.files import writing\n"
        # Short sleeps, as Python does not see a signal that comes just before a long wait until that ends.
        "with writing(pathlib.Path(sys.argv[1]), force=True): print(flush=True); [time.sleep(0.05) for _ in range(600)]"
    )
    with subprocess.Popen([sys.executable, "-c", program, old], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        assert len(contents(old.parent)) == 2
        child.terminate()
        assert child.wait() == 143
    assert contents(old.parent) == {"out.xlsx": b"old"}


def test_an_existing_file_is_refused_before_any_work(old):
    with pytest.raises(LsqError, match="--force"):
        writing(old).__enter__()
    assert contents(old.parent) == {"out.xlsx": b"old"}


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(LsqError, match="already exists"), writing(tmp_path / "out.xlsx"):
        (tmp_path / "out.xlsx").write_bytes(b"theirs")
    assert contents(tmp_path) == {"out.xlsx": b"theirs"}


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_the_input_is_never_replaced_under_any_name(old, link):
    link(old, old.with_name("alias.xlsx"))
    for path in (old, old.with_name("alias.xlsx")):
        with pytest.raises(LsqError, match="is the input"):
            writing(path, force=True, inputs=[old]).__enter__()


def test_places_that_take_no_file(tmp_path):
    for path, words in ((tmp_path, "is a folder"), (tmp_path / "absent" / "out.xlsx", "does not exist")):
        with pytest.raises(LsqError, match=words):
            writing(path, force=True).__enter__()
