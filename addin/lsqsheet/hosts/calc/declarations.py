"""The registry's functions as Calc wants them declared: a UNO interface, and help for the Function Wizard."""

from lsqsheet.functions import OPTIONS_HELP, REGISTRY, Argument, Function
from lsqsheet.hosts.calc.configuration import Member, Worded, settings_file
from lsqsheet.hosts.calc.extension import FUNCTIONS_SERVICE

# Calc can take any number of trailing arguments, but in an array formula it then cuts the result to the shape of any
# range among them. More pairs than these would push the tip that Calc shows while typing off the screen.
OPTION_PAIRS = 8
_OPTIONS = (Argument("name", OPTIONS_HELP), Argument("value", "That option's value.")) * OPTION_PAIRS
NEW_VALUES = ("new_x", "new_y")
_TYPES = {
    # Any other type loses the cells' addresses and formats, and makes Calc refuse the call if one cell holds an error.
    "data": "com::sun::star::table::XCellRange",
    **dict.fromkeys(NEW_VALUES, "sequence< sequence<string> >"),  # For the reason, see extension/new_values.py.
}


def interface() -> bytes:
    """IDL source. The office compiles a type library whose name ends in .idl as it loads it, so no SDK is needed."""
    methods = "".join(f"    {_method(function)};\n" for function in REGISTRY.values())
    return f"module org {{ module lsqsheet {{ interface XFunctions {{\n{methods}}}; }}; }};\n".encode()


def _method(function: Function) -> str:
    parameters = ["com::sun::star::beans::XPropertySet document"]  # Calc fills this in itself.
    for place, argument in enumerate((*function.arguments, *_OPTIONS)):
        parameters.append(f"{_TYPES.get(argument.name, 'any')} argument{place}")
    return f"sequence< sequence<any> > {function.name}({', '.join(f'[in] {each}' for each in parameters)})"


def wizard_help() -> bytes:
    functions = {name: _described(function) for name, function in REGISTRY.items()}
    return settings_file("CalcAddIns", {"AddInInfo": {FUNCTIONS_SERVICE: Member(AddInFunctions=functions)}})


def _described(function: Function) -> Member:
    # The wizard takes an underscore for the mark of a shortcut key.
    parameters = {
        f"argument{place}": Member(
            DisplayName=Worded(argument.name.replace("_", " ")), Description=Worded(argument.help)
        )
        for place, argument in enumerate((*function.arguments, *_OPTIONS))
    }
    return Member(
        DisplayName=Worded(function.name),
        Description=Worded(function.summary),
        Category="Add-In",  # Calc has a fixed list of categories.
        Parameters=parameters,
    )
