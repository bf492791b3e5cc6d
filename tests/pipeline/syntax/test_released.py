"""Checkpoints that SuPar itself builds and saves, against its own `predict`."""

import os
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import dill
import pytest
import supar
import torch
from supar.utils.transform import CoNLL, Tree

from cmvfuse.errors import ModelError
from cmvfuse.pipeline.syntax import stages as syntax_task
from cmvfuse.pipeline.syntax.checkpoint import read_checkpoint
from cmvfuse.pipeline.syntax.stages import CONSTITUENCY_PARSER, DEPENDENCY_PARSER
from cmvfuse.settings.pipeline import SyntaxSettings

pytestmark = pytest.mark.filterwarnings("ignore")

TRAINING = {
    "dependency": "".join(
        f"{at}\t{word}\t_\t_\t_\t_\t{head}\t{relation}\t_\t_\n"
        for at, word, head, relation in [(1, "The", 2, "det"), (2, "soup", 0, "root")]
    )
    + "\n",
    "constituency": "(TOP (S (NP (DT The) (JJ plain) (NN soup)) (S (VP (VBD was))) (. .)))\n",
}
SENTENCES = [["The", "Tent", "was", "very", "awful", "."], ["zip"], ["great", "unheard-of", "soup"]]
ROWS = [{"words": words} for words in SENTENCES]
TASKS = {"dependency": DEPENDENCY_PARSER, "constituency": CONSTITUENCY_PARSER}


def build(folder, name, encoder=None):
    """A small SuPar parser with random weights, saved as `folder / "model"`."""
    (folder / "train").write_text(TRAINING[name])
    (folder / "vectors").write_text("unk 1 0 2 1\ntent 0 1 1 3\nsoup 2 2 0 1\n")
    kind = supar.BiaffineDependencyParser if name == "dependency" else supar.CRFConstituencyParser
    sizes = "embed pretrained feat_embed char_embed char_hidden lstm_hidden arc_mlp span_mlp"
    torch.manual_seed(0)
    parser = kind.build(
        path=str(folder / "model"),
        train=str(folder / "train"),
        encoder="bert" if encoder else "lstm",
        bert=encoder and str(encoder),
        feat=["char"],
        embed=str(folder / "vectors"),
        unk="unk",
        min_freq=1,
        n_bert_layers=2,
        **{f"n_{size}": 4 for size in sizes.split()},
    )
    for parameter in parser.model.parameters():
        torch.nn.init.normal_(parameter, std=0.7)
    if name == "dependency":  # Training teaches it that `<bos>` is no relation.
        parser.model.rel_attn.weight.data[0, -1, -1] = -1e4
    parser.save(folder / "model")
    return parser


def supars_own(parser, name):
    options = {"tree": True, "proj": True} if name == "dependency" else {}
    predicted = parser.predict([*map(list, SENTENCES)], buckets=1, verbose=False, **options)
    if name == "dependency":
        return [{"heads": list(s.arcs), "relations": list(s.rels)} for s in predicted.sentences]
    return [
        {
            "constituents": [
                {"start": start, "end": end, "label": label}
                for start, end, label in Tree.factorize(sentence.trees)[1:]
            ]
        }
        for sentence in predicted.sentences
    ]


def load(name, **settings):
    return TASKS[name].task(SyntaxSettings(**settings)).load(None)


@pytest.mark.parametrize("name", TASKS)
@pytest.mark.parametrize("transformer", [False, True])
def test_a_checkpoint_parses_as_supar_does(tmp_path, tiny_encoder, name, transformer):
    theirs = build(tmp_path, name, tiny_encoder if transformer else None)
    ours = load(name, path=tmp_path / "model")
    assert ours(ROWS) == supars_own(theirs, name)
    awkward = ["(", ":)", "😍", "2 1/2", "<pad>", "[PAD]", "\u200d"]
    (row,) = ours([{"words": awkward}])
    assert row == ours([{"words": awkward}, {"words": awkward * 3}])[0]
    if name == "dependency":
        assert len(row["heads"]) == len(awkward)
        assert CoNLL.istree(row["heads"])


@pytest.mark.parametrize("transformer", [False, True])
def test_the_layout_of_supars_later_source_reads_the_same(tmp_path, tiny_encoder, transformer):
    theirs = build(tmp_path, "constituency", tiny_encoder if transformer else None)
    expected = supars_own(theirs, "constituency")
    encoder, options = theirs.model.encoder, theirs.model.args
    options.n_encoder_layers = options.pop("n_lstm_layers")
    options.n_encoder_hidden = 2 * options.pop("n_lstm_hidden")
    if transformer:
        encoder.model = encoder.bert
        del encoder.bert
    theirs.CHART.vocab.itos = [label.replace("|<>", "*") for label in theirs.CHART.vocab.itos]
    theirs.save(tmp_path / "model")
    assert load("constituency", path=tmp_path / "model")(ROWS) == expected


def test_the_released_archives_are_those_that_supar_names():
    for task in TASKS.values():
        for name, archive in task.released.items():
            assert f"{syntax_task.RELEASES}/{archive}" == supar.MODEL["github"][name]


def test_a_released_model_is_downloaded_once_and_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    expected = supars_own(build(tmp_path, "dependency"), "dependency")
    served = tmp_path / DEPENDENCY_PARSER.released["biaffine-dep-en"]
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(syntax_task, "RELEASES", f"http://127.0.0.1:{server.server_port}")
        with pytest.raises(ModelError, match="404"):
            load("dependency", model="biaffine-dep-en")
        served.write_bytes(b"PK\x03\x04 cut short")
        with pytest.raises(ModelError, match="could not be downloaded"):
            load("dependency", model="biaffine-dep-en")
        with zipfile.ZipFile(served, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(tmp_path / "model", served.stem)
        assert load("dependency", model="biaffine-dep-en")(ROWS) == expected
        server.shutdown()
    assert load("dependency", model="biaffine-dep-en")(ROWS) == expected


@pytest.mark.parametrize("zipped", [True, False])
def test_a_checkpoint_runs_no_code(tmp_path, zipped):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    parser = build(tmp_path, "dependency")
    parser.model.args.extra = MakesAFolder()
    saved = {
        "name": parser.NAME,
        "args": parser.model.args,
        "state_dict": parser.model.state_dict(),
        "pretrained": None,
        "transform": parser.transform,
    }
    torch.save(saved, path := tmp_path / "model", dill, _use_new_zipfile_serialization=zipped)
    assert read_checkpoint(path).labels == parser.REL.vocab.itos
    assert not (tmp_path / "ran").exists()
    torch.load(path, weights_only=False)
    assert (tmp_path / "ran").exists()


def test_other_files_are_refused(tmp_path):
    parser, path = build(tmp_path, "dependency"), tmp_path / "model"
    with pytest.raises(ModelError, match="holds a biaffine-dependency parser"):
        load("constituency", path=path)
    del parser.model.arc_attn
    parser.save(path)
    with pytest.raises(ModelError, match="does not fit"):
        load("dependency", path=path)
    with zipfile.ZipFile(path, "a") as archive:  # By this member, torch knows TorchScript.
        archive.writestr("model/constants.pkl", b"")
    with pytest.raises(ModelError, match="TorchScript"):
        load("dependency", path=path)
    path.write_text("hello")
    with pytest.raises(ModelError, match="not a SuPar checkpoint"):
        load("dependency", path=path)
