"""Editing `params.yaml`. Only the text of the values that change is replaced, so comments stay."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from cmvfuse.project.recipes import Changes, apply_changes
from cmvfuse.settings import validate_settings
from cmvfuse.system.files import replacing


class _Dumper(yaml.SafeDumper):
    """Writes 0.00002, since readers of YAML disagree on what 2e-05 is."""


_Dumper.add_representer(
    float,
    lambda dumper, number: dumper.represent_scalar(
        "tag:yaml.org,2002:float", np.format_float_positional(number, trim="0")
    ),
)


def write_params(source: Path, changes: Changes, target: Path) -> None:
    """Write `source`, changed, to `target`, unless the result is invalid."""
    text = source.read_text(encoding="utf-8-sig")
    old, new = yaml.safe_load(text), yaml.safe_load(text)
    apply_changes(new, changes)
    for start, end, replacement in sorted(_edits(yaml.compose(text), old, new), reverse=True):
        text = text[:start] + replacement + text[end:]
    validate_settings(yaml.safe_load(text), str(target))
    with replacing(target) as partial:
        partial.write_text(text, encoding="utf-8")


def _edits(mapping: Any, old: dict, new: dict) -> Iterator[tuple[int, int, str]]:
    nodes = {key.value: (key, value) for key, value in mapping.value}
    for name, value in new.items():
        if name not in old:
            first = mapping.value[0][0].start_mark
            yield first.index, first.index, f"{name}: {_one_line(value)}\n{' ' * first.column}"
        elif value != old[name]:
            key, node = nodes[str(name)]
            in_block = isinstance(node, yaml.MappingNode) and not node.flow_style
            if in_block and isinstance(value, dict) and old[name].keys() <= value.keys():
                yield from _edits(node, old[name], value)
            else:
                yield key.end_mark.index, _end(node), f": {_one_line(value)}"


def _end(node: Any) -> int:
    """A block's own end mark lies past the comments that follow it."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        return node.end_mark.index
    last = node.value[-1]
    return _end(last[1] if isinstance(node, yaml.MappingNode) else last)


def _one_line(value: Any) -> str:
    listed = yaml.dump(
        [value], Dumper=_Dumper, default_flow_style=True, sort_keys=False, width=math.inf
    )
    return listed.strip()[1:-1]
