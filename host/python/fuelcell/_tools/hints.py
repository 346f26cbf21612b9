"""Schemas and validation from type hints, by pydantic."""

import inspect
from typing import Any, cast

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError

from .call import ToolError

MAX_PROBLEMS = 5


class Hints:
    """The typed parameters of one function."""

    def __init__(self, signature: inspect.Signature, name: str, module: str | None) -> None:
        # Pydantic calls the function that it validates for, so it gets one that only collects.
        def collect(*args: Any, **kwargs: Any) -> tuple[list[Any], dict[str, Any]]:
            return list(args), kwargs

        parameters = signature.parameters.values()
        collect.__annotations__ = {it.name: it.annotation for it in parameters if it.annotation is not it.empty}
        collect.__module__ = module or __name__
        vars(collect)["__signature__"] = signature
        self._name = name
        config = ConfigDict(val_json_bytes="base64", ser_json_bytes="base64")
        try:
            self._adapter: TypeAdapter[tuple[list[Any], dict[str, Any]]] = TypeAdapter(
                cast(Any, collect), config=config
            )
        except PydanticUserError as error:
            raise self._unusable(error) from error

    def schema(self) -> dict[str, Any]:
        try:
            return self._adapter.json_schema()
        except PydanticUserError as error:
            raise self._unusable(error) from error

    def _unusable(self, error: PydanticUserError) -> TypeError:
        return TypeError(f"a script cannot supply the parameters of {self._name}: {error.message}")

    def validate(self, arguments: str) -> tuple[list[Any], dict[str, Any]]:
        """Reads a JSON list as positional arguments, and an object as keyword arguments."""
        try:
            return self._adapter.validate_json(arguments)
        except ValidationError as error:
            raise explain(error) from None


def explain(error: ValidationError) -> ToolError:
    def place(path: tuple[int | str, ...]) -> str:
        return "args" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)

    problems = [f"{place(it['loc'])}: {it['msg']}" for it in error.errors()[:MAX_PROBLEMS]]
    return ToolError(f"invalid arguments: {'; '.join(problems)}")


def result_schema(hint: Any) -> dict[str, Any] | None:
    """The schema of a result. It is only advice, so a type that pydantic does not know gives `None`."""
    try:
        return TypeAdapter(hint).json_schema(mode="serialization")
    except PydanticUserError:
        return None
