"""Checking and rewriting a script, which need no engine."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native
from ._options import SandboxOptions, to_json
from ._sandbox import settings_json
from ._tools.tool import Tools
from ._types import Findings, Issue
from ._values import read, write_settings

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Refused(ValueError):
    """The transformer refused a script, for these `issues`."""

    def __init__(self, message: str, issues: list[Issue] | None = None) -> None:
        super().__init__(message)
        self.issues = issues or []


def check(code: str, tools: Tools | None = None, **options: Unpack[SandboxOptions]) -> Findings:
    """What the guard of a sandbox with these settings says of a script. No MCP server is started."""
    return Findings(read(_native.check(settings_json(tools, options, []), code)))


def transform(
    code: str,
    *,
    wrap_in_main: bool = True,
    transform_call_tool: bool = True,
    transform_console: bool = True,
    transform_loops: bool = True,
    prefix: str | None = None,
) -> str:
    """The script as a function whose loops are counted, for another engine. It raises `Refused`."""
    options = {
        "wrap_in_main": wrap_in_main,
        "transform_call_tool": transform_call_tool,
        "transform_console": transform_console,
        "transform_loops": transform_loops,
        "prefix": prefix,
    }
    outcome = read(_native.transform(write_settings(to_json(options)), code))
    if "code" in outcome:
        return str(outcome["code"])
    issues = [Issue(it) for it in outcome["issues"]]
    raise Refused("; ".join(it.message for it in issues), issues)
