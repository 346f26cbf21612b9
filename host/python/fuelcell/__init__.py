"""Runs untrusted, model-written JavaScript that calls your Python functions.

>>> from fuelcell import Sandbox
>>> def add(a: int, b: int) -> int:
...     return a + b
>>> Sandbox([add]).run_sync("await tools.add({ a: 1, b: 2 })").value
3
"""

from . import _types
from ._agent import Agent
from ._guard import Refused, check, transform
from ._live import LiveRun
from ._native import VERSION
from ._options import ResumeOptions, RunOptions, SandboxOptions, TextRule
from ._runs import Journal
from ._sandbox import Sandbox
from ._tools.call import Call, Decision, Deferred, Deny, ToolError
from ._tools.tool import Tool, Tools
from ._types import *

__version__ = VERSION
__all__ = [
    "Agent",
    "Call",
    "Decision",
    "Deferred",
    "Deny",
    "Journal",
    "LiveRun",
    "Refused",
    "ResumeOptions",
    "RunOptions",
    "Sandbox",
    "SandboxOptions",
    "TextRule",
    "Tool",
    "ToolError",
    "Tools",
    "check",
    "transform",
]
__all__ += _types.__all__
