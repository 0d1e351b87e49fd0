"""The built file: its package, its VBA as the compiler sees it, and its ribbon."""

import io
import json
import random
import re
import zipfile
from importlib import resources
from xml.etree import ElementTree

import olefile
import openxml_audit
import pytest
from oletools.olevba import VBA_Parser, decompress_stream
from pyopenvba import ExcelFile
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.interpreter._preprocess import strip_directives
from pyvbaanalysis import ConditionalCompilationEnvironment, ModuleInput, ModuleSymbolKind, analyze_project

from lsqsheet.fitting import PRESETS
from lsqsheet.hosts.boxes import BOXES
from lsqsheet.hosts.commands import BUTTONS, COMMANDS
from lsqsheet.hosts.excel.build import blank_addin, build
from lsqsheet.hosts.excel.macros import literal
from tests.support.excel import PLATFORMS

KINDS = {"xlwings": "standard", "RibbonMyAddin": "standard", "ThisWorkbook": "document"}
# The analyser knows only the Windows edition of VBA's library.
MAC_LIBRARY = """Option Explicit
Public Function AppleScriptTask(ByVal file As String, ByVal handler As String, ByVal parameter As String) As String
    AppleScriptTask = file & handler & parameter
End Function
"""


@pytest.fixture(scope="module")
def sources(addin):
    with ExcelFile(addin) as project:
        return {name: project.get_module(name) for name in KINDS}


@pytest.fixture
def ribbon(addin):
    with zipfile.ZipFile(addin) as package:
        return ElementTree.fromstring(package.read("customUI/customUI.xml"))


def test_the_same_environment_builds_the_same_bytes(addin):
    again = io.BytesIO()
    build(again)
    assert again.getvalue() == addin.read_bytes()


def directory(project):
    """The project's references and modules, but for the offset at which each module's source starts."""
    records = decompress_stream(bytearray(project.openstream("VBA/dir").read()))
    return re.sub(rb"\x31\x00\x04\x00\x00\x00....", b"", records, flags=re.DOTALL).rstrip(b"\0")


def test_only_the_ribbon_and_three_modules_differ_from_the_blank_add_in(addin):
    with zipfile.ZipFile(addin) as built, zipfile.ZipFile(blank_addin()) as blank:
        assert built.namelist() == blank.namelist()
        changed = {name for name in blank.namelist() if built.read(name) != blank.read(name)}
        ours, theirs = (olefile.OleFileIO(package.read("xl/vbaProject.bin")) for package in (built, blank))
    assert changed == {"customUI/customUI.xml", "xl/vbaProject.bin"}
    assert ours.listdir() == theirs.listdir()
    streams = {path[-1] for path in ours.listdir() if ours.openstream(path).read() != theirs.openstream(path).read()}
    assert streams == {*KINDS, "dir"}
    assert directory(ours) == directory(theirs)


def test_the_package_passes_a_structural_validator(addin):
    assert [str(error) for error in openxml_audit.OpenXmlValidator().validate(addin).errors] == []


def test_another_reader_finds_the_same_vba_and_the_licence(addin, sources):
    found = {name.partition(".")[0]: code for _, _, name, code in VBA_Parser(str(addin)).extract_macros()}
    assert {name: found[name] for name in KINDS} == sources
    assert "'Copyright (C) 2014-present, Zoomer Analytics LLC." in sources["xlwings"]
    assert "POSSIBILITY OF SUCH DAMAGE" in sources["xlwings"]


def diagnostics(sources, platform):
    constants = {name: int(on) for name, on in PLATFORMS[platform].items()}
    modules = [ModuleInput(name, ModuleSymbolKind(kind), sources[name]) for name, kind in KINDS.items()]
    if platform == "mac":
        modules.append(ModuleInput("MacLibrary", ModuleSymbolKind.STANDARD, MAC_LIBRARY))
    found = analyze_project(modules, conditional_compilation=ConditionalCompilationEnvironment(constants), host="excel")
    return [f"{name}: {problem.message}" for name, problems in found.items() for problem in problems]


@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_vba_passes_static_analysis(sources, platform):
    assert diagnostics(sources, platform) == []


@pytest.mark.parametrize(
    ("right", "wrong", "platform"),
    [
        ("dllLoaded = (", "dllLoded = (", "windows"),
        ("WriteValue channel, request", "WriteValue channel", "mac"),
        ("vbLong", "vbLongs", "windows"),
        ("codes", "circle", "mac"),  # A reserved word
        ("WriteValue(ByVal channel As Integer", "WriteValue(ByRef channel As Long", "mac"),
        ("page.FilterMode", "page.FilterModes", "windows"),
    ],
)
def test_static_analysis_finds_a_planted_error(sources, right, wrong, platform):
    assert diagnostics(sources | {"xlwings": sources["xlwings"].replace(right, wrong)}, platform)


