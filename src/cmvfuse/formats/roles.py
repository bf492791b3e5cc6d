"""The fixed vocabulary of AMR roles (Eq 1). Ids are stored in shards and models: only append."""

ROLES: tuple[str, ...] = (
    "none",
    "self",
    "unknown",
    ":span",  # From a span's head word to its other words.
    *(f":ARG{number}" for number in range(7)),
    *(f":op{number}" for number in range(1, 7)),
    *(f":snt{number}" for number in range(1, 5)),
    *(
        f":{name}"
        for name in """
        accompanier age beneficiary cause compared-to concession condition consist-of day dayperiod
        degree destination direction domain duration example extent frequency instrument li
        location manner medium mod mode month name ord part path polarity polite poss purpose quant
        range scale season source subevent subset time topic unit value weekday year
        """.split()  # noqa: SIM905
    ),
    *"""
    against along-with amid among as at by for from in in-addition-to into on on-behalf-of out-of
    to toward under with without
    """.split(),  # noqa: SIM905
)
NONE, SELF, UNKNOWN = range(3)

_IDS = {role: index for index, role in enumerate(ROLES)}
_NOT_INVERSES = (":consist-of", ":prep-on-behalf-of", ":prep-out-of", "on-behalf-of", "out-of")


def canonical_edge(source: int, role: str, target: int) -> tuple[int, str, int]:
    """Undo an inverse role by swapping its ends, and shorten `:prep-X` to `X`.

    >>> canonical_edge(1, ":ARG0-of", 4)
    (4, ':ARG0', 1)
    """
    if role.endswith("-of") and role not in _NOT_INVERSES:
        source, role, target = target, role.removesuffix("-of"), source
    return source, role.removeprefix(":prep-"), target


def role_id(role: str) -> int:
    """The id of a canonical role."""
    return _IDS.get(role, UNKNOWN)
