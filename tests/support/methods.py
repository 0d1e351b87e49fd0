"""The worked statistical methods of the reference data: each has `data`, `expected`, and mostly a `model`."""

from tests.support.shared import shared_json


def method(name):
    return next(record for record in shared_json("reference/methods.json") if record["id"] == name)
