import sys
from pathlib import Path

import pytest

# These frameworks need Python 3.11.
collect_ignore = ["test_langchain.py", "test_pydantic_ai.py"] if sys.version_info < (3, 11) else []


@pytest.fixture(autouse=True)
def made(tmp_path, monkeypatch):
    """Gives the calls that have reached their tools."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    Path("calls").touch()
    return lambda: sorted(Path("calls").read_text().splitlines())