def test_the_vba_keeps_to_the_editors_limits(sources):
    for source in sources.values():
        assert source.isascii()
        assert "\n" not in source.replace("\r\n", "")
        assert max(map(len, source.splitlines())) <= 1023
        assert not re.search(r"( _\r\n.*){25}", source)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_declarations_come_before_every_procedure(sources, platform):
    for source in sources.values():
        compiled = strip_directives(source, constants=PLATFORMS[platform])
        first = re.search(r"^(Public|Private) (Sub|Function)", compiled, re.MULTILINE).start()
        assert not re.search(r"^(Option|Dim|(Public|Private) (?!Sub|Function))", compiled[first:], re.MULTILINE)


def test_any_text_survives_as_a_vba_literal():
    generator = random.Random(1)
    letters = "ab \"'&_:\\\n\té–Ł日"
    for size in (0, 1, 5, 50, 255):
        text = "".join(generator.choices(letters, k=size))
        excel = ExcelApplication()
        excel.add_module(f"Function Echo()\nEcho = {literal(text)}\nEnd Function")
        assert excel.run("Echo") == text
    assert literal("𝑥") == "ChrW(55349) & ChrW(56421)"


def schema_problems(element, name="mso:CT_CustomUI/mso:customUI"):
    """Against Microsoft's customUI schema, which openxml-audit ships as data but does not apply."""
    file = "data/openxml/schemas/schemas_microsoft_com_office_2006_01_customui.json"
    schema = json.loads(resources.files("openxml_audit").joinpath(file).read_bytes())
    types = {kind["Name"]: kind for kind in schema["Types"]}

    def check(element, kind):
        attributes = {attribute["QName"][1:]: attribute for attribute in kind.get("Attributes", ())}
        for key, value in element.attrib.items():
            if key not in attributes:
                yield f"no attribute {key}"
            elif not 1 <= len(value) <= 1024 or (key == "size" and value not in ("normal", "large")):
                yield f"bad value of {key}"
        children = {
            f"{{{schema['TargetNamespace']}}}{child['Name'].rpartition(':')[2]}": types[child["Name"]]
            for child in kind.get("Children", ())
        }
        for child in element:
            yield from check(child, children[child.tag]) if child.tag in children else [f"no element {child.tag}"]

    return list(check(element, types[name]))


def test_the_ribbon_follows_the_schema(ribbon):
    assert schema_problems(ribbon) == []
    identifiers = [node.get("id") for node in ribbon.iter() if node.get("id")]
    assert len(set(identifiers)) == len(identifiers)
    assert all(re.fullmatch(r"[A-Za-z]\w*", identifier, re.ASCII) for identifier in identifiers)


def test_the_schema_check_finds_planted_typos(ribbon):
    ribbon.find(".//{*}menu/{*}button").set("size", "large")
    ribbon.find(".//{*}comboBox").set("onchange", "LsqBoxChanged")
    ribbon.find(".//{*}item").tag = "Item"
    assert schema_problems(ribbon) == ["no attribute onchange", "no element Item", "no attribute size"]


def test_every_callback_exists_with_the_documented_signature(ribbon, sources):
    signatures = {
        "onLoad": "ribbon As IRibbonUI",
        "onAction": "control As IRibbonControl",
        "onChange": "control As IRibbonControl, text As String",
        "getText": "control As IRibbonControl, ByRef text",
        "getItemCount": "control As IRibbonControl, ByRef count",
        "getItemLabel": "control As IRibbonControl, index As Integer, ByRef label",
        "checkBox onAction": "control As IRibbonControl, pressed As Boolean",
        "checkBox getPressed": "control As IRibbonControl, ByRef pressed",
    }
    callbacks = [(node, key) for node in ribbon.iter() for key in node.attrib if re.match("(on|get)[A-Z]", key)]
    assert callbacks
    for node, key in callbacks:
        signature = signatures.get(f"{node.tag.partition('}')[2]} {key}") or signatures[key]
        assert f"\r\nPublic Sub {node.get(key)}({signature})\r\n" in sources["RibbonMyAddin"]


def test_the_ribbon_has_every_control_with_an_icon_and_a_tip(ribbon):
    controls = ribbon.findall(".//{*}group/*")
    assert sorted(control.get("tag") for control in controls) == sorted([*BOXES, *BUTTONS, *COMMANDS])
    assert all(control.get("supertip") for control in controls)
    assert all(control.get("imageMso") for control in controls if control.get("tag") not in BOXES)
    assert [item.get("label") for item in controls[0]] == list(PRESETS)
