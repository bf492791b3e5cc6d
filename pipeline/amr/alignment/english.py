"""English word classes and fixed expressions, in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(phrase.split()) for phrase in text.split(","))


PARTICLES = _words("up out off down away back apart")
PREPOSITIONS = _words(
    """
    about above across after against along among amongst around as at before behind below beneath
    beside besides between beyond by despite down during except for from in inside into like near of
    off on onto out outside over per since through throughout till to toward towards under unlike
    until up upon via with within without
    """
)
SUBORDINATORS = _words(
    "although because if once so than that though unless when whenever where whereas whether while"
)
POSSESSIVES = _words("my your his her its our their thy")
PRONOUNS = {
    "i": _words("i me my mine myself im ive"),
    "you": _words("you your yours yourself yourselves u ur ya thou thee thy"),
    "he": _words("he him his himself"),
    "she": _words("she her hers herself"),
    "it": _words("it its itself"),
    "we": _words("we us our ours ourselves"),
    "they": _words("they them their theirs themselves em"),
}
PRONOUN_OF = {form: pronoun for pronoun, forms in PRONOUNS.items() for form in forms}
ADVERBS = _words(
    "here there now then today tonight tomorrow yesterday always never ever often sometimes again"
)
ARTICLES = _words("a an the")
QUESTION_WORDS = _words("what who whom whose which where when why how")
FUNCTION_WORDS = (
    PREPOSITIONS
    | SUBORDINATORS
    | QUESTION_WORDS
    | frozenset(PRONOUN_OF)
    | _words(
        """
        a an the this these those there and or but not n't no am is are was were be been being 's 'm
        're 've 'd 'll do does did have has had having will would shall should wo ca can could may
        might must -lrb- -rrb-
        """
    )
)

FIXED_EXPRESSIONS = _phrases(
    """
    according to, ahead of, all over, all right, along with, apart from, as for, as if, as long as,
    as soon as, as though, as to, as well, as well as, aside from, at all, at first, at last,
    at least, at once, because of, by means of, by the way, due to, each other, even if,
    even though, except for, for example, for instance, in addition, in case, in fact, in front of,
    in order that, in order to, in spite of, instead of, just as, next to, no longer, no one,
    not only, of course, on top of, one another, out of, rather than, so as to, so that, such as,
    thanks to, above all, after all, all at once, all of a sudden, all the same, as a result,
    at any rate, by no means, first of all, in any case, in addition to, in general,
    in other words, in particular, in terms of, in vain, just the same, let alone, on account of,
    on behalf of, on the contrary, on the other hand, other than, owing to, prior to,
    regardless of, right away, so far, so long as, together with, with regard to, with respect to
    """
)
VERB_EXPRESSIONS = _phrases(
    """
    belong to, believe in, care about, care for, come across, come on, consist of, deal with,
    depend on, get rid of, go on, have to, listen to, look after, look at, look for,
    look forward to, look like, make sure, rely on, take care of, take place, think about,
    think of, wait for, account for, call for, come true, come upon, cope with, count on,
    fall asleep, fall in love, figure out, get along, give birth, keep on, make fun of,
    make up for, pay attention, put up with, run into, run out of, take advantage of, take part
    """
)
"""The first word may be inflected."""

NUMBERS = {
    word: value
    for words, values in (
        (
            """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
            fifteen sixteen seventeen eighteen nineteen""",
            range(20),
        ),
        (
            """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
            thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth""",
            range(1, 20),
        ),
        ("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10)),
        ("hundred thousand million billion trillion", (100, 10**3, 10**6, 10**9, 10**12)),
        ("once twice dozen", (1, 2, 12)),
    )
    for word, value in zip(words.split(), values, strict=True)
}
MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
MONTH_OF = {
    form: month
    for month, name in enumerate(MONTHS, 1)
    for form in (name, name[:3], f"{name[:3]}.", name[:4], f"{name[:4]}.")
}
SCALES = _words("hundred thousand million billion trillion")


def is_punctuation(word: str) -> bool:
    return not any(map(str.isalnum, word))


def is_content(word: str) -> bool:
    return word not in FUNCTION_WORDS and not is_punctuation(word)
