import collections
import enum
import functools
import math
import pickle
import uuid
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any

import pytest
from pydantic import BaseModel, Field, SecretStr

from fuelcell import Sandbox


class Colour(enum.Enum):
    RED = "red"


class Size(int, enum.Enum):
    LARGE = 3


class Name(str):
    pass


@dataclass
class Point:
    x: Any


class Account(BaseModel):
    id: int = Field(serialization_alias="accountId")
    token: SecretStr
    extra: Any = None


def nest(depth):
    return functools.reduce(lambda inner, _: [inner], range(depth), 0)


def cycle():
    point = Point([])
    point.x.append(point)
    return point


def reordered():
    members = collections.OrderedDict(a=1, b=2)
    members.move_to_end("a")
    return members


def through_a_script(value, code="await tools.give()"):
    return Sandbox({"give": lambda: value}).run_sync(code)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"a": [None, True, -1, 0.1, 1e300, 'é"\n\0😀'], "__proto__": {}}, ...),
        ([2**53 + 1, -(2**63) - 1, 10**40], ...),
        (nest(100), ...),
        ((1, collections.namedtuple("Pair", "a b")(2, 3)), [1, [2, 3]]),
        ([Colour.RED, Size.LARGE, Name("ann")], ["red", 3, "ann"]),
        (Point(Point(b"\xff\xfe")), {"x": {"x": "//4="}}),
        (Account(id=1, token="hunter2"), {"accountId": 1, "token": "**********", "extra": None}),
        (datetime(2026, 2, 3, 4, 5, tzinfo=timezone.utc), "2026-02-03T04:05:00+00:00"),
        ([date(2026, 2, 3), time(4, 5), timedelta(seconds=90)], ["2026-02-03", "04:05:00", "PT1M30S"]),
        ([Decimal("0.10"), PurePosixPath("/a"), uuid.UUID(int=0)], ["0.10", "/a", str(uuid.UUID(int=0))]),
    ],
)
def test_a_result_crosses(value, expected):
    assert repr(through_a_script(value).value) == repr(value if expected is ... else expected)


def test_a_mapping_keeps_its_order():
    assert list(through_a_script(reordered()).value) == ["b", "a"]


def test_an_integer_keeps_more_digits_than_python_prints():
    assert through_a_script(7**6000, "await tools.give() + 1n").value == 7**6000 + 1


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"rows": [1, {"mean": math.nan}]}, "result.rows[1].mean: nan has no JSON form"),
        (Point(-math.inf), "result.x: -inf has no JSON form"),
        ([Account(id=1, token="", extra={"n": math.nan})], "result[0].extra.n: nan has no JSON form"),
        ({"a b": {1}}, 'result["a b"]: a value of type set has no JSON form'),
        ([iter([])], "result[0]: a value of type list_iterator has no JSON form"),
        ({"by_id": {7: "x"}}, "result.by_id: its key 7 is no str"),
        (["\ud800"], "result[0]: it has a lone surrogate"),
        (cycle(), "result.x[0]: it contains itself"),
        (nest(101), "result" + "[0]" * 12 + "…: it is nested too deeply"),
    ],
)
def test_what_cannot_cross_is_named_by_its_path(value, message):
    error = through_a_script(value).error
    assert (error.code, error.message) == (
        "TOOL_ERROR",
        f"the tool ran, but its result cannot reach a script: {message}",
    )


def test_a_setting_that_cannot_cross_is_named_too():
    with pytest.raises(ValueError, match=r"globals\.prices\[0\]: nan"):
        Sandbox(globals={"prices": [math.nan]})


def test_a_report_pickles_and_keeps_its_journal_out_of_its_repr():
    report = Sandbox({"secret": lambda: "hunter2"}).run_sync("(await tools.secret()).length", record=True)
    assert pickle.loads(pickle.dumps(report)) == report
    assert repr(report).startswith("Report(success=True, value=7, calls=[CallRecord(id=0, tool='secret'")
    assert "hunter2" in report.journal
    assert "hunter2" not in repr(report)
