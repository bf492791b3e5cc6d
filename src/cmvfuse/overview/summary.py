"""Exact counts of reviews, taken as they stream by. Their size does not grow with the file."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cmvfuse.formats.records import Polarity
from cmvfuse.overview.groups import Grouping
from cmvfuse.overview.reviews import Outcome, Review, Verdict, quote_pieces
from cmvfuse.themes import OTHER

FEWEST_REVIEWS = 30
"""In a smaller group, a share may be off by 18 points or more."""

Topic = tuple[str | None, Polarity | None]
"""A theme and a polarity. None stands for any."""

_WORDS_KEPT = 300
_LONGEST_WORDS = 40
_GOOD_LENGTH = 70


@dataclass
class Tally:
    """Some reviews. Each counts once for a topic, however often it comes back to it."""

    reviews: int = 0
    read: int = 0
    """Those that are neither empty nor in another language. Shares are of these."""
    topics: Counter[Topic] = field(default_factory=Counter)

    @property
    def too_small(self) -> bool:
        return self.read < FEWEST_REVIEWS

    def share(self, theme: str | None, polarity: Polarity | None) -> float:
        return self.topics[theme, polarity] / max(self.read, 1)


class Example(NamedTuple):
    merit: float
    number: int
    pieces: list[tuple[str, str]]


class Summary:
    def __init__(self, groupings: Sequence[Grouping], listed: Sequence[str] = ()) -> None:
        """`listed` are the user's themes, which are shown even if nobody mentions them."""
        self.groupings, self._listed = groupings, listed
        self.whole = Tally()
        self.groups = [[Tally() for _ in grouping.names] for grouping in groupings]
        self.outcomes: Counter[Outcome] = Counter()
        self.languages: Counter[str] = Counter()
        self.doubtful: Counter[Topic] = Counter()
        """Reviews that have only doubtful verdicts on the topic."""
        self.columns: dict[str, int] = {}
        """The input's other columns, each with its place."""
        self.examples: dict[Topic, Example] = {}
        self._words: dict[Topic, Counter[str]] = defaultdict(Counter)

    def add(self, review: Review) -> Review:
        topics = topics_of(review.verdicts)
        own = (tallies[place] for tallies, place in zip(self.groups, review.groups, strict=True))
        for tally in (self.whole, *own):
            tally.reviews += 1
            tally.read += bool(review.text.strip()) and not review.other_language
            tally.topics.update(topics)
        self.doubtful.update(topics - topics_of([v for v in review.verdicts if not v.doubtful]))
        self.outcomes[review.outcome] += 1
        if review.other_language:
            self.languages[review.other_language] += 1
        for column in review.columns:
            self.columns.setdefault(column, len(self.columns))
        for verdict in review.verdicts:
            self._count_words(review, verdict)
            self._consider_example(review, verdict)
        return review

    @property
    def themes(self) -> list[str]:
        """The most mentioned first, and those that name no subject last."""
        mentioned = (theme for theme, _ in self.whole.topics if theme is not None)
        return sorted(
            {*self._listed, *mentioned},
            key=lambda theme: (
                theme == OTHER,
                is_vague(theme),
                -self.whole.topics[theme, None],
                theme,
            ),
        )

    @property
    def subjects(self) -> list[str]:
        return [theme for theme in self.themes if not is_vague(theme)]

    def leading(self, polarity: Polarity, most: int, tally: Tally | None = None) -> list[str]:
        """The subjects with the most reviews of this polarity."""
        counts = (tally or self.whole).topics
        raised = (theme for theme in self.subjects if counts[theme, polarity])
        return sorted(raised, key=lambda theme: -counts[theme, polarity])[:most]

    def common_words(self, theme: str, polarity: Polarity | None, most: int) -> list[str]:
        """The opinions of that polarity; or, for None, the names of the aspects."""
        counts = self._words[theme, polarity]
        repeated = [words for words, count in counts.most_common(most) if count > 1]
        return repeated or list(counts)[:2]

    def _count_words(self, review: Review, verdict: Verdict) -> None:
        named = [(verdict.aspect, None)] if verdict.aspect else []
        agreeing = [opinion for opinion in verdict.opinions if opinion.polarity == verdict.polarity]
        for span, polarity in [*named, *agreeing]:
            if span[1] - span[0] <= _LONGEST_WORDS:
                counts = self._words[verdict.theme, polarity]
                counts[" ".join(review.words(span).lower().split())] += 1
                if len(counts) > 2 * _WORDS_KEPT:
                    kept = dict(counts.most_common(_WORDS_KEPT))
                    self._words[verdict.theme, polarity] = Counter(kept)

    def _consider_example(self, review: Review, verdict: Verdict) -> None:
        """The best is sure, fits a line, names what it judges, and has no other verdict in it."""
        start, end = verdict.quote
        merit = (
            verdict.probability
            + 0.2 * bool(verdict.aspect and verdict.opinions)
            - abs(end - start - _GOOD_LENGTH) / 400
        )
        topic = verdict.theme, verdict.polarity
        best = self.examples.get(topic)
        if best and merit <= best.merit:
            return
        others = (other for other in review.verdicts if start <= other.quote[0] < end)
        merit -= 0.2 * any((other.theme, other.polarity) != topic for other in others)
        merit -= 0.2 * any(opinion.polarity != verdict.polarity for opinion in verdict.opinions)
        if not best or merit > best.merit:
            pieces = list(quote_pieces(review, verdict))
            self.examples[topic] = Example(merit, self.whole.reviews, pieces)


def is_vague(theme: str) -> bool:
    """Whether it fails to say what a verdict is about."""
    return theme.casefold() in ("overall", "general", OTHER)


def topics_of(verdicts: Sequence[Verdict]) -> set[Topic]:
    return {
        (theme, polarity)
        for verdict in verdicts
        for theme in (verdict.theme, None)
        for polarity in (verdict.polarity, None)
    }
