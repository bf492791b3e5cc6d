import doctest
import importlib

import pytest

from tests.conftest import ROOT

MODULES = [
    f"cmvfuse.{path.relative_to(base).with_suffix('').as_posix().replace('/', '.')}"
    for base, folder in ((ROOT / "src/cmvfuse", "."), (ROOT, "pipeline"), (ROOT, "model"))
    for path in sorted((base / folder).rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_in_docstrings_hold(name):
    failed, tried = doctest.testmod(importlib.import_module(name))
    assert tried and not failed
