"""The subgraph that a span stands for, told from its words and the roles around and inside it."""

import re
from dataclasses import dataclass, field

from word2number.w2n import american_number_system

from cmvfuse.pipeline.rebuild.amr.lexicon import Lexicon
from cmvfuse.pipeline.rebuild.amr.spans import Span


def _table(**words: str) -> dict[str, str]:
    """`a_b="x y"` maps both words to `a-b`."""
    return {w: concept.replace("_", "-") for concept, text in words.items() for w in text.split()}


_ALWAYS = _table(
    i="i me my mine myself im",
    we="we us our ours ourselves",
    you="you your yours yourself u",
    he="he him his himself",
    she="she her hers herself",
    it="it its itself",
    they="they them their theirs themselves",
    this="these",
    that="those",
    ever="never",
    person="people who whom",
    thing="what whatever which how",
    possible_01="can could ca may might cannot cant",
    obligate_01="must",
    recommend_01="should ought",
    contrast_01="but however whereas",
    cause_01="because since therefore thus due why hence cause",
)
_WITH_ARGUMENTS = _table(
    cause_01="so as for from by , . : ; - -- ... then to the a",
    contrast_01="though although while and yet",
    possible_01="maybe perhaps",
    well_09="well",
    have_concession_91="despite still even",
    be_located_at_91="in at on here there where near inside",
    include_91="of one among",
    have_03="with without 've",
    mean_01="( ) ie",
    resemble_01="than",
)
_UNITS = _table(
    monetary_quantity="dollar buck cent",
    temporal_quantity="second minute min hour hr day night week month year yr",
    distance_quantity="inch foot mile block",
    mass_quantity="pound lb ounce oz",
    memory_quantity="gb mb tb gig gigabyte",
)
_MARKS = {":polarity": "-", ":polite": "+", ":mode": "expressive"}
_DEGREES = ("more", "most", "less", "least", "so", "too", "enough")
_DATE_ROLES = (":dayperiod", ":weekday", ":season", ":month", ":day", ":year", ":time", ":decade")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_ORDINALS = {"last": "-1", "first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
_NUMBERS = american_number_system | {"once": 1, "twice": 2, "couple": 2, "half": 0.5, "dozen": 12}


@dataclass(eq=False)
class Node:
    """A concept. A child is a node or a constant."""

    concept: str
    children: list[tuple[str, Node | str]] = field(default_factory=list)


@dataclass
class Subgraph:
    """A span's nodes. Edges arrive at `top`."""

    top: Node
    owners: dict[str, Node] = field(default_factory=dict)
    """For a role inside the span, the node that owns the arguments that follow that role."""


def number(span: Span) -> str | None:
    """The first number in a span, as AMR writes it."""
    for word in span.words:
        if digits := re.match(r"\$?(\d[\d,]*(?:\.\d+)?)", word):
            return digits[1].replace(",", "")
        if (part := word.lower().split("-")[0]) in _NUMBERS and part != "point":
            return str(_NUMBERS[part])
    return None


def constant(role: str, target: Span) -> str | None:
    """The constant that `role` leads to, if `target` stands for one."""
    word = target.words[0].lower()
    if role in _MARKS and word != "?":
        return _MARKS[role]
    if target.inner or target.outgoing or len(target.words) > 1:
        return None
    if role in (":quant", ":value", ":li", ":frequency"):
        return "1" if word in ("a", "an") else _ORDINALS.get(word) or number(target)
    return number(target) if target.tags == ["CD"] and word != "one" else None


def subgraph(span: Span, lexicon: Lexicon, name_type: str) -> Subgraph:
    """The span's nodes. `name_type` is the type of a name that the lexicon does not know."""
    inner = span.inner
    if ":name" in inner or ":name" in span.incoming:
        return Subgraph(_name(span, lexicon, name_type))
    if ":unit" in inner or (":quant" in inner and number(span)):
        return Subgraph(_quantity(span, lexicon))
    if ":value" in inner or ":ord" in inner:
        return Subgraph(_valued(span))
    if role := next((role for role in inner if role in _DATE_ROLES), None):
        return Subgraph(_date(span, role))
    word, tag = span.head
    if ":ARG3" in inner and (tag in ("JJR", "JJS", "RBR", "RBS") or word.lower() in _DEGREES):
        return _comparison(span, lexicon)
    if noun := _derived_noun(span, lexicon):
        return noun
    node = Node(_concept(span, lexicon))
    if ":polarity" in inner:
        node.children.append((":polarity", "-"))
    if ":mode" in inner:
        commands = tag.startswith("VB") or ":ARG0" in inner
        node.children.append((":mode", "imperative" if commands else "expressive"))
        if ":ARG0" in inner:
            node.children.append((":ARG0", Node("you")))
    if len(span.words) == 1 and ":mod" in inner and re.fullmatch(r"[A-Za-z]+[-/][A-Za-z]+", word):
        modifier, head = re.split("[-/]", word)
        node.concept = _concept(Span([head], [tag], [], span.outgoing, span.incoming), lexicon)
        node.children.append((":mod", Node(modifier.lower())))
    return Subgraph(node)


def _symbol(text: str) -> str:
    """A legal concept, which starts with a letter."""
    return re.sub(r"^[^a-z]+", "", re.sub(r"[^a-z0-9]+", "-", text.lower())).strip("-") or "thing"


def _concept(span: Span, lexicon: Lexicon) -> str:
    word, tag = span.head
    lower, roles = word.lower(), span.frame_roles
    phrase = "-".join(span.words).lower()
    own = span.outgoing + span.inner
    if any(role.startswith(":snt") for role in own):
        return "multi-sentence"
    if ":op2" in own and not tag.startswith(("NN", "JJ", "VB")) and lower not in ("between", "/"):
        return "or" if lower in ("or", "nor", "either") else "and"
    if re.fullmatch(r"(have|has|had|got)-to", phrase):
        return "obligate-01"
    if lower in _ALWAYS and tag not in ("NNP", "VB"):
        return _ALWAYS[lower]
    if lower == "?":
        return "amr-unknown"
    if not roles:
        if len(span.words) > 1 and not tag.startswith("VB") and not span.inner:
            phrase = "-".join([*span.words[:-1], lexicon.lemma(span.words[-1], span.tags[-1])])
            return _symbol(re.sub(r"^(a|the)-|-of$", "", phrase.lower()))
        if not re.search("[a-z]", lower) and ":op1" in own:
            return "and"
    elif lower == "like" and tag == "IN":
        return "resemble-01"
    elif lower in _DEGREES and roles & {":ARG2", ":ARG3"}:
        return "have-degree-91"
    elif lower in _WITH_ARGUMENTS:
        concept = _WITH_ARGUMENTS[lower]
        return "mean-01" if concept == "cause-01" and ":ARG2" in roles else concept
    if ":polarity" in span.inner:
        word = lexicon.without_negation(word)
    if not roles:
        return _symbol(lexicon.plain(word, tag))
    frame = lexicon.frame(word, tag, roles, particle=span.words[-1].lower())
    if frame is None and lexicon.lemma(word, tag) in ("be", "'s", "'re"):
        return "be-located-at-91"
    return frame or f"{_symbol(lexicon.lemma(word, tag))}-01"


def _name(span: Span, lexicon: Lexicon, name_type: str) -> Node:
    parts = [re.sub(r'["():]', "", word) for word in span.words]
    name = Node("name", [(f":op{n}", f'"{part}"') for n, part in enumerate(filter(None, parts), 1)])
    if ":name" not in span.inner:
        return name
    if span.tags == ["JJ"] and span.words[0].endswith(("an", "ese", "ish", "ch", "ai")):
        name_type = "country"
    kind = lexicon.name_types.get(" ".join(span.words).lower(), name_type)
    return Node(kind, [(":name", name)])


def _quantity(span: Span, lexicon: Lexicon) -> Node:
    amount = number(span)
    letters = re.findall(r"[a-z]+", " ".join(span.words).lower())
    units = [lexicon.lemma(word, "NNS") for word in letters if word not in (*_NUMBERS, "a", "of")]
    unit = "dollar" if "$" in "".join(span.words) else next(reversed(units), None)
    if unit is None or ":unit" not in span.inner:
        return Node(unit or "thing", [(":quant", amount or "1")])
    node = Node(_UNITS.get(unit, "quantity"), [(":unit", Node(unit))])
    if ":quant" in span.inner:
        node.children.insert(0, (":quant", amount or "1"))
    return node


def _valued(span: Span) -> Node:
    text = " ".join(span.words).lower()
    value = _ORDINALS.get(span.head[0].lower()) or number(span) or "1"
    if "%" in text or "percent" in text:
        return Node("percentage-entity", [(":value", value)])
    if span.head[0].lower() not in _ORDINALS and number(span) is None:
        return Node(_symbol(text))
    return Node("ordinal-entity", [(":value", value)])


def _date(span: Span, role: str) -> Node:
    word = _symbol(span.head[0])
    value: Node | str = number(span) or Node(word)
    if role == ":month" and word[:3] in _MONTHS:
        value = str(_MONTHS.index(word[:3]) + 1)
    return Node("date-entity", [(role, value)])


def _comparison(span: Span, lexicon: Lexicon) -> Subgraph:
    word, tag = span.head
    if word.lower() in _DEGREES:
        amount = word.lower() in ("more", "less", "enough") and ":ARG2" not in span.outgoing
        degree = Node("have-quant-91" if amount else "have-degree-91")
        degree.children.append((":ARG3", Node(word.lower())))
        return Subgraph(degree)
    quality = Node(lexicon.frame(word, tag, {":ARG1"}) or _symbol(lexicon.lemma(word, tag)))
    degree = Node("have-degree-91", [(":ARG3", Node("most" if tag.endswith("S") else "more"))])
    if ":ARG2-of" in span.inner:
        quality.children.append((":ARG2-of", degree))
        return Subgraph(quality, {":ARG2-of": degree})
    degree.children.insert(0, (":ARG2", quality))
    return Subgraph(degree, {":ARG2": quality, ":ARG3": degree})


def _derived_noun(span: Span, lexicon: Lexicon) -> Subgraph | None:
    """A person or thing named for its role: `waiter`, `server`, `price`."""
    word, tag = span.head
    role = next((role for role in span.inner if re.fullmatch(r":ARG\d-of", role)), None)
    if role is None or not tag.startswith("NN"):
        return None
    lemma = _symbol(lexicon.lemma(word, tag))
    if role == ":ARG0-of" and ":ARG2" in span.inner:
        frame = "have-rel-role-91" if lemma in lexicon.relatives else "have-org-role-91"
        event = Node(frame, [(":ARG2", Node(lemma))])
    elif action := lexicon.action(word, tag) or lexicon.frame(word, tag, {role[:5]}):
        event = Node(action)
    else:
        return None
    is_person = role == ":ARG0-of" or lemma in ("staff", "employee")
    return Subgraph(Node("person" if is_person else "thing", [(role, event)]), {role: event})
