import pickle

import pytest

from cmvfuse.formats import layout, schema, shards
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.pipeline.knowledge.stage import make_task
from cmvfuse.pipeline.knowledge.table import stage as table_stage
from cmvfuse.pipeline.runner.stage import run_view_stage
from cmvfuse.settings import Settings
from cmvfuse.system.files import read_json
from tests.tiny import write_shards

SENTENCES = [["The", "Soups", "ate", "naan", "!"], ["was", "it", "soup"]]


@pytest.fixture
def run_stages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [{"id": number, "words": words} for number, words in enumerate(SENTENCES)]
    write_shards(layout.SENTENCES, "train", rows, schema.SENTENCES, {})

    def run(vectors, **views):
        (tmp_path / "own.txt").write_text(vectors)
        settings = Settings(train_knowledge={"path": "own.txt"}, views=views)
        table_stage.run(settings)
        run_view_stage("lookup_knowledge", settings)
        table = shards.open_split(layout.KNOWLEDGE, "train")
        report = read_json(layout.REPORTS / "lookup_knowledge.json")
        return table["knowledge_rows"].to_pylist(), report

    return run


def test_words_find_their_rows_and_coverage_is_reported(run_stages, capsys):
    rows, report = run_stages("soup 1 0\neat 0 1\nwa 1 1\nthe 1 2\n")
    assert rows == [[3, 0, 1, -1, -1], [-1, -1, 0]]
    assert (report["content_words"], report["covered"], report["coverage"]) == (4, 3, 0.75)
    assert "Warning" not in capsys.readouterr().err
    load = pickle.loads(pickle.dumps(make_task(layout.KNOWLEDGE_TABLE).load))
    assert load(None)([{"words": ["eating"]}]) == [{"knowledge_rows": [1]}]


def test_a_table_that_shares_no_word_gives_a_warning(run_stages, capsys):
    rows, report = run_stages("suppe 1 0\nessen 0 1\n")
    assert rows == [[-1] * 5, [-1] * 3]
    assert report["coverage"] == 0
    assert "Warning: the knowledge table has none of the 4" in capsys.readouterr().err


def test_a_view_that_is_off_reads_nothing(run_stages, capsys):
    rows, _ = run_stages("not a file of vectors at all", knowledge=False)
    assert rows == [None, None]
    assert KnowledgeTable.load(layout.KNOWLEDGE_TABLE).words == []
    assert "Warning" not in capsys.readouterr().err
