# Every setting is here. `cmvfuse use RECIPE` writes a recipe's values into this file.
# A `path` of data/none is unused; DVC watches any other, so editing the file reruns its stage.

dataset: sample  # A folder in data/datasets/: yours, sample, or a benchmark.

views:  # A view that is off costs no parsing, and takes its loss term with it.
  amr: true
  dependency: true
  constituency: true
  semantic: true
  knowledge: true

ingest:
  encoding: utf-8
  columns: {}  # Your names for columns, such as {text: Comment, aspect: Feature}.
  classes: [negative, neutral, positive]  # From worst to best: also two, or [1, 2, 3, 4, 5].
  labels: {}  # Other spellings of them, such as {0: negative, 1: neutral, 2: positive}.
  skip_invalid: false  # List broken records and go on without them.
  dev_share: 0.1  # These shares are set aside where the data has no such split.
  test_share: 0.2
  seed: 0
  pool: []  # More data sets to train on. Sentences of any test set are left out.
  extra_tests: []  # Data sets to score on without training on them; arts and implicit.

parse_dependency:
  model: bundled  # Or a model that SuPar has released, such as biaffine-dep-en.
  path: data/none  # A SuPar checkpoint, or parses made elsewhere.

parse_constituency:
  model: bundled  # Or a model that SuPar has released, such as crf-con-en.
  path: data/none  # A SuPar checkpoint, or parses made elsewhere.

parse_amr:
  backend: amrlib  # amrlib or amrbart write graphs; direct predicts word edges, far faster.
  model: bundled  # For amrbart, also a name on huggingface.co.
  path: data/none  # A model folder for the backend, or parses made elsewhere.
  beams: 1

align_amr:
  path: data/none  # An aligner that you rebuilt.

train_knowledge:
  model: null  # ready or small: take that model's table, and train none.
  path: data/none  # Vectors as text, triples, or a WordNet folder. Else WordNet 3.0.
  dimensions: 32
  epochs: 16
  seed: 0

network:
  encoder: sentence-transformers/all-MiniLM-L6-v2  # A Hugging Face encoder: NAME, NAME@COMMIT or a folder.
  reads: pair  # pair: a pass per aspect. sentence: one pass for all of a text's aspects.
  context: text  # What the encoder sees around an aspect: its text, or only its sentence.
  max_length: 100  # In word pieces. A longer text is read in windows around its aspects.
  name_emoji: true  # The encoder reads 👍 as "thumbs up sign". Many know no emoji.
  adapter_rank: 0  # Above 0, the encoder is frozen and low-rank adapters learn.
  width: 128  # Of the GCNs and the fusion.
  heads: 4
  layers:  # Of each view's GCN.
    amr: 1
    dependency: 2
    constituency: 2
    semantic: 1
  fusion: hierarchical  # Or concat.
  residual: true  # Each GCN layer adds its input to its output.
  semantic_top_k: 0  # Links kept per word in the semantic view; 0 keeps all.
  typed: true  # The graphs keep their labels, and the paths between words guide the fusion.
  root_layer: false  # The last constituency layer is the tree's root, which links all words.
  extract_aspects: false  # Also learn to find aspects. Needs `reads: sentence`.
  find_opinions: all  # With extract_aspects, those that the data marks. Or named, or none.

train:
  start_from: null  # ready, small, or a model folder. It brings its own views and network.
  seed: 0
  epochs: 5
  batch_size: 16  # Over all devices.
  learning_rate: 0.0001  # Of the encoder.
  adapter_learning_rate: 0.0004
  fusion_learning_rate: 0.0005  # Of all that follows the encoder.
  label_learning_rate: 0.01  # Of the weights and vectors of the graphs' labels.
  warmup_share: 0.1  # After it, the rates fall in a straight line to 0.
  weight_decay: 0.01
  dropout: 0.1
  edge_dropout: 0.0  # The share of dependency and AMR edges hidden at each step.
  joined_share: 0.0  # With `reads: sentence`, the share of sentences read in pairs: "…, but …".
  masked_share: 0.0  # The share of aspects whose own words are hidden at each step.
  frozen_layers: 0  # The encoder's lowest layers, which then do not learn.
  average_epochs: 1  # The model is the mean of the weights after each of the last few epochs.
  losses:
    syn: 1.0  # The three contrastive losses' weights; 0 switches one off.
    amr: 0.5
    kg: 1.0
    beta: 0.05  # The weight of their sum.
    margin: 0.2
    delta: 10.0
    temperature: 1.0
    tagger: 1.0  # Finding aspects and opinions.
    links: 4.0  # Linking opinions to aspects.
    keep: 1.0  # With start_from, holding to its answers where your labels say nothing.
  side_sources: {}  # Pooled sets labelled by other rules, and the share per epoch: {mams: 0.5}.
  max_examples: null  # Train on only this many aspects, drawn at random.
  random_graphs: false  # A control: each sentence's graphs move onto random words.
  watch_test: false  # Put test scores in the curves, to compare with papers. They choose nothing.
  precision: auto  # bf16 where the hardware does it fast; or fp32, or bf16.
  cuda_graphs: true  # On one GPU, replay recorded steps, if the encoder is a BERT or RoBERTa.
  store: auto  # whole, or adapter: only what was trained. auto is whole, unless start_from is an adapter.

runner:  # How the parsers run. It changes no output, so it reruns nothing.
  engine: local  # Or ray.
  workers: 0  # Ray's; 0 takes one per GPU, or else per CPU.
  chunk_sentences: 256  # Parsed and cached together: what a kill can cost.
  max_failed_share: 0.05  # A parser that fails on more of the sentences stops its stage.
