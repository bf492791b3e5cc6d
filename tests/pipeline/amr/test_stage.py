import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest
import torch
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer
from tokenizers.models import BPE

from cmvfuse.errors import ModelError, SettingsError, StorageError
from cmvfuse.formats import layout
from cmvfuse.formats.checksums import write_checksums
from cmvfuse.formats.shards import write_shard
from cmvfuse.pipeline.amr.backends import checkpoints
from cmvfuse.pipeline.amr.backends.seq2seq import GraphParser
from cmvfuse.pipeline.amr.backends.torch_engine import TorchEngine
from cmvfuse.pipeline.amr.stage import make_task
from cmvfuse.pipeline.runner.stage import run_view_stage
from cmvfuse.settings import Settings
from cmvfuse.settings.pipeline import AmrSettings
from tests.pipeline.amr import tiny_parsers
from tests.pipeline.amr.graphs import meaning
from tests.pipeline.amr.tiny_parsers import GRAPHS, amrlib_options, edit_config
from tests.tiny import zero_a_block

ROWS = [{"words": sentence.split()} for sentence in GRAPHS]
MEANINGS = [meaning(graph) for graph in GRAPHS.values()]
BACKENDS = {"t5": "amrlib", "bart": "amrlib", "amrbart": "amrbart"}


@pytest.fixture(scope="module", autouse=True)
def cache_home(tmp_path_factory):
    """Converted models go here, while downloads stay where they are."""
    from huggingface_hub.constants import HF_HOME

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    tiny_parsers.make_amrlib_t5(folder / "t5")
    tiny_parsers.make_amrlib_bart(folder / "bart")
    sources = tiny_parsers.make_amrbart(folder / "amrbart")
    (folder / "amrbart_sources.json").write_text(json.dumps(sources))
    return folder


def load(**settings):
    return pickle.loads(pickle.dumps(make_task(AmrSettings(**settings)).load))(None)


def on_torch(kind, source, device="cpu", beams=1):
    checkpoint = checkpoints.load_checkpoint(kind, str(source))
    engine = TorchEngine(checkpoint, torch.device(device))
    return GraphParser(engine, checkpoint.tokenizer, checkpoint.dialect, beams, 1024)


def meanings(rows):
    return [row and meaning(row["amr"]) for row in rows]


def copy_of(folder, tmp_path):
    return Path(shutil.copytree(folder, tmp_path / "copy"))


@pytest.mark.parametrize("beams", [1, 3])
@pytest.mark.parametrize(("name", "backend"), BACKENDS.items())
def test_both_engines_give_the_graphs_that_a_checkpoint_was_taught(models, name, backend, beams):
    assert meanings(load(backend=backend, path=models / name, beams=beams)(ROWS)) == MEANINGS
    assert meanings(on_torch(backend, models / name, beams=beams)(ROWS)) == MEANINGS


def test_amrlib_reads_the_same_folder_the_same_way(models):
    from amrlib.models.parse_xfm.inference import Inference

    theirs = Inference(str(models / "t5"), num_beams=1).parse_sents(list(GRAPHS), False)
    assert meanings(load(path=models / "t5")(ROWS)) == [meaning(graph) for graph in theirs]


def test_amrbart_gets_the_input_that_it_was_trained_on(models):
    tokenizer = checkpoints.load_checkpoint("amrbart", str(models / "amrbart")).tokenizer
    expected = json.loads((models / "amrbart_sources.json").read_text())
    assert [tokenizer.encode(sentence).ids for sentence in GRAPHS] == expected


