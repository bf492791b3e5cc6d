"""Which concept a word stands for, from WordNet, PropBank and counts in AMR corpora."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import penman

from cmvfuse.pipeline.knowledge.table.wordnet import default_wordnet

_SENSE = re.compile(r"-\d\d$")
_ENDINGS = {
    "noun": ("s>", "ses>s", "xes>x", "ches>ch", "shes>sh", "oes>o", "ies>y", "men>man"),
    "verb": ("s>", "ies>y", "es>", "ed>e", "ed>", "ing>e", "ing>"),
    "adj": ("er>e", "er>", "est>e", "est>", "ier>y", "iest>y"),
}
_ADVERB_ENDINGS = ("ly>", "ily>y", "ly>le", "ly>l", "ally>", "ly>e")
_ACTOR_ENDINGS = ("er>", "er>e", "or>", "or>e", "ier>y")
_WORD_CLASSES = {"NNS": "noun", "NNPS": "noun"} | dict.fromkeys(("JJR", "JJS", "RBR", "RBS"), "adj")
_WORD_CLASSES |= dict.fromkeys(("VBD", "VBG", "VBN", "VBZ", "VBP"), "verb")
_IRREGULAR = {"better": "good", "best": "good", "worse": "bad", "worst": "bad"}


def _stems(word: str, endings: Iterable[str]) -> Iterator[str]:
    for ending in endings:
        old, new = ending.split(">")
        if word.endswith(old):
            yield word.removesuffix(old) + new


class Lexicon:
    """Lemmas, frames and entity types."""

    def __init__(self, lexicons: Path, graphs: Iterable[penman.Graph]) -> None:
        self._read_wordnet()
        self._read_frames(lexicons)
        self._uses: Counter[str] = Counter()
        name_types: dict[str, Counter[str]] = defaultdict(Counter)
        for graph in graphs:
            concepts = {node.source: str(node.target) for node in graph.instances()}
            self._uses.update(concepts.values())
            for edge in graph.edges(role=":name"):
                name = " ".join(
                    str(part.target).strip('"') for part in graph.attributes(edge.target)
                )
                name_types[name.lower()][concepts[edge.source]] += 1
        self.name_types = {name: types.most_common(1)[0][0] for name, types in name_types.items()}

    def _read_wordnet(self) -> None:
        folder = default_wordnet()
        self._lemmas, self._exceptions = {}, {}
        for kind in _ENDINGS:
            lines = (folder / f"index.{kind}").read_text().splitlines()
            self._lemmas[kind] = {line.split(" ", 1)[0] for line in lines}
            lines = (folder / f"{kind}.exc").read_text().splitlines()
            self._exceptions[kind] = {line.split()[0]: line.split()[-1] for line in lines}

    def _read_frames(self, lexicons: Path) -> None:
        self._frames: dict[str, dict[str, set[str]]] = defaultdict(dict)
        for line in (lexicons / "propbank-amr-frames-arg-descr.txt").read_text().splitlines():
            frame = line.partition(" ")[0]
            roles = {f":{role}" for role in re.findall(r"(ARG\d):", line)}
            self._frames[_SENSE.sub("", frame)][frame] = roles
        self._verbs: dict[str, str] = {}
        for line in (lexicons / "morph-verbalization-v1.01.txt").read_text().splitlines():
            if line.startswith("::DERIV-VERB"):
                verb, *nouns = re.findall(r'"([^"]+)"', line)
                self._verbs |= dict.fromkeys(nouns, verb)
        relations = (lexicons / "have-rel-role-91-roles-v1.06.txt").read_text()
        self.relatives = set(re.findall(r"^USE-HAVE-REL-ROLE-91-ARG2 (\S+)", relations, re.M))

    def lemma(self, word: str, tag: str) -> str:
        """The lower-case lemma of a word with a Penn tag."""
        word = word.lower()
        if word in _IRREGULAR:
            return _IRREGULAR[word]
        kind = _WORD_CLASSES.get(tag)
        if kind is None or (tag == "VBP" and word in self._lemmas["verb"]):
            return word
        if word in self._exceptions[kind]:
            return self._exceptions[kind][word]
        if known := self._first_known(_stems(word, _ENDINGS[kind]), kind):
            return known
        return word.removesuffix("s") if tag == "NNS" and not word.endswith("ss") else word

    def _first_known(self, stems: Iterable[str], kind: str) -> str | None:
        return next((stem for stem in stems if stem in self._lemmas[kind]), None)

    def plain(self, word: str, tag: str) -> str:
        """The concept of a word that has no numbered arguments."""
        lemma = self.lemma(word, tag)
        if tag.startswith("VB"):
            return self.frame(word, tag, set()) or lemma
        if tag == "RB" and not self._uses[lemma]:
            return self._first_known(_stems(lemma, _ADVERB_ENDINGS), "adj") or lemma
        is_event = self._verbs.get(lemma, lemma) != lemma and not lemma.endswith(
            ("er", "or", "ist")
        )
        if tag.startswith("NN") and is_event and not self._uses[lemma]:
            return self.frame(word, tag, set()) or lemma
        return lemma

    def frame(self, word: str, tag: str, roles: set[str], particle: str = "") -> str | None:
        """The commonest frame of a word, or of one that it derives from, that has these roles."""
        lemma = self.lemma(word, tag)
        as_verb = self.lemma(word, "VBN")
        stems = [f"{lemma}-{particle}", lemma, self._verbs.get(lemma, ""), as_verb]
        stems += _stems(lemma, (*_ADVERB_ENDINGS, "able>", "able>e", "ful>", "ive>", "ive>e"))
        stems += _stems(
            lemma, ("y>", "y>e", "ness>", "ous>", "ant>", "ent>", "al>", *_ACTOR_ENDINGS)
        )
        for stem in stems:
            if len(stem) > 1 and (senses := self._frames.get(stem)):
                return max(senses, key=lambda frame: (roles <= senses[frame], self._uses[frame]))
        return None

    def action(self, noun: str, tag: str) -> str | None:
        """What the doer that a noun names does: `serve-01` for `servers`."""
        lemma = self.lemma(noun, tag)
        for stem in (self._verbs.get(lemma, ""), *_stems(lemma, _ACTOR_ENDINGS)):
            if stem in self._frames:
                return self.frame(stem, "VB", {":ARG0"})
        return None

    def without_negation(self, word: str) -> str:
        """`steady` for `unsteady`, and `cord` for `cordless`."""
        stem = re.sub(r"^(non-?|un-?|in|im|ir|il|dis)|less(ly)?$", "", word.lower(), count=1)
        return stem if len(stem) > 2 else word
