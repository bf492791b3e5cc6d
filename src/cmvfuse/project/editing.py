"""Editing `params.yaml` and `dvc.yaml`, with their comments kept."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.representer import RoundTripRepresenter

from cmvfuse.project.recipes import Changes, apply_changes
from cmvfuse.settings import validate_settings
from cmvfuse.system.files import replacing


class _Representer(RoundTripRepresenter):
    """Writes `null`, and 0.00002, since readers of YAML disagree on what 2e-05 is."""

    def represent_none(self, data: None) -> Any:
        return self.represent_scalar("tag:yaml.org,2002:null", "null")

    def represent_float(self, data: float) -> Any:
        return self.represent_scalar("tag:yaml.org,2002:float", f"{Decimal(repr(data)):f}")


_Representer.add_representer(type(None), _Representer.represent_none)
_Representer.add_representer(float, _Representer.represent_float)


@contextmanager
def editing_yaml(path: Path) -> Iterator[Any]:
    """Yield the file's content, which is written back if the block succeeds."""
    editor = YAML()
    editor.Representer, editor.width, editor.preserve_quotes = _Representer, 1000, True
    editor.indent(mapping=2, sequence=4, offset=2)
    content = editor.load(path)
    yield content
    with replacing(path) as partial:
        editor.dump(content, partial)


def write_params(path: Path, changes: Changes) -> None:
    """Change the settings in `path`, unless the result is invalid."""
    with editing_yaml(path) as values:
        apply_changes(values, changes)
        validate_settings(values, str(path))
