# Each stage names the settings and the code that decide its output, and nothing else.
stages:
  ingest:
    cmd: cmvfuse stage ingest
    params: [dataset, ingest]
    deps:
      - data/datasets
      - pipeline/ingest
      - src/cmvfuse/formats/markup.py
      - src/cmvfuse/formats/checksums.py
      - src/cmvfuse/formats/records.py
      - src/cmvfuse/formats/schema.py
      - src/cmvfuse/formats/shards.py
      - src/cmvfuse/system/files.py
      - src/cmvfuse/settings/pipeline.py
    outs: [data/sentences]
    metrics: [reports/ingest.json]

  parse_dependency:
    cmd: cmvfuse stage parse_dependency
    params: [views.dependency, parse_dependency]
    deps:
      - data/sentences
      - ${parse_dependency.path}
      - src/cmvfuse/bundled/biaffine
      - pipeline/syntax
      - pipeline/biaffine
      - pipeline/imported
      - pipeline/runner
      - src/cmvfuse/nn
      - src/cmvfuse/formats/markup.py
      - src/cmvfuse/formats/roles.py
      - src/cmvfuse/formats/checksums.py
      - src/cmvfuse/formats/records.py
      - src/cmvfuse/formats/schema.py
      - src/cmvfuse/formats/shards.py
      - src/cmvfuse/system/files.py
      - src/cmvfuse/system/lines.py
      - src/cmvfuse/settings/pipeline.py
    outs: [data/dependency]
    metrics: [reports/parse_dependency.json]

  parse_constituency:
    cmd: cmvfuse stage parse_constituency
    params: [views.constituency, parse_constituency]
    deps:
      - data/sentences
      - ${parse_constituency.path}
      - src/cmvfuse/bundled/biaffine
      - pipeline/syntax
      - pipeline/biaffine
      - pipeline/imported
      - pipeline/runner
      - src/cmvfuse/nn
      - src/cmvfuse/formats/markup.py
      - src/cmvfuse/formats/roles.py
      - src/cmvfuse/formats/checksums.py
      - src/cmvfuse/formats/records.py
      - src/cmvfuse/formats/schema.py
      - src/cmvfuse/formats/shards.py
      - src/cmvfuse/system/files.py
      - src/cmvfuse/system/lines.py
      - src/cmvfuse/settings/pipeline.py
    outs: [data/constituency]
    metrics: [reports/parse_constituency.json]

  parse_amr:
    cmd: cmvfuse stage parse_amr
    params: [views.amr, parse_amr]
    deps:
      - data/sentences
      - ${parse_amr.path}
      - src/cmvfuse/bundled/amr
      - src/cmvfuse/bundled/biaffine
      - pipeline/amr/backends
      - pipeline/amr/columns.py
      - pipeline/amr/stage.py
      - pipeline/biaffine
      - pipeline/imported
      - pipeline/runner
      - src/cmvfuse/nn
      - src/cmvfuse/formats/markup.py
      - src/cmvfuse/formats/roles.py
      - src/cmvfuse/formats/checksums.py
      - src/cmvfuse/formats/records.py
      - src/cmvfuse/formats/schema.py
      - src/cmvfuse/formats/shards.py
      - src/cmvfuse/system/files.py
      - src/cmvfuse/system/lines.py
      - src/cmvfuse/settings/pipeline.py
    outs: [data/amr]
    metrics: [reports/parse_amr.json]

  align_amr:
    cmd: cmvfuse stage align_amr
    params: [views.amr, align_amr]
    deps:
      - data/sentences
      - data/amr
      - ${align_amr.path}
      - src/cmvfuse/bundled/aligner
      - pipeline/amr/alignment
      - pipeline/amr/columns.py
      - pipeline/runner
      - src/cmvfuse/formats/roles.py
      - src/cmvfuse/formats/checksums.py
      - src/cmvfuse/formats/records.py
      - src/cmvfuse/formats/schema.py
      - src/cmvfuse/formats/shards.py
      - src/cmvfuse/system/files.py
      - src/cmvfuse/settings/pipeline.py
    outs: [data/alignment]
    metrics: [reports/align_amr.json]

  train_knowledge:
    cmd: cmvfuse stage train_knowledge
    params: [views.knowledge, train_knowledge]
    deps:
      - ${train_knowledge.path}
      - src/cmvfuse/bundled/ready
      - src/cmvfuse/bundled/small
      - pipeline/knowledge/table
      - pipeline/knowledge/lemmas.py
      - src/cmvfuse/nn/hardware.py
      - src/cmvfuse/formats/checksums.py
      - src/cmvfuse/formats/knowledge_table.py
      - src/cmvfuse/formats/records.py
      - src/cmvfuse/system/files.py
      - src/cmvfuse/system/lines.py
      - src/cmvfuse/settings/pipeline.py
    outs: [data/knowledge_table]
    metrics: [reports/train_knowledge.json]

  lookup_knowledge:
    cmd: cmvfuse stage lookup_knowledge
    params: [views.knowledge]
    deps:
      - data/sentences
      - data/knowledge_table
      - pipeline/knowledge/lemmas.py
      - pipeline/knowledge/stage.py
      - pipeline/runner
      - src/cmvfuse/formats/knowledge_table.py
      - src/cmvfuse/formats/checksums.py
      - src/cmvfuse/formats/records.py
      - src/cmvfuse/formats/schema.py
      - src/cmvfuse/formats/shards.py
      - src/cmvfuse/system/files.py
      - src/cmvfuse/settings/pipeline.py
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
      - pipeline
      - src/cmvfuse/formats
      - src/cmvfuse/nn
      - src/cmvfuse/system
      - src/cmvfuse/settings/pipeline.py
      - src/cmvfuse/views.py
    outs: [data/features]

  link_models:  # DVC cannot watch a setting that may be a name, so it watches a link to the folder.
    cmd: cmvfuse stage link_models
    params: [network.encoder, train.start_from]
    deps: [src/cmvfuse/project/links.py]
    outs:
      - data/links/encoder: {cache: false, persist: true}
      - data/links/start_from: {cache: false, persist: true}

  train:
    cmd: cmvfuse stage train
    params: [views, network, train]
    deps:
      - data/features
      - data/links/encoder
      - data/links/start_from
      - src/cmvfuse/bundled/ready
      - src/cmvfuse/bundled/small
      - model
      - src/cmvfuse/nn
      - src/cmvfuse/formats/markup.py
      - src/cmvfuse/formats/knowledge_table.py
      - src/cmvfuse/formats/syntax_labels.py
      - src/cmvfuse/formats/roles.py
      - src/cmvfuse/formats/checksums.py
      - src/cmvfuse/formats/records.py
      - src/cmvfuse/formats/schema.py
      - src/cmvfuse/formats/shards.py
      - src/cmvfuse/system/files.py
      - src/cmvfuse/settings/training.py
      - src/cmvfuse/views.py
    outs: [trained, reports/curves.csv]
    metrics: [reports/train.json]

  evaluate:
    cmd: cmvfuse stage evaluate
    deps:
      - data/features
      - trained
      - model
      - src/cmvfuse/nn
      - src/cmvfuse/formats/markup.py
      - src/cmvfuse/formats/knowledge_table.py
      - src/cmvfuse/formats/syntax_labels.py
      - src/cmvfuse/formats/roles.py
      - src/cmvfuse/formats/checksums.py
      - src/cmvfuse/formats/records.py
      - src/cmvfuse/formats/schema.py
      - src/cmvfuse/formats/shards.py
      - src/cmvfuse/system/files.py
      - src/cmvfuse/settings/training.py
      - src/cmvfuse/views.py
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
