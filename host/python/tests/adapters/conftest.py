from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def made(tmp_path, monkeypatch):
    """Gives the calls that have reached their tools."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    Path("calls").touch()
    return lambda: sorted(Path("calls").read_text().splitlines())
