"""The collections of example files that lie beside the public data sets, with their results."""

import json
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cmvfuse.cli import app
from cmvfuse.errors import CmvfuseError
from tests.conftest import ROOT

SHARED = Path(os.environ.get("CMVFUSE_DATA_MIRROR") or ROOT.parent / "shared" / "data").parent
CASES = [
    pytest.param(listing.parent, case, id=f"{listing.parent.name}/{case['file']}")
    for listing in sorted(SHARED.glob("*_cases/cases.json"))
    if listing.parent.name in ("input_cases", "field_cases")
    for case in json.loads(listing.read_bytes())
]


@pytest.mark.parametrize(("folder", "case"), CASES)
def test_case(folder, case):
    result = CliRunner().invoke(app, ["convert", str(folder / case["file"]), *case.get("args", [])])
    if result.exception is None:
        lines = map(json.loads, result.stdout.split("\n")[:-1])
        found = [{"text": line["text"], "aspects": line["aspects"]} for line in lines]
        assert found == case.get("expect")
    else:
        assert isinstance(result.exception, CmvfuseError)
        message = str(result.exception).replace(str(folder / case["file"]), "").lower()
        assert any(part in message for part in case.get("error") or case.get("or_error", [])), (
            message
        )
