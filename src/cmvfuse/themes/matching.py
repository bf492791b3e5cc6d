"""From the user's list to topics: which common ones each name stands for, and its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cmvfuse.themes.embedding import Embedder
from cmvfuse.themes.lists import OTHER, Theme
from cmvfuse.themes.topics import OVERALL, Topic, common_topics

_JOINER = re.compile(r"\s+(?:and|or)\s+|[&/+,]")
_SAME_NAME = 0.7
"""The cosine at which a name is taken for a topic's: "shipping speed" for "shipping"."""


def listed_topics(wanted: Sequence[Theme], wholes: Sequence[str], embed: Embedder) -> list[Topic]:
    """Common topics that the list lacks stay, as "other", so that they draw their mentions away.

    Args:
        wholes: what the file's reviews are reviews of.
    """
    themes: dict[str, str] = {}
    for key, name in _claims([each for each in wanted if each.name != OTHER], wholes, embed):
        themes.setdefault(key, name)

    common = common_topics()
    exact = {(topic.key, name) for topic in common for name in (*topic.names, *topic.wholes)}
    own = []
    for theme in wanted:
        is_known = theme.name == OTHER or any(
            (key, _plain_name(theme.name)) in exact for key in themes if themes[key] == theme.name
        )
        phrases = [*([] if is_known else _parts(theme.name)), *map(str.lower, theme.examples)]
        if phrases:
            own.append(Topic(theme.name, embed(phrases), theme=theme.name, is_listed=True))

    taken = np.concatenate([embed([]), *(topic.vectors for topic in own)])
    return [*(_placed(topic, themes).without_phrases(taken) for topic in common), *own]


def _placed(topic: Topic, themes: dict[str, str]) -> Topic:
    """Under the theme that stands for it, or else for a topic that it lies within."""
    theme = next((themes[key] for key in (topic.key, *topic.within) if key in themes), OTHER)
    return replace(topic, theme=theme, is_listed=topic.key in themes)


def _plain_name(name: str) -> str:
    return " ".join(re.sub("[#_]", " ", name).lower().split()) or name


def _claims(
    wanted: Sequence[Theme], wholes: Sequence[str], embed: Embedder
) -> Iterator[tuple[str, str]]:
    """Pairs of a common topic and a theme that stands for it, the surest first."""
    common = common_topics()
    parts = [(part, theme.name) for theme in wanted for part in _parts(theme.name)]
    keys = {name: topic.key for topic in common for name in topic.names}

    listed = {part for part, _ in parts}
    yield from ((part, theme) for part, theme in parts if keys.get(part) == part)
    yield from ((keys[part], theme) for part, theme in parts if part in keys)
    # "Restaurant" means the food in a hotel's list, and the whole in a list that has "food" too.
    products = {
        theme
        for part, theme in parts
        if part in common[0].wholes and (part not in keys or keys[part] in listed)
    } or {theme for part, theme in parts if part in wholes}
    if len(products) == 1:
        yield OVERALL, products.pop()
    for theme in wanted:
        yield from (
            (keys[word], theme.name) for word in map(str.lower, theme.examples) if word in keys
        )

    unknown = [(part, theme) for part, theme in parts if part not in keys]
    cosines = embed([part for part, _ in unknown]) @ embed(list(keys)).T if unknown else []
    guesses = [
        (-row.max(), list(keys.values())[row.argmax()], theme)
        for row, (_, theme) in zip(cosines, unknown, strict=True)
        if row.max() >= _SAME_NAME
    ]
    yield from ((key, theme) for _, key, theme in sorted(guesses))


def _parts(name: str) -> list[str]:
    """ "Size & fit" is also "size" and "fit"."""
    whole = _plain_name(name)
    return list(dict.fromkeys(filter(None, [whole, *map(str.strip, _JOINER.split(whole))])))
