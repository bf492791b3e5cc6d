# What each recipe changes from the defaults. `datasets` holds further changes for a benchmark.

quick: {}

paper:
  train_knowledge.dimensions: 200
  train_knowledge.epochs: 25
  network.encoder: google-bert/bert-base-uncased
  network.width: 768
  network.heads: 8
  network.residual: false
  network.typed: false
  network.name_emoji: false
  network.layers: {amr: 1, dependency: 5, constituency: 3, semantic: 7}
  train.epochs: 15
  train.batch_size: 32
  train.learning_rate: 0.00002
  train.fusion_learning_rate: 0.00002
  train.losses.beta: 0.5
  datasets:
    laptop14:
      network.layers: {amr: 8, dependency: 2, constituency: 6, semantic: 8}
      train.losses.beta: 0.2
    twitter:
      network.layers: {amr: 6, dependency: 6, constituency: 3, semantic: 6}

fast: &fast
  parse_amr.backend: direct
  network.encoder: FacebookAI/roberta-base
  network.reads: sentence
  network.max_length: 128
  network.adapter_rank: 16
  network.extract_aspects: true
  train.epochs: 8
  train.fusion_learning_rate: 0.001
  train.label_learning_rate: 0.03
  train.losses.tagger: 4.0
  train.average_epochs: 2

small:
  <<: *fast
  network.encoder: sentence-transformers/all-MiniLM-L6-v2
  network.adapter_rank: 0
  train.learning_rate: 0.0002

best:
  parse_amr.backend: direct
  network.encoder: FacebookAI/roberta-large
  network.reads: sentence
  network.max_length: 128
  network.adapter_rank: 16
  train.epochs: 5
  train.adapter_learning_rate: 0.0003
  train.joined_share: 0.5
  train.frozen_layers: 8
  train.average_epochs: 2
  datasets:
    twitter: {train.epochs: 3, train.joined_share: 0.0}  # Tweets are not clauses.
    mams: {train.epochs: 4, train.joined_share: 0.0}  # Each sentence has opposed aspects already.
