"""The `lsqsheet` command."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from lsqsheet.cli.analysing import compare, fit
from lsqsheet.cli.flags import as_flags
from lsqsheet.cli.making import build, doctor, install, template, uninstall
from lsqsheet.cli.terminal import say
from lsqsheet.errors import LsqError, Question


@contextmanager
def _one_sentence() -> Iterator[None]:
    """Bad input of every kind ends the same way: one line on standard error, and exit status 2."""
    try:
        yield
        return
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        sentence = " ".join(error.format_message().split())
        if error.ctx and "Did you mean" not in sentence:
            sentence = f"{sentence.rstrip('.')}; see {error.ctx.command_path} --help."
    except Question as question:
        sentence = question.worded(as_flags)
    except LsqError as refusal:
        sentence = str(refusal)
    except MemoryError:
        sentence = "There is not enough memory for this job; close other programs, or use fewer rows."
    say(sentence, aside=True)
    raise click.exceptions.Exit(2)


class _Commands(click.Group):
    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        with _one_sentence():
            return super().make_context(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_sentence():
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    commands=[fit, compare, template, install, uninstall, doctor, build],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="lsqsheet")
def main() -> None:
    """Least-squares fitting for people who live in spreadsheets.

    \b
    lsqsheet fit data.csv -o report.xlsx      a straight line, and a workbook that shows the working
    lsqsheet fit data.csv --model "a*b^x+c"   any formula, with no starting values
    lsqsheet install                          =LSQ_FIT(B2:C6) and buttons, in Excel and LibreOffice Calc
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # A pipe on Windows has no minus sign otherwise.
