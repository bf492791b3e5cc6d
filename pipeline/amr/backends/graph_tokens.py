"""The tokens of a linearised graph, as a model that makes mistakes may write them."""

import re

MODES = ("imperative", "expressive", "interrogative")

_TOKEN = re.compile(r'"[^"]*"|<pointer:\d+>|[()]|:[\w-]+|[^\s()":<>]+')
_NUMBER = re.compile(r"[-+]|-?\d+(\.\d+)?")


def split_graph(text: str) -> list[str]:
    """Brackets, roles, quoted strings, pointers and symbols. Stray marks are dropped."""
    return _TOKEN.findall(text.replace("\\", ""))


def is_symbol(token: str) -> bool:
    """Whether a token can be a concept."""
    return token[0].isalpha()


def as_concept(token: str) -> str:
    """A symbol, less the characters that PENMAN reserves."""
    return re.sub(r"[/~#]", "-", token)


def as_constant(token: str) -> str:
    is_legal = token.startswith('"') or token in MODES or _NUMBER.fullmatch(token)
    return token if is_legal else f'"{token}"'
