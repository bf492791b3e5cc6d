"""The themes that a user asks for: names, each perhaps with a few example words."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cmvfuse.errors import InputError
from cmvfuse.system.lines import read_lines

AUTO = "auto"
OTHER = "other"
"""The theme of whatever fits no other."""

MAX_THEMES = 200
MAX_EXAMPLES = 200
MAX_CHARS = 100
"""Of a name or an example."""
_MAX_FILE_BYTES = 1_000_000

_FILE_NAME = re.compile(r"[^,]*\.(txt|csv|tsv|md|json|ya?ml|xlsx)", re.IGNORECASE)
_FORMS = 'name them, as in "food, service, price", name a file with one on each line, or say auto.'

GivenThemes = str | Path | Iterable[str] | Mapping[str, Iterable[str] | str | None]


class Theme(NamedTuple):
    name: str
    examples: tuple[str, ...] = ()


def read_themes(given: GivenThemes) -> list[Theme]:
    """The user's list, checked. It is empty for "auto", which asks for themes to be found.

    >>> read_themes("fit, price")
    [Theme(name='fit', examples=()), Theme(name='price', examples=())]
    """
    if isinstance(given, str) and given.strip().lower() == AUTO:
        return []
    themes: dict[str, Theme] = {}
    for name, examples in _entries(given):
        if name := _words(name):
            known = themes.get(name.casefold(), Theme(OTHER if name.casefold() == OTHER else name))
            added = filter(None, map(_words, examples))
            theme = known._replace(examples=tuple(dict.fromkeys((*known.examples, *added))))
            themes[name.casefold()] = theme
            _check_count(len(themes), MAX_THEMES, "themes")
            _check_count(len(theme.examples), MAX_EXAMPLES, f'examples of "{name}"')
    if not themes.keys() - {OTHER}:
        raise InputError("the list of themes is empty", _FORMS)
    return list(themes.values())


def _entries(given: Any) -> Iterable[tuple[Any, Iterable[Any]]]:
    if isinstance(given, Path) or (isinstance(given, str) and _names_a_file(given)):
        return _file_entries(Path(given))
    if isinstance(given, Mapping):
        return [(name, _items(() if words is None else words)) for name, words in given.items()]
    return ((name, ()) for name in _items(given))


def _items(given: Any) -> Iterable[Any]:
    if not isinstance(given, Iterable):
        raise InputError(f"{given!r} is not a list of themes or words", _FORMS)
    return given.split(",") if isinstance(given, str) else given


def _names_a_file(given: str) -> bool:
    """A mistyped file name must not pass for a single theme."""
    try:
        path = Path(given)
        return bool(_FILE_NAME.fullmatch(given)) or (path.exists() and not path.is_dir())
    except OSError, ValueError:  # Too long for a path.
        return False


def _file_entries(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Lines such as `fit: size, runs small`. A comma or a tab may stand for the colon."""
    if path.is_file() and path.stat().st_size > _MAX_FILE_BYTES:
        raise InputError(f"{path} is too large to be a list of themes", _FORMS)
    for line in read_lines(path):
        if not line.lstrip().startswith("#"):
            name, *rest = re.split(":" if ":" in line else "[,;\t]", line, maxsplit=1)
            words = re.split("[,;\t]", "".join(rest))
            yield name.strip().strip('"'), [word.strip().strip('"') for word in words]


def _words(given: Any) -> str:
    if not isinstance(given, str):
        raise InputError(f"the theme or example {given!r} is not a string", _FORMS)
    words = " ".join(given.split())
    if len(words) > MAX_CHARS:
        raise InputError(
            f'the theme or example "{words[:40]}…" is over {MAX_CHARS} characters long', _FORMS
        )
    return words


def _check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"there are more than {limit} {what}", "keep those that matter most.")
