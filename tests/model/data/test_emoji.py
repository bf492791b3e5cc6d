import pytest

from cmvfuse.model.data.emoji import with_emoji_named


@pytest.mark.parametrize(
    ("word", "read"),
    [
        (" 👍", " thumbs up sign"),
        ("👍🏽", " thumbs up sign"),
        ("❤️👎", " heavy black heart thumbs down sign"),
        (" ★★☆", " ★★☆"),
        (" café", " café"),
    ],
)
def test_emoji_are_read_by_name_and_nothing_else_changes(word, read):
    assert with_emoji_named(word) == read
