"""Splitting the lines of a text file into cells."""

import csv
import io
import re
import struct
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import orjson
from fastnumbers import try_array

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError
from lsqsheet.grid import Content
from lsqsheet.reading.cells.conversion import Batch, TextRows, check_size, flattened

_PIECE = 100_000  # Characters that are split at a time.
_NUMERALS = b"0123456789.-+eE"
_AS_COMMAS = bytes.maketrans(b"\n;\t|", b",,,,")


def _with_numerals(block: Batch) -> tuple[Batch, Floats]:
    return block, try_array(block.cells, dtype=np.float64, on_fail=np.nan)


class Lines(TextRows):
    """The text is kept whole and split a piece at a time, so that a million rows never exist as lists."""

    def __init__(self, text: str, separator: str) -> None:
        self.text, self._separator = text, separator
        self._others = bytes(set(range(256)) - set(f"{separator}\n".encode()))
        self._pieces: list[slice] = []
        self._starts = [0]  # The first row of each piece that has been split so far.
        self._latest: tuple[int, list[list[str]]] = (-1, [])
        start = 0
        while start < len(text):
            stop = self._line_end(start + _PIECE)
            # A line end inside quotes belongs to its field. A lone quote, as in 5", opens nothing.
            if text.find('"', start, stop) >= 0 and text.count('"', start, stop) % 2:
                closing = text.find('"', stop, stop + _PIECE)
                stop = stop if closing < 0 else self._balanced(start, closing)
            self._pieces.append(slice(start, stop))
            start = stop + 1

    def _line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        return len(self.text) - self.text.endswith("\n") if end < 0 else end

    def _balanced(self, start: int, position: int) -> int:
        stop = self._line_end(position)
        for _ in range(50):
            if self.text.count('"', start, stop) % 2 == 0:
                break
            stop = max(stop, self._line_end(stop + 1))
        return stop

    def blocks(self) -> Iterator[tuple[Batch, Floats]]:
        for index, piece in enumerate(self._pieces):
            start = self._starts[index]
            even = self._split_evenly(start, self.text[piece])
            height = len(even[1]) // even[0].width if even else len(self._records(index))
            check_size(start + height, 1)
            if len(self._starts) == index + 1:
                self._starts.append(start + height)
            yield from [even] if even else map(_with_numerals, flattened(self._records(index), start, ""))

    def _split_evenly(self, start: int, text: str) -> tuple[Batch, Floats] | None:
        """The fields of lines that have no quotes and equally many separators, which is most lines of a long file."""
        if '"' in text or self._separator not in ",;\t|":
            return None
        encoded = text.encode("utf-8", "surrogatepass")
        marks = encoded.translate(None, _NUMERALS) + b"\n"
        skeleton = marks.translate(None, self._others)
        width = skeleton.index(b"\n") + 1
        if skeleton != skeleton[:width] * (len(skeleton) // width):
            return None
        check_size(1, width)
        if len(marks) == len(skeleton) and len(text) > _PIECE // 2:
            # Nothing but numerals. If JSON takes them all for numbers, it has spared us a string for each.
            with suppress(orjson.JSONDecodeError):
                numbers = orjson.loads(b"[%b]" % encoded.translate(_AS_COMMAS))
                if len(numbers) == len(skeleton):  # struct unboxes them in half of numpy's time.
                    return Batch(start, [], width), np.frombuffer(struct.pack(f"{len(numbers)}d", *numbers))
        return _with_numerals(Batch(start, text.replace("\n", self._separator).split(self._separator), width))

    def _records(self, index: int) -> list[list[str]]:
        if self._latest[0] != index:
            text = self.text[self._pieces[index]] + "\n"
            if self._separator == " ":
                text = "\n".join(map(str.strip, text.split("\n")))
            if self._separator != " ":
                check_size(1, text.count(self._separator) // text.count("\n"))
            records = csv.reader(io.StringIO(text), delimiter=self._separator, skipinitialspace=True)
            try:
                rows = list(records)
            except csv.Error as error:
                raise self._unclosed(index, records.line_num) from error
            if len(rows) < text.count("\n"):
                self._refuse_swallowed_rows(index, rows)
            self._latest = index, rows
        return self._latest[1]

    def _refuse_swallowed_rows(self, index: int, rows: list[list[str]]) -> None:
        """A stray quote, such as a ditto mark, makes one value of all the lines up to the next."""
        mark, line = re.escape(self._separator), 1
        for row in rows:
            for cell in row:
                if re.search(rf"\n(?:[^\n{mark}]*{mark})*?[-+.,\d]*\d{mark}[-+.,]?\d", cell):
                    raise self._unclosed(index, line)
                line += cell.count("\n")
            line += 1

    def _unclosed(self, index: int, line: int) -> LsqError:
        line += self.text.count("\n", 0, self._pieces[index].start)
        return LsqError(f"Line {line} has a quote that is not closed, or a value of great length: correct it.")

    def _count_rows(self, beyond: int) -> None:
        if len(self._starts) <= len(self._pieces) and self._starts[-1] <= beyond:
            for block, _ in self.blocks():
                if block.start > beyond:
                    break

    def __len__(self) -> int:
        self._count_rows(len(self.text))
        return self._starts[-1]

    def __iter__(self) -> Iterator[Sequence[Content]]:
        for index in range(len(self._pieces)):
            yield from self._records(index)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return list(islice(self, row.start, row.stop))
        self._count_rows(row)
        index = bisect_right(self._starts, row) - 1
        return self._records(index)[row - self._starts[index]]
