"""Text whose columns are parted by spaces, in which a header's words have to be matched with the columns below."""

import re
from itertools import pairwise, takewhile

from lsqsheet.errors import LsqError

_SAMPLE = 6000
_WORD = re.compile(r'"[^"\n]*"|\S+')
_PHRASE = re.compile(r"\S+(?: \S+)*")
_NUMERAL = re.compile(r"[-+−.$]{0,2}\d")
_NUMBERS = re.compile(r"(?:.* )?[-+.]*\d[-+.\deE]* +[-+.]*\d[-+.\deE]*")  # A cell that ends in two is two cells.
_TABS = re.compile(r"\s*\t\s*")
_SPACES = re.compile(r"(?<=\d) +(?=[-+.]?\d)")
_GAP = re.compile(rf" *\t[ \t]*|(?! \d{{3}}\b| \d+:){_SPACES.pattern}")  # Not in 1 210, nor before a time.
_OUTPUT_MARKS = ("##", "#>")  # What knitr puts before each line that R prints.
_PROSE = re.compile(r"(?i)\s(?:vs\.?|versus|against|and|of|for|from|with)\s")
_MOST_HEADING_LINES = 200
_LINES_MEASURED = 50


def in_columns(text: str) -> tuple[str, str]:
    """The text with each header over its own column, and the separator to split it at."""
    if text.startswith(_OUTPUT_MARKS) and all(line.startswith(text[:2]) for line in text[:_SAMPLE].splitlines()[:-1]):
        text = re.sub(r"(?m)^#[#>]", "", text)
    if printed := _cut_under_headers(text):
        return printed, "\t"
    padded = _is_padded(text)
    cell = _PHRASE if padded else _WORD
    *lines, rest = (text + "\n").split("\n", _MOST_HEADING_LINES + _LINES_MEASURED)
    rows = [list(cell.finditer(line)) for line in lines]
    data = [
        at
        for at, row in enumerate(rows)
        if 2 * sum(bool(_NUMERAL.match(each[0])) for each in row) > max(len(row) - 1, 2)
    ]
    widths = [len(rows[at]) for at in data]
    if not data:
        return text, " "
    width = max(set(widths), key=widths.count)
    full = [rows[at] for at in data if len(rows[at]) == width][:_LINES_MEASURED]
    spans = [
        (min(each.start() for each in column), max(each.end() for each in column)) for column in zip(*full, strict=True)
    ]
    first = data[widths.index(width)]
    separator = "\t" if padded else " "
    heading = [separator.join(_quoted(_headers(line, spans, [row[0][0] for row in full]))) for line in lines[:first]]
    body = "\n".join([*lines[first:], rest])[:-1]
    if padded:
        body = re.sub(r"(?<=\S)  +(?=\S)", "\t", body)
    return "\n".join([*heading, body]), separator


def with_single_tabs(text: str, file: str) -> str:
    """Tabs that only line the columns up, as one between each: then every line has as many cells as the header."""
    sample = text[:_SAMPLE].rpartition("\n")[0] if len(text) > _SAMPLE else text
    header, *lines = [line for line in sample.split("\n") if line.strip()] or [""]
    tabs, names = {line.count("\t") for line in lines}, _TABS.split(header.strip())
    if _NUMERAL.match(header.strip()) or (tabs == {header.count("\t")} and "\t\t" not in header):
        return text
    widths = [len(_cells(line)) for line in lines]
    # R writes no header over its rows' numbers.
    counted = all(line.partition("\t")[0].strip('"') == str(number) for number, line in enumerate(lines, 1))
    if counted and tabs == {header.count("\t") + 1} and max(widths) > len(names):
        return text.replace(header, f"\t{header}", 1)
    return _collapsed(text, header, names, file) if 2 * widths.count(len(names)) > len(widths) else text


def _cells(line: str) -> list[str]:
    """A line with no tab at all has spaces for them."""
    return (_GAP if "\t" in line else _SPACES).split(line.strip())


def _collapsed(text: str, header: str, names: list[str], file: str) -> str:
    """Unchanged if the numbers stand under their headers already, since an empty cell then keeps its place."""
    above, _, body = text.partition(header)
    top, lines = above.count("\n"), body.split("\n")
    filled = [line for line in lines if line.strip()]
    if len({line.startswith("\t" * len(names)) for line in filled}) > 1:  # Results start beyond the last column.
        return text
    tidy = ["\t".join(_cells(line)) for line in lines]
    odd = next((number for number, line in enumerate(tidy, top + 1) if line and line.count("\t") != len(names) - 1), 0)
    if not odd and {line.count("\t") for line in filled} - {header.count("\t")}:
        return "\n" * top + "\n".join(["\t".join(names), *tidy[1:]])
    if odd and not any(map(_NUMERAL.match, names)) and _has_shifted_numbers(body, header, len(names)):
        advice = "write NA for each missing value, or put one tab between columns"
        raise LsqError(f"Line {odd} of {file} does not match the header, and the tabs are uneven: {advice}.")
    return text


