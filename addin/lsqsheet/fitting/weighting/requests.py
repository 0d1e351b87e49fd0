"""Work that stops to ask for each fit that it needs, so that many groups' requests can be answered together.

It is a generator: it yields a request, and is sent the answer or thrown the refusal.
"""

from collections.abc import Callable, Generator
from typing import TypeVar, cast

from lsqsheet.errors import LsqError

Request = TypeVar("Request")
Answer = TypeVar("Answer")
Result = TypeVar("Result")


def answered(work: Generator[Request, Answer, Result], answer: Callable[[Request], Answer]) -> Result:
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
        return cast(Result, end.value)
