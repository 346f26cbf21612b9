"""Runs each block of Python in the manual. An adapter's example gets that framework's scripted model.

The tutorial's blocks are one program, which test_tutorial.py runs.
"""

import importlib
import re
from pathlib import Path

import pytest
import world

REPOSITORY = Path(__file__).parents[4]
BLOCKS = {
    f"{page.name}-{number}": block
    for page in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
    if page.name != "tutorial.md"
    for number, block in enumerate(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))
}


@pytest.mark.parametrize("name", BLOCKS)
def test_the_example_works(name, made, capsys):
    given = {"__name__": __name__}
    if adapter := re.search(r"fuelcell\.adapters\.(\w+)", BLOCKS[name]):
        given |= {"model": importlib.import_module(f"with_{adapter[1]}").scripted([]), "refund": world.refund}
    exec(BLOCKS[name], given)  # noqa: S102
    if adapter:
        assert (made(), capsys.readouterr().out) == (["refund 7"], '{"value":true}\n')
