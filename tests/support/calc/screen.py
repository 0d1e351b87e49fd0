"""A real screen for LibreOffice, of a small laptop's size, and pictures of what it shows. Needs Xvfb."""

import contextlib
import shutil
import subprocess
import time

import pytest
from PIL import ImageGrab

WIDTH, HEIGHT = 1366, 768


@contextlib.contextmanager
def screen():
    """The name of a new display."""
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def fill_screen(book):
    book.document.CurrentController.Frame.ContainerWindow.setPosSize(0, 0, WIDTH, HEIGHT, 15)


def screenshot(office, display):
    """Once it has stopped changing."""
    shown = None
    for _ in range(20):
        office.service("com.sun.star.awt.Toolkit").processEventsToIdle()
        before, shown = shown, ImageGrab.grab(xdisplay=display)
        if shown == before:
            break
        time.sleep(0.3)
    return shown
