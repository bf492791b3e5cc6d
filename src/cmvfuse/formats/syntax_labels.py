"""The names of dependency relations and of phrases. Models store their places: only append."""

import re

from cmvfuse.formats.roles import ROLES, UNKNOWN

_RESERVED = ROLES[: UNKNOWN + 1]

RELATIONS: tuple[str, ...] = (
    *_RESERVED,
    *"""
    acl acl:relcl advcl advmod amod appos aux aux:pass case cc ccomp compound compound:prt conj cop
    csubj det discourse expl fixed flat iobj list mark nmod nmod:poss nsubj nsubj:pass nummod obj
    obl orphan parataxis punct vocative xcomp
    """.split(),  # noqa: SIM905
    # Stanford's and UD 1's own names, which SuPar's released models and older parses use.
    *"""
    acomp auxpass dobj mwe neg nn npadvmod nsubjpass num partmod pcomp pobj poss prep prt rcmod
    """.split(),  # noqa: SIM905
)
PHRASES: tuple[str, ...] = (
    *_RESERVED,
    *"""
    ADJP ADVP CONJP FRAG INTJ NML NP NX PP PRN PRT QP S SBAR SBARQ SINV SQ UCP VP WHADJP WHADVP WHNP
    WHPP
    """.split(),  # noqa: SIM905
)


def label_id(label: str, labels: tuple[str, ...]) -> int:
    """A subtype that has no id of its own takes its type's.

    >>> [RELATIONS[label_id(label, RELATIONS)] for label in ("nmod:poss", "obl:agent", "new")]
    ['nmod:poss', 'obl', 'unknown']
    """
    for name in (label, re.split("[:=-]", label)[0]):
        if name in labels[len(_RESERVED) :]:
            return labels.index(name)
    return UNKNOWN
