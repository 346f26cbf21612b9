"""Python values as JSON, and back."""

import json
import math
import os
from collections.abc import Mapping
from enum import Enum
from typing import Any

from . import _native

MAX_DEPTH = 100


def encode(value: object, name: str, max_depth: int = MAX_DEPTH) -> _native.Encoded:
    """Writes a value as JSON, or raises a `ValueError` with the path from `name` to what has no JSON form."""
    return _native.encode(value, name, max_depth, _plain)


def write(value: object, name: str, max_depth: int = MAX_DEPTH) -> str:
    """As `encode`, as text."""
    return str(encode(value, name, max_depth))


def write_settings(settings: object) -> str:
    """Writes settings, which hold values a few levels down. The library checks the depth of those."""
    return str(_native.encode(settings, "", MAX_DEPTH + 10, _plain))


def finite(schema: Any) -> Any:
    """A schema without what JSON cannot say, such as a default that is infinite."""
    if isinstance(schema, Mapping):
        return {key: finite(it) for key, it in schema.items() if not isinstance(it, float) or math.isfinite(it)}
    return (
        [finite(it) for it in schema if _is_finite(it) or isinstance(it, dict)] if isinstance(schema, list) else schema
    )


def read(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        # `int` refuses text of more than 4,300 digits, and not a Decimal.
        from decimal import Decimal

        return json.loads(text, parse_int=lambda digits: int(Decimal(digits)))


def _plain(value: Any) -> object:
    """One step from a value that is not built in towards those that are."""
    kind = type(value)
    if serializer := getattr(kind, "__pydantic_serializer__", None):
        # Pydantic would write an untyped NaN as null. The Python form keeps it, and so is refused.
        exact = serializer.to_python(value, by_alias=True)
        return serializer.to_python(value, mode="json", by_alias=True) if _is_finite(exact) else exact
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    return _text(value)


def _text(value: object) -> object:
    import base64
    import datetime
    import decimal
    import uuid

    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        from pydantic_core import to_jsonable_python

        return to_jsonable_python(value)
    if isinstance(value, decimal.Decimal | uuid.UUID):
        return str(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"a value of type {type(value).__qualname__} has no JSON form")


def _is_finite(value: object) -> bool:
    if isinstance(value, dict):
        return all(map(_is_finite, value.values()))
    if isinstance(value, list | tuple | set | frozenset):
        return all(map(_is_finite, value))
    return not isinstance(value, float) or math.isfinite(value)
