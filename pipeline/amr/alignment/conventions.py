"""The words that AMR's abstract concepts and roles stand for. EM starts from these."""

from cmvfuse.pipeline.amr.alignment.english import PRONOUNS

STRONG, WEAK = 0.9, 0.1

_PLACES = "in at on here there where from near inside under behind over"

# A concept's stem: its usual words | its occasional ones. Underscores join a span's words.
_CONCEPT_CUES = {
    "-": "not n't no never without nt cannot non neither nor no_longer dont didnt doesnt cant wont "
    "isnt wasnt | none nothing nobody no_one unless hardly lack",
    "+": "please | kindly",
    "-1": "last | latest final",
    "0:00": "midnight |",
    "12:00": "noon midday |",
    "after": "later | afterwards next since then following",
    "all": "| every everything whole",
    "also": "as_well in_addition | too either besides",
    "amr-choice": "or |",
    "amr-unknown": "what who whom whose which where when why how | whatever",
    "and": "& as_well_as plus | , ; : also + / - -- nor then",
    "be-destined-for": "for |",
    "be-from": "from |",
    "be-located-at": f"| {_PLACES}",
    "be-temporally-at": "| in at on when during",
    "before": "ago earlier | previously last past already",
    "by-oneself": "| alone myself yourself himself herself itself ourselves themselves",
    "cause": "because because_of due_to since therefore thus hence so_that thanks_to "
    "| so why for as from consequently then make reason result by",
    "contrast": "but however yet whereas | while though although still instead nevertheless",
    "distance-quantity": "| far",
    "dollar": "$ buck |",
    "equal": "as | same just_as so make",
    "ever": "never |",
    "except": "apart_from aside_from other_than | but save",
    "exemplify": "example instance such_as e.g. | like",
    "have": "| with 's 've got",
    "have-concession": "but although though however yet despite nevertheless even_if even_though "
    "| still anyway",
    "have-condition": "if unless | otherwise when then as_long_as",
    "have-frequency": "| times once twice",
    "have-manner": "| how way by with",
    "have-purpose": "| for to",
    "include": "among out_of | of with",
    "infer": "| so then therefore must",
    "instead-of": "instead rather_than | rather but",
    "interrogative": "? | whether if",
    "less": "fewer |",
    "likely": "probably |",
    "location": "where | somewhere place",
    "manner": "| how way",
    "many": "| lot",
    "mean": "| : -- -",
    "monetary-quantity": "| price cost money much $",
    "more": "| further better rather",
    "most": "| best",
    "multi-sentence": "; | . ! ? : -- ... - ,",
    "multiple": "| hundreds thousands millions dozens",
    "need": "necessary |",
    "obligate": "must have_to necessary | got need shall should",
    "opine": "opinion | to for",
    "or": "| nor / ,",
    "percentage-entity": "% percent |",
    "permit": "| may can allow let",
    "person": "people | those one someone anyone men man",
    "place": "| where somewhere",
    "possible": "can could ca may might able perhaps maybe cannot cant unable impossible |",
    "rate-entity": "per every each | a / daily",
    "recommend": "should ought | better",
    "relative-position": "| from away",
    "request-confirmation": "? | right",
    "request-response": "| ?",
    "resemble": "like as_if as_though look_like | as just_as similar unlike different",
    "say": "| :",
    "sum-of": "plus and |",
    "temporal-quantity": "| time long while",
    "thing": "| what whatever something how",
    "this": "these |",
    "that": "those |",
    "truth-value": "whether if | ?",
    "we": "| 's",
}

CONCEPT_CUES: dict[str, dict[str, float]] = {
    stem: {
        word.replace("_", " "): strength
        for words, strength in zip(cues.split("|"), (STRONG, WEAK), strict=True)
        for word in words.split()
    }
    for stem, cues in _CONCEPT_CUES.items()
}
for _pronoun, _forms in PRONOUNS.items():
    CONCEPT_CUES.setdefault(_pronoun, {}).update(dict.fromkeys(_forms, 1.0))

_ROLE_CUES = {
    ":accompanier": "with along_with among",
    ":beneficiary": "for to",
    ":cause": "because from of",
    ":compared-to": "than as",
    ":concession": "although though despite but even_if even_though in_spite_of yet while however",
    ":condition": "if unless when as_long_as in_case once",
    ":consist-of": "of",
    ":destination": "to into toward towards for onto",
    ":direction": "to toward towards into at up down",
    ":duration": "for during in throughout over until",
    ":example": "like such_as",
    ":extent": "for by",
    ":instrument": "with by on through",
    ":location": "in on at where from among over inside within throughout upon around all_over",
    ":manner": "with by in without as at through",
    ":medium": "in on via through",
    ":mod": "of",
    ":part": "of 's with in on",
    ":path": "through along across over down around via",
    ":poss": "of 's '",
    ":purpose": "to for in_order_to so_that so in_order_that so_as_to",
    ":quant": "of",
    ":source": "from of out_of off",
    ":time": "when at in on while as during whenever as_soon_as upon once just_as by",
    ":topic": "about on of over as_for as_to with",
}
ROLE_CUES = {
    role: frozenset(word.replace("_", " ") for word in words.split())
    for role, words in _ROLE_CUES.items()
}