def _has_shifted_numbers(body: str, header: str, width: int) -> bool:
    """Whether a line of the table has a number for each header, and more or fewer tabs between them."""
    table = takewhile(str.strip, body.lstrip("\n").split("\n"))
    lines = (line for line in table if line.count("\t") != header.count("\t"))
    rows = (_TABS.split(line.strip()) for line in lines if line.rstrip().count("\t") != header.rstrip().count("\t"))
    return any(len(cells) == width and all(map(_NUMERAL.match, cells)) for cells in rows)


def _cut_under_headers(text: str) -> str:
    """A table as R and pandas print it, with tabs: a header ends where its column does, and rows' names have none."""
    if len({len(line.rstrip()) for line in text.rstrip()[-_SAMPLE:].split("\n")[1:][-2:]}) > 1:
        return ""  # Most files are ruled out by their last two lines, which spares splitting them.
    *lines, last = map(str.rstrip, text.rstrip().split("\n"))
    top = next((at + 1 for at in reversed(range(len(lines))) if len(lines[at]) != len(last)), 0)
    header, *rows = *lines[top:], last
    if len(rows) < 2 or not re.fullmatch(r' *[^\W\d][^:"]*', header):
        return ""
    gaps = [place for place in range(len(last)) if all(line[place] == " " for line in (header, *rows))]
    cuts = [place for place in gaps if header[place - 1] != " " and any(row[place - 1] != " " for row in rows)]
    # The rows' names or numbers end at the last gap before the first header.
    named = [place for place in gaps if not header[:place].strip() and any(row[:place].strip() for row in rows)]
    spans = list(pairwise([0, *named[-1:], *cuts, None]))
    table = [[line[start:stop].strip() for start, stop in spans] for line in (header, *rows)]
    if not cuts or any(" " in cell and _NUMBERS.fullmatch(cell) for row in table for cell in row[bool(named) :]):
        return ""
    return "\n".join([*_quoted(lines[:top]), *map("\t".join, map(_quoted, table) if '"' in text else table)])


def _is_padded(text: str) -> bool:
    """Whether two or more spaces part the columns throughout, so that one space may stand within a cell."""
    tail = text[-_SAMPLE:].partition("\n")[2]
    has_phrases = re.search(r"\d \S|\S \d|[^\W\d] [^\W\d].*  [-+.]?\d", tail)
    return bool(has_phrases and re.search(r"\S  +[-+.]?\d", tail)) and not re.search(r" (?<=\d )[-+.]?\d", text)


def _headers(line: str, spans: list[tuple[int, int]], firsts: list[str]) -> list[str]:
    """A line above the data, as a cell for each column if that can be told, and otherwise as one title."""
    bare = re.sub(r"^\s*(?:[#%]+|\S+:)(?= )", lambda mark: " " * len(mark[0]), line)  # A comment's mark, or `Data:`.
    phrases, words = list(_PHRASE.finditer(bare)), list(_WORD.finditer(bare))
    if len(phrases) == 1 and _PROSE.search(bare):
        return [line.strip()]
    aligned = all(end <= start for (_, end), (start, _) in pairwise(spans))
    if len(phrases) == len(spans) and '"' not in line:
        return [phrase[0] for phrase in phrases]
    # Where some words are further apart than others, each must also stand over its own column.
    in_place = not aligned or len(phrases) in (1, len(words)) or _columns(words, spans) == list(range(len(spans)))
    for cells in ([word[0] for word in words], re.findall(r"\S+(?: [(\[]\S*[)\]])?", bare)):
        if len(cells) == len(spans) and in_place:
            return [cell.strip('"') for cell in cells]
    # R and pandas write no header over their rows' names or numbers.
    numbers = [text.strip('"[],') for text in firsts]
    counted = any(numbers == [str(start + step) for step in range(len(numbers))] for start in (0, 1))
    if len(words) == len(spans) - 1 > 1 and (counted or not _NUMERAL.match(firsts[0])):
        return ["", *(word[0].strip('"') for word in words)]
    for pieces in (phrases, words) if aligned and "  " in bare.rstrip() else ():
        placed = dict(zip(_columns(pieces, spans), pieces, strict=True))
        if len(placed) == len(pieces) > 1 and None not in placed:
            return [placed[column][0] if column in placed else "" for column in range(len(spans))]
    return [line.strip()]


def _columns(pieces: list[re.Match[str]], spans: list[tuple[int, int]]) -> list[int | None]:
    """The column that each piece of a line stands over, if any."""
    overlaps = [[min(end, piece.end()) - max(start, piece.start()) for start, end in spans] for piece in pieces]
    return [each.index(max(each)) if max(each) > 0 else None for each in overlaps]


def _quoted(cells: list[str]) -> list[str]:
    return ['"' + cell.replace('"', '""') + '"' for cell in cells]
