import subprocess
import sys
import textwrap

import pytest

from fuelcell import Sandbox


@pytest.fixture(scope="session", autouse=True)
def compiled_guest():
    """Fills the cache, so that no other process has to compile the guest."""
    Sandbox()


@pytest.fixture(params=["async", "sync"])
def run(request):
    """Runs a script in each way. `run_sync` is called inside the test's running loop, as in a notebook."""

    async def run(sandbox, code, **options):
        return await sandbox.run(code, **options) if request.param == "async" else sandbox.run_sync(code, **options)

    return run


@pytest.fixture
def python(tmp_path):
    """Runs a program in a process of its own, which must succeed in silence, and gives its output."""

    def python(program, *arguments):
        command = [sys.executable, "-W", "error::ResourceWarning", "-c", textwrap.dedent(program), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=tmp_path, check=False)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()

    return python
