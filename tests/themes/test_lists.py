import pytest

from cmvfuse.errors import InputError
from cmvfuse.themes import Theme, read_themes

LISTED = [Theme("Fit", ("size", "runs small")), Theme("price")]


@pytest.mark.parametrize(
    "lines",
    [
        "Fit: size, runs small\nprice\n",
        "\ufeff# Ours\r\n\r\nFit\tsize\truns small\r\nprice:\r\n",
        '"Fit",size,"runs  small"\nprice,,\nfit,size',
    ],
)
def test_a_file_gives_names_and_examples(lines, tmp_path):
    (path := tmp_path / "themes.txt").write_text(lines, encoding="utf-8", newline="")
    assert read_themes(path) == read_themes(str(path)) == LISTED


def test_python_values_give_the_same():
    assert read_themes({"Fit": ["size", "runs small"], "price": None}) == LISTED
    assert read_themes({"Fit": "size, runs small", "price": []}) == LISTED
    assert read_themes(" fit,, price,FIT") == read_themes(["fit", "price"])
    assert read_themes(" Auto ") == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (" , ", "empty"),
        ("Other", "empty"),
        (3, "not a list"),
        (["fit", 3], "not a string"),
        ("x" * 5000, "over 100 characters"),
        (map(str, range(201)), "more than 200 themes"),
        ({"fit": map(str, range(201))}, "more than 200 examples"),
        ("mistyped.txt", "mistyped.txt"),
    ],
)
def test_a_bad_list_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        read_themes(given)