def test_amrbart_by_name(models, tmp_path, monkeypatch):
    """The name is looked up in Hugging Face's cache, laid out as a download leaves it."""
    repository, commit = tmp_path / "models--someone--amrbart", "0" * 40
    shutil.copytree(models / "amrbart", repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert meanings(load(backend="amrbart", model="someone/amrbart")(ROWS)) == MEANINGS
    with pytest.raises(ModelError, match="hf download someone/absent"):
        load(backend="amrbart", model="someone/absent")


def test_a_graph_cut_at_the_models_limit_is_a_failure(models, tmp_path):
    folder = copy_of(models / "bart", tmp_path)
    edit_config(folder, task_specific_params=amrlib_options(models / "bart-base", max_out_len=12))
    for parser in (load(path=folder), on_torch("amrlib", folder)):
        assert meanings(parser(ROWS)) == [MEANINGS[0], None, None]


def test_pickled_weights_run_no_code(models, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    folder = copy_of(models / "amrbart", tmp_path)
    torch.save({"weight": MakesAFolder()}, folder / "pytorch_model.bin")
    with pytest.raises(ModelError, match="hold code"):
        load(backend="amrbart", path=folder)
    assert not (tmp_path / "ran").exists()


def test_missing_weights_are_not_made_up(models, tmp_path):
    folder = copy_of(models / "amrbart", tmp_path)
    edit_config(folder, decoder_layers=2)
    with pytest.raises(ModelError, match="lacks weights"):
        load(backend="amrbart", path=folder)


def test_a_folder_for_another_backend_is_refused(models):
    with pytest.raises(ModelError, match=r"task_specific_params\.parse_amr"):
        load(path=models / "amrbart")
    with pytest.raises(ModelError, match="graph tokens"):
        load(backend="amrbart", path=models / "bart-base")
    with pytest.raises(ModelError, match="another kind of parser"):
        load(path=layout.BUNDLED / "biaffine")


def test_settings_that_name_no_model(tmp_path):
    with pytest.raises(ModelError, match="does not exist"):
        load(path=tmp_path / "absent")
    (archive := tmp_path / "model.tar").write_bytes(b"\0" * 100)
    with pytest.raises(ModelError, match="unpack"):
        load(path=archive)
    with pytest.raises(SettingsError, match="no such model"):
        load(model="parse_xfm_bart_base")


def test_a_newer_adapter_is_refused(tmp_path):
    card = {"format_version": 99, "base": "", "pieces": []}
    (tmp_path / "parser.json").write_text(json.dumps(card))
    with pytest.raises(StorageError, match="upgrade"):
        load(path=tmp_path)


def test_identity_follows_content_and_what_changes_the_output(models, tmp_path):
    def identity(**settings):
        return make_task(AmrSettings(**settings)).identity

    folder = copy_of(models / "bart", tmp_path)
    before = identity(path=folder)
    assert before == identity(path=models / "bart") != identity(path=folder, beams=2)
    edit_config(folder, dropout=0.5)
    assert identity(path=folder) != before
    assert identity(backend="direct", beams=2) == identity(backend="direct") != identity()


def test_an_earlier_releases_conversion_is_made_again(models, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    load(path=models / "bart")
    (tokenizer,) = tmp_path.rglob("tokenizer.json")
    Tokenizer(BPE()).save(str(tokenizer))
    for name in ("checksums.json", "version.txt"):
        tokenizer.with_name(name).unlink()
    assert meanings(load(path=models / "bart")(ROWS)) == MEANINGS


def test_the_caches_key_follows_a_hub_models_revision_and_the_precision(models, hub, tmp_path):
    name, folder = "someone/amrbart", copy_of(models / "amrbart", tmp_path)
    first = hub.publish(name, folder)
    task = make_task(AmrSettings(backend="amrbart", model=name))
    before = task.cache_identity("cpu")
    assert before == task.cache_identity("cpu") != task.cache_identity("cuda")
    edit_config(folder, dropout=0.5)
    assert hub.publish(name, folder) != first
    snapshot_download(name)  # The user updates their copy.
    assert task.cache_identity("cpu") != before


def test_a_damaged_conversion_is_made_again(models, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    load(path=models / "bart")
    (weights,) = tmp_path.rglob("model.bin")
    zero_a_block(weights)
    assert meanings(load(path=models / "bart")(ROWS)) == MEANINGS


@pytest.mark.skipif(shutil.which("nvidia-smi") is not None, reason="a GPU needs torch")
def test_a_converted_model_parses_without_torch(models):
    load(path=models / "bart")
    code = f"""
import sys
from cmvfuse.pipeline.amr.stage import AmrSettings, make_task
assert make_task(AmrSettings(path={str(models / "bart")!r})).load(None)({ROWS!r})[0]["amr"]
assert not {{"torch", "transformers", "unidecode"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_parses_made_elsewhere(tmp_path):
    path = tmp_path / "graphs.amr"
    path.write_text("".join(f"# ::snt {text}\n{graph}\n\n" for text, graph in GRAPHS.items()))
    assert meanings(load(path=path)(ROWS)) == MEANINGS


def test_the_direct_backend_gives_edges_and_no_graph():
    (row,) = load(backend="direct")([{"words": ["The", "food", "was", "great"]}])
    assert row["amr"] is None
    assert {1, 3} in [{edge["source"], edge["target"]} for edge in row["amr_edges"]]


@pytest.mark.parametrize("view", [True, False])
def test_the_stage_keeps_the_row_of_a_sentence_that_fails(models, tmp_path, monkeypatch, view):
    monkeypatch.chdir(tmp_path)
    words = [ROWS[0]["words"], ["food"] * 200, ROWS[1]["words"]]
    shard = Path("train/00000.arrow")
    write_shard(layout.SENTENCES / shard, pa.table({"id": [0, 1, 2], "words": words}), {})
    write_checksums(layout.SENTENCES)
    settings = {"parse_amr": {"path": models / "bart"}, "runner": {"max_failed_share": 0.5}}
    run_view_stage("parse_amr", Settings(views={"amr": view}, **settings))
    graphs = pa.ipc.open_stream(layout.AMR / shard).read_all()["amr"].to_pylist()
    expected = [MEANINGS[0], None, MEANINGS[1]] if view else [None] * 3
    assert [graph and meaning(graph) for graph in graphs] == expected
    assert json.loads(Path("reports/parse_amr.json").read_text())["failed"] == int(view)


REVIEWS = [
    {"words": sentence.split()}
    for sentence in (
        "The soup was not hot .",
        "I love the screen , but the battery dies after two hours .",
        "An imperative upgrade .",
        "Nice lamp(s) :) shame about the </s> plug :(",
        "?!",
    )
]


@pytest.fixture(scope="module")
def bundled():
    return load()


def test_the_bundled_model_knows_negation_and_contrast(bundled):
    (_, soup), (top, screen) = meanings(bundled(REVIEWS[:2]))
    assert {("hot-05", ":polarity", "-"), ("hot-05", ":ARG1", "soup")} <= soup.keys()
    assert top == "contrast-01"
    assert {("love-01", ":ARG1", "screen"), ("temporal-quantity", ":quant", "2")} <= screen.keys()


def test_batch_mates_change_nothing(bundled):
    assert bundled(REVIEWS) == [bundled([row])[0] for row in REVIEWS]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_transformers_agrees_with_int8(bundled, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    assert on_torch("adapter", layout.BUNDLED / "amr", device)(REVIEWS[:2]) == bundled(REVIEWS[:2])
