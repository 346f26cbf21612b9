"""The base of the generated types."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing_extensions import Self


class Record:
    """A read-only view of a JSON object. Its parts become objects only when they are read."""

    __slots__ = ("_json",)

    def __init__(self, json: dict[str, Any]) -> None:
        self._json = json

    @classmethod
    def _optional(cls, json: dict[str, Any] | None) -> Self | None:
        return None if json is None else cls(json)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, which is the same in every front, with names in camelCase."""
        return self._json

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and (type(self), self._json) == (type(other), other._json)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._json,)

    def __repr__(self) -> str:
        members = (item for base in reversed(type(self).__mro__) for item in vars(base).items())
        fields = {name: getattr(self, name) for name, member in members if isinstance(member, property)}
        # A journal has every result in clear text, which does not belong in a log.
        shown = (
            f"{name}={'...' if name == 'journal' else repr(value)}"
            for name, value in fields.items()
            if value not in (None, [])
        )
        return f"{type(self).__name__}({', '.join(shown)})"
