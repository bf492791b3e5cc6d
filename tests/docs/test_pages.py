"""The pages name only what exists."""

import re

import pytest

from tests.conftest import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("src/cmvfuse/bundled/*/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_equation_has_its_code():
    rows = re.findall(
        r"^\| ([\d, in]+) \|.*\| `(model/\S+)` \| `(\w+)` \|$",
        (ROOT / "docs/development.md").read_text(encoding="utf-8"),
        re.MULTILINE,
    )
    assert {int(n) for row in rows for n in re.findall(r"\d+", row[0])} == set(range(1, 22))
    for _, path, name in rows:
        assert re.search(rf"^(class|def) {name}\b", (ROOT / path).read_text(), re.MULTILINE)
