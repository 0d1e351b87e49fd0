"""The add-in's VBA: the files in vba/, and the parts generated from the registry and from this environment."""

import re
import sys
from importlib import resources

from lsqsheet.functions import OPTIONS_HELP, REGISTRY, Function
from lsqsheet.hosts.boxes import AUTOMATIC, BOXES, COLUMNS, MODEL, by_section
from lsqsheet.hosts.excel import launch
from lsqsheet.hosts.sums import ROWS_OF_TOTALS

# VBA allows no ParamArray after an Optional argument, so the trailing pairs are spelled out.
OPTION_PAIRS = 12
CATEGORY = "Least Squares"


def modules(licence: str) -> dict[str, str]:
    """The source of each module, by the name that it has in xlwings' blank add-in."""
    private = [licence, _file("python"), _file("cells"), _file("request_file"), _settings(), _descriptions()]
    public = [_file("ribbon"), _file("boxes"), _file("press"), *map(_wrapper, REGISTRY.values())]
    return {"xlwings": "\n".join(private), "RibbonMyAddin": "\n".join(public), "ThisWorkbook": _file("workbook")}


def literal(text: str) -> str:
    """A VBA expression for any text, in ASCII, since source code is read in the machine's own code page."""
    pieces = []
    for plain, other in re.findall(r"([ -~]{1,200})|(.)", text, flags=re.DOTALL):
        if plain:
            pieces.append('"' + plain.replace('"', '""') + '"')
        else:
            units = memoryview(other.encode(f"utf-16-{sys.byteorder[0]}e", "surrogatepass")).cast("H")
            pieces += [f"ChrW({unit})" for unit in units]
    # A line holds 1,023 characters, and a statement 25 lines.
    lines = [""]
    for piece in pieces or ['""']:
        if len(lines[-1]) > 400:
            lines.append("")
        lines[-1] += f" & {piece}" if lines[-1] else piece
    return " & _\n        ".join(lines)


def _file(name: str) -> str:
    source = resources.files("lsqsheet.hosts.excel").joinpath("vba", f"{name}.bas").read_text("ascii")
    return re.sub(r"\{([a-z ]+)\}", lambda gap: _gaps()[gap[1]], source)


def _gaps() -> dict[str, str]:
    """What goes between the braces in the VBA files."""
    sections = by_section(BOXES)
    return {
        "xlwings version": launch.xlwings_version(),
        "request file": launch.REQUEST_FILE,
        "preview file": launch.PREVIEW_FILE,
        "script file": launch.SCRIPT_FILE,
        "script handler": launch.SCRIPT_HANDLER,
        "preview handler": launch.PREVIEW_HANDLER,
        "see the doctor": launch.SEE_THE_DOCTOR,
        "rows of totals": str(ROWS_OF_TOTALS),
        "last box": str(len(BOXES) - 1),
        "box names": literal("|".join(BOXES)),
        "box labels": literal("|".join(box.label for box in BOXES.values())),
        "model boxes": literal("|".join(sections[MODEL])),
        "picker boxes": literal("|".join(sections[COLUMNS])),
        "automatic": literal(AUTOMATIC),
    }


def _settings() -> str:
    settings = {"XLPyCommand": launch.server_command(), "DllFolder": launch.narrow_path(str(launch.dll_folder()))}
    return _windows_only(
        "".join(
            f"Private Function {name}() As String\n    {name} = {literal(value)}\nEnd Function\n"
            for name, value in settings.items()
        )
    )


def _windows_only(source: str) -> str:
    # Not `#If Not Mac`: Mac is 1 there, and Not 1 is true.
    return f"#If Mac Then\n#Else\n{source}#End If\n"


def _parameters(function: Function) -> list[tuple[str, str, bool]]:
    """The name, the help and whether it is optional, for each parameter of the VBA function."""
    parameters = [(argument.name, argument.help, argument.optional) for argument in function.arguments]
    for pair in range(1, OPTION_PAIRS + 1):
        parameters += [(f"option{pair}", OPTIONS_HELP, True), (f"value{pair}", f"The value of option{pair}.", True)]
    return parameters


def _wrapper(function: Function) -> str:
    parameters = _parameters(function)
    signature = ", ".join(f"Optional {name}" if optional else name for name, _, optional in parameters)
    names = ", ".join(name for name, _, _ in parameters)
    return (
        f"Public Function {function.name}({signature})\n"
        f'    {function.name} = FunctionResult("{function.name}", Array({names}))\n'
        "End Function\n"
    )


def _descriptions() -> str:
    lines = ["Dim tips() As String"]
    for function in REGISTRY.values():
        parameters = _parameters(function)
        lines.append(f"ReDim tips(1 To {len(parameters)})")
        lines += [f"tips({place}) = {literal(tip)}" for place, (_, tip, _) in enumerate(parameters, 1)]
        lines.append(
            f'Application.MacroOptions Macro:="{function.name}", Description:={literal(function.summary)}, '
            f'Category:="{CATEGORY}", ArgumentDescriptions:=tips'
        )
    body = "".join(f"    {line}\n" for line in lines)
    return f"Public Sub DescribeFunctions()\n{_windows_only(body)}End Sub\n"
