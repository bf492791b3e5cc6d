# Rebuilds and scores the bundled models, from the public data in $CMVFUSE_DATA_MIRROR.
# Each lands in out/NAME, or out/NAME/trained. To ship one, copy its files into ../src/cmvfuse/bundled/NAME.
vars:
  - run: python -m cmvfuse.pipeline.rebuild

stages:
  syntax_corpus:
    cmd: ${run}.syntax prepare --mirror "$CMVFUSE_DATA_MIRROR" --out out/syntax_corpus.json.gz
    deps: [../pipeline/rebuild/syntax/corpus.py, ../pipeline/imported/corpora]
    outs: [out/syntax_corpus.json.gz]

  syntax:
    cmd:
      - ${run}.syntax train --corpus out/syntax_corpus.json.gz --out out/biaffine
      - ${run}.syntax score --mirror "$CMVFUSE_DATA_MIRROR" --model out/biaffine --out scores/biaffine.json
    deps: [out/syntax_corpus.json.gz, ../pipeline/rebuild/syntax, ../pipeline/biaffine]
    outs: [out/biaffine]
    metrics: [scores/biaffine.json]

  aligner:
    cmd:
      - ${run}.aligner train --out out/aligner
      - ${run}.aligner score --model out/aligner --out scores/aligner.json
    deps: [../pipeline/rebuild/aligner, ../pipeline/amr/alignment]
    outs: [out/aligner]
    metrics: [scores/aligner.json]

  amr:
    cmd:
      - ${run}.amr prepare --mirror "$CMVFUSE_DATA_MIRROR" --out out/amr_pairs
      - ${run}.amr train --data out/amr_pairs --out out/amr
      - ${run}.amr score --mirror "$CMVFUSE_DATA_MIRROR" --model out/amr --aligner out/aligner --out scores/amr.json
    deps: [out/aligner, ../pipeline/rebuild/amr, ../pipeline/amr]
    outs: [out/amr_pairs, out/amr]
    metrics: [scores/amr.json]

  knowledge:
    cmd: ${run}.knowledge score --mirror "$CMVFUSE_DATA_MIRROR" --out scores/knowledge.json
    deps: [../pipeline/rebuild/knowledge, ../pipeline/knowledge/table, ../pipeline/knowledge]
    metrics: [scores/knowledge.json]

  reviews:  # Parsed by the parser that is bundled, since the models will run with that one.
    foreach: [ready, small]
    do:
      wdir: ..
      cmd: python -m rebuild.sentiment prepare ${item} rebuild/out/${item} --mirror "$CMVFUSE_DATA_MIRROR"
      deps: [rebuild/reviews, rebuild/sentiment, pipeline/ingest, src/cmvfuse/bundled/biaffine]
      outs:
        - rebuild/out/${item}/data/features

  model:
    foreach: [ready, small]
    do:
      wdir: ..
      cmd:
        - python -m rebuild.sentiment train ${item} rebuild/out/${item}
        - python -m rebuild.sentiment score rebuild/out/${item} --out rebuild/scores/${item}.json
      deps:
        - rebuild/out/${item}/data/features
        - rebuild/sentiment
        - src/cmvfuse/project/recipes.yaml
        - model
      outs:
        - rebuild/out/${item}/trained
      metrics:
        - rebuild/scores/${item}.json
