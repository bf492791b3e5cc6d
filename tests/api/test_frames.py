"""Data frames into `predict`, and out of it."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import cmvfuse
from cmvfuse.cli.predict import predict

SOUP, ROOM = "The soup was cold, the tea hot.", "A lovely room."
COLUMNS = {"text": "Body"}


@pytest.fixture(scope="module")
def predictor(tiny_trained):
    return cmvfuse.load(tiny_trained)


@pytest.fixture
def frame():
    cells = {
        "Body": [SOUP, SOUP, None, ROOM],
        "aspect": ["soup", "tea", pd.NA, "room"],
        "stars": [2, 2, 3, np.nan],
    }
    return pd.DataFrame(cells, index=pd.Index(list("abcd"), name="key"))


def test_a_pandas_frame_keeps_its_index_and_gives_the_commands_table(
    predictor, tiny_trained, frame, tmp_path
):
    predictions = predictor.predict(frame, columns=COLUMNS, extract=False)
    assert isinstance(predictions, list)
    assert [p.text for p in predictions] == [SOUP, "", ROOM]
    table = predictions.to_pandas()
    assert (table.index.name, list(table.index)) == ("key", list("aacd"))
    assert table["aspect"].fillna("").tolist() == ["soup", "tea", "", "room"]

    frame.to_parquet(tmp_path / "in.parquet", index=False)
    files = {"files": [tmp_path / "in.parquet"], "output": tmp_path / "out.parquet"}
    predict(**files, model=str(tiny_trained), columns=["text=Body"], extract=False)
    assert predictions.to_arrow().equals(pq.read_table(files["output"]))
    assert predictions.to_dataset().to_list() == predictions.to_polars().to_dicts()

    predictions.reverse()
    assert list(predictions.to_pandas().index) == list("dcaa")


def test_polars_and_single_columns_give_the_same_answers(predictor, frame):
    expected = predictor.predict(frame, columns=COLUMNS)
    assert predictor.predict(pl.from_pandas(frame), columns=COLUMNS) == expected
    texts, aspects = [SOUP, None, ROOM], [["soup", "tea"], None, ["room"]]
    arrays = pd.Series([terms and np.array(terms) for terms in aspects])
    for given in (
        (pd.Series(texts), arrays),
        (pl.Series(texts), pl.Series(aspects)),
        (pd.DataFrame({"text": texts, "aspects": arrays}),),
    ):
        assert [p.aspects for p in predictor.predict(*given)] == [p.aspects for p in expected]


def test_no_texts_give_an_empty_table(predictor, frame):
    table = predictor.predict(frame[:0], columns=COLUMNS).to_pandas()
    assert table.empty and "polarity" in table


@pytest.mark.parametrize(
    ("arguments", "columns", "cause"),
    [
        ((None,), None, "NoneType"),
        ((b"tea",), None, "bytes"),
        (({"text": ["tea"]},), None, "dict"),
        ((["tea", 3],), None, "not a string"),
        ((["tea"], 3), None, "`aspects` is of the type int"),
        (("tea", 3), None, r"aspects\[0\]"),
        ((["tea"], [[], []]), None, "one entry for each"),
        ((["tea"],), COLUMNS, "strings"),
        (([{"text": "tea"}],), "text", "pass a dict"),
        (([{"text": "tea"}],), COLUMNS, "no column is named Body"),
        ((pd.DataFrame([["a", "b"]], columns=["text", "text"]),), None, "same name"),
    ],
)
def test_wrong_arguments_are_named(predictor, arguments, columns, cause):
    with pytest.raises(cmvfuse.CmvfuseError, match=cause):
        predictor.predict(*arguments, columns=columns)
