"""Refusals, the one way in which lsqsheet says no, and the wording that they share with notes."""

from collections.abc import Callable, Iterable, Sequence

MOST_LISTED = 8  # A longer list in a sentence is cut short.


class LsqError(ValueError):
    """Input that cannot give a trustworthy answer. The message is one sentence: what, where and what to do."""


class PointError(LsqError):
    """A refusal caused by one data point. The caller that knows the point's row says so with `at`."""

    def __init__(self, index: int, before: str, after: str) -> None:
        super().__init__(f"{before} point {index + 1}{after}")
        self.index, self.before, self.after = index, before, after

    def __reduce__(self) -> tuple[type, tuple[int, str, str]]:
        return PointError, (self.index, self.before, self.after)

    def at(self, place: str) -> LsqError:
        return LsqError(f"{self.before} {place}{self.after}")


class CellRefusal(LsqError):
    """A refusal of what one cell holds. Its parts serve an interface whose values are not in cells."""

    def __init__(self, place: str, content: str, cause: str, advice: str) -> None:
        super().__init__(f"{place[0].upper()}{place[1:]} holds {content}, {cause}{': ' if advice else ''}{advice}.")
        self.place, self.content, self.cause, self.advice = place, content, cause, advice

    def __reduce__(self) -> tuple[type, tuple[str, ...]]:
        return CellRefusal, (self.place, self.content, self.cause, self.advice)


Answer = Sequence[tuple[str, str]]  # Options, each with its value.


class Question(LsqError):
    """The input can be read in ways that give different fits. Each answer is the options that would settle it.

    Its sentence offers them as a cell takes them. Any other interface puts them in its own words with `worded`.
    """

    def __init__(self, doubt: str, *answers: Answer) -> None:
        self.doubt, self.answers = sentence(doubt)[:-1], answers
        super().__init__(self.worded(_in_a_cell))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Question, (self.doubt, *self.answers)

    def worded(self, spell: Callable[[Answer], str]) -> str:
        return f"{self.doubt}: add {' or '.join(map(spell, self.answers))}."


def _in_a_cell(answer: Answer) -> str:
    return ", ".join('"' + text.replace('"', '""') + '"' for pair in answer for text in pair)


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """'a', 'a and b', 'a, b and c'."""
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` is most likely a slip for."""
    import difflib

    by_spelling = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(word.casefold(), by_spelling, n=1, cutoff=cutoff)
    return by_spelling[matches[0]] if matches else None


def quoted(text: str) -> str:
    shown = "".join(character if character.isprintable() else "?" for character in text[:61])
    return f"'{shown}'" if len(shown) <= 60 else f"'{shown[:57]}...'"


def some(items: Sequence[str], conjunction: str = "and") -> str:
    """A list in words, cut short if it is long."""
    rest = len(items) - MOST_LISTED
    return listed([*items[:MOST_LISTED], f"{rest:,} more"] if rest > 1 else items, conjunction)


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def left_out(place: str, reason: str) -> str:
    """'Rows 4 and 6 were left out: reason.'"""
    return sentence(f"{place} {'were' if place.split()[0].endswith('s') else 'was'} left out: {reason}")
