"""Writing to the terminal, which must take the data's own text as text."""

import os
import re
import sys

import click

from lsqsheet.errors import LsqError

# Escape sequences in a header could redraw the screen, and the marks of direction could reorder it.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def say(text: str = "", *, bold: bool = False, aside: bool = False) -> None:
    """An `aside` goes to standard error."""
    try:
        click.secho(_CONTROL.sub("?", text), bold=bold or None, err=aside)
    except BrokenPipeError:
        raise  # The reader has had enough, as `head` soon has, and click ends quietly.
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python would try again as it ends.
        raise LsqError(f"The result could not be printed ({error.strerror}); send it somewhere else.") from None
