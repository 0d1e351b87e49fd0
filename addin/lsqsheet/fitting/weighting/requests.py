"""Work that stops to ask for each fit that it needs, so that many groups' requests can be answered together.

It is a generator: it yields a request, and is sent the answer or thrown the refusal.
"""

from collections.abc import Callable, Generator
from typing import TypeVar, cast

from lsqsheet.errors import LsqError

Needed = TypeVar("Needed")
Reply = TypeVar("Reply")
Finished = TypeVar("Finished")


def answered(work: Generator[Needed, Reply, Finished], answer: Callable[[Needed], Reply]) -> Finished:
    """The result of the work, with each request answered as it comes."""
    try:
        request = next(work)
        while True:
            try:
                reply = answer(request)
            except LsqError as refusal:
                request = work.throw(refusal)
            else:
                request = work.send(reply)
    except StopIteration as end:
        return cast(Finished, end.value)
