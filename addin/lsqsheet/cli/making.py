"""The commands that make and install things. Each imports what it needs, so that `lsqsheet fit` starts quickly."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import click

from lsqsheet.cli.flags import FORCE, with_suffix
from lsqsheet.errors import LsqError, listed
from lsqsheet.hosts.files import writing

_BUILT_FILES = {"excel": "lsqsheet.xlam", "calc": "lsqsheet.oxt", "windows": "lsqsheet-setup.exe"}
_HOSTS = {"excel": "Excel", "calc": "LibreOffice Calc"}
_HOST = click.argument("host", type=click.Choice(list(_HOSTS), case_sensitive=False), required=False)


class _TemplateCommand(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from lsqsheet.sheets.templates import TEMPLATES

        with formatter.section("Templates"):
            formatter.write_dl([(name, each.summary) for name, each in TEMPLATES.items()])


@click.command(cls=_TemplateCommand, short_help="Write a workbook that refits by formulas alone.")
@click.argument("name", required=False)
@click.option("--all", "everything", is_flag=True, help="Write every template and worked example into a folder.")
@click.option("-o", "--output", type=Path, metavar="PATH", help="The workbook (by default NAME.xlsx), or the folder.")
@click.option("--rows", type=int, metavar="N", help="How many rows of data it holds.  [default: 1000]")
@FORCE
def template(name: str | None, everything: bool, output: Path | None, rows: int | None, force: bool) -> None:
    """Write a workbook that refits by formulas alone, for readers who have no Python, macros or Solver."""
    from lsqsheet.hosts.workbooks import write_all
    from lsqsheet.sheets.templates import DEFAULT_ROWS, TEMPLATES, write_template

    rows = DEFAULT_ROWS if rows is None else rows
    if bool(name) == everything or (everything and not output):
        raise LsqError(f"Name one template ({listed(TEMPLATES, 'or')}), or give --all with -o and a folder.")
    if name:
        written = [with_suffix(output or Path(f"{name.removesuffix('.xlsx')}.xlsx"), ".xlsx")]
        with writing(written[0], force=force) as stream:
            write_template(name.removesuffix(".xlsx"), stream, rows)
    else:
        written = write_all(output or Path(), rows=rows, force=force)
    for path in written:
        click.echo(f"Wrote {path}")


@click.command(short_help="Write an add-in, the xlwings Lite workbook or the Windows installer.")
@click.argument("host", type=click.Choice([*_BUILT_FILES, "lite"], case_sensitive=False))
@click.option("-o", "--output", type=Path, metavar="PATH", help="The file to write, or for lite the folder.")
@FORCE
def build(host: str, output: Path | None, force: bool) -> None:
    """Write what carries lsqsheet into a spreadsheet, without installing it.

    \b
    excel     lsqsheet.xlam, the Excel add-in
    calc      lsqsheet.oxt, the Calc extension
    lite      lsqsheet-lite.xlsx and personal/, for xlwings Lite
    windows   lsqsheet-setup.exe, an installer with its own Python

    The first two run this Python environment, so build them on the computer that will use them.
    """
    if host == "lite":
        from lsqsheet.hosts.workbooks import write_lite

        written = write_lite(output or Path(), force=force)
    else:
        default = Path(_BUILT_FILES[host])
        written = [with_suffix(output or default, default.suffix)]
        with writing(written[0], force=force) as stream:
            import_module(f"lsqsheet.hosts.{host}.build").build(stream)
    for path in written:
        click.echo(f"Wrote {path}")


@click.command(short_help="Add the functions and buttons to Excel and Calc.")
@_HOST
def install(host: str | None) -> None:
    """Add the functions and buttons to Excel and LibreOffice Calc: to each that is found, or to the one named.

    Run it again after upgrading or moving this Python environment.
    """
    _each(host, "install")


@click.command(short_help="Remove what install added.")
@_HOST
def uninstall(host: str | None) -> None:
    """Remove what `lsqsheet install` added, from each program that is found or from the one named."""
    _each(host, "uninstall")


@click.command(short_help="Check the installation, and say how to mend it.")
@_HOST
@click.pass_context
def doctor(context: click.Context, host: str | None) -> None:
    """Check the installation, say how to mend each fault, and try a fit in the real program.

    Exits with 1 if anything needs mending.
    """
    sound = True
    for title, installation in _installations(host).items():
        click.echo(title)
        for check in installation.doctor():
            click.echo(f"  {'MEND' if check.remedy else 'ok  '}  {check.finding} {check.remedy or ''}".rstrip())
            sound &= not check.remedy
    context.exit(0 if sound else 1)


def _installations(host: str | None) -> dict[str, ModuleType]:
    modules = {
        _HOSTS[name]: import_module(f"lsqsheet.hosts.{name}.installation") for name in ([host] if host else _HOSTS)
    }
    found = {title: module for title, module in modules.items() if host or module.present()}
    if not found:
        raise LsqError(
            "Neither Excel nor LibreOffice Calc was found; install one, or use `lsqsheet fit` and the templates."
        )
    return found


def _each(host: str | None, job: str) -> None:
    """A refusal from one program does not keep the job from being done for the other."""
    refusals = []
    for installation in _installations(host).values():
        try:
            click.echo("\n".join(getattr(installation, job)()))
        except LsqError as refusal:
            refusals.append(str(refusal))
    if refusals:
        raise LsqError(" ".join(refusals))
