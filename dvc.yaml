# Each stage names the settings and the code that decide its output, and nothing else.
stages:
  ingest:
    cmd: cmvfuse stage ingest
    params: [dataset, ingest]
    deps:
      - data/datasets/${dataset}
      - pipeline/ingest/readers
      - pipeline/ingest
    outs: [data/sentences]
    metrics: [reports/ingest.json]

  parse_dependency:
    cmd: cmvfuse stage parse_dependency
    params: [views.dependency, parse_dependency]
    deps:
      - data/sentences
      - ${parse_dependency.path}
      - pipeline/syntax/dependency
      - pipeline/syntax
      - pipeline/imported
      - pipeline/imported/corpora
      - src/cmvfuse/nn/adapters.py
      - src/cmvfuse/bundled/dependency
    outs: [data/dependency]
    metrics: [reports/parse_dependency.json]

  parse_constituency:
    cmd: cmvfuse stage parse_constituency
    params: [views.constituency, parse_constituency]
    deps:
      - data/sentences
      - ${parse_constituency.path}
      - pipeline/syntax/constituency
      - pipeline/syntax
      - pipeline/imported
      - pipeline/imported/corpora
      - src/cmvfuse/nn/adapters.py
      - src/cmvfuse/bundled/constituency
    outs: [data/constituency]
    metrics: [reports/parse_constituency.json]

  parse_amr:
    cmd: cmvfuse stage parse_amr
    params: [views.amr, parse_amr]
    deps:
      - data/sentences
      - ${parse_amr.path}
      - pipeline/amr
      - pipeline/syntax
      - pipeline/imported
      - pipeline/imported/corpora
      - src/cmvfuse/nn/adapters.py
      - src/cmvfuse/bundled/amr
      - src/cmvfuse/bundled/amr_direct
    outs: [data/amr]
    metrics: [reports/parse_amr.json]

  align_amr:
    cmd: cmvfuse stage align_amr
    params: [views.amr, align_amr]
    deps:
      - data/sentences
      - data/amr
      - ${align_amr.path}
      - pipeline/amr/alignment
      - src/cmvfuse/bundled/aligner
    outs: [data/alignment]
    metrics: [reports/align_amr.json]

  train_knowledge:
    cmd: cmvfuse stage train_knowledge
    params: [views.knowledge, train_knowledge]
    deps:
      - ${train_knowledge.path}
      - pipeline/knowledge/table
      - pipeline/knowledge/lemmas.py
    outs: [data/knowledge_table]
    metrics: [reports/train_knowledge.json]

  lookup_knowledge:
    cmd: cmvfuse stage lookup_knowledge
    params: [views.knowledge]
    deps:
      - data/sentences
      - data/knowledge_table
      - pipeline/knowledge
    outs: [data/knowledge]
    metrics: [reports/lookup_knowledge.json]

  build_features:
    cmd: cmvfuse stage build_features
    deps:
      - data/sentences
      - data/dependency
      - data/constituency
      - data/alignment
      - data/knowledge
      - data/knowledge_table
      - pipeline/features
      - src/cmvfuse/formats/roles.py
    outs: [data/features]

  train:
    cmd: cmvfuse stage train
    params: [views, network, train]
    deps:
      - data/features
      - model
      - src/cmvfuse/nn/adapters.py
    outs: [trained, reports/curves.csv]
    metrics: [reports/train.json]

  evaluate:
    cmd: cmvfuse stage evaluate
    deps:
      - data/features
      - trained
      - model
      - src/cmvfuse/nn/adapters.py
    outs: [reports/predictions, reports/confusion.csv]
    metrics: [metrics.json]

plots:
  - Confusion matrix:
      template: confusion
      x: predicted
      y: {reports/confusion.csv: actual}
  - Training loss:
      x: epoch
      y: {reports/curves.csv: [polarity_loss, tagger_loss, syn_loss, amr_loss, kg_loss]}
  - Validation scores:
      x: epoch
      y: {reports/curves.csv: [dev_accuracy, dev_macro_f1]}
