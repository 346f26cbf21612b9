"""Fits a script's arguments to a function's parameters."""

import functools
import inspect
from collections.abc import Callable
from contextlib import suppress
from inspect import Parameter
from typing import TYPE_CHECKING, Any

from .._values import read
from .call import Call, ToolError

if TYPE_CHECKING:
    from .hints import Hints

Arguments = tuple[list[Any], dict[str, Any]]
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
UNNAMED = (Parameter.POSITIONAL_ONLY, Parameter.VAR_POSITIONAL)
UNTYPED = (Parameter.empty, Any)
SCALARS = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}


class Signature:
    """A function's parameters. Pydantic is slow to import, so it is loaded only for a hint or a value that needs it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._name = getattr(function, "__qualname__", repr(function))
        # What a partial has bound, such as a user's id, is not the script's to choose.
        self._bound = function.keywords if isinstance(function, functools.partial) else {}
        self._whole = _inspect(function, self._name)
        parameters = self._whole.parameters.values()
        self._wants_call = [(at, it) for at, it in enumerate(parameters) if it.annotation in (Call, Call | None)]
        hidden = {*self._bound, *(it.name for _, it in self._wants_call)}
        self._open = inspect.Signature([it for it in parameters if it.name not in hidden])
        self._parameters = list(self._open.parameters.values())
        kinds = [it.kind for it in self._parameters]
        self._takes_one = sum(kind in POSITIONAL for kind in kinds) == 1 and Parameter.VAR_POSITIONAL not in kinds
        self._takes_keywords = not set(kinds) <= set(UNNAMED)
        self._needs_argument = any(it.default is it.empty and it.kind not in VARIADIC for it in self._parameters)
        self._takes_all = tuple(kinds) == VARIADIC
        self._is_typed = any(it.annotation not in UNTYPED for it in self._parameters)
        self._is_scalar = all(map(_is_scalar, self._parameters))

    @functools.cached_property
    def _hints(self) -> "Hints":
        from .hints import Hints

        return Hints(self._open, self._name, getattr(self._function, "__module__", None))

    def invoke(self, call: Call) -> Any:
        text = call.args_json if self._is_spread(call.args_json) else f"[{call.args_json}]"
        args, kwargs = self._validate(text) if self._is_typed else self._fit(read(text))
        for place, parameter in self._wants_call:
            if parameter.kind in POSITIONAL and len(args) >= place:
                args.insert(place, call)
            else:
                kwargs[parameter.name] = call
        return self._function(*args, **kwargs | self._bound)

    def _is_spread(self, text: str) -> bool:
        """Whether `text` holds the arguments, and is not the only one. No arguments come as `{}`, several as a list."""
        if text[0] == "{":
            return self._takes_keywords or not self._parameters or (text == "{}" and not self._needs_argument)
        return text[0] == "[" and not self._takes_one

    def _validate(self, text: str) -> Arguments:
        if self._is_scalar:
            args, kwargs = _split(read(text))
            with suppress(TypeError):
                given = self._open.bind(*args, **kwargs).arguments
                if all(type(value) is self._open.parameters[name].annotation for name, value in given.items()):
                    return args, kwargs
        return self._hints.validate(text)

    def _fit(self, given: Any) -> Arguments:
        args, kwargs = _split(given)
        if not self._takes_all:
            try:
                self._open.bind(*args, **kwargs)
            except TypeError as error:
                raise ToolError(f"invalid arguments: {error}") from None
        return args, kwargs

    def describe(self) -> dict[str, object]:
        description, notes = _documentation(self._function)
        return {"description": description, "inputSchema": self._schema(notes), "outputSchema": self._result_schema()}

    def _schema(self, notes: dict[str, str]) -> dict[str, Any] | None:
        kinds = {it.kind for it in self._parameters}
        needs_list = kinds & set(UNNAMED)
        if needs_list and (not self._is_typed or self._takes_keywords):
            return None
        named = [it for it in self._parameters if it.kind not in VARIADIC]
        simple = {
            "type": "object",
            "properties": {it.name: _scalar_schema(it) if _is_scalar(it) else {} for it in named},
            "required": [it.name for it in named if it.default is it.empty],
            "additionalProperties": Parameter.VAR_KEYWORD in kinds,
        }
        schema: dict[str, Any] = self._hints.schema() if self._is_typed and not self._is_scalar else simple
        for name, field in schema.get("properties", {}).items():
            if name in notes:
                field.setdefault("description", notes[name])
        if needs_list and self._takes_one:
            definitions = {key: schema[key] for key in schema.keys() & {"$defs"}}
            return {**schema["prefixItems"][0], **definitions} if self._needs_argument else None
        if kinds & {Parameter.POSITIONAL_OR_KEYWORD, Parameter.VAR_POSITIONAL}:
            # Without a type, the schema declares one form of the arguments and lets the others through.
            del schema["type"]
        return schema

    def _result_schema(self) -> dict[str, Any] | None:
        hint = type(None) if self._whole.return_annotation is None else self._whole.return_annotation
        if hint in UNTYPED:
            return None
        if hint in tuple(SCALARS):
            return {"type": SCALARS[hint]}
        from .hints import result_schema

        return result_schema(hint)


def _split(given: Any) -> Arguments:
    return ([], given) if isinstance(given, dict) else (given, {})


def _is_scalar(parameter: Parameter) -> bool:
    """Whether it has a name, and JSON has its type and its default. A hint need not be hashable."""
    has_scalar_default = parameter.default is parameter.empty or type(parameter.default) in SCALARS
    return parameter.annotation in tuple(SCALARS) and has_scalar_default and parameter.kind not in UNNAMED + VARIADIC


def _scalar_schema(parameter: Parameter) -> dict[str, Any]:
    default = {} if parameter.default is parameter.empty else {"default": parameter.default}
    return {**default, "type": SCALARS[parameter.annotation]}


def _inspect(function: Callable[..., Any], name: str) -> inspect.Signature:
    try:
        return inspect.signature(function, eval_str=True)
    except NameError as error:
        raise TypeError(f"the type hints of {name} must name what its module has: {error}") from None
    except ValueError:
        # Some built-ins have no signature.
        return inspect.signature(lambda *args, **kwargs: None)


def _documentation(function: Callable[..., Any]) -> tuple[str | None, dict[str, str]]:
    """The description, and that of each parameter."""
    text = inspect.getdoc(function.func if isinstance(function, functools.partial) else function)
    if text is None or "\n" not in text:
        return text, {}
    from docstring_parser import parse

    parsed = parse(text)
    returns = [f"Returns: {it.description}" for it in parsed.many_returns if it.description]
    notes = {it.arg_name: it.description for it in parsed.params if it.description}
    if not notes:
        return text, {}
    return "\n".join([(parsed.description or "").strip(), *returns]), notes
