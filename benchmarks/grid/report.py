"""The docs' tables, from `results/runs.csv`. Each stands between two comments."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from benchmarks.grid.ledger import read_entries, triplet_counts
from benchmarks.grid.summaries import Runs, mean

PAGE = Path("docs/accuracy.md")

_BENCHMARKS = {"rest14": "Rest14", "laptop14": "Laptop14", "twitter": "Twitter", "mams": "MAMS"}
_VARIANTS = {"": "", "unjoined": " without joined sentences", "no-views": " without views"}


def markdown(
    header: Sequence[str], rows: Iterable[Sequence[str]], published: Sequence[Sequence[str]] = ()
) -> str:
    """Rows that no run has filled are left out, and so is a table without any."""
    filled = [row for row in rows if any(row[1:])]
    lines = [header, ["---"] * len(header), *filled, *published]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) if filled else ""


def _paper(runs: Runs) -> str:
    sets = list(_BENCHMARKS)[:3]

    def ours(label: str, variant: str, protocol: str) -> list[str]:
        return [f"{label}, {protocol}", *(runs.scores("paper", variant, d, protocol) for d in sets)]

    names = {
        "`paper`": "",
        "`paper` on 90% of the training set": "with-dev",
        "`paper` without the knowledge loss": "without-kg-loss",
        "`paper` on published parses": "published",
        "Plain BERT": "no-views",
    }
    rows = [
        ours(*name, protocol) for name in names.items() for protocol in ("held-out", "best-on-test")
    ]
    for label, variant, over in (
        ("Gain of `paper` over plain BERT", "", "no-views"),
        ("Gain from dropping the knowledge loss", "without-kg-loss", ""),
        ("Gain from the published parses", "published", ""),
    ):
        rows.append([f"{label}, held-out", *(runs.gain("paper", variant, over, d) for d in sets)])
    published = [
        ["CMV-Fuse as published", "87.76 / 81.99", "81.16 / 77.75", "78.13 / 77.06"],
        ["BERT as published", "85.62 / 78.28", "77.58 / 72.38", "75.28 / 74.11"],
    ]
    return markdown(["", *(_BENCHMARKS[d] for d in sets)], rows, published)


def _recipes(runs: Runs) -> str:
    rows = []
    for recipe in ("fast", "best"):
        for variant, label in _VARIANTS.items():
            scores = (runs.scores(recipe, variant, d) for d in _BENCHMARKS)
            rows.append([f"`{recipe}`{label}", *scores])
        gains = (runs.gain(recipe, "", "no-views", d) for d in _BENCHMARKS)
        rows.append([f"`{recipe}`: what the views add", *gains])
    records = ["Records without an LLM, mostly best-on-test", "90.33", "86.21", "79.76", "86.08"]
    return markdown(["Held-out", *_BENCHMARKS.values()], rows, [records])


def _ablation(variants: dict[str, str], over: str) -> Callable[[Runs], str]:
    def table(runs: Runs) -> str:
        rows = [
            [
                f"{label} (`{recipe}`)",
                runs.scores(recipe, variant, "rest14"),
                runs.gain(recipe, variant, over, "rest14"),
            ]
            for recipe in ("quick", "paper")
            if all(runs.of(recipe, variant, "rest14") for variant in variants)
            for variant, label in variants.items()
        ]
        return markdown(
            ["Rest14, held-out", "Accuracy / macro-F1", f"Gain over: {variants[over].lower()}"],
            rows,
        )

    return table


def _structure(runs: Runs) -> str:
    sets, rows = ("rest14", "laptop14"), []
    for recipe in ("paper", "fast", "best"):
        for variant, label in _VARIANTS.items():
            arts = [mean(runs.of(recipe, variant, f"{d}-arts"), "robustness") for d in sets]
            implicit = [mean(runs.of(recipe, variant, f"{d}-implicit"), "accuracy") for d in sets]
            rows.append([f"`{recipe}`{label}", *arts, *implicit])
        gains = [
            runs.gain(recipe, "", "no-views", f"{d}-{s}")
            for s in ("arts", "implicit")
            for d in sets
        ]
        rows.append([f"`{recipe}`: what the views add", *gains])
    published = [
        ["BERT as published", "54.8", "50.9", "", ""],
        ["Best published", "66.2", "60.8", "", ""],
    ]
    header = [f"{name}, {_BENCHMARKS[d]}" for name in ("ARTS score", "Implicit") for d in sets]
    return markdown(["Held-out", *header], rows, published)


def _few_examples(runs: Runs) -> str:
    rows = []
    for size in ("50", "200", "1000"):
        bare, ready = f"{size}-from-encoder", f"{size}-from-ready"
        scores = [runs.scores("fast", variant, "twitter") for variant in (bare, ready)]
        rows.append([size, *scores, runs.gain("fast", ready, bare, "twitter")])
    return markdown(["Twitter aspects", "From the encoder", "From the ready model", "Gain"], rows)


def _triplet_f1(runs: Runs, *key: str) -> str:
    entries = runs.of(*key)
    return f"{mean(entries, 'triplet_f1')} ({len(entries)})" if entries else ""


def _graphs(recipe: str) -> Callable[[Runs], str]:
    settings = {
        "Restaurants": ("", "aste_rest14"),
        "Laptops, never seen": ("", "aste_laptop14"),
        "Restaurants, from 200 sentences": ("few-", "aste_rest14"),
        "Laptops, never seen, from the same 200": ("few-", "aste_laptop14"),
    }

    def table(runs: Runs) -> str:
        rows = []
        for label, (size, dataset) in settings.items():
            *controls, typed = (f"{size}{kind}-graphs" for kind in ("no", "random", "typed"))
            scores = [_triplet_f1(runs, recipe, name, dataset) for name in (*controls, typed)]
            gains = [runs.gain(recipe, typed, name, dataset, triplet_counts) for name in controls]
            rows.append([label, *scores, *gains])
        columns = ["No graphs", "Random graphs", "Typed graphs", "Gain over none", "Over random"]
        return markdown([f"`{recipe}`: triplet F1", *columns], rows)

    return table


def _triplets(runs: Runs) -> str:
    variants = {"aste_rest14": "typed-graphs", "aste_laptop14": ""}
    rows = [
        [f"`{recipe}`", *(_triplet_f1(runs, recipe, name, d) for d, name in variants.items())]
        for recipe in ("small", "fast")
    ]
    published = [
        ["Span-ASTE, as published", "71.9", "59.4"],
        ["The best published on roberta-base", "75.6", "63.6"],
    ]
    return markdown(["Triplet F1", "Restaurants", "Laptops"], rows, published)


_VIEWS = ("amr", "syn", "kg", "amr+syn", "amr+kg", "syn+kg", "amr+syn+kg")
TABLES: dict[str, Callable[[Runs], str]] = {
    "paper": _paper,
    "recipes": _recipes,
    "views": _ablation({"no-views": "No views"} | {f"concat-{v}": v for v in _VIEWS}, "no-views"),
    "losses": _ablation(
        {"": "All losses", "no-contrastive": "No contrastive loss"}
        | {f"no-{name}-loss": f"No {name} loss" for name in ("syn", "amr", "kg")}
        | {"random-graphs": "Random graphs"},
        "",
    ),
    "structure": _structure,
    "few-examples": _few_examples,
    "small-graphs": _graphs("small"),
    "fast-graphs": _graphs("fast"),
    "triplets": _triplets,
}


def with_tables(page: str, runs: Runs) -> str:
    return re.sub(
        r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)",
        lambda match: match[1] + TABLES[match[2]](runs) + match[3],
        page,
        flags=re.DOTALL,
    )


def write_tables() -> None:
    page = with_tables(PAGE.read_text(encoding="utf-8"), Runs(read_entries()))
    PAGE.write_text(page, encoding="utf-8")
